// Unwind rules for code that has no unwind data. Blindly following rbp skips callers wherever a
// function has no frame of its own, as in a leaf or a prologue. So this follows the code instead,
// tracking rsp and rbp: from the function's start to the address, or from the address to a return.
#include "base/array.h"
#include "binary/x86_64/decode.h"
#include "unwind/architecture.h"

enum { MAX_INSTRUCTIONS = 20000, PROLOGUE_SEARCH_BYTES = 8192 };

enum base { BASE_UNKNOWN, BASE_SP, BASE_FP };

// A register as it was where the walk began, plus an offset; or the word stored there.
struct value {
    enum base base;
    bool is_loaded;
    int64_t offset;
};

struct path {
    uint64_t address;
    struct value sp;
    struct value fp;
    struct value fp_slot;    // where this path saved the rbp that it began with
    struct value sp_at_call; // at the last call, which might never return
};

struct walk {
    const struct image *image;
    uint64_t goal; // 0 to look for a return
    struct path *paths;
    struct path *after_calls; // tried last: what follows a call that never returns is other code
    struct map visited;
};

static const struct unwind_rule no_rule = {.kind = UNWIND_UNKNOWN};
static const struct value first_fp = {.base = BASE_FP};

static bool is_address(struct value value)
{
    return value.base != BASE_UNKNOWN && !value.is_loaded;
}

static bool same(struct value a, struct value b)
{
    return a.base != BASE_UNKNOWN && a.base == b.base && a.is_loaded == b.is_loaded &&
           a.offset == b.offset;
}

static struct value plus(struct value value, int64_t offset)
{
    return is_address(value) ? (struct value){value.base, false, value.offset + offset}
                             : (struct value){0};
}

static struct value load(const struct path *path, struct value address)
{
    if (same(address, path->fp_slot))
        return first_fp;
    return is_address(address) ? (struct value){address.base, true, address.offset}
                               : (struct value){0};
}

static void store_fp(struct path *path, struct value address)
{
    if (same(path->fp, first_fp) && is_address(address))
        path->fp_slot = address;
}

// The tracked register that `name` is, or is a part of.
static struct value *tracked(struct path *path, ZydisRegister name)
{
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return name == ZYDIS_REGISTER_RSP ? &path->sp : name == ZYDIS_REGISTER_RBP ? &path->fp : NULL;
}

static struct value address_of(struct path *path, const ZydisDecodedOperand *operand)
{
    bool is_simple = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index;
    const struct value *base = is_simple ? tracked(path, operand->mem.base) : NULL;
    return base ? plus(*base, operand->mem.disp.value) : (struct value){0};
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

// What an instruction writes to its first operand, whose value was `old`.
static struct value result_of(struct path *path, const struct decoded *decoded, struct value old)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    if (decoded->operands[0].size != 64)
        return (struct value){0};
    switch (decoded->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        if (source->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return (struct value){0};
        return plus(old, decoded->zydis.mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s
                                                                       : -source->imm.value.s);
    case ZYDIS_MNEMONIC_LEA:
        return address_of(path, source);
    case ZYDIS_MNEMONIC_MOV:
        if (is_register(source, ZYDIS_REGISTER_RSP) || is_register(source, ZYDIS_REGISTER_RBP))
            return is_register(source, ZYDIS_REGISTER_RSP) ? path->sp : path->fp;
        return load(path, address_of(path, source));
    case ZYDIS_MNEMONIC_POP:
        return load(path, plus(path->sp, -8));
    default:
        return (struct value){0};
    }
}

static void execute(struct path *path, const struct decoded *decoded)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_PUSHFQ) {
        path->sp = plus(path->sp, -8);
        if (is_register(&operands[0], ZYDIS_REGISTER_RBP))
            store_fp(path, path->sp);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_POPFQ) {
        path->sp = plus(path->sp, 8);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        path->sp = plus(path->fp, 8);
        path->fp = load(path, path->fp);
    } else if (mnemonic == ZYDIS_MNEMONIC_ENTER) {
        path->sp = path->fp = (struct value){0};
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(&operands[1], ZYDIS_REGISTER_RBP)) {
        store_fp(path, address_of(path, &operands[0]));
    }
    for (size_t i = 0; i < decoded->zydis.operand_count_visible; i++) {
        bool is_written = operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        struct value *target = is_written ? tracked(path, operands[i].reg.value) : NULL;
        if (target)
            *target = i == 0 ? result_of(path, decoded, *target) : (struct value){0};
    }
}

static struct unwind_rule make_rule(bool from_fp, int64_t cfa_offset, int64_t fp_offset)
{
    if (cfa_offset < 8 || cfa_offset > INT32_MAX || fp_offset > 0 || fp_offset < INT16_MIN)
        return no_rule;
    return (struct unwind_rule){from_fp ? UNWIND_FROM_FP : UNWIND_FROM_SP, true, (int16_t)fp_offset,
                                (int32_t)cfa_offset};
}

