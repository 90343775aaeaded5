// The notices that only a malloc trace has.
#include "base/buffer.h"
#include "base/quantity.h"
#include "base/text.h"
#include "model/members.h"
#include "query/heap_basis.h"
#include "query/heap_sites.h"
#include "views/estimates.h"
#include "views/notices.h"

#define TEXT memory_copy_string
// Every program waits a little for the recorder as it starts.
#define NOTABLE_HOLD_NS (100 * NS_PER_MS)

enum { NOTABLE_PERCENT = 5 };

static const struct heap_totals *totals_of(const struct analysis *analysis)
{
    return &analysis->index->heaps[analysis->heap - analysis->index->profile->heaps];
}

static bool is_heap(const struct analysis *analysis, size_t heap)
{
    return (size_t)(analysis->heap - analysis->index->profile->heaps) == heap;
}

static void note_heap(const struct analysis *analysis, struct notice **notices)
{
    if (is_heap(analysis, HEAP_MAPPINGS))
        notices_add(notices, "heap",
                    memory_format("Mappings are address space from anonymous mmap and brk, not "
                                  "resident memory, and it is usual to leave them at exit.%s",
                                  analysis->index->profile->heaps->sample_bytes
                                      ? " With --sample-bytes, malloc's own are left out."
                                      : ""),
                    NULL);
    else if (!is_heap(analysis, HEAP_MALLOC))
        notices_add(
            notices, "heap",
            memory_format("The heap chosen is the pool '%s', which is counted apart from malloc's.",
                          analysis->heap->name),
            NULL);
}

// For free(): lines as one, joined by semicolons.
static char *join_lines(const char *lines)
{
    struct buffer text = {0};
    AUTO_FREE char *copy = TEXT(lines ? lines : "");
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        buffer_format(&text, "%s%s", text.size ? "; " : "", line);
    return buffer_take_text(&text);
}

void notices_add_unreached(const struct run *run, struct notice **notices)
{
    AUTO_FREE char *untraced = join_lines(run->untraced);
    AUTO_FREE char *owners = join_lines(run->own_allocator);
    if (run->untraced_count)
        notices_add(notices, "untraced",
                    memory_format("%s ran untraced, and nothing of that is counted%s%s.",
                                  quantity_of(run->untraced_count, "program").text,
                                  *untraced ? ": " : "", untraced),
                    TEXT("Tracing needs a dynamically linked program that is not setuid, can read "
                         "dogfish's library, and is in its network namespace. See Limits in "
                         "docs/allocations.md for what to do."));
    if (*owners)
        notices_add(notices, "own-allocator",
                    memory_format("These executables have a malloc of their own, whose calls were "
                                  "not seen: %s.",
                                  owners),
                    TEXT("Link the allocator dynamically, or report its blocks with the pool "
                         "macros of dogfish.h."));
}

static void note_unreached(const struct analysis *analysis, struct notice **notices)
{
    notices_add_unreached(&analysis->index->profile->run, notices);
}

static bool is_python(const struct module *module)
{
    const char *name = module_name(module);
    return text_starts_with(name, "python") || text_starts_with(name, "libpython");
}

// Python carves its small objects out of mappings of these sizes: from 3.10 on, and before.
static bool has_python_arenas(const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    const struct heap *mappings = &profile->heaps[HEAP_MAPPINGS];
    for (size_t row = 0, count = heap_block_count(mappings); row < count; row++) {
        uint64_t size = packed_get(&mappings->size, row);
        if (size != 1 << 20 && size != 256 << 10)
            continue;
        call_id leaf =
            index->calls.leaf[profile->origins[packed_get(&mappings->origin, row)].stack];
        if (leaf == CALL_DROPPED)
            continue;
        if (is_python(&profile->modules[index->by_module.of_site[index->calls.site[leaf]]]))
            return true;
    }
    return false;
}

// A malloc trace gives a runtime no options.
static void note_python(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    array_each (function, profile->names.functions)
        if (function->flags & FUNCTION_OF_SCRIPT)
            return;
    AUTO_FREE uint64_t *weights = NULL;
    array_each (module, profile->modules) {
        if (!is_python(module))
            continue;
        weights = weights ? weights : analysis_self_costs(analysis, &analysis->index->by_module);
        if (weights[module - profile->modules] <= analysis->total / 2)
            continue;
        notices_add(notices, "python-native",
                    TEXT("These are the interpreter's native functions, and none of Python's."),
                    memory_format("Python 3.12 or later names its own with `-X perf`. Then report "
                                  "with `--charge-library %s`.",
                                  module_name(module)));
        return;
    }
}

