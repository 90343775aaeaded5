// The route that searches the events which this machine could record.
#include "capture/events/catalog.h"
#include "server/routes.h"

enum { MOST_ROWS = 40 };

static void write_entry(const struct event_entry *entry, struct json *json)
{
    json_open(json, NULL, '{');
    json_text(json, "name", entry->name);
    json_text(json, "description", entry->description);
    json_text(json, "source", event_source_name(entry->source));
    json_text(json, "absence", entry->refusal ? entry->refusal->cause : NULL);
    json_close(json, '}');
}

struct error *route_event_search(const struct request *request)
{
    const char *words = request_word(request, "words");
    if (!words || strlen(words) > LONGEST_EVENT_NAME)
        return error_usage("event-search needs `words`, of %d bytes at most", LONGEST_EVENT_NAME);
    CLEANUP(event_catalog_release) struct event_catalog *catalog = event_catalog_open(NULL);
    CLEANUP(event_entries_free) struct event_entry *entries = event_catalog_search(catalog, words);
    event_catalog_try(catalog, entries);
    json_number(request->json, "count", arrlenu(entries));
    json_open(request->json, "rows", '[');
    size_t count = 0;
    array_each (entry, entries)
        if (!entry->refusal && count++ < MOST_ROWS)
            write_entry(entry, request->json);
    array_each (entry, entries)
        if (entry->refusal && count++ < MOST_ROWS)
            write_entry(entry, request->json);
    json_close(request->json, ']');
    return NULL;
}
