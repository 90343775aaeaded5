#include "query/index.h"

#include "base/array.h"
#include "base/text.h"

#define MAX_CALLS UINT64_C(400000000)

static void add_site(struct profile_index *index, struct intern_table *line_keys, frame_id frame,
                     struct location location)
{
    location.inlined_at = 0;
    uint32_t line = intern_bytes(line_keys, &location, sizeof location) - 1;
    if (line == arrlenu(index->lines))
        arrput(index->lines, location);
    arrput(index->site_frames, frame);
    arrput(index->by_line.of_site, line);
    arrput(index->by_function.of_site, location.function);
    arrput(index->by_module.of_site, index->profile->names.functions[location.function].module);
}

// Returns each frame's first site, which is its innermost, and one more entry to end the last.
static site_id *add_sites(struct profile_index *index)
{
    const struct profile *profile = index->profile;
    const struct names *names = &profile->names;
    struct intern_table line_keys = {0};
    site_id *first = ALLOCATE(site_id, arrlenu(profile->frames) + 1);
    add_site(index, &line_keys, FRAME_TRUNCATED, (struct location){FUNCTION_TRUNCATED});
    add_site(index, &line_keys, FRAME_TRUNCATED, (struct location){FUNCTION_NO_CALLER});
    first[1] = (site_id)arrlenu(index->site_frames);
    for (frame_id frame = 1; frame < arrlenu(profile->frames); frame++) {
        for (location_id at = names->frame_locations[frame]; at;
             at = names->locations[at].inlined_at)
            add_site(index, &line_keys, frame, names->locations[at]);
        first[frame + 1] = (site_id)arrlenu(index->site_frames);
    }
    intern_deinit(&line_keys);
    index->by_line.count = arrlenu(index->lines);
    index->by_function.count = arrlenu(names->functions);
    index->by_module.count = arrlenu(profile->modules);
    return first;
}

static uint32_t site_count(const site_id *first, frame_id frame)
{
    return frame == FRAME_TRUNCATED ? 1 : first[frame + 1] - first[frame];
}

static struct error *add_calls(struct profile_index *index)
{
    const struct profile *profile = index->profile;
    AUTO_FREE site_id *first = add_sites(index);
    uint64_t count = 0;
    array_each (node, profile->nodes)
        count += site_count(first, node->frame);
    if (count > MAX_CALLS)
        return error_advise(error_new("the recording holds over 400 million distinct calls"),
                            "Record for a shorter time (--duration), or at a lower rate (-F).");

    struct call_table *calls = &index->calls;
    call_table_init(calls, count, arrlenu(profile->stacks));
    AUTO_FREE call_id *innermost = ALLOCATE(call_id, arrlenu(profile->nodes));
    for (node_id id = 1; id < arrlenu(profile->nodes); id++) {
        struct node node = profile->nodes[id];
        innermost[id] = innermost[node.parent];
        for (uint32_t level = site_count(first, node.frame); level-- > 0;)
            innermost[id] = call_table_add(calls, innermost[id], first[node.frame] + level);
    }
    for (size_t stack = 0; stack < calls->stack_count; stack++)
        calls->leaf[stack] = innermost[profile->stacks[stack]];
    call_table_arrange(calls);
    return NULL;
}

// Overloads share a name, so they are printed with their parameters.
static void choose_function_names(struct profile_index *index)
{
    const struct names *names = &index->profile->names;
    AUTO_FREE string_id *signatures = ALLOCATE(string_id, intern_count(&names->strings));
    AUTO_FREE bool *is_overloaded = ALLOCATE(bool, intern_count(&names->strings));
    array_each (id, index->by_function.of_site) {
        const struct function *function = &names->functions[*id];
        string_id *seen = &signatures[function->name];
        is_overloaded[function->name] |=
            *seen && function->signature && *seen != function->signature;
        *seen = *seen ? *seen : function->signature;
    }
    array_each (function, names->functions) {
        bool needs_signature = is_overloaded[function->name] && function->signature;
        arrput(index->function_names,
               names_text(names, needs_signature ? function->signature : function->name));
    }
}

// Takes the waits whose stack is only a cut and a marker out of the counts of stacks.
static void count_stackless(struct profile_index *index, const struct series *waits)
{
    const struct profile *profile = index->profile;
    for (size_t row = 0; row < series_count(waits); row++) {
        node_id caller = profile->nodes[profile->stacks[waits->stack[row]]].parent;
        if (caller && !profile->nodes[caller].parent &&
            profile->nodes[caller].frame == FRAME_TRUNCATED) {
            index->stackless_count++;
            index->stackless_ns += waits->duration_ns[row];
        }
    }
    index->stacked_count -= index->stackless_count;
    index->truncated_count -= index->stackless_count;
}

