// Moves the first instructions of a function into its trampoline.
#include "binary/x86_64/decode.h"
#include "capture/calls/x86_64/emit.h"

// One instruction, decoded at its runtime address.
struct moved {
    struct decoded decoded;
    const uint8_t *bytes;
    uint64_t next; // the runtime address after it
};

static bool uses_register(const struct decoded *decoded, ZydisRegister wanted)
{
    for (size_t i = 0; i < decoded->zydis.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == wanted)
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == wanted)
            return true;
    }
    return false;
}

// A handler of the signal that these raise, or a thread that is cancelled in them, must find the
// program's own address.
static bool enters_kernel(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->zydis.meta.category;
    return decoded->summary.flow == FLOW_TRAP || category == ZYDIS_CATEGORY_SYSCALL ||
           category == ZYDIS_CATEGORY_INTERRUPT;
}

static bool copy(struct trampolines *trampolines, const struct moved *moved)
{
    const struct decoded *decoded = &moved->decoded;
    size_t start = trampolines->code.size;
    buffer_append(&trampolines->code, moved->bytes, decoded->summary.size);
    if (!(decoded->zydis.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
        return true;
    return uses_register(decoded, ZYDIS_REGISTER_RIP) &&
           emit_store_distance(trampolines->code.data + start + decoded->zydis.raw.disp.offset,
                               emit_address(trampolines),
                               moved->next + (uint64_t)decoded->zydis.raw.disp.value);
}

static bool move_jump(struct trampolines *trampolines, const struct moved *moved)
{
    if (!moved->decoded.summary.target)
        return copy(trampolines, moved);
    EMIT(trampolines, "\xe9");
    return emit_distance(trampolines, moved->decoded.summary.target);
}

// `loop`, `jrcxz` and `xbegin` have no such long form.
static bool move_branch(struct trampolines *trampolines, const struct moved *moved)
{
    const ZydisDecodedInstruction *zydis = &moved->decoded.zydis;
    if ((zydis->opcode & 0xf0) != (zydis->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70))
        return false;
    buffer_append(&trampolines->code, (uint8_t[]){0x0f, 0x80 | (zydis->opcode & 0x0f)}, 2);
    return emit_distance(trampolines, moved->decoded.summary.target);
}

// A push and a jump, so that the return address is the program's own: exceptions unwind by it.
static bool move_call(struct trampolines *trampolines, const struct moved *moved)
{
    enum { MODRM_CALL = 2 << 3, MODRM_JUMP = 4 << 3 };
    const ZydisDecodedInstruction *zydis = &moved->decoded.zydis;
    if (uses_register(&moved->decoded, ZYDIS_REGISTER_RSP) ||
        zydis->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return false;
    bool is_direct = moved->decoded.summary.target;
    EMIT(trampolines, "\xff\x35"); // push [the word after the jump]
    emit_u32(trampolines, is_direct ? PATCH_BYTES : zydis->length);
    emit_counting_detour(trampolines, 0);
    size_t start = trampolines->code.size;
    bool is_moved = move_jump(trampolines, moved);
    if (!is_direct)
        trampolines->code.data[start + zydis->raw.modrm.offset] ^= MODRM_CALL ^ MODRM_JUMP;
    buffer_append(&trampolines->code, &moved->next, sizeof moved->next);
    return is_moved;
}

// Whether the bytes from `offset` to `end` only fill a gap.
static bool is_padding(const struct prologue *prologue, uint64_t offset, uint64_t end)
{
    for (struct decoded decoded; offset < end; offset += decoded.summary.size)
        if (!decode_x86(bytes_slice(prologue->code, offset, prologue->code.size - offset), 0, 8,
                        &decoded) ||
            !(decoded.summary.is_padding || decoded.zydis.mnemonic == ZYDIS_MNEMONIC_INT3))
            return false;
    return true;
}

enum entry_state emit_moved(struct trampolines *trampolines, const struct prologue *prologue,
                            uint64_t offset, uint64_t end)
{
    static bool (*const movers[])(struct trampolines *, const struct moved *) = {
        [FLOW_NEXT] = copy,      [FLOW_CALL] = move_call, [FLOW_BRANCH] = move_branch,
        [FLOW_JUMP] = move_jump, [FLOW_RETURN] = copy,
    };
    uint64_t start = prologue->address + prologue->bias;
    while (offset < end) {
        if (offset >= prologue->size)
            return ENTRY_TOO_SHORT;
        struct bytes code = bytes_slice(prologue->code, offset, prologue->code.size - offset);
        struct moved moved = {.bytes = code.data};
        if (!decode_x86(code, start + offset, 8, &moved.decoded) || enters_kernel(&moved.decoded))
            return ENTRY_IMMOVABLE;
        emit_detour(trampolines, prologue->address + offset);
        offset += moved.decoded.summary.size;
        moved.next = start + offset;
        enum instruction_flow flow = moved.decoded.summary.flow;
        if (!movers[flow](trampolines, &moved))
            return ENTRY_IMMOVABLE;
        if (flow == FLOW_CALL)
            return offset < end ? ENTRY_JUMPED_INTO : ENTRY_COUNTED;
        if (flow == FLOW_JUMP || flow == FLOW_RETURN)
            return is_padding(prologue, offset, end) ? ENTRY_COUNTED : ENTRY_TOO_SHORT;
    }
    emit_detour(trampolines, prologue->address + offset);
    EMIT(trampolines, "\xe9");
    return emit_distance(trampolines, start + offset) ? ENTRY_COUNTED : ENTRY_IMMOVABLE;
}
