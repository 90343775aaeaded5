#include "query/query.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/formula.h"
#include "base/parse.h"
#include "base/quantity.h"
#include "query/cluster_filter.h"
#include "query/zone_cover.h"

static struct error *set_metric(void *query, const char *value)
{
    memory_replace_string(&((struct query *)query)->metric, memory_copy_string(value));
    return NULL;
}

static struct error *set_heap(void *query, const char *value)
{
    memory_replace_string(&((struct query *)query)->heap, memory_copy_string(value));
    return NULL;
}

// A list of numbers is split at its commas; a name is taken as it is.
static struct error *add_choices(char ***choices, const char *value)
{
    if (!*value)
        return error_usage("it needs a number or a name");
    bool is_list = !value[strspn(value, "0123456789,")];
    for (size_t size; *value; value += size + (value[size] == ',')) {
        size = is_list ? strcspn(value, ",") : strlen(value);
        arrput(*choices, memory_copy_text(value, size));
    }
    return NULL;
}

static struct error *add_process(void *query, const char *value)
{
    return add_choices(&((struct query *)query)->processes, value);
}

static struct error *add_thread(void *query, const char *value)
{
    return add_choices(&((struct query *)query)->threads, value);
}

static struct error *add_hosts(void *query, const char *value)
{
    return cluster_filter_parse_hosts(value, &((struct query *)query)->hosts);
}

static struct error *add_ranks(void *query, const char *value)
{
    return cluster_filter_parse_ranks(value, &((struct query *)query)->ranks);
}

static struct error *add_kinds(void *query, const char *value)
{
    for (size_t size;; value += size + 1) {
        size = strcspn(value, ",");
        if (!size)
            return error_usage("it needs a name");
        arrput(((struct query *)query)->kinds, memory_copy_text(value, size));
        if (!value[size])
            return NULL;
    }
}

static struct error *add_cpus(void *query, const char *value)
{
    if (parse_cpu_list(value, &((struct query *)query)->cpus))
        return NULL;
    return error_advise(error_usage("'%s' is not a list of CPUs", value), "Write it as 0,2-3.");
}

static struct error *set_from(void *query, const char *value)
{
    return option_seconds(value, &((struct query *)query)->from_ns);
}

static struct error *set_to(void *settings, const char *value)
{
    struct query *query = settings;
    query->has_end = true;
    return option_seconds(value, &query->to_ns);
}

static struct error *add_zone(void *query, const char *value)
{
    arrput(((struct query *)query)->zones, memory_copy_string(value));
    return NULL;
}

static struct error *set_no_zone(void *query, UNUSED const char *value)
{
    ((struct query *)query)->takes_no_zone = true;
    return NULL;
}

static struct error *set_frame(void *query, const char *value)
{
    return option_number(value, 1, UINT32_MAX, &((struct query *)query)->frame);
}

static struct error *set_run(void *query, const char *value)
{
    return option_number(value, 1, REPEATS_MAX_COUNT, &((struct query *)query)->run);
}

static struct error *add_step(struct query *query, enum mining_kind kind, const char *subject)
{
    arrput(query->mining,
           ((struct mining_step){kind, subject ? memory_copy_string(subject) : NULL}));
    return NULL;
}

static struct error *add_formula(void *query, const char *value)
{
    return formula_append(&((struct query *)query)->formulas, value);
}

#define STEP_OPTION(function, kind)                               \
    static struct error *function(void *query, const char *value) \
    {                                                             \
        return add_step(query, kind, value);                      \
    }

STEP_OPTION(add_charge, MINING_CHARGE)
STEP_OPTION(add_charge_library, MINING_CHARGE_LIBRARY)
STEP_OPTION(add_flatten_library, MINING_FLATTEN_LIBRARY)
STEP_OPTION(add_focus, MINING_FOCUS)
STEP_OPTION(add_charge_no_debug, MINING_CHARGE_NO_DEBUG)
STEP_OPTION(add_charge_interpreter, MINING_CHARGE_INTERPRETER)
STEP_OPTION(add_collapse_recursion, MINING_COLLAPSE_RECURSION)

