#include "query/mining.h"

#include "base/array.h"
#include "query/interpreters.h"

// Gives each stack the new row of its old leaf.
static void move_leaves(const struct call_table *calls, const call_id *moved,
                        struct call_table *result)
{
    call_id no_caller = 0;
    for (size_t stack = 1; stack < calls->stack_count; stack++) {
        call_id leaf =
            calls->leaf[stack] == CALL_DROPPED ? CALL_DROPPED : moved[calls->leaf[stack]];
        if (leaf == 0 && !no_caller)
            no_caller = call_table_add(result, 0, SITE_NO_CALLER);
        result->leaf[stack] = leaf ? leaf : no_caller;
    }
}

// Removes the chosen calls; with `keeps_entries`, only those whose caller is chosen too.
static void remove_calls(const struct call_table *calls, const bool *is_chosen, bool keeps_entries,
                         call_id *moved, struct call_table *result)
{
    for (call_id call = 1; call < calls->count; call++) {
        call_id parent = calls->parent[call];
        site_id site = calls->site[call];
        bool is_removed = is_chosen[site] && (!keeps_entries || is_chosen[calls->site[parent]]);
        moved[call] = is_removed ? moved[parent] : call_table_add(result, moved[parent], site);
    }
}

// What it does outside any script, as at its start, has no better place than its own.
static void charge_interpreter(const struct profile_index *index, const struct call_table *calls,
                               const bool *is_chosen, call_id *moved, struct call_table *result)
{
    AUTO_FREE bool *is_scripted = interpreters_find_scripted(index, calls);
    for (call_id call = 1; call < calls->count; call++) {
        call_id parent = moved[calls->parent[call]];
        site_id site = calls->site[call];
        moved[call] =
            is_chosen[site] && is_scripted[call] ? parent : call_table_add(result, parent, site);
    }
}

static void focus(const struct call_table *calls, const bool *is_chosen, call_id *moved,
                  struct call_table *result)
{
    moved[0] = CALL_DROPPED;
    for (call_id call = 1; call < calls->count; call++) {
        call_id parent = moved[calls->parent[call]];
        site_id site = calls->site[call];
        if (parent != CALL_DROPPED)
            moved[call] = call_table_add(result, parent, site);
        else
            moved[call] = is_chosen[site] ? call_table_add(result, 0, site) : CALL_DROPPED;
    }
}

// One frame of the collapsed stack.
struct level {
    call_id call;
    function_id function;
};

// What entering a call overwrote, to be put back on leaving it.
struct entered {
    call_id call;
    function_id function;
    uint32_t depth; // in the collapsed stack
    uint32_t old_depth_of_function;
    struct level old_level;
};

// A function that is on the stack already takes the place of its earlier call, so a;b;a;c becomes
// a;c. It keeps its own site, and with it its line.
static void collapse_recursion(const struct grouping *functions, const struct call_table *calls,
                               call_id *moved, struct call_table *result)
{
    AUTO_FREE uint32_t *depth_of = ALLOCATE(uint32_t, functions->count);
    AUTO_FREE struct level *levels = ALLOCATE(struct level, functions->count + 2);
    AUTO_ARRAY struct entered *path = NULL;
    arrput(path, (struct entered){0});
    for (call_id call = 1; call < calls->count; call++) {
        while (arrlast(path).call != calls->parent[call]) {
            struct entered left = arrpop(path);
            depth_of[left.function] = left.old_depth_of_function;
            levels[left.depth] = left.old_level;
        }
        function_id function = functions->of_site[calls->site[call]];
        uint32_t depth = depth_of[function];
        if (!depth || depth > arrlast(path).depth || levels[depth].function != function)
            depth = arrlast(path).depth + 1;
        arrput(path, ((struct entered){call, function, depth, depth_of[function], levels[depth]}));
        depth_of[function] = depth;
        levels[depth] = (struct level){call, function};
        moved[call] = call_table_add(result, levels[depth - 1].call, calls->site[call]);
    }
}

// A stub goes with what it leads to. Its name does not tell what that is (memcpy@plt leads to
// __memcpy_avx), but an instruction that calls the stub is seen to call its target as well.
static void choose_stubs(const struct profile_index *index, bool *functions)
{
    const struct call_table *calls = &index->calls;
    const function_id *function_of = index->by_function.of_site;
    AUTO_FREE bool *is_stub = ALLOCATE(bool, index->by_function.count);
    bool has_stubs = false;
    for (function_id id = 0; id < index->by_function.count; id++)
        has_stubs |= is_stub[id] = !functions[id] && index_is_stub(index, id);
    AUTO_FREE bool *calls_chosen = ALLOCATE(bool, arrlenu(function_of)); // by site
    AUTO_ARRAY call_id *stub_calls = NULL;
    for (call_id call = 1; has_stubs && call < calls->count; call++) {
        function_id function = function_of[calls->site[call]];
        if (functions[function])
            calls_chosen[calls->site[calls->parent[call]]] = true;
        else if (is_stub[function])
            arrput(stub_calls, call);
    }
    calls_chosen[SITE_TRUNCATED] = false; // that is no instruction
    array_each (call, stub_calls)
        functions[function_of[calls->site[*call]]] |=
            calls_chosen[calls->site[calls->parent[*call]]];
}

static struct error *choose_functions(const struct profile_index *index,
                                      const struct mining_step *step, bool **flags)
{
    if (step->kind == MINING_CHARGE || step->kind == MINING_FOCUS)
        return index_match_functions(index, step->subject, flags);
    if (step->kind == MINING_CHARGE_LIBRARY || step->kind == MINING_FLATTEN_LIBRARY)
        return index_match_library(index, step->subject, flags);
    if (step->kind == MINING_CHARGE_INTERPRETER) {
        *flags = interpreters_choose(index);
        return NULL;
    }
    *flags = ALLOCATE(bool, index->by_function.count);
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++)
        (*flags)[id] = !(index->profile->names.functions[id].flags & FUNCTION_HAS_LINES);
    return NULL;
}

struct error *mining_apply(const struct profile_index *index, const struct mining_step *step,
                           const struct call_table *calls, struct call_table *result)
{
    AUTO_FREE bool *functions = NULL;
    struct error *mismatch = choose_functions(index, step, &functions);
    if (step->kind == MINING_CHARGE || step->kind == MINING_CHARGE_LIBRARY)
        choose_stubs(index, functions);
    size_t site_count = arrlenu(index->by_function.of_site);
    AUTO_FREE bool *is_chosen = ALLOCATE(bool, site_count);
    for (size_t site = 0; site < site_count; site++)
        is_chosen[site] = functions[index->by_function.of_site[site]];
    // A cut stack stays marked: without the mark it would pass for a whole one.
    is_chosen[SITE_TRUNCATED] &= step->kind == MINING_FOCUS;

    call_table_init(result, calls->count + 1, calls->stack_count);
    AUTO_FREE call_id *moved = ALLOCATE(call_id, calls->count);
    if (step->kind == MINING_COLLAPSE_RECURSION)
        collapse_recursion(&index->by_function, calls, moved, result);
    else if (step->kind == MINING_FOCUS)
        focus(calls, is_chosen, moved, result);
    else if (step->kind == MINING_CHARGE_INTERPRETER)
        charge_interpreter(index, calls, is_chosen, moved, result);
    else
        remove_calls(calls, is_chosen, step->kind == MINING_FLATTEN_LIBRARY, moved, result);
    move_leaves(calls, moved, result);
    if (step->kind == MINING_COLLAPSE_RECURSION)
        call_table_arrange(result);
    else
        call_table_close(result);
    return mismatch;
}
