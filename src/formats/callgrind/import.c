#include "formats/callgrind/import.h"

#include "base/file.h"
#include "base/quantity.h"
#include "formats/callgrind/apportion.h"
#include "formats/callgrind/frames.h"
#include "formats/supplement.h"

// For free().
static char *program_of(const char *command)
{
    AUTO_FREE char *path = memory_copy_text(command, strcspn(command, " "));
    return memory_copy_string(*path ? file_base_name(path) : "[unknown]");
}

// Returns the thread for each of the graph's, for free().
static thread_id *add_threads(const struct call_graph *graph, struct profile *profile)
{
    thread_id *threads = ALLOCATE(thread_id, arrlenu(graph->threads));
    CLEANUP(map_deinit) struct map processes = {0};
    for (size_t i = 1; i < arrlenu(graph->threads); i++) {
        struct graph_thread thread = graph->threads[i];
        AUTO_FREE char *program = program_of(graph_text(graph, thread.command));
        uint64_t *process = map_slot(&processes, map_pair(thread.pid, thread.command));
        if (!*process) {
            *process = arrlenu(profile->processes);
            arrput(profile->processes, ((struct process){thread.pid, memory_copy_string(program)}));
        }
        threads[i] = (thread_id)arrlenu(profile->threads);
        arrput(profile->threads,
               ((struct thread){(process_id)*process, thread.number ? thread.number : thread.pid,
                                memory_copy_string(program)}));
    }
    return threads;
}

static void add_call_counts(const struct call_graph *graph, const frame_id *frames,
                            struct profile *profile)
{
    CLEANUP(map_deinit) struct map entries = {0};
    array_each (row, graph->rows) {
        if (!row->target)
            continue;
        profile->run.counts_calls = profile->run.counts_callers = true;
        frame_id frame = frames[row->target];
        // Callgrind takes a jump into a piece of a function for a call. Only names from the
        // binary make the two one function.
        const char *name =
            graph_text(graph, graph->functions[graph->places[row->target].function].name);
        bool is_merged = profile->modules[profile->frames[frame].module].kind == MODULE_FILE;
        if (is_merged && strstr(name, ".cold"))
            continue;
        uint64_t *entry = map_slot(&entries, frame);
        if (!*entry) {
            bool is_part = is_merged && strstr(name, ".part.");
            arrput(profile->call_entries,
                   ((struct call_entry){frame, is_part ? ENTRY_OF_PART : ENTRY_COUNTED}));
            *entry = arrlenu(profile->call_entries);
        }
        if (row->calls)
            arrput(profile->call_counts,
                   ((struct call_count){(uint32_t)*entry - 1, frames[row->place], row->calls}));
    }
}

char *graph_describe_caches(const struct call_graph *graph)
{
    static const char *const names[] = {"L1i", "L1d", "last level"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t bytes = strtoull(graph_text(graph, graph->caches[i]), NULL, 10);
        if (bytes)
            buffer_format(&text, "%s%s %s", text.size ? ", " : "", names[i],
                          quantity_binary(bytes).text);
    }
    return text.size ? buffer_take_text(&text) : NULL;
}

static bool is_from_valgrind(const struct call_graph *graph)
{
    return graph->caches[1] || (!graph->unit && graph_find_event(graph, "Ir"));
}

void graph_import(const struct call_graph *graph, const struct graph_metric *metrics,
                  const struct symbolize_options *naming, struct progress *progress,
                  struct profile *profile)
{
    CLEANUP(graph_groups_deinit) struct graph_groups groups = graph_groups_make(graph);
    bool has_cycles = groups.count < arrlenu(graph->functions);
    AUTO_FREE frame_id *frames = graph_make_frames(graph, has_cycles, naming, progress, profile);
    AUTO_FREE thread_id *threads = add_threads(graph, profile);
    if (!graph->has_unsure_counts)
        add_call_counts(graph, frames, profile);
    profile->has_shared_totals = graph->calls_lack_costs;
    profile->run.simulated_caches = graph_describe_caches(graph);
    profile->run.merges_threads = is_from_valgrind(graph) && !graph->threads[1].number;
    profile->run.negative_costs = graph->negative;

