#include "query/event_list.h"

#include "base/symbol_text.h"
#include "model/syscalls.h"
#include "query/event_text.h"

enum verdict { UNTRIED, DIFFERS, MATCHES };
enum { ERROR_LIMIT = 4096 };

// Events share few texts, so each is made and tried once. The tables hold an enum verdict.
struct search {
    const struct profile_index *index;
    const char *text;
    struct buffer scratch;
    uint8_t *threads;
    uint8_t *stacks;
    uint8_t *errors;
    uint8_t *kinds;     // by type, then kind
    uint8_t *arguments; // by detail
    struct map others;  // by type, stack and peer or detail
};

static void search_deinit(struct search *search)
{
    buffer_deinit(&search->scratch);
    free(search->threads);
    free(search->stacks);
    free(search->errors);
    free(search->kinds);
    free(search->arguments);
    map_deinit(&search->others);
}

static struct search search_make(const struct profile_index *index, const char *text)
{
    const struct profile *profile = index->profile;
    return (struct search){index,
                           text && *text ? text : NULL,
                           .threads = ALLOCATE(uint8_t, arrlenu(profile->threads)),
                           .stacks = ALLOCATE(uint8_t, arrlenu(profile->stacks)),
                           .errors = ALLOCATE(uint8_t, ERROR_LIMIT),
                           .kinds = ALLOCATE(uint8_t, (size_t)EVENT_TYPE_COUNT * SPAN_UNFINISHED),
                           .arguments = ALLOCATE(uint8_t, intern_count(&profile->details))};
}

static uint8_t try_text(const struct search *search, const char *text)
{
    return text && symbol_holds(text, search->text) ? MATCHES : DIFFERS;
}

static uint8_t try_details(struct search *search, struct event_place place)
{
    search->scratch.size = 0;
    event_append_details(search->index->profile, place, &search->scratch);
    return try_text(search, buffer_text(&search->scratch));
}

static bool matches_call(struct search *search, struct event_place place, struct span_row span)
{
    if (!search->arguments[span.detail])
        search->arguments[span.detail] = try_details(search, place);
    if (search->arguments[span.detail] == MATCHES)
        return true;
    if (span.kind & SPAN_UNFINISHED || !syscall_has_failed(span.value))
        return false;
    uint8_t *error = &search->errors[-span.value % ERROR_LIMIT];
    if (!*error) {
        search->scratch.size = 0;
        event_append_result(place, &search->scratch);
        *error = try_text(search, buffer_text(&search->scratch));
    }
    return *error == MATCHES;
}

static bool matches_details(struct search *search, struct event_place place, struct span_row span)
{
    enum series_type type = place.series->type;
    if (type == SERIES_SYSCALLS)
        return matches_call(search, place, span);
    // Addresses hardly repeat, and few words could be part of one.
    if (type == SERIES_FAULTS || type == SERIES_GAPS)
        return (type == SERIES_GAPS ||
                !search->text[strspn(search->text, "0123456789abcdefABCDEFxXtT ")]) &&
               try_details(search, place) == MATCHES;
    uint32_t other = span.peer ? span.peer << 1 | 1 : span.detail << 1;
    uint64_t key =
        map_pair(span.stack * EVENT_TYPE_COUNT + type, other << 1 | (span.kind == WAIT_UNBORN));
    if (!map_get(&search->others, key))
        map_put(&search->others, key, try_details(search, place));
    return map_get(&search->others, key) == MATCHES;
}

static bool matches_origin(struct search *search, struct span_row span)
{
    uint8_t *thread = &search->threads[span.thread];
    uint8_t *stack = &search->stacks[span.stack];
    if (!*thread)
        *thread = try_text(search, search->index->profile->threads[span.thread].name);
    if (!*stack)
        *stack = try_text(search, event_function(search->index, span.stack));
    return *thread == MATCHES || *stack == MATCHES;
}