static void note_other_memory(const struct analysis *analysis, struct notice **notices)
{
    enum { NOTABLE_BYTES = 16 << 20, NOTABLE_FACTOR = 3 };
    const struct profile_index *index = analysis->index;
    if (!is_heap(analysis, HEAP_MALLOC) || arrlenu(index->profile->heaps) <= HEAP_MAPPINGS)
        return;
    uint64_t mapped = index->heaps[HEAP_MAPPINGS].peak_bytes;
    if (has_python_arenas(index))
        notices_add(notices, "other-memory",
                    memory_format("Python kept its small objects in mappings of its own, so they "
                                  "are not counted here. Anonymous mappings peaked at %s.",
                                  quantity_bytes(mapped).text),
                    TEXT("To count them, run it with PYTHONMALLOC=malloc."));
    else if (mapped > NOTABLE_BYTES && mapped / NOTABLE_FACTOR > totals_of(analysis)->peak_bytes)
        notices_add(notices, "other-memory",
                    memory_format("Anonymous mappings peaked at %s, far above malloc's heap. The "
                                  "program may have an allocator of its own, as Java and "
                                  "Node.js do, whose blocks are not counted here.",
                                  quantity_bytes(mapped).text),
                    TEXT("`--heap mappings` shows who made them."));
}

static void note_sampling(const struct analysis *analysis, struct notice **notices)
{
    const struct metric *metric = &analysis->metric;
    const struct heap *heap = analysis->heap;
    if (!heap->sample_bytes)
        return;
    struct heap_basis basis =
        heap_basis_of(analysis->index->profile, analysis->calls, analysis->query, metric);
    struct buffer text = {0};
    buffer_format(&text, "Every number is an estimate, from one allocation in every %s. ",
                  quantity_binary(heap->sample_bytes).text);
    if (analysis->total)
        buffer_format(&text,
                      "The total of %s rests on %s, and may be off by %s%%; a part of it by more.",
                      metric->name, quantity_of(basis.samples, "sample").text,
                      quantity_count(basis.margin_percent).text);
    else
        buffer_format(&text,
                      "No sampled block adds to %s, but up to about %s may have been missed.",
                      metric->name, estimates_most_missed(heap).text);
    buffer_append_string(&text, " An estimated peak tends to be too high.");
    notices_add(notices, "sampled", buffer_take_text(&text),
                TEXT("Lower --sample-bytes, or leave it out for exact numbers."));
}

static void note_unseen(const struct analysis *analysis, struct notice **notices)
{
    uint64_t unknown = analysis->index->profile->run.unknown_frees;
    uint64_t unseen = totals_of(analysis)->unseen_frees;
    if (!unknown && !unseen)
        return;
    struct buffer text = {0};
    if (unknown)
        buffer_format(&text,
                      "No allocation was live for %s. Either that is a double or invalid free, or "
                      "the allocation was not seen, and counts and the peak may be too low.",
                      quantity_of(unknown, "freed block").text);
    if (unseen)
        buffer_format(&text,
                      "%sThe free of %s was not seen, only that the address was given out again, "
                      "so leaks, lifetimes and the peak may be overstated.",
                      unknown ? " " : "", quantity_of(unseen, "block").text);
    notices_add(notices, "unseen-calls", buffer_take_text(&text),
                memory_format(
                    "%sThe program may call its allocator by names that dogfish does not see, such "
                    "as mallocx, or a pool may not report all its blocks.",
                    unknown ? "`-fsanitize=address` finds a bad free. " : ""));
}

enum fate { FATE_EXITED, FATE_EXECED, FATE_SIGNALLED, FATE_UNKNOWN, FATE_COUNT };

// Only the command's own process is known to have met a signal.
static enum fate fate_of(const struct profile *profile, process_id id)
{
    const struct process *process = &profile->processes[id];
    if (!process->ended_ns || process->has_outlived_run)
        return FATE_UNKNOWN;
    if (process->has_execed)
        return FATE_EXECED;
    const struct cluster_member *member = profile->cluster.members;
    member = member ? member + members_find(&profile->cluster, id) : NULL;
    const struct run *run = member ? &member->run : &profile->run;
    process_id first = member ? MINIMUM(member->first_process, id) : 1;
    return run->ending.signal && process->pid == profile->processes[first].pid ? FATE_SIGNALLED
                                                                               : FATE_EXITED;
}

