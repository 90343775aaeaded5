// Makes a level of 55,987 objects, and turns it before the camera.
//   build/examples/scene-1 [FRAMES]
#include "scene.h"

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dogfish.h>
#include <err.h>
#include <utility>

// A tree of seven levels.
constexpr size_t CHILDREN = 6, OBJECTS = 1 + 6 + 36 + 216 + 1296 + 7776 + 46656;
constexpr long USUAL_FRAMES = 300;

static size_t random_below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

static Matrix turn_and_move(float angle, float distance)
{
    float sine = std::sin(angle), cosine = std::cos(angle);
    return {{Vector{cosine, 0, -sine, 0}, Vector{0, 1, 0, 0}, Vector{sine, 0, cosine, 0},
             Vector{distance * sine, 0, distance * cosine, 1}}};
}

static std::vector<Record> make_level()
{
    // Objects were added and moved to other parents over time, so their order is not the tree's.
    std::vector<size_t> places(OBJECTS);
    for (size_t n = 1; n < OBJECTS; n++) {
        places[n] = n;
        std::swap(places[n], places[1 + random_below(n)]);
    }
    std::vector<Record> records(OBJECTS);
    for (size_t n = 1; n < OBJECTS; n++)
        records[places[n]] = {places[(n - 1) / CHILDREN],
                              turn_and_move(0.01F * static_cast<float>(random_below(628)), 10),
                              8 + random_below(48)};
    return records;
}

int main(int argc, char **argv)
{
    char *rest = nullptr;
    long frames = argc > 1 ? std::strtol(argv[1], &rest, 10) : USUAL_FRAMES;
    if (argc > 2 || (rest && *rest) || frames < 1)
        errx(2, "the one argument is the number of frames");

    Scene *scene = scene_load(make_level());
    size_t vertices = 0;
    DOGFISH_FRAME();
    for (long frame = 0; frame < frames; frame++) {
        {
            DOGFISH_ZONE("update");
            scene_update(scene, turn_and_move(0.01F * static_cast<float>(frame), 0));
        }
        {
            DOGFISH_ZONE("draw");
            vertices += scene_draw(scene);
        }
        DOGFISH_FRAME();
    }
    std::printf("%ld frames of %zu objects, %zu vertices drawn\n", frames, OBJECTS, vertices);
    scene_free(scene);
    return 0;
}
