// What the programs of a malloc trace share: blocks that the compiler cannot optimise away.
#pragma once

#include "spin.h"

#include <string.h>

static inline __attribute__((always_inline)) void *kept(void *block)
{
    KEEP(block);
    CHECK(block);
    return block;
}

#define LEAK(size) kept(malloc(size))
#define CHURN(size)               \
    do {                          \
        free(kept(malloc(size))); \
        NO_TAIL_CALL();           \
    } while (0)

struct scene {
    const char *name;
    void (*play)(char **arguments);
};

// Defines a main that plays the scene which its first argument names.
#define SCENES(...)                                              \
    int main(int argc, char **argv)                              \
    {                                                            \
        static const struct scene scenes[] = {__VA_ARGS__};      \
        size_t i = 0;                                            \
        while (argc > 1 && i < sizeof scenes / sizeof *scenes && \
               strcmp(scenes[i].name, argv[1]) != 0)             \
            i++;                                                 \
        CHECK(argc > 1 && i < sizeof scenes / sizeof *scenes);   \
        scenes[i].play(argv + 2);                                \
        NO_TAIL_CALL();                                          \
        return 0;                                                \
    }
#define SCENE(function)                       \
    {                                         \
        .name = #function, .play = (function) \
    }
#define UNUSED __attribute__((unused))