// The walk began at the function's start, where the CFA is sp + 8.
static struct unwind_rule rule_at_goal(const struct path *path)
{
    bool is_fp_intact = same(path->fp, first_fp);
    if (!is_fp_intact && path->fp_slot.base != BASE_SP)
        return no_rule;
    int64_t fp_offset = is_fp_intact ? 0 : path->fp_slot.offset - 8;
    if (same(path->fp, path->fp_slot))
        return make_rule(true, 8 - path->fp.offset, fp_offset);
    if (is_address(path->sp) && path->sp.base == BASE_SP)
        return make_rule(false, 8 - path->sp.offset, fp_offset);
    return no_rule;
}

// The walk began at the address, and sp now points at the return address.
static struct unwind_rule rule_at_return(const struct path *path)
{
    // Calls are made with sp 16-byte aligned, so a return at another height is someone else's.
    bool is_foreign = path->sp_at_call.base == path->sp.base &&
                      (path->sp.offset - path->sp_at_call.offset) % 16 != 8;
    bool is_fp_restored = path->fp.is_loaded && path->fp.base == path->sp.base;
    if (!is_address(path->sp) || is_foreign || !(is_fp_restored || same(path->fp, first_fp)))
        return no_rule;
    int64_t cfa = path->sp.offset + 8;
    return make_rule(path->sp.base == BASE_FP, cfa, is_fp_restored ? path->fp.offset - cfa : 0);
}

// Follows straight-line code, and queues the paths that leave it.
static struct unwind_rule follow(struct walk *walk, struct path path)
{
    while (walk->visited.count < MAX_INSTRUCTIONS && !map_get(&walk->visited, path.address)) {
        if (path.address == walk->goal)
            return rule_at_goal(&path);
        map_put(&walk->visited, path.address, true);
        struct decoded decoded;
        if (!decode_x86(image_at(walk->image, path.address), path.address, 8, &decoded))
            break;
        struct instruction step = decoded.summary;
        execute(&path, &decoded);
        path.address += step.size;
        if (step.flow == FLOW_RETURN || (step.flow == FLOW_JUMP && step.memory))
            return walk->goal ? no_rule : rule_at_return(&path);
        if (step.flow == FLOW_CALL) {
            path.sp_at_call = path.sp;
            arrput(walk->after_calls, path);
        } else if (step.target) {
            struct path taken = path;
            taken.address = step.target;
            arrput(walk->paths, taken);
        }
        if (step.flow != FLOW_NEXT && step.flow != FLOW_BRANCH)
            break;
    }
    return no_rule;
}

static struct unwind_rule explore(const struct image *image, struct path start, uint64_t goal)
{
    struct walk walk = {.image = image, .goal = goal};
    start.sp = (struct value){.base = BASE_SP};
    start.fp = first_fp;
    struct unwind_rule rule = follow(&walk, start);
    for (size_t next_call = 0; rule.kind == UNWIND_UNKNOWN;) {
        if (arrlenu(walk.paths))
            rule = follow(&walk, arrpop(walk.paths));
        else if (next_call < arrlenu(walk.after_calls))
            rule = follow(&walk, walk.after_calls[next_call++]);
        else
            break;
    }
    arrfree(walk.paths);
    arrfree(walk.after_calls);
    map_deinit(&walk.visited);
    return rule;
}

// The nearest `push %rbp; mov %rsp, %rbp` before `address`, or 0.
static uint64_t find_prologue(const struct image *image, uint64_t address)
{
    static const uint8_t prologue[] = {0x55, 0x48, 0x89, 0xe5};
    for (uint64_t start = address; address - start < PROLOGUE_SEARCH_BYTES; start--) {
        struct bytes code = image_at(image, start);
        if (code.size >= sizeof prologue && memcmp(code.data, prologue, sizeof prologue) == 0)
            return start;
    }
    return 0;
}

struct unwind_rule architecture_infer_rule(const struct image *image, uint64_t function_start,
                                           uint64_t address)
{
    if (image->word_size != 8)
        return no_rule;
    struct unwind_rule rule = no_rule;
    if (function_start)
        rule = explore(image, (struct path){.address = function_start}, address);
    if (rule.kind == UNWIND_UNKNOWN) {
        struct path start = {.address = address};
        if (architecture_follows_call(image, address))
            start.sp_at_call.base = BASE_SP;
        rule = explore(image, start, 0);
    }
    if (rule.kind == UNWIND_UNKNOWN && (function_start = find_prologue(image, address)))
        rule = explore(image, (struct path){.address = function_start}, address);
    return rule;
}

uint64_t architecture_taker_of_result(const struct image *image, uint64_t address)
{
    struct decoded move, call;
    if (image->word_size != 8 || !decode_x86(image_at(image, address), address, 8, &move))
        return 0;
    const ZydisDecodedOperand *to = &move.operands[0], *from = &move.operands[1];
    bool is_handed_on =
        (move.zydis.mnemonic == ZYDIS_MNEMONIC_MOV ||
         move.zydis.mnemonic == ZYDIS_MNEMONIC_MOVSXD) &&
        (is_register(to, ZYDIS_REGISTER_RDI) || is_register(to, ZYDIS_REGISTER_EDI)) &&
        (is_register(from, ZYDIS_REGISTER_RAX) || is_register(from, ZYDIS_REGISTER_EAX));
    address += move.summary.size;
    return is_handed_on && decode_x86(image_at(image, address), address, 8, &call) &&
                   call.summary.flow == FLOW_CALL
               ? call.summary.target
               : 0;
}
