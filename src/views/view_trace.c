// The view of every event. It makes its rows a page at a time, as they are written.
#include "model/members.h"
#include "query/event_text.h"
#include "views/event_rows.h"
#include "views/site_columns.h"
#include "views/view.h"

enum { PAGE_ROWS = 4096 };

struct event_row {
    struct row_head head;
    uint64_t id;
    uint64_t time_ns;
    uint64_t duration_ns;
    uint64_t cpu;
    uint64_t pid;
    uint64_t tid;
    const char *thread;
    const char *type;
    const char *name;
    const char *details;
    const char *result;
    const char *function;
    const char *lasted; // the duration for people
    bool is_unfinished;
    struct site_cells site;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct event_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct event_row, member)

static const struct column event_columns[] = {
    FIELD("id", NULL, COLUMN_NUMBER, id),
    FIELD("time_ns", "start", COLUMN_MOMENT, time_ns),
    FIELD("duration_ns", NULL, COLUMN_DURATION, duration_ns),
    FIELD(NULL, "lasted", COLUMN_FIGURE, lasted),
    FIELD("unfinished", NULL, COLUMN_FLAG, is_unfinished),
    SPARE("cpu", "cpu", COLUMN_OPTIONAL, cpu),
    FIELD("pid", NULL, COLUMN_NUMBER, pid),
    FIELD("tid", "tid", COLUMN_NUMBER, tid),
    SPARE("thread", "thread", COLUMN_TEXT, thread),
    SPARE("type", "type", COLUMN_TEXT, type),
    FIELD("name", "name", COLUMN_LABEL, name),
    FIELD("details", "details", COLUMN_LABEL, details),
    FIELD("result", "result", COLUMN_LABEL, result),
    SPARE("function", "function", COLUMN_TEXT, function),
    {0},
};

void event_rows_begin(struct table *table, const struct profile *profile)
{
    table->columns = event_columns;
    table->row_size = sizeof(struct event_row);
    site_columns_add(table, profile, SITE_OF_TASKS, offsetof(struct event_row, site));
}

static const char *take_text(struct table *table, struct buffer *text)
{
    const char *kept = table_keep(table, buffer_text(text));
    text->size = 0;
    return kept;
}

void event_rows_add(struct table *table, const struct profile_index *index, const event_id *events,
                    size_t count)
{
    const struct profile *profile = index->profile;
    struct event_numbers numbers = events_number(profile);
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        struct event_place place = events_find(&numbers, events[i]);
        struct span_row span = series_row(place.series, place.row);
        const struct thread *thread = &profile->threads[span.thread];
        struct event_row row = {
            .id = events[i],
            span.time_ns,
            span.duration_ns,
            profile->lacks_cpus ? CELL_UNKNOWN : members_local_cpu(profile, span.cpu),
            profile->processes[thread->process].pid,
            thread->tid,
            thread->name,
            place.series->counting.is_of_spans ? "slice"
                                               : event_types[event_type_of(place.series)].name,
            place.series->type == SERIES_COUNTED
                ? place.series->name
                : table_keep(table, event_name(place.series->type, span.kind).text),
            .function = event_function(index, span.stack),
            .is_unfinished = span.kind & SPAN_UNFINISHED,
            .site = site_of_thread(profile, span.thread)};
        event_append_details(profile, place, &text);
        row.details = take_text(table, &text);
        event_append_result(place, &text);
        row.result = take_text(table, &text);
        if (span.duration_ns && table->is_for_people)
            buffer_format(&text, "%s%s", row.is_unfinished ? "≥ " : "",
                          quantity_duration(span.duration_ns).text);
        row.lasted = take_text(table, &text);
        table_add(table, &row);
    }
}

struct trace_pages {
    struct table_pages pages;
    const struct profile_index *index;
    event_id *events; // an array
    size_t next;
};

static void fill_page(struct table *table)
{
    struct trace_pages *trace = CONTAINER_OF(table->pages, struct trace_pages, pages);
    size_t count = MINIMUM(arrlenu(trace->events) - trace->next, (size_t)PAGE_ROWS);
    if (count)
        event_rows_add(table, trace->index, trace->events + trace->next, count);
    trace->next += count;
}

static void free_pages(struct table_pages *pages)
{
    struct trace_pages *trace = CONTAINER_OF(pages, struct trace_pages, pages);
    arrfree(trace->events);
    free(trace);
}

struct error *view_trace(const struct view_request *request, struct table *table)
{
    if (profile_has_sums(request->analysis->index->profile))
        return error_advise(error_new("the profile holds sums, and no single events"),
                            "`--view tree` and `--view heavy` show them.");
    struct trace_pages *trace = ALLOCATE(struct trace_pages, 1);
    *trace = (struct trace_pages){{fill_page, free_pages}, request->analysis->index};
    table->pages = &trace->pages;
    event_rows_begin(table, request->analysis->index->profile);
    struct event_choice choice = request->events;
    choice.focus = request->analysis->query->mining ? request->analysis->calls : NULL;
    TRY(event_list_make(trace->index, request->analysis->query, &choice, &trace->events));
    table->total = arrlenu(trace->events);
    if (request->limit && table->total > request->limit) {
        table->omitted = table->total - request->limit;
        table->is_cut = true;
        arrsetlen(trace->events, request->limit);
    }
    fill_page(table);
    return NULL;
}
