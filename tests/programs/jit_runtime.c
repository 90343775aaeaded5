// A tiny JIT compiler. It runs "old_code" and then, for twice as long, "new_code" at one address.
// Its arguments are words that say how it describes them; see `has()`.
#include "spin.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

enum { LOOP_OFFSET = 9, COUNT_OFFSET = 5, MOVED_OFFSET = 256 };

static unsigned char countdown[] = {
    0x55, 0x48, 0x89, 0xe5,       // push %rbp; mov %rsp, %rbp
    0xb9, 0x00, 0x00, 0x10, 0x00, // mov $0x100000, %ecx
    0xff, 0xc9,                   // 1: dec %ecx
    0x75, 0xfc,                   // jnz 1b
    0x5d, 0xc3,                   // pop %rbp; ret
};

// For "allocate": calls the function that it is given, for 64 bytes.
static const unsigned char caller[sizeof countdown] = {
    0x55, 0x48, 0x89, 0xe5, // push %rbp; mov %rsp, %rbp
    0x48, 0x89, 0xf8,       // mov %rdi, %rax
    0x6a, 0x40, 0x5f,       // push $64; pop %rdi
    0xff, 0xd0,             // call *%rax
    0x5d, 0xc3,             // pop %rbp; ret
};

typedef void *generated(void *allocate(size_t));

static ptrdiff_t writable_offset; // from the code to where it is written
static bool release_blocks;
static char **words;
static FILE *output;
static uint64_t code_index;

static bool has(const char *word)
{
    for (char **given = words; *given; given++)
        if (strcmp(*given, word) == 0)
            return true;
    return false;
}

static void put(const void *data, size_t size)
{
    CHECK(fwrite(data, size, 1, output) == 1);
}

// The header of a record, and fields of 64 bits.
static void put_record(uint32_t type, const uint64_t *fields, size_t size, size_t rest_size)
{
    struct timespec now;
    clock_gettime(has("wrong-clock") ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
    uint64_t header[] = {type | (16 + size + rest_size) << 32,
                         has("cycles") ? __rdtsc() : now.tv_sec * 1000000000ULL + now.tv_nsec};
    put(header, sizeof header);
    put(fields, size);
}

static void open_map(void)
{
    char path[64], other[80];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    snprintf(other, sizeof other, "%s.real", path);
    puts(path);
    unlink(path); // of an earlier process with this pid
    if (has("link"))
        CHECK(symlink(other, path) == 0);
    int flags = O_WRONLY | O_CREAT | O_EXCL;
    int descriptor =
        open(has("link") || has("stale") || has("foreign") ? other : path, flags, 0644);
    CHECK(descriptor >= 0);
    if (has("foreign"))
        CHECK(fchown(descriptor, 1, 1) == 0 && rename(other, path) == 0);
    output = fdopen(descriptor, "w");
}

// The map gets its name only once it looks as if it had been written long ago.
static void age_map(void)
{
    char path[64], other[80];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    snprintf(other, sizeof other, "%s.real", path);
    CHECK(futimens(fileno(output), (struct timespec[]){{1, 0}, {1, 0}}) == 0);
    CHECK(rename(other, path) == 0);
}

static void open_dump(void)
{
    char path[64];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    CHECK((output = fopen(path, "w+")));
    static char buffer[1 << 16];
    CHECK(setvbuf(output, buffer, _IOFBF, sizeof buffer) == 0);
    if (has("deleted"))
        CHECK(unlink(path) == 0);
    CHECK(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(output), 0) != MAP_FAILED);
    uint32_t header[] = {0x4a695444, 1, 40, 62, 0, (uint32_t)getpid(), 0, 0, has("cycles"), 0};
    put(header, sizeof header);
}

static void dump_code(uint64_t start, const char *name, uint64_t line)
{
    uint64_t lines[] = {start, 2};
    put_record(2, lines, sizeof lines, 2 * (16 + sizeof __FILE__));
    for (uint64_t i = 0; i < 2; i++) {
        put((uint64_t[]){start + i * LOOP_OFFSET, line + i}, 16);
        put(__FILE__, sizeof __FILE__);
    }
    uint64_t load[] = {0, start, start, sizeof countdown, ++code_index};
    put_record(0, load, sizeof load, strlen(name) + 1 + sizeof countdown);
    put(name, strlen(name) + 1);
    put(countdown, sizeof countdown);
}

static void compile(unsigned char *place, const char *name, unsigned char line)
{
    countdown[COUNT_OFFSET] = line;
    memcpy(place + writable_offset, has("allocate") ? caller : countdown, sizeof countdown);
    if (has("map"))
        fprintf(output, "%lx %zx %s\n", (uintptr_t)place, sizeof countdown, name);
    else
        dump_code((uintptr_t)place, name, line);
    if (!has("buffered"))
        fflush(output);
}

static void release(void *block)
{
    if (release_blocks)
        free(block);
}

static void move(const unsigned char *from, unsigned char *to)
{
    memcpy(to, from, sizeof countdown);
    uint64_t fields[] = {0,         (uintptr_t)to, (uintptr_t)from, (uintptr_t)to, sizeof countdown,
                         code_index};
    put_record(1, fields, sizeof fields, 0);
}

FRAME void run_old(generated *code)
{
    for (CPU_TIME_US(DEFAULT_SPIN_US))
        release(code(malloc));
}

FRAME void run_new(generated *code)
{
    for (CPU_TIME_US(2LL * DEFAULT_SPIN_US))
        release(code(malloc));
}

static unsigned char *map_page(void)
{
    int descriptor = has("memfd") ? memfd_create("code", 0) : -1;
    unsigned char *page =
        mmap(NULL, 4096, PROT_READ | PROT_EXEC | (descriptor < 0 ? PROT_WRITE : 0),
             descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, descriptor, 0);
    CHECK(page != MAP_FAILED);
    if (descriptor < 0)
        return page;
    unsigned char *writable = mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, descriptor, 0);
    CHECK(writable != MAP_FAILED && ftruncate(descriptor, 4096) == 0);
    writable_offset = writable - page;
    return page;
}

// The child runs what it inherited, with no file of its own, while the parent replaces that.
static void bequeath(unsigned char *page)
{
    fflush(stdout);
    if (fork() != 0)
        return;
    run_old((generated *)page);
    _exit(0);
}

// Until the recorder, which may be late, has found the files.
static void await_input(void)
{
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

int main(int argc, char **argv)
{
    words = argv + (argc > 0);
    release_blocks = has("allocate");
    unsigned char *page = map_page();
    bool is_child = has("fork") && fork() == 0;
    if (has("map"))
        open_map();
    else
        open_dump();
    compile(page, is_child ? "child_old_code" : "old_code", 10);
    if (has("stale"))
        age_map();
    if (has("inherit"))
        bequeath(page);
    else
        run_old((generated *)page);
    if (!has("once")) {
        unsigned char *place = has("move") ? page + MOVED_OFFSET : page;
        compile(place, is_child ? "child_new_code" : "new_code", 20);
        if (has("move"))
            move(place, page);
        run_new((generated *)(has("move") ? page : place));
    }
    if (has("cut"))
        put("half", 4);
    if (has("linger"))
        pause();
    if (!has("brief"))
        await_input();
    wait(NULL);
    return 0;
}