const struct option_row query_options[] = {
    {"metric", 0, "NAME",
     "what to weigh by: samples, cpu-ns; in a trace wall-ns, syscalls, syscall-ns, faults, "
     "fault-ns; in a malloc trace alloc-bytes, allocs, peak-bytes, leaked-bytes, short-lived, "
     "live-bytes, frees",
     set_metric},
    {"heap", 0, "NAME", "in a malloc trace: malloc (the default), mappings, or a pool", set_heap},
    {"process", 0, "PID|NAME", "only this process; repeatable", add_process},
    {"thread", 0, "TID|NAME", "only this thread; repeatable", add_thread},
    {"host", 0, "LIST", "only these hosts, such as db1,node[01-04]", add_hosts},
    {"rank", 0, "LIST", "only these ranks of a parallel job, such as 0,4-7", add_ranks},
    {"cpu", 0, "LIST", "only these CPUs, such as 0,2-3", add_cpus},
    {"kind", 0, "NAME", "only events of this kind: read, zero-fill, ready, calloc...; repeatable",
     add_kinds},
    {"run", 0, "N", "only this run of a repeated recording, counted from 1", set_run},
    {"from", 0, "SECONDS", "only from this time on", set_from},
    {"to", 0, "SECONDS", "only before this time", set_to},
    {"frame", 0, "N", "only the time of this frame, counted from 1", set_frame},
    {"zone", 0, "NAME", "only what a thread did inside this zone; repeatable", add_zone},
    {"no-zone", 0, NULL, "only what a thread did outside all zones", set_no_zone},
    {"charge", 0, "SYMBOL", "hide a function, and give its cost to its callers", add_charge},
    {"charge-library", 0, "LIB", "the same for a whole library", add_charge_library},
    {"flatten-library", 0, "LIB", "show only a library's entry points", add_flatten_library},
    {"focus", 0, "SYMBOL", "only the stacks through a function, which becomes the root", add_focus},
    {"charge-no-debug", 0, NULL, "charge all code without debug info", add_charge_no_debug},
    {"charge-interpreter", 0, NULL,
     "charge the interpreter of Python or Node.js to the functions that it runs",
     add_charge_interpreter},
    {"collapse-recursion", 0, NULL, "show a function once in a stack", add_collapse_recursion},
    {"formula", 0, "NAME=EXPR", "a further column, as in 'cpi = cycles / instructions'; repeatable",
     add_formula},
    {0},
};

void query_deinit(struct query *query)
{
    free(query->metric);
    free(query->heap);
    array_free_strings(&query->processes);
    array_free_strings(&query->threads);
    array_free_strings(&query->kinds);
    array_free_strings(&query->zones);
    array_free_strings(&query->formulas);
    zone_cover_destroy(query->cover);
    array_free_strings(&query->hosts);
    arrfree(query->ranks);
    arrfree(query->cpus);
    array_each (step, query->mining)
        free(step->subject);
    arrfree(query->mining);
    *query = (struct query){0};
}

bool query_picks_tasks(const struct query *query)
{
    return query->hosts || query->ranks || query->processes || query->threads;
}

bool query_has_filters(const struct query *query)
{
    return query->processes || query->threads || query->cpus || query->kinds || query->from_ns ||
           query->has_end || query->cover || query->run || query->hosts || query->ranks;
}

bool query_has_same_mining(const struct query *a, const struct query *b)
{
    if (arrlenu(a->mining) != arrlenu(b->mining))
        return false;
    for (size_t i = 0; i < arrlenu(a->mining); i++)
        if (a->mining[i].kind != b->mining[i].kind ||
            (a->mining[i].subject && strcmp(a->mining[i].subject, b->mining[i].subject) != 0))
            return false;
    return true;
}

static void describe_choices(struct buffer *text, const char *kind, char *const *choices)
{
    array_each (choice, choices)
        buffer_format(text, "%s%s %s", choice == choices ? ", " : " ",
                      choice == choices ? kind : "or", *choice);
}

char *query_describe(const struct query *query)
{
    static const char *const steps[][2] = {
        [MINING_CHARGE] = {"", " charged to its callers"},
        [MINING_CHARGE_LIBRARY] = {"", " charged to its callers"},
        [MINING_FLATTEN_LIBRARY] = {"", " flattened to its entry points"},
        [MINING_FOCUS] = {"focus on ", ""},
        [MINING_CHARGE_NO_DEBUG] = {"code without debug info charged to its callers", ""},
        [MINING_COLLAPSE_RECURSION] = {"recursion collapsed", ""},
        [MINING_CHARGE_INTERPRETER] = {"the interpreter charged to the functions that it runs", ""},
    };
    AUTO_BUFFER struct buffer text = {0};
    if (query->run)
        buffer_format(&text, ", run %u", (unsigned)query->run);
    describe_choices(&text, "host", query->hosts);
    AUTO_FREE char *ranks = cluster_filter_spell_ranks(query->ranks);
    if (*ranks)
        buffer_format(&text, ", rank%s %s", strpbrk(ranks, ",-") ? "s" : "", ranks);
    describe_choices(&text, "process", query->processes);
    describe_choices(&text, "thread", query->threads);
    describe_choices(&text, "kind", query->kinds);
    describe_choices(&text, "zone", query->zones);
    if (query->takes_no_zone)
        buffer_format(&text, "%s outside all zones", query->zones ? " or" : ",");
    if (query->frame)
        buffer_format(&text, ", frame %u", (unsigned)query->frame);
    array_each (cpu, query->cpus)
        buffer_format(&text, "%s%u", cpu == query->cpus ? ", CPU " : ",", *cpu);
    if (query->from_ns && !query->frame)
        buffer_format(&text, ", from %s", quantity_duration(query->from_ns).text);
    if (query->has_end && !query->frame)
        buffer_format(&text, "%s to %s", query->from_ns ? "" : ", up",
                      quantity_duration(query->to_ns).text);
    array_each (step, query->mining)
        buffer_format(&text, ", %s%s%s", steps[step->kind][0], step->subject ? step->subject : "",
                      steps[step->kind][1]);
    return memory_copy_string(buffer_text(&text) + (text.size ? strlen(", ") : 0));
}
