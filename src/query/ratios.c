#include "query/ratios.h"

#include <math.h>
#include <strings.h>

#include "base/array.h"

#define INPUT_CALLS "calls"

// More would push the names of functions off the page.
enum { MOST_SHOWN_EVENTS = 4, MOST_SHOWN_BUILT_INS = 4 };
// Each takes a pass over all stacks. No recording of ours has more.
enum { MOST_EVENTS = 256 };
// A mark of our own, which formulas hand on like theirs.
enum { MARK_WITHHELD = 1 << 16 };

// The tables are by function.
struct event_costs {
    const struct series *series;
    uint64_t *self;
    double *squares;     // of the weights that make up `self`
    struct cost *called; // without inlined copies; NULL unless calls were counted
    double usual_weight; // of the sample that an event picked at random lies in
};

static void add_squares(const struct analysis *analysis, struct event_costs *event)
{
    const struct sample_filter *filter = &analysis->filter;
    double sum = 0;
    for (size_t row = filter->first; row < filter->end; row++) {
        double weight = (double)analysis_weight(analysis, row);
        if (weight > 0)
            event->squares[analysis_function(
                analysis, analysis->calls->leaf[filter->series->stack[row]])] += weight * weight;
        sum += weight * weight;
    }
    event->usual_weight = analysis->total ? sum / (double)analysis->total : 1;
}

static struct error *add_event(struct ratios *ratios, const struct series *series)
{
    const struct profile_index *index = ratios->analysis->index;
    CLEANUP(analysis_deinit) struct analysis other;
    TRY(analysis_init_beside(&other, ratios->analysis, metric_of_counted(index->profile, series)));
    struct event_costs event = {series, analysis_self_costs(&other, &index->by_function),
                                ALLOCATE(double, index->by_function.count),
                                ratios->calls.functions ? call_counts_costs(&other) : NULL};
    add_squares(&other, &event);
    arrput(ratios->events, event);
    return NULL;
}

static struct error *add_events(struct ratios *ratios)
{
    size_t count = 0;
    counted_each (series, ratios->analysis->index->profile)
        if (count++ < MOST_EVENTS || &series->counting == ratios->analysis->metric.counting)
            TRY(add_event(ratios, series));
    if (count > arrlenu(ratios->events))
        arrput(ratios->misfits, error_new("Only the first %d events have a column, and count in "
                                          "formulas. Choose any other with --metric.",
                                          MOST_EVENTS));
    return NULL;
}

static void add_recorded_formulas(struct ratios *ratios, const char *lines)
{
    AUTO_FREE char *copy = memory_copy_string(lines ? lines : "");
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));) {
        struct error *misfit = formula_set_define(&ratios->formulas, line);
        if (misfit) {
            arrput(ratios->misfits,
                   error_new("The formula `%s` has no column: %s.", line, misfit->cause));
            error_free(misfit);
        }
    }
}

// A ratio of the numbers of samples of two events would pass for that of the events.
static bool is_formula_input(const struct series *series)
{
    return !counting_lacks_periods(&series->counting, series->name);
}

// A formula may call an event as `-e` did.
static bool has_other_spelling(const struct series *series)
{
    return series->spelling &&
           strncasecmp(series->spelling, series->name, strcspn(series->name, ":")) != 0;
}

