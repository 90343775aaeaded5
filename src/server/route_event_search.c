// The route that searches the events which this machine could record.
#include "capture/events/catalog.h"
#include "server/routes.h"

enum { MOST_ROWS = 40 };

// NULL if it works.
static struct error *find_absence(struct event_catalog *catalog, const struct event_entry *entry)
{
    struct named_event event;
    TRY(event_catalog_resolve(catalog, entry->name, &event));
    struct error *error = named_event_probe(&event, &(bool){false});
    named_event_deinit(&event);
    return error;
}

struct error *route_event_search(const struct request *request)
{
    const char *words = request_word(request, "words");
    if (!words || strlen(words) > LONGEST_EVENT_NAME)
        return error_usage("event-search needs `words`, of %d bytes at most", LONGEST_EVENT_NAME);
    struct json *json = request->json;
    struct event_catalog *catalog = event_catalog_open(NULL);
    CLEANUP(event_entries_free) struct event_entry *entries = event_catalog_search(catalog, words);
    json_number(json, "count", arrlenu(entries));
    json_open(json, "rows", '[');
    for (size_t i = 0; i < arrlenu(entries) && i < MOST_ROWS; i++) {
        struct error *absence = find_absence(catalog, &entries[i]);
        json_open(json, NULL, '{');
        json_text(json, "name", entries[i].name);
        json_text(json, "description", entries[i].description);
        json_text(json, "source", event_source_name(entries[i].source));
        json_text(json, "absence", absence ? absence->cause : NULL);
        json_close(json, '}');
        error_free(absence);
    }
    json_close(json, ']');
    event_catalog_close(catalog);
    return NULL;
}
