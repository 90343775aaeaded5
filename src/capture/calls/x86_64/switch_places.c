// Finds where one byte can turn counting on and off. An instruction's first byte becomes that of a
// jump, whose distance is whatever four bytes follow. So no other instruction changes, and no
// thread can be caught in the middle of one, not even in a signal handler.
#include "base/array.h"
#include "binary/x86_64/decode.h"
#include "capture/calls/architecture.h"

enum {
    STATUS_FLAGS =
        ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF
};

static bool decode_at(const struct prologue *prologue, uint64_t offset, struct decoded *decoded)
{
    return offset < MINIMUM(prologue->size, prologue->code.size) &&
           decode_x86(bytes_slice(prologue->code, offset, prologue->code.size - offset),
                      prologue->address + offset, 8, decoded);
}

static uint32_t flags_written(const struct decoded *decoded)
{
    const ZydisAccessedFlags *flags = decoded->zydis.cpu_flags;
    return flags ? flags->modified | flags->set_0 | flags->set_1 | flags->undefined : 0;
}

// A shift or a repeated instruction leaves the flags alone if its count is 0.
static bool surely_writes_flags(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->zydis.meta.category;
    return (category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_LOGICAL) &&
           (flags_written(decoded) & STATUS_FLAGS) == STATUS_FLAGS;
}

static bool are_flags_unused(const struct prologue *prologue, uint64_t offset)
{
    for (struct decoded decoded; decode_at(prologue, offset, &decoded);
         offset += decoded.summary.size) {
        if (decoded.zydis.cpu_flags && decoded.zydis.cpu_flags->tested)
            return false;
        enum instruction_flow flow = decoded.summary.flow;
        if (surely_writes_flags(&decoded) || flow == FLOW_CALL || flow == FLOW_RETURN)
            return true;
        if (flow != FLOW_NEXT)
            return false;
    }
    return false;
}

static bool may_use_red_zone(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->zydis.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.disp.value < 0 &&
            (operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RBP ||
             (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
              operand->mem.base != ZYDIS_REGISTER_RIP)))
            return true;
    }
    return false;
}

struct switch_place *switch_places_list(const struct prologue *prologue, uint64_t straight_bytes)
{
    struct switch_place *places = NULL;
    bool has_written_flags = false;
    struct decoded decoded;
    for (uint64_t offset = 0;
         offset < straight_bytes && offset + PATCH_BYTES <= prologue->code.size &&
         decode_at(prologue, offset, &decoded);
         offset += decoded.summary.size) {
        int32_t distance;
        memcpy(&distance, prologue->code.data + offset + 1, sizeof distance);
        uint64_t next = prologue->address + prologue->bias + offset + PATCH_BYTES;
        // A moved call would upset the processor's guess of each return.
        if (decoded.summary.flow != FLOW_CALL &&
            (!has_written_flags || are_flags_unused(prologue, offset)))
            arrput(places, ((struct switch_place){offset, next + (uint64_t)distance}));
        if (decoded.summary.flow != FLOW_NEXT || may_use_red_zone(&decoded))
            break;
        has_written_flags |= flags_written(&decoded) != 0;
    }
    return places;
}