static struct error *add_formulas(struct ratios *ratios)
{
    struct formula_set *set = &ratios->formulas;
    const struct run *run = &ratios->analysis->index->profile->run;
    array_each (event, ratios->events) {
        if (!is_formula_input(event->series))
            continue;
        formula_set_add_input(set, event->series->name);
        if (has_other_spelling(event->series))
            formula_set_add_input(set, event->series->spelling);
    }
    if (ratios->calls.functions)
        formula_set_add_input(set, INPUT_CALLS);
    formula_set_add_built_ins(set);
    add_recorded_formulas(ratios, run->formulas);
    size_t first_asked = arrlenu(set->formulas);
    array_each (definition, ratios->analysis->query->formulas)
        TRY(formula_set_define(set, *definition));
    size_t built_ins_left = MOST_SHOWN_BUILT_INS;
    // The user's come first, as the last columns are the first to go.
    for (int is_built_in = 0; is_built_in <= 1; is_built_in++)
        array_each (bound, set->formulas) {
            size_t index = (size_t)(bound - set->formulas);
            const struct formula *formula = &bound->formula;
            if (bound->is_replaced || (bound->built_in != NULL) != is_built_in)
                continue;
            // It is only the inverse of `ipc`.
            bool is_minor = is_built_in && (strcmp(formula->name, "cpi") == 0 || !built_ins_left);
            built_ins_left -= is_built_in && !is_minor;
            arrput(ratios->columns,
                   ((struct ratio_column){
                       RATIO_FORMULA, memory_copy_string(formula->name),
                       memory_copy_string(formula->name),
                       memory_format("In the function's own code: %s",
                                     is_built_in ? bound->built_in->help : formula->text),
                       arrlenu(set->inputs) + index, .is_minor = is_minor,
                       .is_asked = index >= first_asked}));
        }
    return NULL;
}

static void add_event_columns(struct ratios *ratios, enum ratio_kind kind)
{
    static const struct {
        const char *key;
        const char *title;
        const char *help;
        const char *own_title; // where the event is the metric
    } words[] = {
        [RATIO_PER_CALL] = {"_per_call", "/call", "in the function's own code, for each call",
                            "self/call"},
        [RATIO_TOTAL_PER_CALL] = {"_total_per_call", " total/call",
                                  "in the function and all that it calls, for each call",
                                  "total/call"},
        [RATIO_EVENT] = {"", "", "in the function's own code", "self"},
    };
    bool are_many = arrlenu(ratios->events) > MOST_SHOWN_EVENTS;
    array_each (event, ratios->events) {
        const char *name = event->series->name;
        bool is_time = event->series->counting.is_time;
        bool is_metric = ratios->analysis->metric.counting == &event->series->counting;
        // A metric has its own columns for its count, and for time for each call.
        bool is_minor =
            is_metric ? kind == RATIO_EVENT || is_time : are_many || kind == RATIO_TOTAL_PER_CALL;
        arrput(ratios->columns,
               ((struct ratio_column){kind, memory_format("%s%s", name, words[kind].key),
                                      is_metric ? memory_copy_string(words[kind].own_title)
                                                : memory_format("%s%s", name, words[kind].title),
                                      memory_format("%s %s", name, words[kind].help),
                                      (size_t)(event - ratios->events), is_time, is_minor,
                                      .is_bytes = event->series->counting.unit == COUNTING_BYTES}));
    }
}

static struct error *refuse_formulas(struct ratios *ratios)
{
    const struct profile *profile = ratios->analysis->index->profile;
    if (ratios->analysis->query->formulas)
        return error_advise(error_new("a formula for each function needs samples of events"),
                            "Record with `-e EVENT,EVENT`, or with --simulate.");
    // Where there is a spreadsheet, they are meant for that.
    if (!profile->run.formulas || profile->readings.events)
        return NULL;
    AUTO_FREE char *copy = memory_copy_string(profile->run.formulas);
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        arrput(ratios->misfits,
               error_new("The formula `%s` has no column: no events were recorded with -e.", line));
    return NULL;
}

struct error *ratios_init(struct ratios *ratios, const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    *ratios = (struct ratios){analysis};
    if (!profile_find_series(profile, SERIES_COUNTED))
        return refuse_formulas(ratios);
    if (profile->run.counts_calls)
        call_counts_init(&ratios->calls, analysis);
    TRY(add_events(ratios));
    TRY(add_formulas(ratios));
    if (ratios->calls.functions) {
        add_event_columns(ratios, RATIO_PER_CALL);
        add_event_columns(ratios, RATIO_TOTAL_PER_CALL);
    }
    add_event_columns(ratios, RATIO_EVENT);
    return NULL;
}

