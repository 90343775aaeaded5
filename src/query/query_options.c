// A query turned back into its options.
#include <inttypes.h>

#include "base/array.h"
#include "query/cluster_filter.h"

// Takes over `value`.
static void add(struct query_option **options, const char *name, char *value)
{
    arrput(*options, ((struct query_option){name, value}));
}

static void add_each(struct query_option **options, const char *name, char *const *values)
{
    array_each (value, values)
        add(options, name, memory_copy_string(*value));
}

static char *format_seconds(uint64_t time_ns)
{
    return memory_format("%" PRIu64 ".%09" PRIu64, time_ns / 1000000000, time_ns % 1000000000);
}

struct query_option *query_list_options(const struct query *query)
{
    static const char *const steps[] = {
        [MINING_CHARGE] = "charge",
        [MINING_CHARGE_LIBRARY] = "charge-library",
        [MINING_FLATTEN_LIBRARY] = "flatten-library",
        [MINING_FOCUS] = "focus",
        [MINING_CHARGE_NO_DEBUG] = "charge-no-debug",
        [MINING_COLLAPSE_RECURSION] = "collapse-recursion",
        [MINING_CHARGE_INTERPRETER] = "charge-interpreter",
    };
    struct query_option *options = NULL;
    if (query->heap)
        add(&options, "heap", memory_copy_string(query->heap));
    add_each(&options, "host", query->hosts);
    if (query->ranks)
        add(&options, "rank", cluster_filter_spell_ranks(query->ranks));
    add_each(&options, "process", query->processes);
    add_each(&options, "thread", query->threads);
    array_each (cpu, query->cpus)
        add(&options, "cpu", memory_format("%u", *cpu));
    add_each(&options, "kind", query->kinds);
    add_each(&options, "zone", query->zones);
    if (query->takes_no_zone)
        add(&options, "no-zone", memory_copy_string(""));
    if (query->run)
        add(&options, "run", memory_format("%" PRIu64, query->run));
    // A frame has set the range.
    if (query->frame)
        add(&options, "frame", memory_format("%" PRIu64, query->frame));
    if (query->from_ns && !query->frame)
        add(&options, "from", format_seconds(query->from_ns));
    if (query->has_end && !query->frame)
        add(&options, "to", format_seconds(query->to_ns));
    array_each (step, query->mining)
        add(&options, steps[step->kind], memory_copy_string(step->subject ? step->subject : ""));
    add_each(&options, "formula", query->formulas);
    return options;
}

void query_free_options(struct query_option **options)
{
    array_each (option, *options)
        free(option->value);
    arrfree(*options);
}
