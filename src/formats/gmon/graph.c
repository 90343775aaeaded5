#include "formats/gmon/graph.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    UNIT_BYTES = 2,      // what the addresses of a histogram are counted in
    MAX_BIN_UNITS = 256, // the C library's have 2. Of a wider one, only so many are looked at
    SCALE_OF_ONE = 65536,
};

struct grapher {
    struct gmon_program *program;
    struct call_graph *graph;
    uint32_t thread;
    string_id object;
    struct map functions; // by their start
    struct map starts;    // by the name of a symbol; UINT64_MAX if several have it
    uint64_t *addresses;  // an array, for the current bin
    bool is_too_large;
};

static void list_symbols(struct grapher *grapher)
{
    array_each (symbol, grapher->program->names.symbols.symbols) {
        if (!symbol->is_code)
            continue;
        string_id name = intern_string(&grapher->graph->strings, symbol->name);
        uint64_t *start = map_slot(&grapher->starts, name);
        *start = *start || !symbol->address ? UINT64_MAX : symbol->address;
    }
}

// The rarely run part of a function is entered by a jump, so no arc leads to it.
static struct extent owner_of(struct grapher *grapher, struct extent extent)
{
    const char *suffix = extent.symbol ? strstr(extent.symbol, ".cold") : NULL;
    if (!suffix)
        return extent;
    AUTO_FREE char *name = memory_copy_text(extent.symbol, (size_t)(suffix - extent.symbol));
    uint64_t start = map_get(&grapher->starts, intern_find(&grapher->graph->strings, name));
    return start && start != UINT64_MAX ? gmon_program_function(grapher->program, start) : extent;
}

// Names come from the binary in the end. Those of the graph only keep functions apart.
static uint32_t place_at(struct grapher *grapher, struct extent extent, uint64_t address)
{
    struct call_graph *graph = grapher->graph;
    uint64_t *function = map_slot(&grapher->functions, extent.start);
    if (!*function) {
        struct extent owner = owner_of(grapher, extent);
        AUTO_FREE char *name =
            memory_format("%s %" PRIx64, owner.symbol ? owner.symbol : "", owner.start);
        *function = graph_intern_function(
            graph, (struct graph_function){grapher->thread, grapher->object, 0,
                                           intern_string(&graph->strings, name)});
    }
    return graph_intern_place(graph, (struct graph_place){address, 0, (uint32_t)*function});
}

// One of `count` parts, which add up to the whole.
static uint64_t part_of(uint64_t whole, uint64_t number, uint64_t count)
{
    return whole / count + (number < whole % count);
}

// `low` and `high` are the addresses that fall into the bin.
static void add_to_function(struct grapher *grapher, struct extent function, uint64_t low,
                            uint64_t high, const uint64_t *costs)
{
    struct call_graph *graph = grapher->graph;
    array_clear(grapher->addresses);
    gmon_program_instructions(grapher->program, function, low, high, &grapher->addresses);
    size_t count = arrlenu(grapher->addresses);
    for (size_t i = 0; i < count; i++) {
        uint32_t row =
            graph_intern_row(graph, place_at(grapher, function, grapher->addresses[i]), 0);
        for (size_t event = GMON_CPU_NS; event <= GMON_SAMPLES; event++)
            grapher->is_too_large |=
                !graph_add_cost(graph, &graph->events[event], row, part_of(costs[event], i, count));
    }
}

// The first address that the C library counts in a bin. It rounds its scale, and gprof does not.
static uint64_t start_as_counted(const struct gmon_histogram *histogram, uint64_t bin)
{
    uint64_t scale = histogram->bins.size * SCALE_OF_ONE / (histogram->high - histogram->low);
    scale = CLAMP(scale, 1U, (uint64_t)SCALE_OF_ONE);
    return histogram->low + (bin * SCALE_OF_ONE + scale - 1) / scale * UNIT_BYTES;
}

// A bin that lies across functions is divided among them as gprof does, so that the two agree.
static void add_bin(struct grapher *grapher, const struct gmon_histogram *histogram, uint64_t bin,
                    uint16_t samples)
{
    uint64_t bin_count = histogram->bins.size / sizeof samples;
    uint64_t units = (histogram->high - histogram->low) / UNIT_BYTES;
    uint64_t first = units * bin / bin_count;
    uint64_t count = CLAMP(units * (bin + 1) / bin_count - first, 1U, (uint64_t)MAX_BIN_UNITS);
    uint64_t low = start_as_counted(histogram, bin);
    uint64_t high = MINIMUM(start_as_counted(histogram, bin + 1), low + count * 2 * UNIT_BYTES);
    uint64_t time_ns = samples * (1000 * NS_PER_MS) / histogram->frequency_hz;
    for (uint64_t unit = 0; unit < count; unit++) {
        uint64_t last_byte = histogram->low + (first + unit + 1) * UNIT_BYTES - 1;
        uint64_t costs[] = {[GMON_CPU_NS] = part_of(time_ns, unit, count),
                            [GMON_SAMPLES] = part_of(samples, count - 1 - unit, count)};
        add_to_function(grapher, gmon_program_function(grapher->program, last_byte), low, high,
                        costs);
    }
}

static void add_arc(struct grapher *grapher, const struct gmon_arc *arc)
{
    struct extent callee = module_names_extent(&grapher->program->names, arc->to - 1);
    if (!callee.size || !arc->count)
        return;
    uint64_t site = gmon_program_call_site(grapher->program, arc, callee);
    uint32_t from = place_at(grapher, gmon_program_function(grapher->program, site), site);
    uint32_t row = graph_intern_row(grapher->graph, from, place_at(grapher, callee, callee.start));
    grapher->graph->rows[row].calls += arc->count;
}

static void add_event(struct call_graph *graph, const char *name, enum counting_unit unit)
{
    struct graph_event event = {intern_string(&graph->strings, name), .unit = unit};
    arrput(graph->events, event);
}

bool gmon_make_graph(const struct gmon_records *records, struct gmon_program *program,
                     struct call_graph *graph)
{
    const char *path = program->image->path;
    struct grapher grapher = {program, graph, .object = intern_string(&graph->strings, path)};
    grapher.thread = graph_intern_thread(graph, (struct graph_thread){.command = grapher.object});
    add_event(graph, "cpu-ns", COUNTING_CPU_NS);
    add_event(graph, "samples", COUNTING_SAMPLES);
    graph->calls_lack_costs = true;
    list_symbols(&grapher);
    array_each (histogram, records->histograms) {
        struct reader bins = reader_of(histogram->bins);
        for (uint64_t bin = 0; bins.left; bin++) {
            uint16_t samples = reader_u16(&bins);
            if (samples)
                add_bin(&grapher, histogram, bin, samples);
        }
    }
    array_each (arc, records->arcs)
        add_arc(&grapher, arc);
    map_deinit(&grapher.functions);
    map_deinit(&grapher.starts);
    arrfree(grapher.addresses);
    return !grapher.is_too_large;
}