void ratios_deinit(struct ratios *ratios)
{
    array_each (column, ratios->columns) {
        free(column->key);
        free(column->title);
        free(column->help);
    }
    arrfree(ratios->columns);
    array_each (event, ratios->events) {
        free(event->self);
        free(event->squares);
        free(event->called);
    }
    arrfree(ratios->events);
    array_each (misfit, ratios->misfits)
        error_free(*misfit);
    arrfree(ratios->misfits);
    formula_set_deinit(&ratios->formulas);
    call_counts_deinit(&ratios->calls);
    *ratios = (struct ratios){0};
}

// How many samples of equal weight its own are worth.
static double own_samples(const struct event_costs *event, function_id function)
{
    double self = (double)event->self[function];
    return self > 0 ? self * self / event->squares[function] : 0;
}

static struct formula_value judge(const struct series *series, uint64_t weight, double samples)
{
    const struct counting *counting = &series->counting;
    struct formula_value value = {(double)weight};
    if (counting->running_ns && counting->running_ns < counting->enabled_ns)
        value.number *= (double)counting->enabled_ns / (double)counting->running_ns;
    bool is_sampled = counting->basis == COUNTING_SAMPLED;
    if (is_sampled && samples + 0.5 < RATIO_LEAST_SAMPLES)
        return (struct formula_value){NAN, MARK_WITHHELD};
    // What is missing is missing from the busiest moments, and so not from all functions alike.
    bool lacks_samples = counting->throttles || counting->lost > series_count(series) / 100;
    if (lacks_samples || (is_sampled && samples + 0.5 < RATIO_SOUND_SAMPLES))
        value.marks = FORMULA_ESTIMATED;
    return value;
}

static struct formula_value calls_of(const struct ratios *ratios, function_id function)
{
    if (!ratios->calls.functions)
        return (struct formula_value){NAN};
    const struct function_calls *calls = &ratios->calls.functions[function];
    if (!call_counts_can_divide(calls) || call_counts_are_wider(ratios->analysis))
        return (struct formula_value){NAN};
    bool is_rough = calls->kind == CALLS_JOINED_LATE || calls->margin > calls->count / 5;
    return (struct formula_value){(double)calls->count, is_rough ? FORMULA_ESTIMATED : 0};
}

static struct formula_value per_call(const struct ratios *ratios, const struct ratio_column *column,
                                     function_id function)
{
    const struct event_costs *event = &ratios->events[column->source];
    struct formula_value calls = calls_of(ratios, function);
    if (isnan(calls.number))
        return calls;
    struct cost cost = event->called[function];
    uint64_t weight = column->kind == RATIO_PER_CALL ? cost.self : cost.total;
    double samples = (double)(weight - cost.self) / event->usual_weight;
    if (cost.self)
        samples += own_samples(event, function) * (double)cost.self / (double)event->self[function];
    struct formula_value value = judge(event->series, weight, samples);
    return (struct formula_value){value.number / calls.number, value.marks | calls.marks};
}

void ratios_of_function(const struct ratios *ratios, function_id function, struct ratio *cells)
{
    AUTO_FREE struct formula_value *values =
        ALLOCATE(struct formula_value, formula_set_slot_count(&ratios->formulas) + 1);
    size_t slot = 0;
    array_each (event, ratios->events) {
        if (!is_formula_input(event->series))
            continue;
        struct formula_value value =
            judge(event->series, event->self[function], own_samples(event, function));
        for (int names = 1 + has_other_spelling(event->series); names > 0; names--)
            values[slot++] = value;
    }
    // The events of inlined copies are among a function's own, and no call goes with them.
    if (ratios->calls.functions)
        values[slot] = ratios->calls.functions[function].kind == CALLS_ALSO_INLINED
                           ? (struct formula_value){NAN}
                           : calls_of(ratios, function);
    formula_set_evaluate(&ratios->formulas, values);
    array_each (column, ratios->columns) {
        struct formula_value value =
            column->kind == RATIO_FORMULA ? values[column->source]
            : column->kind == RATIO_EVENT
                ? (struct formula_value){(double)ratios->events[column->source].self[function]}
                : per_call(ratios, column, function);
        *cells++ =
            (struct ratio){value.number, !isnan(value.number) && value.marks & FORMULA_ESTIMATED,
                           isnan(value.number) && value.marks & MARK_WITHHELD};
    }
}
