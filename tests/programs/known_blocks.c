// Makes blocks whose number, sizes and ends are known, in each way that there is.
#include "allocate.h"

#include <dogfish.h>
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES(count) ((size_t)(count)*4096)

static volatile size_t too_much = PTRDIFF_MAX;

FRAME static void before_libc(void)
{
    LEAK(11);
}

__attribute__((section(".preinit_array"), used)) static void (*const earliest)(void) = before_libc;

__attribute__((constructor)) FRAME static void before_main(void)
{
    LEAK(12);
}

__attribute__((destructor)) FRAME static void after_main(void)
{
    CHURN(13);
}

FRAME static void by_malloc(void)
{
    for (int i = 0; i < 1000; i++)
        CHURN(100);
    LEAK(0);
}

FRAME static void by_calloc(void)
{
    for (int i = 0; i < 20; i++)
        kept(calloc(10, 30));
}

FRAME static void by_realloc(void)
{
    void *block = NULL;
    for (size_t size = 1000; size <= 5000; size += 1000)
        block = kept(realloc(block, size));
    kept(reallocarray(block, 3, 2000));
}

FRAME static void aligned(void)
{
    void *block;
    CHECK(posix_memalign(&block, 64, 640) == 0);
    free(kept(block));
    free(kept(aligned_alloc(128, 1280)));
    free(kept(memalign(256, 2560)));
    kept(valloc(5120));
}

FRAME static void failures(void)
{
    void *volatile block = LEAK(77);
    void *unchanged = NULL;
    errno = 0;
    CHECK(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
    CHECK(!realloc(block, too_much) && !reallocarray(block, too_much, 4));
    CHECK(posix_memalign(&unchanged, 3, 8) == EINVAL && !unchanged);
    free(block);
    errno = EDOM;
    CHURN(1);
    CHECK(errno == EDOM);
}

FRAME static void spike(void)
{
    void *blocks[50];
    for (int i = 0; i < 50; i++)
        blocks[i] = LEAK(40000);
    for (int i = 0; i < 50; i++)
        free(blocks[i]);
}

FRAME static void each_way(UNUSED char **arguments)
{
    by_malloc();
    by_calloc();
    by_realloc();
    aligned();
    failures();
    spike();
    NO_TAIL_CALL();
}

FRAME static char *map_pages(int count)
{
    char *start = mmap(NULL, PAGES(count), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

FRAME static void mappings(UNUSED char **arguments)
{
    munmap(map_pages(3), PAGES(3));
    munmap(map_pages(10) + PAGES(2), PAGES(3));
    CHECK(mremap(map_pages(1), PAGES(1), PAGES(20), MREMAP_MAYMOVE) != MAP_FAILED);
    CHECK(sbrk(5000) != (void *)-1 && sbrk(-1000) != (void *)-1);
    CHURN(PAGES(1000));
}

FRAME static void pools(UNUSED char **arguments)
{
    char *arena = LEAK(4000);
    errno = EDOM;
    for (size_t i = 0; i < 10; i++) {
        DOGFISH_ALLOC("frame", arena + 100 * i, 100);
        DOGFISH_ALLOC("<nodes>", arena + 100 * i, 8);
    }
    DOGFISH_FREE("<nodes>", arena);
    DOGFISH_FREE_ALL("frame");
    DOGFISH_ALLOC("frame", arena, 7);
    CHECK(errno == EDOM);
}

FRAME static void small_and_brief(void)
{
    CHURN(24);
}

FRAME static void middling_and_leaked(void)
{
    LEAK(3000);
}

FRAME static void grown_and_freed(void)
{
    free(kept(realloc(kept(calloc(1, 2000)), 6000)));
    NO_TAIL_CALL();
}

FRAME static void many(UNUSED char **arguments)
{
    for (int i = 0; i < 500000; i++) {
        small_and_brief();
        if (i % 100 == 0)
            middling_and_leaked();
        if (i % 100 == 1)
            grown_and_freed();
    }
}

FRAME static void crash(UNUSED char **arguments)
{
    for (int i = 0; i < 300; i++)
        LEAK(10);
    __builtin_trap();
}

// For each line of input, frees the block of the line before and makes one that is 1 byte larger.
FRAME static void stepwise(UNUSED char **arguments)
{
    void *block = NULL;
    char line[2];
    for (size_t size = 1001; write(1, "ready\n", 6) == 6 && read(0, line, 2) > 0; size++) {
        free(block);
        block = LEAK(size);
        for (int i = 0; line[0] == 'm' && i < 500000; i++)
            small_and_brief();
    }
}

SCENES(SCENE(each_way), SCENE(mappings), SCENE(pools), SCENE(many), SCENE(crash), SCENE(stepwise))
