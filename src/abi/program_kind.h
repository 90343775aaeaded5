// Whether the loader will put the runtime into a program, as told by the start of its file.
#pragma once

#include <elf.h>
#include <stddef.h>

enum program_kind {
    PROGRAM_USUAL, // or a script, or unknown
    PROGRAM_STATIC,
    PROGRAM_PRIVILEGED,
    PROGRAM_OUT_OF_REACH, // it could not read the library, or reach the recorder
    // The loaders of these complain of the library, or fail.
    PROGRAM_OTHER_PROCESSOR,
    PROGRAM_OTHER_LIBC,
    PROGRAM_KIND_COUNT
};

union program_start {
    Elf64_Ehdr header;
    char bytes[2048];
};

static inline enum program_kind program_kind_of_loader(const char *path, size_t size)
{
    static const char musl[] = "ld-musl";
    for (size_t at = 0; at + sizeof musl <= size; at++)
        if (__builtin_memcmp(path + at, musl, sizeof musl - 1) == 0)
            return PROGRAM_OTHER_LIBC;
    return PROGRAM_USUAL;
}

// Bytes past the end of the file must be zeros. The loader itself, run by name, looks static.
static inline enum program_kind program_kind_of(const union program_start *start)
{
    const Elf64_Ehdr *header = &start->header;
    if (__builtin_memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return PROGRAM_USUAL;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return PROGRAM_OTHER_PROCESSOR;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        size_t offset = header->e_phoff + i * sizeof segment;
        if (offset > sizeof *start - sizeof segment)
            return PROGRAM_USUAL;
        __builtin_memcpy(&segment, start->bytes + offset, sizeof segment);
        if (segment.p_type != PT_INTERP)
            continue;
        return segment.p_offset < sizeof *start &&
                       segment.p_filesz <= sizeof *start - segment.p_offset
                   ? program_kind_of_loader(start->bytes + segment.p_offset, segment.p_filesz)
                   : PROGRAM_USUAL;
    }
    return PROGRAM_STATIC;
}
