// C++'s operators, and exceptions that pass through them. As a library, it runs from plugin_run.
#include <cstdint>
#include <new>
#include <stdexcept>

#include "spin.h"

struct Small {
    char bytes[24];
};

struct alignas(128) Wide {
    char bytes[256];
};

template <typename T> static inline __attribute__((always_inline)) T *kept(T *block)
{
    static void *volatile latest;
    latest = block;
    KEEP(latest);
    return block;
}

static volatile size_t too_much = PTRDIFF_MAX / 2;

FRAME static void with_new()
{
    for (int i = 0; i < 10; i++) {
        delete kept(new Small);
        delete[] kept(new Small[2]);
        delete kept(new (std::nothrow) Small);
        delete kept(new Wide);
    }
    kept(new char[1000]);
}

FRAME static void after_throw()
{
    kept(new char[7]);
}

extern "C" FRAME void plugin_run()
{
    with_new();
    try {
        throw std::runtime_error("passes through frames that have allocated");
    } catch (const std::exception &) {
        after_throw();
    }
    // mimalloc's new aborts where others throw.
    try {
        if (!getenv("NEW_ABORTS"))
            kept(new char[too_much]);
    } catch (const std::bad_alloc &) {
        puts("bad_alloc");
    }
    after_throw();
    NO_TAIL_CALL();
}

int main()
{
    plugin_run();
    return 0;
}