// `is_truncated` is by call.
static void count_blocks(struct profile_index *index, const bool *is_truncated)
{
    const struct profile *profile = index->profile;
    AUTO_FREE bool *is_cut = ALLOCATE(bool, arrlenu(profile->origins));
    bool is_any_cut = false;
    for (origin_id id = 1; id < arrlenu(profile->origins); id++)
        is_any_cut |= is_cut[id] = is_truncated[index->calls.leaf[profile->origins[id].stack]];
    array_each (heap, profile->heaps) {
        index->stacked_count += heap_block_count(heap) + heap->ended_count;
        for (size_t row = 0; is_any_cut && row < heap_block_count(heap); row++)
            index->truncated_count += (uint64_t)is_cut[packed_get(&heap->origin, row)] +
                                      is_cut[packed_get(&heap->end_origin, row)];
    }
}

static struct error *total_heaps(struct profile_index *index)
{
    CLEANUP(blocks_deinit) struct block_choice choice;
    TRY(blocks_init(&choice, index->profile, index->profile->heaps, &(struct query){0}));
    array_each (heap, index->profile->heaps) {
        choice.heap = heap;
        arrput(index->heaps, heap_totals_make(&choice, &index->calls));
    }
    return NULL;
}

// A file may have thousands of short series, which must not cost a table of all stacks each.
static uint32_t *count_by_stack(const struct profile_index *index, const struct series *series)
{
    enum { MOST_STACKS_FOR_A_ROW = 16 };
    size_t count = arrlenu(series->stack);
    if (series != index->profile->series &&
        count < index->calls.stack_count / MOST_STACKS_FOR_A_ROW)
        return NULL;
    uint32_t *counts = ALLOCATE(uint32_t, index->calls.stack_count);
    for (size_t i = 0; i < count; i++)
        counts[series->stack[i]]++;
    return counts;
}

static void count_stacked(struct profile_index *index, const struct series *series,
                          const uint32_t *counts, const bool *is_truncated)
{
    const struct call_table *calls = &index->calls;
    for (size_t stack = 1; counts && stack < calls->stack_count; stack++) {
        index->stacked_count += counts[stack];
        index->truncated_count += is_truncated[calls->leaf[stack]] ? counts[stack] : 0;
    }
    for (size_t row = 0; !counts && row < arrlenu(series->stack); row++) {
        stack_id stack = series->stack[row];
        index->stacked_count += stack != 0;
        index->truncated_count += stack && is_truncated[calls->leaf[stack]];
    }
}

static void count_samples(struct profile_index *index)
{
    const struct call_table *calls = &index->calls;
    AUTO_FREE bool *is_truncated = ALLOCATE(bool, calls->count);
    for (call_id root = 1; root < calls->count; root = calls->end[root])
        memset(is_truncated + root, calls->site[root] == SITE_TRUNCATED, calls->end[root] - root);
    const struct profile *profile = index->profile;
    index->ends_in_kernel = ALLOCATE(bool, calls->stack_count);
    for (size_t stack = 1; stack < calls->stack_count; stack++) {
        struct frame leaf = profile->frames[profile->nodes[profile->stacks[stack]].frame];
        index->ends_in_kernel[stack] = profile->modules[leaf.module].kind == MODULE_KERNEL;
    }
    array_each (series, profile->series) {
        uint32_t *counts = count_by_stack(index, series);
        // Runs and wall time only repeat the stacks of other events.
        bool takes_stacks = series->type != SERIES_RUNS && series->type != SERIES_WALL &&
                            !series->counting.is_restated;
        if (takes_stacks)
            count_stacked(index, series, counts, is_truncated);
        arrput(index->stack_counts, counts);
    }
    count_blocks(index, is_truncated);
    if (!run_traces_kernel(&profile->run))
        count_stackless(index, profile_find_series(profile, SERIES_WAITS));
}

struct error *index_init(struct profile_index *index, const struct profile *profile)
{
    *index = (struct profile_index){.profile = profile};
    TRY(add_calls(index));
    choose_function_names(index);
    count_samples(index);
    return profile->heaps ? total_heaps(index) : NULL;
}

void index_deinit(struct profile_index *index)
{
    call_table_deinit(&index->calls);
    arrfree(index->site_frames);
    arrfree(index->by_function.of_site);
    arrfree(index->by_module.of_site);
    arrfree(index->by_line.of_site);
    arrfree(index->lines);
    arrfree(index->function_names);
    array_each (counts, index->stack_counts)
        free(*counts);
    arrfree(index->stack_counts);
    free(index->ends_in_kernel);
    arrfree(index->heaps);
}

bool index_is_marker(const struct profile_index *index, function_id function)
{
    return index_module_of(index, function)->kind == MODULE_MARKERS;
}

bool index_is_stub(const struct profile_index *index, function_id function)
{
    return text_ends_with(index->function_names[function], "@plt");
}
