// Tools take a function's total to be the sum of the calls of it. So a stack adds to the first call
// of each function only, and a function that is both a root and called gets a caller for the
// former.
#include "formats/exports/callgrind_graph.h"

#include "base/text.h"
#include "formats/exports/thread_stacks.h"
#include "query/call_counts.h"

struct summer {
    const struct analysis *analysis;
    struct summed_graph *summed;
    struct call_graph *graph;
    uint32_t *functions;   // by the profile's function: the graph's, or 0 until it is needed
    uint32_t *line_places; // by the index's line; the same
    uint32_t *entries;     // an array, by the graph's function: the place that calls of it lead to
};

static string_id add_string(struct summer *summer, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    // Readers skip the blanks that a name starts with, and take what is left of it for a reference.
    if (*text == ' ') {
        buffer_append_string(&printable, "\\x20");
        text++;
    }
    text_append_printable(&printable, text);
    return intern_string(&summer->graph->strings, printable.size ? buffer_text(&printable) : "???");
}

static uint32_t add_function(struct summer *summer, const char *object, const char *file,
                             const char *name, uint32_t line)
{
    struct graph_function function = {0, add_string(summer, object), add_string(summer, file),
                                      add_string(summer, name)};
    uint32_t id = graph_intern_function(summer->graph, function);
    if (id == arrlenu(summer->entries))
        arrput(summer->entries,
               graph_intern_place(summer->graph, (struct graph_place){0, line, id, function.file}));
    return id;
}

static uint32_t function_of(struct summer *summer, function_id id)
{
    const struct profile_index *index = summer->analysis->index;
    const struct names *names = &index->profile->names;
    if (!summer->functions[id])
        summer->functions[id] = add_function(summer, index_module_of(index, id)->path,
                                             names_text(names, names->functions[id].file),
                                             index->function_names[id], names->functions[id].line);
    return summer->functions[id];
}

static uint32_t entry_of(struct summer *summer, function_id id)
{
    uint32_t function = function_of(summer, id);
    return summer->entries[function];
}

static uint32_t add_place(struct summer *summer, const struct location *location)
{
    const struct names *names = &summer->analysis->index->profile->names;
    struct graph_place place = {0, location->line, function_of(summer, location->function)};
    place.file = location->file ? add_string(summer, names_text(names, location->file))
                                : summer->graph->functions[place.function].file;
    return graph_intern_place(summer->graph, place);
}

static uint32_t place_of(struct summer *summer, call_id call)
{
    const struct profile_index *index = summer->analysis->index;
    uint32_t line = index->by_line.of_site[summer->analysis->calls->site[call]];
    if (!summer->line_places[line])
        summer->line_places[line] = add_place(summer, &index->lines[line]);
    return summer->line_places[line];
}

static uint32_t add_cost(struct summer *summer, uint32_t place, uint32_t target, uint64_t cost)
{
    uint32_t row = graph_intern_row(summer->graph, place, target);
    graph_add_cost(summer->graph, summer->graph->events, row, cost);
    return row;
}

static void add_calls(struct summer *summer)
{
    const struct analysis *analysis = summer->analysis;
    const struct call_table *calls = analysis->calls;
    AUTO_FREE call_id *open_until = ALLOCATE(call_id, analysis->index->by_function.count + 1);
    for (call_id call = 1; call < calls->count; call++) {
        uint64_t total = analysis_total(analysis, call);
        if (!total)
            continue;
        uint32_t function = function_of(summer, analysis_function(analysis, call));
        bool is_recursive = call < open_until[function];
        open_until[function] = MAXIMUM(open_until[function], calls->end[call]);
        summer->summed->has_recursion |= is_recursive;
        if (analysis_self(analysis, call))
            add_cost(summer, place_of(summer, call), 0, analysis_self(analysis, call));
        if (calls->parent[call]) {
            uint32_t caller = place_of(summer, calls->parent[call]);
            add_cost(summer, caller, summer->entries[function], is_recursive ? 0 : total);
        }
    }
}

// By the graph's place, for free(): how often it is called, or with `as_flags` whether it is.
static uint64_t *sum_calls(const struct call_graph *graph, bool as_flags)
{
    uint64_t *sums = ALLOCATE(uint64_t, arrlenu(graph->places) + 1);
    array_each (row, graph->rows)
        sums[row->target] += as_flags ? 1 : row->calls;
    return sums;
}

static void add_site_counts(struct summer *summer, const struct call_counts *counts)
{
    const struct profile *profile = summer->analysis->index->profile;
    const struct names *names = &profile->names;
    array_each (count, profile->call_counts) {
        struct call_entry entry = profile->call_entries[count->entry];
        function_id callee = names_outermost_function(names, entry.frame);
        const struct function_calls *calls = &counts->functions[callee];
        if (!count->caller || !count->count || entry.state != ENTRY_COUNTED ||
            !call_counts_knows(calls) || calls->kind == CALLS_OF_PART)
            continue;
        uint32_t place =
            add_place(summer, &names->locations[names->frame_locations[count->caller]]);
        uint32_t row = add_cost(summer, place, entry_of(summer, callee), 0);
        summer->graph->rows[row].calls += count->count;
    }
}

