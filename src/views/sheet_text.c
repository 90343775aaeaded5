#include "views/sheet_text.h"

#include <math.h>
#include <stdio.h>

#define TEXT memory_copy_string
#define REST_NAME "[the rest]"

static struct quantity format_number(const struct sheet_column *column, double number)
{
    double size = fabs(number);
    if (size < 1e18 && strcmp(column->unit, "ns") == 0)
        return quantity_duration((uint64_t)size);
    if (size < 1e18 && strcmp(column->unit, "bytes") == 0)
        return quantity_bytes((uint64_t)size);
    // A quotient keeps its decimals where it happens to be whole, like the rest of its column.
    bool is_quotient = column->formula && strchr(column->formula->formula.expression, '/');
    if (size >= 999.5 || (!is_quotient && size == floor(size)))
        return quantity_real(round(number));
    struct quantity text;
    if (size && size < 0.001)
        snprintf(text.text, sizeof text.text, "%.2e", number);
    else
        snprintf(text.text, sizeof text.text, "%.*f",
                 size >= 99.95             ? 1
                 : size >= 0.0995 || !size ? 2
                                           : 3,
                 number);
    return text;
}

struct quantity sheet_format(const struct sheet_column *column, struct formula_value value)
{
    struct quantity text = {"-"};
    if (!isnan(value.number))
        snprintf(text.text, sizeof text.text, "%s%s%.50s",
                 value.marks & FORMULA_ESTIMATED ? "≈" : "",
                 value.marks & FORMULA_SCALED ? "~" : "", format_number(column, value.number).text);
    return text;
}

struct sheet_owner sheet_owner_of(const struct sheet *sheet, const struct sheet_row *row,
                                  unsigned by)
{
    struct sheet_owner owner = {NULL, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const struct thread *thread = &sheet->profile->threads[row->thread];
    const struct process *process = &sheet->profile->processes[thread->process];
    if (row->thread) {
        owner.name = by & BY_PROCESS ? process->name : thread->name;
        owner.pid = process->pid;
        owner.tid = by & BY_PROCESS ? UINT64_MAX : thread->tid;
    } else if (row->cpu != READING_NO_CPU) {
        owner.cpu = row->cpu;
    } else if (sheet->has_lanes) {
        owner.name = REST_NAME;
    }
    return owner;
}

const char *sheet_explain(const struct sheet_column *column, struct formula_value total)
{
    if (column->reason || !isnan(total.number))
        return column->reason;
    return total.marks & FORMULA_DIVIDED_BY_ZERO ? "it divides by zero"
           : total.marks & FORMULA_SCALED        ? "it never had a counter"
           : column->event                       ? "no interval lies in that range"
                                                 : "it has no finite value";
}

static void append_name(struct buffer *names, const char *name)
{
    buffer_format(names, "%s%s", names->size ? ", " : "", name);
}

void notices_add_readings(const struct analysis *analysis, struct notice **notices)
{
    const struct read_event *events = analysis->index->profile->readings.events;
    AUTO_BUFFER struct buffer user_only = {0};
    CLEANUP(intern_deinit) struct intern_table reasons = {0};
    array_each (event, events) {
        intern_string(&reasons, event->reason);
        if (event->is_user_only && !event->reason)
            append_name(&user_only, event->name);
    }
    for (uint32_t id = 1; id < intern_count(&reasons); id++) {
        AUTO_BUFFER struct buffer names = {0};
        array_each (event, events)
            if (event->reason && intern_find(&reasons, event->reason) == id)
                append_name(&names, event->name);
        notices_add(notices, "not-available",
                    memory_format("Not available, as %s: %s.", intern_text(&reasons, id),
                                  buffer_text(&names)),
                    TEXT("`dogfish events` lists what can be counted here, and what would help."));
    }
    if (user_only.size)
        notices_add(notices, "user-only",
                    memory_format("These count user code only, as the kernel's share was refused: "
                                  "%s.",
                                  buffer_text(&user_only)),
                    TEXT("Run dogfish with sudo."));
}

static void note_scaling(const struct sheet *sheet, const struct formula_value *totals,
                         struct notice **notices)
{
    AUTO_BUFFER struct buffer shares = {0};
    array_each (column, sheet->columns) {
        if (!column->event || !(totals[column->slot].marks & FORMULA_SCALED))
            continue;
        append_name(&shares, column->name);
        buffer_format(
            &shares, " %s",
            quantity_share((uint64_t)(1e9 * sheet_counted_share(sheet, column)), 1000000000).text);
    }
    if (shares.size)
        notices_add(notices, "scaled",
                    memory_format(
                        "~ is scaled up from the part of the time that an event had a counter: %s.",
                        buffer_text(&shares)),
                    TEXT(sheet->profile->run.reads_per_cpu
                             ? "Count fewer at once with -e."
                             : "Count fewer at once with -e. New threads get theirs late, which "
                               "`--per cpu` avoids."));
}

static void note_formulas(const struct sheet *sheet, const struct formula_value *totals,
                          struct notice **notices)
{
    array_each (column, sheet->columns) {
        const struct built_in_formula *built_in =
            column->formula ? column->formula->built_in : NULL;
        if (built_in && built_in->is_estimate && !isnan(totals[column->slot].number))
            notices_add(notices, "estimated",
                        memory_format("≈ %s is %s. Prefetches and write-backs escape that, and on "
                                      "some processors a miss may still hit another cache.",
                                      column->name, column->help),
                        TEXT("Where the memory controllers have counters, root gets those."));
    }
}

static void note_rest(const struct sheet *sheet, struct notice **notices)
{
    AUTO_BUFFER struct buffer counts = {0};
    array_each (column, sheet->columns) {
        if (!column->event || sheet->rest[column->slot] < 0.5)
            continue;
        double count = round(sheet->rest[column->slot]);
        append_name(&counts, column->name);
        buffer_format(&counts, " %s", format_number(column, count * column->event->scale).text);
    }
    if (counts.size)
        notices_add(
            notices, "rest",
            memory_format(
                "Values of single threads and processes may be too low, as a "
                "thread gets counters of its own some milliseconds after it "
                "starts, and only while `ulimit -n` has room. What came before is in " REST_NAME
                "%s: %s.",
                sheet->is_narrowed ? ", which the filter hides" : "", buffer_text(&counts)),
            TEXT("Sums without a filter include it. `record -e` samples a thread from its start."));
}

void sheet_add_notices(const struct sheet *sheet, const struct formula_value *totals,
                       struct notice **notices)
{
    note_scaling(sheet, totals, notices);
    note_formulas(sheet, totals, notices);
    if (sheet->is_prorated)
        notices_add(notices, "prorated",
                    memory_format("≈ Counters were read every %s. An interval that lies partly in "
                                  "the range or the zones counts by that share of its time, as if "
                                  "it were even.",
                                  quantity_duration(sheet->profile->run.interval_ns).text),
                    TEXT("Record with a shorter --interval. For zones shorter than that, sample "
                         "the events with `record -e`."));
    note_rest(sheet, notices);
}
