// The part of the kernel's type information (BTF) that a BPF object refers to. Given all of it,
// libbpf copies some megabytes and searches them once for each struct, which takes longer than the
// rest of a recorder's start. Any thread may call.
#pragma once

#include "base/buffer.h"

// Appends a BTF file with the types of `kernel` that `object` names, and all that those contain.
// Their pointers point to void. Returns false where either is not BTF as we know it.
bool btf_select(struct bytes kernel, struct bytes object, struct buffer *selection);

// A zeroed one is closed.
struct btf_file {
    int descriptor;
    char path[32];
};

#define AUTO_BTF_FILE CLEANUP(btf_file_close)

// Selects from the running kernel for an object's ELF file. Returns libbpf's `btf_custom_path`,
// which is valid until the file is closed, or NULL to let libbpf find the types itself.
const char *btf_file_open(struct bytes elf, struct btf_file *file);
void btf_file_close(struct btf_file *file);