static void note_cut_lives(const struct analysis *analysis, struct notice **notices)
{
    static const char *const moments[] = {
        [FATE_EXECED] = "when a process ran another program",
        [FATE_SIGNALLED] = "when the signal came",
        [FATE_UNKNOWN] = "when the recording ended",
    };
    const uint64_t *process_bytes = analysis->heap->process_bytes;
    uint64_t bytes[FATE_COUNT] = {0};
    for (process_id id = 1; id < arrlenu(process_bytes); id++)
        bytes[fate_of(analysis->index->profile, id)] += process_bytes[id];
    uint64_t all = totals_of(analysis)->leaked.bytes;
    if (all - bytes[FATE_EXITED] <= all / 100 * NOTABLE_PERCENT)
        return;
    struct buffer text = {0};
    for (enum fate fate = FATE_EXECED; fate < FATE_COUNT; fate++)
        if (bytes[fate])
            buffer_format(&text, "%s %s was live %s",
                          text.size ? ", and" : "Of what was not freed,",
                          quantity_bytes(bytes[fate]).text, moments[fate]);
    buffer_append_string(&text, ". That need not be a leak.");
    notices_add(notices, "not-leaks", buffer_take_text(&text), NULL);
}

static void note_runtime_leaks(const struct analysis *analysis, struct notice **notices)
{
    if (analysis->metric.blocks != BLOCKS_LEAKED)
        return;
    CLEANUP(heap_sites_deinit) struct heap_sites sites;
    // The analysis has passed the same filters.
    error_free(heap_sites_init(&sites, analysis));
    AUTO_FREE uint64_t *weights = heap_sites_weigh(&sites, analysis);
    uint64_t bytes = 0;
    for (size_t site = 1; site < heap_sites_count(&sites); site++)
        bytes += sites.found.rows[site - 1].is_of_runtime ? weights[site] : 0;
    if (bytes)
        notices_add(notices, "runtime-leaks",
                    memory_format("%s of this is the C and C++ libraries' own, such as libstdc++'s "
                                  "reserve for exceptions. They usually keep it to the end.",
                                  quantity_bytes(bytes).text),
                    NULL);
}

static void note_stretch(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    bool was_held =
        run->held_ns > MAXIMUM(run->recorded_ns / 100 * NOTABLE_PERCENT, NOTABLE_HOLD_NS);
    if (!was_held && analysis->metric.blocks != BLOCKS_SHORT_LIVED)
        return;
    struct buffer text = {0};
    buffer_append_string(&text, "Tracing stretches times and lifetimes, so too few blocks count as "
                                "short-lived.");
    if (was_held)
        buffer_format(&text, " Threads waited %s in all for the recorder.",
                      quantity_duration(run->held_ns).text);
    notices_add(notices, "stretched", buffer_take_text(&text),
                was_held ? TEXT("Leave the recorder a free core, or use --sample-bytes.") : NULL);
}

// An empty answer that has a reason.
static void note_emptiness(const struct analysis *analysis, struct notice **notices)
{
    const struct query *query = analysis->query;
    if (analysis->total)
        return;
    if (analysis->metric.blocks == BLOCKS_LIVE && query->has_end &&
        query->to_ns > analysis->index->profile->last_heap_event_ns && !analysis->heap->live_bytes)
        notices_add(notices, "no-match", TEXT("Every process had ended by the end of that range."),
                    TEXT("Leave out --to for what was live at exit."));
    else if (query->kinds)
        notices_add(notices, "no-match",
                    memory_format("In the heap '%s', no block of that kind adds to %s.",
                                  analysis->heap->name, analysis->metric.name),
                    TEXT("The kinds mmap and brk need `--heap mappings`."));
    else if (query->cpus)
        notices_add(
            notices, "no-match",
            memory_format("Nothing on the chosen CPUs adds to %s. The machine had %s.",
                          analysis->metric.name,
                          quantity_of(analysis->index->profile->run.cpu_count, "core").text),
            TEXT("Without --cpu, `--view cpus` lists those that were used."));
}

void notices_add_heap(const struct analysis *analysis, struct notice **notices)
{
    static void (*const finders[])(const struct analysis *, struct notice **) = {
        note_emptiness, note_heap,   note_unreached, note_other_memory,  note_python,
        note_sampling,  note_unseen, note_cut_lives, note_runtime_leaks, note_stretch,
    };
    for (size_t i = 0; analysis->heap && i < COUNT_OF(finders); i++)
        finders[i](analysis, notices);
}
