// A game's loop with zones, frames and a counter, in which every fortieth frame is slow.
//   dogfish -- build/examples/game, and then `dogfish report --view spike`
#include <dogfish.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 150, MOST_PARTICLES = 120000, SORT_INTERVAL = 40, TREE_DEPTH = 3 };

struct particle {
    float x, y, speed;
};

static struct particle particles[MOST_PARTICLES];

static void move_particles(size_t count)
{
    DOGFISH_FUNCTION();
    for (struct particle *particle = particles; particle < particles + count; particle++) {
        particle->x += particle->speed * cosf(particle->y);
        particle->y += particle->speed * sinf(particle->x);
    }
}

static int compare_depths(const void *left, const void *right)
{
    float a = ((const struct particle *)left)->y, b = ((const struct particle *)right)->y;
    return (a > b) - (a < b);
}

static double draw_node(const struct particle *first, size_t count, int depth)
{
    DOGFISH_FUNCTION();
    if (depth)
        return draw_node(first, count / 2, depth - 1) +
               draw_node(first + count / 2, count - count / 2, depth - 1);
    double light = 0;
    for (size_t i = 0; i < count; i++)
        light += exp(-(double)hypotf(first[i].x, first[i].y));
    return light;
}

int main(void)
{
    for (size_t i = 0; i < MOST_PARTICLES; i++)
        particles[i] = (struct particle){sinf((float)i), cosf((float)i * 3), 0.01F};
    double light = 0;
    DOGFISH_FRAME();
    for (int frame = 1; frame <= FRAMES; frame++) {
        size_t count = (size_t)(MOST_PARTICLES * (0.8 + 0.2 * sin(frame / 12.0)));
        DOGFISH_COUNTER("particles", count);
        move_particles(count);
        DOGFISH_BEGIN("render");
        if (frame % SORT_INTERVAL == 0) {
            DOGFISH_ZONE("sort");
            qsort(particles, count, sizeof *particles, compare_depths);
        }
        light += draw_node(particles, count, TREE_DEPTH);
        DOGFISH_END("render");
        DOGFISH_FRAME();
    }
    printf("%.0f\n", light);
    return 0;
}