static void count_as_once(struct summer *summer)
{
    array_each (row, summer->graph->rows) {
        if (row->target && !row->calls) {
            row->calls = 1;
            summer->summed->has_uncounted = true;
        }
    }
}

// What a function's count exceeds the calls of it by has no known caller.
static void add_other_counts(struct summer *summer, const struct call_counts *counts)
{
    const struct analysis *analysis = summer->analysis;
    AUTO_FREE uint64_t *counted = sum_calls(summer->graph, false);
    size_t place_count = arrlenu(summer->graph->places);
    for (function_id id = FIRST_STORED_FUNCTION; id < analysis->index->by_function.count; id++) {
        const struct function_calls *calls = &counts->functions[id];
        bool is_mined_away = analysis->query->mining && !summer->functions[id];
        if (!call_counts_knows(calls) || !calls->count || is_mined_away)
            continue;
        summer->summed->has_counts = true;
        summer->summed->has_inexact |= calls->margin || calls->kind >= CALLS_OF_PART;
        uint32_t entry = entry_of(summer, id);
        uint64_t known = entry < place_count ? MINIMUM(counted[entry], calls->count) : 0;
        if (entry < place_count)
            counted[entry] -= known; // functions of one name and file are one here
        if (known == calls->count)
            continue;
        uint32_t row = add_cost(summer, entry_of(summer, FUNCTION_NO_CALLER), entry, 0);
        summer->graph->rows[row].calls += calls->count - known;
        summer->summed->has_no_caller = true;
    }
}

// Counts are of the whole recording, and of the callers as they were before any data mining.
static void add_counts(struct summer *summer)
{
    const struct analysis *analysis = summer->analysis;
    if (!analysis->index->profile->call_entries || call_counts_are_wider(analysis))
        return;
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, analysis);
    if (!analysis->query->mining)
        add_site_counts(summer, &counts);
    count_as_once(summer);
    add_other_counts(summer, &counts);
}

static void add_no_caller(struct summer *summer)
{
    const struct analysis *analysis = summer->analysis;
    AUTO_FREE uint64_t *is_called = sum_calls(summer->graph, true);
    for (call_id root = 1; root < analysis->calls->count; root = analysis->calls->end[root]) {
        uint64_t total = analysis_total(analysis, root);
        uint32_t entry = total ? entry_of(summer, analysis_function(analysis, root)) : 0;
        if (entry && is_called[entry]) {
            add_cost(summer, entry_of(summer, FUNCTION_NO_CALLER), entry, total);
            summer->summed->has_no_caller = true;
        }
    }
}

// Those of a process and its threads are kept apart by their object, as they may have one name.
static uint32_t add_roots(struct summer *summer, char *const *names, bool starts_with_process,
                          uint64_t weight)
{
    uint32_t place = 0;
    for (size_t i = 0; i < arrlenu(names); i++) {
        const char *kind = !i && starts_with_process ? "[process]" : "[thread]";
        uint32_t function = add_function(summer, kind, kind, names[i], 0);
        if (place)
            add_cost(summer, place, summer->entries[function], weight);
        place = summer->entries[function];
    }
    return place;
}

static void add_threads(struct summer *summer, const struct export_options *options)
{
    const struct analysis *analysis = summer->analysis;
    AUTO_FREE uint64_t *weights = analysis_by_thread(analysis);
    AUTO_ARRAY struct thread_stack *stacks = thread_stacks_list(analysis);
    AUTO_FREE call_id *roots = ALLOCATE(call_id, analysis->calls->count);
    for (call_id call = 1; call < analysis->calls->count; call++)
        roots[call] = analysis->calls->parent[call] ? roots[analysis->calls->parent[call]] : call;
    uint32_t place = 0;
    array_each (stack, stacks) {
        if (stack == stacks || stack->thread != stack[-1].thread) {
            CLEANUP(array_free_strings)
            char **names = thread_stacks_roots(analysis->index->profile, stack->thread, options);
            place = add_roots(summer, names, options->shows_processes, weights[stack->thread]);
        }
        add_cost(summer, place, entry_of(summer, analysis_function(analysis, roots[stack->leaf])),
                 stack->weight);
    }
}

struct summed_graph summed_graph_make(const struct analysis *analysis,
                                      const struct export_options *options)
{
    struct summed_graph summed = {0};
    struct summer summer = {analysis, &summed, &summed.graph,
                            ALLOCATE(uint32_t, analysis->index->by_function.count),
                            ALLOCATE(uint32_t, analysis->index->by_line.count)};
    arrput(summer.entries, 0);
    arrput(summed.graph.events, (struct graph_event){0});
    add_calls(&summer);
    bool shows_roots = options->shows_processes || options->shows_threads;
    if (shows_roots)
        add_threads(&summer, options);
    add_counts(&summer);
    if (!shows_roots)
        add_no_caller(&summer);
    count_as_once(&summer);
    free(summer.functions);
    free(summer.line_places);
    arrfree(summer.entries);
    return summed;
}
