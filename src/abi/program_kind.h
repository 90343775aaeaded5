// Whether the loader will put the runtime into a program, as told by the start of its file.
#pragma once

#include <elf.h>
#include <stdbool.h>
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

static inline bool program_text_holds(const char *text, size_t size, const char *word)
{
    size_t length = __builtin_strlen(word);
    for (size_t at = 0; at + length <= size; at++)
        if (__builtin_memcmp(text + at, word, length) == 0)
            return true;
    return false;
}

// Bytes past the end of the file must be zeros.
static inline enum program_kind program_kind_of(const char *path, const union program_start *start)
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
                       segment.p_filesz <= sizeof *start - segment.p_offset &&
                       program_text_holds(start->bytes + segment.p_offset, segment.p_filesz,
                                          "ld-musl")
                   ? PROGRAM_OTHER_LIBC
                   : PROGRAM_USUAL;
    }
    // The loader itself, run by name, has no loader either.
    return program_text_holds(path, __builtin_strlen(path), "ld-linux-x86-64") ? PROGRAM_USUAL
                                                                               : PROGRAM_STATIC;
}
