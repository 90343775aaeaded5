// Unwind rules for the code of a HotSpot JVM that keeps frame pointers. They are right at every
// call, but an interrupted thread may be in a prologue, an epilogue or a stub that has no frame,
// where rbp is still the caller's. The instructions that come next show which it is.
#include "binary/x86_64/decode.h"
#include "unwind/architecture.h"

enum { MOST_INSTRUCTIONS = 40, WINDOW_BYTES = 256, WORD = 8 };

struct scan {
    code_reader *read;
    void *context;
    uint64_t window_start;
    size_t window_size;
    uint8_t window[WINDOW_BYTES];
};

struct path {
    uint64_t address;
    int64_t moved; // what has been added to rsp
    bool has_lost_sp;
    bool has_moved;
    bool began_with_pop; // as the interpreter's entry does, of the return address
    bool has_set_fp;     // to rsp; compiled code may yet add to it
};

static const struct unwind_rule no_rule = {.kind = UNWIND_UNKNOWN};

static bool fetch(struct scan *scan, uint64_t address, struct decoded *decoded)
{
    uint64_t offset = address - scan->window_start;
    if (offset > scan->window_size || scan->window_size - offset < ZYDIS_MAX_INSTRUCTION_LENGTH) {
        scan->window_start = address;
        scan->window_size = scan->read(scan->context, address, scan->window, WINDOW_BYTES);
        offset = 0;
    }
    return decode_x86((struct bytes){scan->window + offset, scan->window_size - offset}, address,
                      WORD, decoded);
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

// Whether it is `mnemonic name, CONSTANT`.
static bool has_constant(const struct decoded *decoded, ZydisMnemonic mnemonic, ZydisRegister name)
{
    return decoded->zydis.mnemonic == mnemonic && is_register(decoded->operands, name) &&
           decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static struct unwind_rule without_frame(int64_t cfa_offset)
{
    return cfa_offset >= WORD && cfa_offset <= INT32_MAX
               ? (struct unwind_rule){UNWIND_FROM_SP, .cfa_offset = (int32_t)cfa_offset}
               : no_rule;
}

// `next` follows the instruction that sets rbp.
static struct unwind_rule judge_prologue(const struct path *path, const struct decoded *next)
{
    if (path->began_with_pop)
        return without_frame(WORD);
    bool is_added_to = has_constant(next, ZYDIS_MNEMONIC_ADD, ZYDIS_REGISTER_RBP);
    int64_t fp_offset = path->moved + (is_added_to ? next->operands[1].imm.value.s : 0);
    return path->has_lost_sp ? no_rule : without_frame(fp_offset + 2L * WORD);
}

// Stubs jump to a method through its descriptor in rbx, and the interpreter and `switch` through
// tables. Adapters, which rearrange the stack, jump through a register.
static struct unwind_rule judge_indirect_jump(const struct path *path,
                                              const ZydisDecodedOperand *target)
{
    if (target->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return no_rule;
    bool is_to_method = target->mem.base == ZYDIS_REGISTER_RBX && !target->mem.index;
    return is_to_method && !path->has_lost_sp && path->moved >= 0
               ? without_frame(path->moved + WORD)
               : UNWIND_FRAME_POINTER_RULE;
}

// Returns true if the instruction settles it.
static bool judge(const struct path *path, const struct decoded *decoded, struct unwind_rule *rule)
{
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    const ZydisDecodedOperand *first = decoded->operands;
    if (path->has_set_fp) {
        *rule = judge_prologue(path, decoded);
    } else if (has_constant(decoded, ZYDIS_MNEMONIC_ADD, ZYDIS_REGISTER_RBP)) {
        *rule = without_frame(decoded->operands[1].imm.value.s + 2L * WORD);
        rule->fp_offset = -2 * WORD;
    } else if (mnemonic == ZYDIS_MNEMONIC_RET) {
        *rule = path->has_lost_sp ? no_rule : without_frame(path->moved + WORD);
    } else if (mnemonic == ZYDIS_MNEMONIC_JMP && first->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *rule = judge_indirect_jump(path, first);
    } else {
        *rule = UNWIND_FRAME_POINTER_RULE;
        return mnemonic == ZYDIS_MNEMONIC_CALL || mnemonic == ZYDIS_MNEMONIC_LEAVE ||
               mnemonic == ZYDIS_MNEMONIC_HLT ||
               (mnemonic == ZYDIS_MNEMONIC_POP && is_register(first, ZYDIS_REGISTER_RBP));
    }
    return true;
}

static void follow(struct path *path, const struct decoded *decoded)
{
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    const ZydisDecodedOperand *first = decoded->operands, *second = first + 1;
    int64_t before = path->moved;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        path->moved -= WORD;
        path->has_lost_sp |= !is_register(first, ZYDIS_REGISTER_RBP);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        path->moved += WORD;
        path->began_with_pop |= !path->has_moved;
    } else if (has_constant(decoded, ZYDIS_MNEMONIC_ADD, ZYDIS_REGISTER_RSP)) {
        path->moved += second->imm.value.s;
    } else if (has_constant(decoded, ZYDIS_MNEMONIC_SUB, ZYDIS_REGISTER_RSP)) {
        path->moved -= second->imm.value.s;
    } else if (decoded->zydis.operand_count && first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        path->has_lost_sp |= is_register(first, ZYDIS_REGISTER_RSP);
        path->has_set_fp = mnemonic == ZYDIS_MNEMONIC_MOV &&
                           is_register(first, ZYDIS_REGISTER_RBP) &&
                           is_register(second, ZYDIS_REGISTER_RSP);
    }
    path->has_moved |= path->moved != before;
    path->address += decoded->zydis.length;
    if (mnemonic == ZYDIS_MNEMONIC_JMP)
        path->address += (uint64_t)first->imm.value.s;
}

// Takes no conditional branch. The first that leads forwards goes into `branch`, if that is empty.
static struct unwind_rule walk(struct scan *scan, struct path path, struct path *branch)
{
    struct unwind_rule rule = UNWIND_FRAME_POINTER_RULE;
    struct decoded decoded;
    for (int i = 0; i < MOST_INSTRUCTIONS && fetch(scan, path.address, &decoded); i++) {
        if (judge(&path, &decoded, &rule))
            break;
        follow(&path, &decoded);
        if (decoded.zydis.meta.category == ZYDIS_CATEGORY_COND_BR && !branch->address &&
            decoded.operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            decoded.operands->imm.value.s > 0) {
            *branch = path;
            branch->address += (uint64_t)decoded.operands->imm.value.s;
        }
    }
    return rule;
}

bool architecture_rule_of_hotspot(code_reader *read, void *context, uint64_t pc,
                                  struct unwind_rule *rule)
{
    struct scan scan = {read, context};
    struct decoded decoded;
    if (!fetch(&scan, pc, &decoded))
        return false;
    struct path branch = {0};
    *rule = walk(&scan, (struct path){pc}, &branch);
    // Adapters make a call without a frame, on a path that they can skip.
    if (rule->kind == UNWIND_FROM_FP && branch.address)
        *rule = walk(&scan, branch, &branch);
    return true;
}