    CLEANUP(stack_builder_deinit) struct stack_builder builder = {profile};
    struct apportioning job = {graph, &groups, frames, threads, &builder};
    struct counting counting = {is_from_valgrind(graph) ? COUNTING_SIMULATED : COUNTING_SUMMED,
                                PRECISION_AT_EVENT, .is_user_only = is_from_valgrind(graph)};
    array_each (metric, metrics) {
        progress_update(progress, "Building trees", (uint64_t)(metric - metrics), arrlenu(metrics));
        AUTO_FREE uint64_t *costs = graph_metric_costs(graph, metric);
        counting.unit = metric->unit;
        counting.is_time = metric->unit == COUNTING_CPU_NS || metric->unit == COUNTING_OTHER_NS;
        size_t id = profile_add_counted(profile, metric->name, counting);
        if (metric->synonym)
            profile->series[id].spelling = memory_copy_string(metric->synonym);
        apportion_costs(&job, costs, &profile->series[id]);
    }
}

// An event's name has no hyphen, so `cpu-ns` was written as `cpu_ns`.
static void restore_own_event(struct call_graph *graph)
{
    struct graph_event *event = graph->events;
    const char *unit = graph_text(graph, graph->unit);
    AUTO_FREE char *name = memory_copy_string(graph_text(graph, event->name));
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    if (!graph_find_event(graph, name))
        event->spelling = intern_string(&graph->strings, name);
    event->unit = strcmp(unit, "ns") == 0        ? counting_unit_of_time(name)
                  : strcmp(unit, "bytes") == 0   ? COUNTING_BYTES
                  : strcmp(name, "samples") == 0 ? COUNTING_SAMPLES
                                                 : COUNTING_EVENTS;
}

static void describe_run(const struct call_graph *graph, const char *path, struct profile *profile)
{
    struct run *run = &profile->run;
    const char *command = graph_text(graph, graph->threads[1].command);
    const char *creator = graph_text(graph, graph->creator);
    run->title = *command ? program_of(command) : memory_copy_string(file_base_name(path));
    run->command = *command ? memory_copy_string(command) : NULL;
    run->engine = memory_copy_string(*creator ? creator : "callgrind format");
    run->complete = !graph->damage;
    if (graph->damage)
        profile->damage = memory_format("%s is damaged: %s. Some costs may be missing.", path,
                                        graph_text(graph, graph->damage));
}

static struct error *read_file(const struct foreign_file *file, struct profile *profile)
{
    CLEANUP(graph_deinit) struct call_graph graph = {0};
    TRY(graph_parse(&graph, file->input));
    AUTO_FREE char *rejects = input_describe_rejects(file->input);
    if (!graph.rows && rejects)
        return error_advise(error_new("%s holds no cost. %s", file->path, rejects),
                            "If the file is damaged, copy or make it again.");
    if (!graph.rows)
        return error_advise(error_new("%s is a callgrind file without any cost", file->path),
                            "Its program may still be running, or have collected nothing.");
    graph_resolve_callees(&graph);
    if (graph.unit)
        restore_own_event(&graph);
    describe_run(&graph, file->path, profile);
    AUTO_ARRAY struct graph_metric *metrics = graph_metrics(&graph, METRICS_OF_FILE);
    graph_import(&graph, metrics, NULL, file->options->progress, profile);
    array_each (comment, graph.comments)
        supplement_comment(profile, intern_get(&graph.strings, *comment));
    supplement_sources(file, &profile->names);
    return NULL;
}

// Files of callgrind, cachegrind, Xdebug and whatever else writes the format.
const struct foreign_format callgrind_format = {"callgrind", graph_recognizes, read_file,
                                                .is_text = true};
