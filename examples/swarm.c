// Particles in a field of vortices, shared out among MPI ranks. The middle rank gets three times
// as many as each other one, so all wait for it at every step.
//   mpirun -n 4 dogfish record -o run -- build/examples/swarm [--balanced] [PARTICLES [STEPS]]
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PARTICLES = 60000, DEFAULT_STEPS = 40, MOST = 1000000000 };
enum { VORTEX_COUNT = 200, CROWDING = 3, STEPS_PER_SNAPSHOT = 10 };

static const double step_time = 0.01;
static const double softening = 0.05;

struct point {
    double x, y;
};

struct settings {
    bool is_balanced;
    long particles; // of all ranks together
    long steps;
};

static struct point vortices[VORTEX_COUNT];

static struct point on_spiral(long index, long count)
{
    double radius = sqrt(((double)index + 0.5) / (double)count), angle = (double)index * 2.39996;
    return (struct point){radius * cos(angle), radius * sin(angle)};
}

// The first particle of a rank, or for `size` the end of the last rank's.
static long first_particle(struct settings settings, int rank, int size)
{
    long extra = settings.is_balanced ? 0 : CROWDING - 1;
    return settings.particles * (rank + (rank > size / 2 ? extra : 0)) / (size + extra);
}

__attribute__((noinline)) static void push(struct point *particle)
{
    struct point speed = {0, 0};
    for (int i = 0; i < VORTEX_COUNT; i++) {
        double x = particle->x - vortices[i].x, y = particle->y - vortices[i].y;
        double swirl = 1 / (VORTEX_COUNT * sqrt(x * x + y * y + softening));
        speed.x -= y * swirl;
        speed.y += x * swirl;
    }
    particle->x += speed.x * step_time;
    particle->y += speed.y * step_time;
}

// Returns the sum of the particles' squared distances from the centre.
__attribute__((noinline)) static double advance(struct point *particles, long count)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < count; i++) {
        push(&particles[i]);
        sum += particles[i].x * particles[i].x + particles[i].y * particles[i].y;
    }
    return sum;
}

__attribute__((noinline)) static double measure_spread(double own_sum, long all_particles)
{
    double sum;
    MPI_Allreduce(&own_sum, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sum / (double)all_particles);
}

__attribute__((noinline)) static void write_snapshot(const struct point *particles, long count,
                                                     FILE *file)
{
    rewind(file);
    for (long i = 0; i < count; i++)
        fprintf(file, "%.6f %.6f\n", particles[i].x, particles[i].y);
    fflush(file);
}

static double simulate(struct settings settings, int rank, int size)
{
    long first = first_particle(settings, rank, size);
    long count = first_particle(settings, rank + 1, size) - first;
    struct point *particles = calloc((size_t)count + 1, sizeof *particles);
    FILE *snapshots = tmpfile();
    if (!particles || !snapshots) {
        perror("swarm");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
    for (int i = 0; i < VORTEX_COUNT; i++)
        vortices[i] = on_spiral(i, VORTEX_COUNT);
    for (long i = 0; i < count; i++)
        particles[i] = on_spiral(first + i, settings.particles);
    double spread = 0;
    for (long step = 1; step <= settings.steps; step++) {
        spread = measure_spread(advance(particles, count), settings.particles);
        if (step % STEPS_PER_SNAPSHOT == 0)
            write_snapshot(particles, count, snapshots);
    }
    fclose(snapshots);
    free(particles);
    return spread;
}

static bool parse(char **words, struct settings *settings)
{
    *settings = (struct settings){false, DEFAULT_PARTICLES, DEFAULT_STEPS};
    long *numbers[] = {&settings->particles, &settings->steps};
    for (size_t given = 0; *words; words++) {
        char *end;
        long number = strtol(*words, &end, 10);
        if (strcmp(*words, "--balanced") == 0)
            settings->is_balanced = true;
        else if (*end || number < 1 || number > MOST || given == 2)
            return false;
        else
            *numbers[given++] = number;
    }
    return true;
}

int main(int count, char **words)
{
    int rank, size, threading;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct settings settings;
    bool is_understood = parse(words + 1, &settings);
    double spread = is_understood ? simulate(settings, rank, size) : 0;
    if (rank == 0 && is_understood)
        printf("spread %.6f\n", spread);
    else if (rank == 0)
        fputs("usage: swarm [--balanced] [PARTICLES [STEPS]]\n", stderr);
    MPI_Finalize();
    return is_understood ? EXIT_SUCCESS : 2;
}
