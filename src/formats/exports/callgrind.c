// The callgrind format, for KCachegrind and callgrind_annotate: costs by line, and calls.
#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/version.h"
#include "formats/exports/callgrind_graph.h"

// A name is spelled out once, and from then on is a number. Each of these counts for itself.
enum name_space { OBJECTS, FILES, FUNCTIONS, NAME_SPACE_COUNT };

struct writer {
    const struct call_graph *graph;
    FILE *out;
    struct map numbers[NAME_SPACE_COUNT]; // by string
    uint32_t function;
    string_id object;
    string_id file;
};

static void put_header_line(FILE *out, const char *key, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, text);
    fprintf(out, "%s %s\n", key, buffer_text(&printable));
}

static const char *describe_counts(const struct summed_graph *summed)
{
    if (!summed->has_counts)
        return "none. Each call stands as made once, however often it was.";
    if (summed->has_uncounted)
        return summed->has_inexact ? "as counted, but some are estimates or too low, and a call "
                                     "that was not counted stands as made once."
                                   : "as counted, but a call that was not stands as made once.";
    return summed->has_inexact ? "as counted, but some are estimates or too low."
                               : GRAPH_COUNTS_ARE_EXACT;
}

static void put_descriptions(const struct summed_graph *summed,
                             const struct export_options *options, FILE *out)
{
    put_header_line(out, "desc: " GRAPH_ABOUT_COUNTS ":", describe_counts(summed));
    if (summed->has_no_caller)
        put_header_line(out,
                        "desc: Callers:", "[no caller] makes the calls whose caller is not known.");
    if (summed->has_recursion)
        put_header_line(out, "desc: Recursion:",
                        "a call of a function that is running already shows no cost, so that "
                        "totals count everything once.");
    array_each (remark, options->remarks)
        put_header_line(out, "desc: " GRAPH_ABOUT_COSTS ":", *remark);
}

// The name of an event is one word, which may stand in a formula.
static void put_event(const struct analysis *analysis, FILE *out)
{
    const struct metric *metric = &analysis->metric;
    AUTO_FREE char *name =
        memory_format("%s%s", isalpha((unsigned char)*metric->name) ? "" : "e", metric->name);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) && (unsigned char)*at < 0x80 ? *at : '_';
    AUTO_FREE char *definition = memory_format("%s : %s", name, metric->title);
    put_header_line(out, "desc: " GRAPH_ABOUT_UNIT ":", metric_unit_name(metric->unit));
    put_header_line(out, "event:", definition);
    // callgrind_annotate takes `events:` for the end of the header.
    fprintf(out, "positions: line\nevents: %s\nsummary: %" PRIu64 "\n", name, analysis->total);
}

static void put_name(struct writer *writer, const char *key, enum name_space space, string_id name)
{
    struct map *numbers = &writer->numbers[space];
    uint64_t number = map_get(numbers, name);
    if (number) {
        fprintf(writer->out, "%s=(%" PRIu64 ")\n", key, number);
        return;
    }
    map_put(numbers, name, numbers->count + 1);
    fprintf(writer->out, "%s=(%zu) %s\n", key, numbers->count, graph_text(writer->graph, name));
}

static void move_to(struct writer *writer, const struct graph_place *place)
{
    const struct graph_function *function = &writer->graph->functions[place->function];
    if (place->function != writer->function) {
        putc('\n', writer->out);
        if (function->object != writer->object)
            put_name(writer, "ob", OBJECTS, function->object);
        put_name(writer, "fl", FILES, function->file);
        put_name(writer, "fn", FUNCTIONS, function->name);
        writer->function = place->function;
        writer->object = function->object;
        writer->file = function->file;
    }
    if (place->file != writer->file)
        put_name(writer, place->file == function->file ? "fe" : "fi", FILES, place->file);
    writer->file = place->file;
}

static void put_row(struct writer *writer, uint32_t id)
{
    const struct call_graph *graph = writer->graph;
    const struct graph_row *row = &graph->rows[id];
    move_to(writer, &graph->places[row->place]);
    if (row->target) {
        const struct graph_place *target = &graph->places[row->target];
        const struct graph_function *callee = &graph->functions[target->function];
        if (callee->object != writer->object)
            put_name(writer, "cob", OBJECTS, callee->object);
        if (callee->file != writer->file)
            put_name(writer, "cfi", FILES, callee->file);
        put_name(writer, "cfn", FUNCTIONS, callee->name);
        fprintf(writer->out, "calls=%" PRIu64 " %" PRIu64 "\n", row->calls, target->line);
    }
    const uint64_t *costs = graph->events->by_row;
    fprintf(writer->out, "%" PRIu64 " %" PRIu64 "\n", graph->places[row->place].line,
            id < arrlenu(costs) ? costs[id] : 0);
}

struct ordered_row {
    uint64_t major; // function and file
    uint64_t minor; // line and target
    uint32_t id;
};

static int compare_rows(const void *left, const void *right)
{
    const struct ordered_row *a = left;
    const struct ordered_row *b = right;
    return a->major != b->major ? COMPARE(a->major, b->major) : COMPARE(a->minor, b->minor);
}

static void put_rows(const struct call_graph *graph, FILE *out)
{
    AUTO_ARRAY struct ordered_row *order = NULL;
    for (uint32_t id = 1; id < arrlenu(graph->rows); id++) {
        const struct graph_place *place = &graph->places[graph->rows[id].place];
        arrput(order,
               ((struct ordered_row){map_pair(place->function, place->file),
                                     map_pair((uint32_t)place->line, graph->rows[id].target), id}));
    }
    array_sort(order, compare_rows);
    struct writer writer = {graph, out};
    array_each (row, order)
        put_row(&writer, row->id);
    for (size_t space = 0; space < NAME_SPACE_COUNT; space++)
        map_deinit(&writer.numbers[space]);
}

static struct error *write_graph(const struct analysis *analysis,
                                 const struct export_options *options, FILE *out)
{
    if (analysis->total > GRAPH_MOST_COST)
        return error_advise(error_new("the costs add up to more than 2^62"),
                            "Narrow the query, or use another metric.");
    const struct run *run = &analysis->index->profile->run;
    struct summed_graph summed = summed_graph_make(analysis, options);
    fprintf(out, "# callgrind format\nversion: 1\ncreator: " GRAPH_OWN_CREATOR "-%s\n",
            dogfish_version);
    if (run->command || run->title)
        put_header_line(out, "cmd:", run->command ? run->command : run->title);
    put_descriptions(&summed, options, out);
    put_event(analysis, out);
    put_rows(&summed.graph, out);
    fprintf(out, "\ntotals: %" PRIu64 "\n", analysis->total);
    graph_deinit(&summed.graph);
    return NULL;
}

const struct export_format callgrind_export = {
    "callgrind", "costs by line and a call graph, for KCachegrind", write_graph};