static bool matches(struct search *search, struct event_place place)
{
    struct span_row span = series_row(place.series, place.row);
    enum series_type type = place.series->type;
    uint8_t *kind = &search->kinds[type * SPAN_UNFINISHED + span.kind % SPAN_UNFINISHED];
    if (!*kind)
        *kind = try_text(search, event_name(type, span.kind).text);
    return *kind == MATCHES || matches_origin(search, span) || matches_details(search, place, span);
}

// Adds the samples of the counted events, whose numbers start at `first`, in order of time.
static struct error *add_counted(struct search *search, const struct query *query,
                                 const struct event_choice *choice, event_id first,
                                 event_id **events)
{
    const struct profile *profile = search->index->profile;
    size_t others = arrlenu(*events);
    counted_each (series, profile) {
        CLEANUP(filter_deinit) struct sample_filter filter;
        TRY(filter_init(&filter, profile, series, query));
        bool takes_all = !search->text || try_text(search, series->name) == MATCHES;
        for (size_t row = filter.first; row < MINIMUM(filter.end, series_event_count(series));
             row++)
            if (filter_passes(&filter, row) &&
                (!choice->focus || call_table_keeps(choice->focus, series->stack[row])) &&
                (takes_all || matches_origin(search, series_row(series, row))))
                arrput(*events, first + (event_id)row);
        first += (event_id)series_event_count(series);
    }
    return arrlenu(*events) > others ? event_list_sort(profile, "time", *events) : NULL;
}

struct filters {
    struct sample_filter of_type[EVENT_TYPE_COUNT];
};

static void filters_deinit(struct filters *filters)
{
    for (size_t type = 0; type < EVENT_TYPE_COUNT; type++)
        filter_deinit(&filters->of_type[type]);
}

struct error *event_list_make(const struct profile_index *index, const struct query *query,
                              const struct event_choice *choice, event_id **events)
{
    // A run comes before what happens in it.
    static const enum series_type order[EVENT_TYPE_COUNT] = {
        SERIES_GAPS,   SERIES_WAITS,     SERIES_RUNS,       SERIES_SYSCALLS,
        SERIES_FAULTS, SERIES_PAGE_OUTS, SERIES_INTERRUPTS, SERIES_SAMPLES};
    const struct profile *profile = index->profile;
    struct event_numbers numbers = events_number(profile);
    CLEANUP(filters_deinit) struct filters filters = {0};
    struct event_walk walk = {0};
    if (profile->heaps)
        return error_advise(error_new("a malloc trace has no list of events"),
                            "See `--view sizes` or `--view lifetimes`. For system calls, faults "
                            "and waits, record with `--preset system`.");
    for (size_t i = 0; i < EVENT_TYPE_COUNT; i++) {
        enum series_type type = order[i];
        struct sample_filter *filter = &filters.of_type[type];
        if (choice->types == 1U << type && type != SERIES_GAPS)
            TRY(events_require(profile, type));
        if (!numbers.series[type] || (choice->types && !(choice->types >> type & 1)))
            continue;
        TRY(filter_init(filter, profile, numbers.series[type], query));
        events_walk_add(&walk, filter->series, filter->first, filter->end);
    }
    CLEANUP(search_deinit) struct search search = search_make(index, choice->search);
    for (struct event_place place; events_walk_next(&walk, &place);) {
        enum series_type type = place.series->type;
        stack_id stack = place.series->stack[place.row];
        if (filter_passes(&filters.of_type[type], place.row) &&
            (!choice->focus || (stack && call_table_keeps(choice->focus, stack))) &&
            (!search.text || matches(&search, place)))
            arrput(*events, numbers.first[type] + (event_id)place.row);
    }
    if (!choice->types || choice->types >> SERIES_SAMPLES & 1)
        TRY(add_counted(&search, query, choice, numbers.first[EVENT_TYPE_COUNT], events));
    return choice->sort && *choice->sort ? event_list_sort(profile, choice->sort, *events) : NULL;
}
