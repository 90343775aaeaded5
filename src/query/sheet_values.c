// The spreadsheet's columns, why some have no values, and the values of a row.
#include <math.h>

#include "query/sheet_state.h"

#define OF_MACHINE "it is counted for the whole machine only"

// Of one event, over some readings.
struct sum {
    double count;
    double enabled_ns;
    double running_ns;
    double unseen_ns; // enabled in readings in which it never ran
    bool is_prorated;
};

static size_t event_count(const struct sheet *sheet)
{
    return arrlenu(sheet->profile->readings.events);
}

static const char *explain_input(const struct sheet *sheet, size_t slot)
{
    const struct run *run = &sheet->profile->run;
    size_t events = event_count(sheet);
    if (slot < events) {
        const struct read_event *event = &sheet->profile->readings.events[slot];
        return event->reason                                ? event->reason
               : event->is_of_machine && sheet->is_narrowed ? OF_MACHINE
                                                            : NULL;
    }
    if (slot == events + SLOT_LINE_BYTES && !run->cache_line_bytes)
        return "the machine did not tell the size of a cache line";
    if (slot == events + SLOT_PEAK && !run->peak_bytes_per_second)
        return "the machine's peak was not measured (`dogfish bandwidth` does that)";
    return NULL;
}

// A formula lacks values for the reason that the first of its names does.
static void find_reasons(struct sheet *sheet)
{
    size_t inputs = arrlenu(sheet->formulas.inputs);
    for (size_t slot = 0; slot < formula_set_slot_count(&sheet->formulas); slot++) {
        const char *reason = slot < inputs ? explain_input(sheet, slot) : NULL;
        const uint32_t *slots =
            slot < inputs ? NULL : sheet->formulas.formulas[slot - inputs].slots;
        array_each (used, slots)
            reason = reason || !sheet->reasons ? reason : sheet->reasons[*used];
        arrput(sheet->reasons, reason ? memory_copy_string(reason) : NULL);
    }
}

static void add_formulas(struct sheet *sheet, bool built_ins)
{
    uint32_t slot = (uint32_t)arrlenu(sheet->formulas.inputs);
    array_each (bound, sheet->formulas.formulas) {
        struct sheet_column column = {bound->formula.name, "",
                                      bound->built_in ? bound->built_in->help : NULL,
                                      .formula = bound, slot++};
        if (!bound->is_replaced && (bound->built_in != NULL) == built_ins)
            arrput(sheet->columns, column);
    }
}

struct error *sheet_make_columns(struct sheet *sheet, const struct query *query)
{
    const struct profile *profile = sheet->profile;
    TRY(readings_bind(&profile->readings, profile->run.formulas, query->formulas,
                      &sheet->formulas));
    find_reasons(sheet);
    add_formulas(sheet, false);
    add_formulas(sheet, true);
    uint32_t slot = 0;
    array_each (event, profile->readings.events)
        arrput(sheet->columns,
               ((struct sheet_column){event->name, event->unit, *event->help ? event->help : NULL,
                                      event, .slot = slot++}));
    array_each (column, sheet->columns)
        column->reason = sheet->reasons[column->slot];
    return NULL;
}

static void add_part(const struct sheet *sheet, const struct sheet_part *part, struct sum *sums)
{
    size_t count = event_count(sheet);
    const struct reading_cell *cells = sheet->profile->readings.cells + part->reading * count;
    for (size_t i = 0; i < count; i++) {
        const struct reading_cell *cell = &cells[i];
        sums[i].count += part->share * (double)cell->count;
        sums[i].enabled_ns += part->share * (double)cell->enabled_ns;
        sums[i].running_ns += part->share * (double)cell->running_ns;
        sums[i].unseen_ns += cell->running_ns ? 0 : part->share * (double)cell->enabled_ns;
        sums[i].is_prorated |= part->share < 1 && cell->count;
    }
}

static void sum_row(const struct sheet *sheet, const struct sheet_row *row, struct sum *sums)
{
    memset(sums, 0, event_count(sheet) * sizeof *sums);
    if (row == &sheet->total)
        array_each (part, sheet->parts)
            add_part(sheet, part, sums);
    for (uint32_t part = row->first_part; part; part = sheet->parts[part - 1].next)
        add_part(sheet, &sheet->parts[part - 1], sums);
}

// The readings in which it ran stand for those in which it never did.
static struct formula_value value_of(const struct sum *sum, double scale)
{
    unsigned marks = (sum->running_ns < sum->enabled_ns ? FORMULA_SCALED : 0U) |
                     (sum->is_prorated ? FORMULA_ESTIMATED : 0U);
    double count = sum->count;
    if (sum->unseen_ns > 0)
        count = sum->enabled_ns > sum->unseen_ns
                    ? count * sum->enabled_ns / (sum->enabled_ns - sum->unseen_ns)
                    : NAN;
    return (struct formula_value){round(count) * scale, marks};
}

struct formula_value *sheet_values(const struct sheet *sheet, const struct sheet_row *row)
{
    const struct run *run = &sheet->profile->run;
    struct formula_value *values =
        ALLOCATE(struct formula_value, formula_set_slot_count(&sheet->formulas));
    struct sum sums[READINGS_MAX_EVENTS];
    sum_row(sheet, row, sums);
    bool is_lane = row->thread || row->cpu != READING_NO_CPU;
    size_t events = event_count(sheet);
    for (size_t i = 0; i < events; i++) {
        const struct read_event *event = &sheet->profile->readings.events[i];
        bool is_unknown = !row->duration_ns || (event->is_of_machine && is_lane);
        values[i] = is_unknown ? (struct formula_value){NAN} : value_of(&sums[i], event->scale);
    }
    values[events + SLOT_SECONDS].number = (double)row->duration_ns / 1e9;
    values[events + SLOT_LINE_BYTES].number = (double)run->cache_line_bytes;
    values[events + SLOT_PEAK].number = (double)run->peak_bytes_per_second / 1e9;
    for (size_t slot = 0; slot < arrlenu(sheet->formulas.inputs); slot++)
        if (sheet->reasons[slot])
            values[slot] = (struct formula_value){NAN};
    formula_set_evaluate(&sheet->formulas, values);
    return values;
}

double sheet_counted_share(const struct sheet *sheet, const struct sheet_column *column)
{
    double enabled_ns = 0, running_ns = 0;
    array_each (part, sheet->parts) {
        const struct reading_cell *cell =
            &sheet->profile->readings.cells[part->reading * event_count(sheet) + column->slot];
        enabled_ns += part->share * (double)cell->enabled_ns;
        running_ns += part->share * (double)cell->running_ns;
    }
    return enabled_ns > 0 ? running_ns / enabled_ns : 1;
}
