#include <math.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "query/verdict.h"
#include "views/headline.h"
#include "views/totals.h"

enum { VALUE_WIDTH = 18, NAME_COLUMN = VALUE_WIDTH + 2, WIDEST_NAME = 32 };

// What a count is best set against.
static const struct {
    const char *event;
    const char *base;
    double factor;
    const char *words;
} ratios[] = {
    {"cycles", "task-clock", 1, " GHz"},
    {"instructions", "cycles", 1, " per cycle"},
    {"cache-misses", "cache-references", 100, "% of references"},
    {"cache-misses", "instructions", 1000, " per 1,000 instructions"},
    {"branch-misses", "branches", 100, "% of branches"},
    {"branch-misses", "instructions", 1000, " per 1,000 instructions"},
    {"L1-dcache-load-misses", "L1-dcache-loads", 100, "% of loads"},
    {"LLC-load-misses", "LLC-loads", 100, "% of last-level loads"},
    {"stalled-cycles-frontend", "cycles", 100, "% of cycles"},
    {"stalled-cycles-backend", "cycles", 100, "% of cycles"},
};

static const char *label_of(const struct total *row)
{
    return row->synonym ? row->synonym : row->name;
}

static bool is_time(const struct total *row)
{
    return row->unit && strcmp(row->unit, "ns") == 0;
}

static void write_verdict(const struct totals *totals, struct terminal terminal, FILE *out)
{
    CLEANUP(verdict_deinit) struct verdict verdict = verdict_make(totals);
    fputs(render_colour(terminal, COLOUR_BOLD), out);
    if (isnan(verdict.ipc))
        fprintf(out, "IPC not available%s. ",
                totals->lacks_counters ? ": no hardware counters" : "");
    else
        fprintf(out, "IPC %.2f (instructions per cycle%s). ", verdict.ipc,
                verdict.is_ipc_scaled ? ", from scaled counts" : "");
    fprintf(out, "Verdict%s: %s.%s\n", totals->is_simulated ? ", from simulated counts" : "",
            verdict.kind ? verdict_name(verdict.kind) : "cannot tell",
            render_colour(terminal, COLOUR_PLAIN));
    render_paragraph(verdict.evidence, 0, 0, terminal, out);
    render_paragraph(verdict.advice, 0, 0, terminal, out);
}

static void write_times(const struct totals *totals, struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, totals->run.title);
    if (totals->is_simulated)
        buffer_append_string(&text, " ran in a simulator, which knows no time");
    else
        buffer_format(&text, " %s %s",
                      totals->run.target == RUN_LAUNCHED ? "ran" : "was counted for",
                      quantity_duration(totals->wall_ns).text);
    if (totals->has_cpu_time && totals->wall_ns)
        buffer_format(&text, " and used %s of CPU (%.1f of %s)",
                      quantity_duration(totals->cpu_ns).text,
                      (double)totals->cpu_ns / (double)totals->wall_ns,
                      quantity_of(totals->run.cpu_count, "core").text);
    if (totals_can_divide_time(totals))
        buffer_format(&text, ", %s of it in the kernel",
                      totals_share_of_cpu(totals, totals->kernel_ns).text);
    AUTO_FREE char *ending = headline_ending("It", totals->ending);
    buffer_format(&text, ".%s%s", ending ? " " : "", ending ? ending : "");
    render_paragraph(buffer_text(&text), 0, 0, terminal, out);
}

static void add_remark(struct buffer *remarks, const char *remark)
{
    buffer_format(remarks, "%s%s", remarks->size ? "; " : "", remark);
}

static void describe_ratio(const struct totals *totals, const struct total *row,
                           struct buffer *remarks)
{
    size_t size = strcspn(row->name, ":");
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        if (strlen(ratios[i].event) != size || strncmp(ratios[i].event, row->name, size) != 0)
            continue;
        const struct total *base = totals_find(totals, ratios[i].base, row->name + size);
        if (!base || !base->count.value || base->is_user_only != row->is_user_only ||
            (is_time(base) && totals->includes_idle))
            continue;
        buffer_format(remarks, "%.2f%s",
                      ratios[i].factor * (double)row->count.value / (double)base->count.value,
                      ratios[i].words);
        return;
    }
    if (!totals->wall_ns || !row->count.value || is_time(row))
        return;
    double rate = (double)row->count.value * row->scale * NS_PER_SECOND / (double)totals->wall_ns;
    if (rate < 100)
        buffer_format(remarks, "%.3g a second", rate);
    else if (rate < 1e18)
        buffer_format(remarks, "%s a second", quantity_count(quantity_round((uint64_t)rate)).text);
}

