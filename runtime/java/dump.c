#include "dump.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "abi/java_agent.h"

enum { MAGIC = 0x4a695444, RECORD_LOAD = 0 };

struct file_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t stamp, flags;
};

struct record_header {
    uint32_t type, size;
    uint64_t stamp;
};

struct load {
    struct record_header header;
    uint32_t pid, tid;
    uint64_t mapped_at, start, size, index;
};

struct unload {
    struct record_header header;
    uint64_t start;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int descriptor = -1;
static uint64_t code_count;

void block_append(struct block *block, const void *data, size_t size)
{
    if (block->has_failed || !size)
        return;
    if (size > block->capacity - block->size) {
        size_t capacity = 2 * (block->size + size);
        char *grown = realloc(block->data, capacity);
        block->has_failed = !grown;
        if (!grown)
            return;
        block->data = grown;
        block->capacity = capacity;
    }
    memcpy(block->data + block->size, data, size);
    block->size += size;
}

void block_append_text(struct block *block, const char *text)
{
    block_append(block, text, strlen(text));
}

static void close_locked(void)
{
    if (descriptor >= 0)
        close(descriptor);
    descriptor = -1;
}

static void write_locked(const struct iovec *parts, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    if (descriptor >= 0 && writev(descriptor, parts, count) != (ssize_t)size)
        close_locked();
}

bool dump_open(const char *path)
{
    descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    struct file_header header = {MAGIC, 1, sizeof header, EM_X86_64};
    write_locked(&(struct iovec){&header, sizeof header}, 1);
    return descriptor >= 0;
}

bool dump_is_wanted(void)
{
    int saved = errno;
    pthread_mutex_lock(&lock);
    if (descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        close_locked();
    bool is_wanted = descriptor >= 0;
    pthread_mutex_unlock(&lock);
    errno = saved;
    return is_wanted;
}

void dump_add(const struct dump_code *code)
{
    size_t name_size = strlen(code->name) + 1;
    size_t code_size = code->has_bytes ? code->size : 0;
    size_t scopes_size = code->scopes.has_failed ? 0 : code->scopes.size;
    pthread_mutex_lock(&lock);
    struct record_header scopes = {JITDUMP_RECORD_SCOPES, (uint32_t)(sizeof scopes + scopes_size),
                                   JITDUMP_EARLIEST_STAMP};
    struct load load = {
        {RECORD_LOAD, (uint32_t)(sizeof load + name_size + code_size), JITDUMP_EARLIEST_STAMP},
        .mapped_at = (uintptr_t)code->start,
        .start = (uintptr_t)code->start,
        .size = code->size,
        .index = ++code_count};
    struct iovec parts[] = {{&scopes, scopes_size ? sizeof scopes : 0},
                            {code->scopes.data, scopes_size},
                            {&load, sizeof load},
                            {(void *)code->name, name_size},
                            {(void *)code->start, code_size}};
    write_locked(parts, sizeof parts / sizeof *parts);
    pthread_mutex_unlock(&lock);
}

void dump_note_unload(const void *start)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct unload unload = {{JITDUMP_RECORD_UNLOAD, sizeof unload,
                             (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec},
                            (uintptr_t)start};
    pthread_mutex_lock(&lock);
    write_locked(&(struct iovec){&unload, sizeof unload}, 1);
    pthread_mutex_unlock(&lock);
}

void dump_close(void)
{
    pthread_mutex_lock(&lock);
    close_locked();
    pthread_mutex_unlock(&lock);
}
