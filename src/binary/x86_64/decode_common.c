// Nine in ten of a compiler's instructions have no prefix but REX, and one of a few opcodes. Their
// summaries come from these tables, several times faster than from Zydis.
#include "binary/x86_64/decode.h"

enum { REX_W = 8, ESCAPE = 0x0f, REGISTER_MODE = 3, HAS_SIB = 4, NO_BASE = 5 };

enum operands {
    UNCOMMON,
    PLAIN,
    MODRM,
    MODRM_OF_MEMORY, // not valid with a register
    MODRM_OF_ZERO,   // only this common where the middle field is 0
    WIDENING,        // REX.W doubles the immediate
};

struct form {
    uint8_t operands;
    uint8_t immediate_bytes; // a distance, unless the flow is to the next
    uint8_t flow;
    bool is_padding;
};

// NOLINTBEGIN(bugprone-macro-parentheses): these are designators
#define ARITHMETIC(first)                                                                   \
    [first] = {MODRM}, [first + 1] = {MODRM}, [first + 2] = {MODRM}, [first + 3] = {MODRM}, \
    [first + 4] = {PLAIN, 1}, [first + 5] = {PLAIN, 4}
// NOLINTEND(bugprone-macro-parentheses)

static const struct form forms[256] = {
    ARITHMETIC(0x00),
    ARITHMETIC(0x08),
    ARITHMETIC(0x10),
    ARITHMETIC(0x18),
    ARITHMETIC(0x20),
    ARITHMETIC(0x28),
    ARITHMETIC(0x30),
    ARITHMETIC(0x38),
    [0x50 ... 0x5f] = {PLAIN}, // push, pop
    [0x63] = {MODRM},          // movsxd
    [0x68] = {PLAIN, 4},       // push
    [0x69] = {MODRM, 4},       // imul
    [0x6a] = {PLAIN, 1},
    [0x6b] = {MODRM, 1},
    [0x70 ... 0x7f] = {PLAIN, 1, FLOW_BRANCH},
    [0x80] = {MODRM, 1}, // arithmetic with a constant
    [0x81] = {MODRM, 4},
    [0x83] = {MODRM, 1},
    [0x84 ... 0x8b] = {MODRM},       // test, xchg, mov
    [0x8d] = {MODRM_OF_MEMORY},      // lea
    [0x98 ... 0x99] = {PLAIN},       // sign extensions
    [0xa8] = {PLAIN, 1},             // test
    [0xb8 ... 0xbf] = {WIDENING, 4}, // mov
    [0xc0 ... 0xc1] = {MODRM, 1},    // shifts
    [0xc3] = {PLAIN, 0, FLOW_RETURN},
    [0xc6] = {MODRM_OF_ZERO, 1}, // mov
    [0xc7] = {MODRM_OF_ZERO, 4},
    [0xcc] = {PLAIN, 0, FLOW_TRAP},
    [0xd0 ... 0xd3] = {MODRM}, // shifts
    [0xe8] = {PLAIN, 4, FLOW_CALL},
    [0xe9] = {PLAIN, 4, FLOW_JUMP},
    [0xeb] = {PLAIN, 1, FLOW_JUMP},
    [0xf6] = {MODRM_OF_ZERO, 1}, // test
    [0xf7] = {MODRM_OF_ZERO, 4},
};

static const struct form escaped_forms[256] = {
    [0x10 ... 0x11] = {MODRM}, // movups
    [0x1f] = {MODRM_OF_ZERO, .is_padding = true},
    [0x28 ... 0x29] = {MODRM}, // movaps
    [0x40 ... 0x4f] = {MODRM}, // cmov
    [0x57] = {MODRM},          // xorps
    [0x80 ... 0x8f] = {PLAIN, 4, FLOW_BRANCH},
    [0x90 ... 0x9f] = {MODRM}, // set
    [0xaf] = {MODRM},          // imul
    [0xb6 ... 0xb7] = {MODRM}, // movzx
    [0xbe ... 0xbf] = {MODRM}, // movsx
};

// The bytes of the displacement, or -1 to leave the instruction to Zydis.
static int read_modrm(struct reader *reader, enum operands operands, bool *is_relative)
{
    unsigned modrm = reader_u8(reader);
    unsigned mode = modrm >> 6;
    if ((operands == MODRM_OF_ZERO && (modrm >> 3 & 7)) ||
        (operands == MODRM_OF_MEMORY && mode == REGISTER_MODE))
        return -1;
    if (mode == REGISTER_MODE)
        return 0;
    if ((modrm & 7) == HAS_SIB && (reader_u8(reader) & 7) == NO_BASE && mode == 0)
        return -1;
    *is_relative = mode == 0 && (modrm & 7) == NO_BASE;
    return mode == 1 ? 1 : mode == 2 || *is_relative ? 4 : 0;
}

bool decode_common_x86_64(struct bytes code, uint64_t address, struct instruction *instruction)
{
    struct reader reader = reader_of(code);
    uint8_t opcode = reader_u8(&reader);
    uint8_t rex = opcode >> 4 == 4 ? opcode : 0;
    opcode = rex ? reader_u8(&reader) : opcode;
    struct form form = opcode == ESCAPE ? escaped_forms[reader_u8(&reader)] : forms[opcode];
    if (form.operands == UNCOMMON)
        return false;
    bool is_relative = false;
    int displacement_bytes = form.operands == PLAIN || form.operands == WIDENING
                                 ? 0
                                 : read_modrm(&reader, form.operands, &is_relative);
    if (displacement_bytes < 0)
        return false;
    unsigned immediate_bytes = form.operands == WIDENING && rex & REX_W ? 8 : form.immediate_bytes;
    int64_t displacement =
        displacement_bytes ? reader_signed(&reader, (unsigned)displacement_bytes) : 0;
    int64_t immediate = immediate_bytes ? reader_signed(&reader, immediate_bytes) : 0;
    if (reader.failed)
        return false;
    size_t size = code.size - reader.left;
    *instruction = (struct instruction){
        (uint8_t)size,
        form.flow,
        form.is_padding,
        .target =
            form.flow != FLOW_NEXT && immediate_bytes ? address + size + (uint64_t)immediate : 0,
        .memory = is_relative ? address + size + (uint64_t)displacement : 0,
    };
    return true;
}