static void describe_row(const struct totals *totals, const struct total *row,
                         struct buffer *remarks)
{
    describe_ratio(totals, row, remarks);
    if (count_is_scaled(row->count)) {
        add_remark(remarks, "scaled from ");
        buffer_format(remarks, "%s of the time",
                      quantity_share(row->count.counted_ns, row->count.wanted_ns).text);
    }
    if (totals->is_simulated)
        add_remark(remarks, "simulated");
    if (row->is_user_only)
        add_remark(remarks, "user code only");
    if (is_time(row) && strchr(row->name, ':'))
        add_remark(remarks, "user and kernel: a clock cannot tell them apart");
    if (row->is_machine_wide)
        add_remark(remarks, "of the whole machine");
    if (row->is_accounted)
        add_remark(remarks, "from rusage");
}

static void write_row(const struct totals *totals, const struct total *row, size_t name_width,
                      struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer value = {0}, line = {0}, remarks = {0};
    if (is_time(row) && row->scale == 1)
        buffer_append_string(&value, quantity_duration(row->count.value).text);
    else if (row->scale == 1 && !row->unit)
        buffer_append_string(&value, quantity_count(row->count.value).text);
    else
        buffer_format(&value, "%.2f %s", (double)row->count.value * row->scale,
                      row->unit ? row->unit : "");
    buffer_format(&line, "%*s  ", VALUE_WIDTH, buffer_text(&value));
    text_append_printable(&line, label_of(row));
    describe_row(totals, row, &remarks);
    size_t column = text_width(buffer_text(&line)), indent = NAME_COLUMN + name_width + 2;
    size_t gap = column + 2 < indent ? indent - column : 2;
    buffer_repeat(&line, remarks.size ? ' ' : '\n', remarks.size ? gap : 1);
    render_flush(&line, out);
    if (remarks.size)
        render_paragraph(buffer_text(&remarks), column + gap, indent, terminal, out);
}

// One entry for all the events that lack a count for the same reason as `first`.
static void write_unknown(const struct totals *totals, const struct total *first,
                          struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer text = {0};
    array_each (row, totals->rows) {
        if (!row->count.is_unknown || strcmp(row->reason, first->reason) != 0)
            continue;
        if (row < first)
            return;
        buffer_format(&text, "%s%s", text.size ? ", " : "", label_of(row));
    }
    buffer_format(&text, ": %s.%s%s", first->reason, first->remedy ? " " : "",
                  first->remedy ? first->remedy : "");
    fprintf(out, "%s%*s%s  ", render_colour(terminal, COLOUR_DIM), VALUE_WIDTH, "not available",
            render_colour(terminal, COLOUR_PLAIN));
    render_paragraph(buffer_text(&text), NAME_COLUMN, NAME_COLUMN, terminal, out);
}

void totals_write_text(const struct totals *totals, const struct notice *notices,
                       struct terminal terminal, FILE *out)
{
    write_verdict(totals, terminal, out);
    fputc('\n', out);
    write_times(totals, terminal, out);
    fputc('\n', out);
    size_t name_width = 0;
    array_each (row, totals->rows)
        if (!row->count.is_unknown && strlen(label_of(row)) <= WIDEST_NAME)
            name_width = MAXIMUM(name_width, strlen(label_of(row)));
    array_each (row, totals->rows)
        if (!row->count.is_unknown)
            write_row(totals, row, name_width, terminal, out);
    array_each (row, totals->rows)
        if (row->count.is_unknown)
            write_unknown(totals, row, terminal, out);
    if (notices)
        fputc('\n', out);
    render_notices_text(notices, terminal, out);
}
