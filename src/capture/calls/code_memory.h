// The memory of a process, also where it cannot write itself. A descriptor stands for one program:
// after an exec or an exit, it reads and writes nothing.
#pragma once

#include <unistd.h>

#include "base/reader.h"
#include "capture/procfs.h"

// -1 with errno set, where the process may not be traced.
static inline int code_memory_open(uint32_t tid)
{
    return procfs_open(tid, "mem", O_RDWR);
}

static inline bool code_memory_read(int memory, uint64_t address, size_t size, void *bytes)
{
    return pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static inline bool code_memory_write(int memory, uint64_t address, struct bytes bytes)
{
    return pwrite(memory, bytes.data, bytes.size, (off_t)address) == (ssize_t)bytes.size;
}

// While it does, reading where nothing is mapped is an error.
static inline bool code_memory_lives(int memory)
{
    char byte;
    return pread(memory, &byte, 1, 0) != 0;
}
