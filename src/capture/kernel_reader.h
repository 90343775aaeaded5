// Reads the running kernel's code: from /proc/kcore, or else through bpf/kernel_reader.bpf.c. Where
// it may, it also has the kernel name addresses. One thread at a time.
#pragma once

#include "base/error.h"
#include "symbolize/kernel.h"

#define KERNEL_CORE_PATH "/proc/kcore"

// `core_path` names an ELF core file, normally KERNEL_CORE_PATH.
struct error *kernel_reader_open(const char *core_path, struct kernel_memory **memory);
// The same from the usual path, for a run that sees the kernel. If it fails, the run says why.
struct kernel_memory *kernel_reader_open_for(struct run *run);
void kernel_reader_close(struct kernel_memory *memory);
