// Builds a file into the program, as the bytes from SYMBOL_start to SYMBOL_end.
#pragma once

#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `symbol` is being declared
#define EMBED(symbol, path)                              \
    __asm__(".pushsection .rodata\n" #symbol "_start:\n" \
            ".incbin \"" path "\"\n" #symbol "_end:\n"   \
            ".popsection");                              \
    extern const uint8_t symbol##_start[], symbol##_end[]
// NOLINTEND(bugprone-macro-parentheses)
