// Unwind rules for Go code. Its table gives the size of the frame at each instruction, which holds
// until the runtime's assembly moves to another stack. Go's DWARF says nothing of those moves.
#include "base/array.h"
#include "base/text.h"
#include "binary/x86_64/decode.h"
#include "unwind/architecture.h"

enum { PROLOGUE_BYTES = 96, LONGEST_SWITCHER_BYTES = 64 << 10 };

enum role {
    ROLE_NONE,
    ROLE_ROOT,
    ROLE_SIGNAL_RETURN,
    ROLE_INJECTED,  // a signal handler makes it look called from the interrupted instruction
    ROLE_LEAVES,    // the stack that it moves to begins with it, and it never comes back
    ROLE_VISITS,    // it comes back, and its frame pointer, if any, stays on the caller's stack
    ROLE_CALLS_C,   // the same, but a call back into Go may move that stack
    ROLE_NEW_THREAD // it returns twice, and the second time is a root
};

static const struct {
    const char *name;
    enum role role;
} roles[] = {
    {"_rt0_amd64", ROLE_ROOT},
    {"_rt0_amd64_linux", ROLE_ROOT},
    {"runtime.rt0_go", ROLE_ROOT},
    {"runtime.goexit", ROLE_ROOT},
    {"runtime.mstart", ROLE_ROOT},
    {"runtime.sigreturn", ROLE_SIGNAL_RETURN},
    {"runtime.sigreturn__sigaction", ROLE_SIGNAL_RETURN},
    {"runtime.asyncPreempt", ROLE_INJECTED},
    {"runtime.sigpanic", ROLE_INJECTED},
    {"runtime.mcall", ROLE_LEAVES},
    {"runtime.systemstack", ROLE_VISITS},
    {"runtime.nanotime1", ROLE_VISITS},
    {"runtime.walltime", ROLE_VISITS},
    {"runtime.walltime1", ROLE_VISITS},
    {"runtime.vgetrandom1", ROLE_VISITS},
    {"time.now", ROLE_VISITS},
    {"runtime.asmcgocall", ROLE_CALLS_C},
    {"runtime.clone", ROLE_NEW_THREAD},
};

// What the instructions before an address have done.
struct history {
    bool has_frame_pointer;
    bool has_switched;
    bool has_just_restored_fp;
    bool has_just_popped;
};

static enum role role_of(const struct go_function *function)
{
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(function->name, roles[i].name) == 0)
            return roles[i].role;
    return ROLE_NONE;
}

static bool writes(const struct decoded *decoded, ZydisRegister name)
{
    const ZydisDecodedOperand *target = &decoded->operands[0];
    return decoded->zydis.operand_count_visible && target->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           target->reg.value == name && target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

// The distance from rsp of what a `mov` or `lea` takes, or -1 if that is not based on rsp.
static int64_t source_offset(const struct decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    if (decoded->zydis.operand_count_visible < 2)
        return -1;
    if (source->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return source->reg.value == ZYDIS_REGISTER_RSP ? 0 : -1;
    return source->type == ZYDIS_OPERAND_TYPE_MEMORY && source->mem.base == ZYDIS_REGISTER_RSP
               ? source->mem.disp.value
               : -1;
}

static void follow(struct history *history, const struct decoded *decoded, int32_t size_before,
                   int32_t size_after)
{
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    bool writes_fp = writes(decoded, ZYDIS_REGISTER_RBP);
    bool is_load =
        mnemonic == ZYDIS_MNEMONIC_MOV && decoded->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
    bool uses_slot = writes_fp && size_before >= 8 && source_offset(decoded) == size_before - 8;
    history->has_frame_pointer |= uses_slot && !is_load;
    history->has_just_restored_fp = uses_slot && is_load;
    history->has_just_popped =
        mnemonic == ZYDIS_MNEMONIC_LEAVE || (writes_fp && mnemonic == ZYDIS_MNEMONIC_POP);
    history->has_switched |= writes(decoded, ZYDIS_REGISTER_RSP) && size_before == size_after;
}

// Only a function that may switch needs more than its prologue read.
static bool read_history(const struct image *image, const struct go_function *function,
                         const struct go_run *sizes, uint64_t pc, struct history *history)
{
    if (function->may_switch_stack && pc - function->start > LONGEST_SWITCHER_BYTES)
        return false;
    for (uint64_t at = function->start; at < pc;) {
        if (!function->may_switch_stack &&
            (history->has_frame_pointer || at - function->start > PROLOGUE_BYTES))
            break;
        struct decoded decoded;
        if (!decode_x86(image_at(image, at), at, 8, &decoded))
            return !function->may_switch_stack;
        uint64_t next = at + decoded.summary.size;
        follow(history, &decoded, go_runs_value(sizes, at), go_runs_value(sizes, next));
        at = next;
    }
    history->has_switched &= function->may_switch_stack;
    return true;
}

static bool exports_to_c(const struct go_table *table)
{
    struct go_function function;
    for (size_t i = 0; i < go_table_count(table); i++)
        if (go_table_function(table, i, &function) && text_starts_with(function.name, "_cgoexp_"))
            return true;
    return false;
}

static struct unwind_rule rule_after_switch(const struct go_table *table, enum role role,
                                            struct history history, int32_t size)
{
    if (role == ROLE_LEAVES || role == ROLE_NEW_THREAD)
        return (struct unwind_rule){.kind = UNWIND_ROOT};
    // Without a frame of its own, the frame pointer is the caller's, and would skip that.
    if (!history.has_frame_pointer ||
        !(role == ROLE_VISITS || (role == ROLE_CALLS_C && !exports_to_c(table))))
        return (struct unwind_rule){.kind = UNWIND_SWITCHED};
    if (history.has_just_popped || history.has_just_restored_fp || !size)
        return (struct unwind_rule){UNWIND_FROM_SP,
                                    .cfa_offset = history.has_just_popped ? 8 : size + 8};
    return (struct unwind_rule){UNWIND_ACROSS_FP, .is_inferred = true};
}

bool architecture_rule_of_go(const struct image *image, const struct go_table *table, uint64_t pc,
                             struct unwind_rule *rule)
{
    // No Go function ends in a call, so a return address needs no moving back.
    struct go_function function;
    if (image->word_size != 8 || !go_table_find(table, pc, &function))
        return false;
    enum role role = role_of(&function);
    AUTO_ARRAY struct go_run *sizes = NULL;
    go_table_runs(table, &function, GO_FRAME_SIZE, &sizes);
    int32_t size = go_runs_value(sizes, pc);
    struct history history = {0};
    if (role == ROLE_ROOT || role == ROLE_SIGNAL_RETURN)
        *rule = (struct unwind_rule){.kind = role == ROLE_ROOT ? UNWIND_ROOT : UNWIND_SIGNAL};
    else if (size < 0 || size > INT32_MAX - 8 ||
             !read_history(image, &function, sizes, pc, &history))
        *rule = (struct unwind_rule){.kind = UNWIND_UNKNOWN};
    else if (history.has_switched)
        *rule = rule_after_switch(table, role, history, size);
    else
        *rule = (struct unwind_rule){
            .kind = role == ROLE_INJECTED ? UNWIND_INJECTED : UNWIND_FROM_SP,
            .is_inferred = role == ROLE_NEW_THREAD,
            .fp_offset = (int16_t)(history.has_frame_pointer && size ? -16 : 0),
            .cfa_offset = size + 8,
        };
    return true;
}
