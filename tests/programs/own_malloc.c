// An executable with an allocator of its own, as one that links jemalloc statically has.
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;

void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return arena + used - (size + 15) / 16 * 16;
}

void free(void *block)
{
    (void)block;
}

int main(int argc, char **argv)
{
    return argc < 1 || !strdup(argv[0]);
}
