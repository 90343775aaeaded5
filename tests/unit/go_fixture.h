// A tiny Go program, with its table in each format and each place. main.outer has a frame, and
// main.inner inlined in its middle. runtime.systemstack switches the stack.
#pragma once

#include "binary/go_module.h"
#include "unit.h"

// Addresses, which are file offsets too.
enum { GO_TEXT = 0x400, GO_SWITCHER = 0x420, GO_TEXT_END = 0x440 };
enum { GO_TABLE = 0x500, GO_CALLS = 0x800, GO_FILE_BYTES = 0xc00 };

enum go_linking { INTERNAL, MERGED, MERGED_BY_LLD };

struct go_program {
    uint8_t data[GO_FILE_BYTES];
    size_t at;
    size_t relocation_count;
};

struct go_program go_program_write(enum go_format format, enum go_linking linking);
