#include "capture/events/catalog.h"

#include "base/array.h"
#include "base/file.h"
#include "base/suggest.h"
#include "capture/events/sources.h"

#define BLANKS " \t\r\n"

// Tracepoints come last: where they cannot be read, any a:b might be one.
static event_resolver *const resolvers[] = {
    generic_resolve, watchpoint_resolve, sysfs_resolve,      sysfs_resolve_alias,
    raw_resolve,     libpfm_resolve,     tracepoint_resolve,
};
static event_lister *const listers[] = {generic_list, sysfs_list, libpfm_list, tracepoint_list};

struct event_catalog *event_catalog_open(const char *sysfs)
{
    struct event_catalog *catalog = ALLOCATE(struct event_catalog, 1);
    catalog->sysfs = memory_copy_string(sysfs ? sysfs : "/sys");
    catalog->is_this_machine = !sysfs;
    catalog->pmus = pmus_read(catalog->sysfs);
    catalog->tracefs_mount = -1;
    return catalog;
}

void event_catalog_close(struct event_catalog *catalog)
{
    if (!catalog)
        return;
    pmus_free(&catalog->pmus);
    file_close(&catalog->tracefs_mount);
    free(catalog->tracepoints);
    free(catalog->sysfs);
    free(catalog);
}

void event_catalog_release(struct event_catalog **catalog)
{
    event_catalog_close(*catalog);
    *catalog = NULL;
}

size_t event_catalog_core_kinds(const struct event_catalog *catalog)
{
    size_t count = 0;
    array_each (pmu, catalog->pmus)
        count += pmu->scope == SCOPE_CORE;
    return count;
}

struct modifiers {
    bool has_user;
    bool has_kernel;
    unsigned precision;
};

// Cuts them off `name`. They follow a colon, or the slash that closes a PMU's terms.
static struct modifiers take_modifiers(char *name)
{
    struct modifiers modifiers = {0};
    for (;;) {
        char *end = name + strlen(name), *start = end;
        while (start > name && strchr("ukpUK", start[-1]))
            start--;
        if (start == end || start == name ||
            (start[-1] != ':' && (start[-1] != '/' || strchr(name, '/') == start - 1)))
            return modifiers;
        modifiers.has_user |= strpbrk(start, "uU") != NULL;
        modifiers.has_kernel |= strpbrk(start, "kK") != NULL;
        for (const char *letter = start; letter < end; letter++)
            modifiers.precision += *letter == 'p';
        start[start[-1] == ':' ? -1 : 0] = '\0';
    }
}

static void complete(struct modifiers modifiers, struct named_event *event)
{
    bool has_levels = modifiers.has_user || modifiers.has_kernel;
    event->has_levels |= has_levels;
    array_each (part, event->parts) {
        part->attributes.size = sizeof part->attributes;
        part->attributes.precise_ip = MINIMUM(modifiers.precision, 3U);
        part->attributes.exclude_hv = event->has_levels;
        part->attributes.exclude_user |= has_levels && !modifiers.has_user;
        part->attributes.exclude_kernel |= has_levels && !modifiers.has_kernel;
    }
    if (modifiers.has_user != modifiers.has_kernel)
        memory_replace_string(&event->name,
                              memory_format("%s:%c", event->name, modifiers.has_user ? 'u' : 'k'));
    if (!event->parts && !event->absence)
        event->absence = memory_copy_string("this machine has no hardware counters");
    event->unit = event->unit ? event->unit : memory_copy_string("");
    event->description = event->description ? event->description : memory_copy_string("");
}

static struct error *explain_unknown(struct event_catalog *catalog, const char *name)
{
    struct event_entry *entries = event_catalog_search(catalog, "");
    AUTO_FREE char *bare = memory_copy_string(name);
    take_modifiers(bare);
    struct suggestion suggestion = {.typed = bare};
    array_each (entry, entries)
        suggestion_offer(&suggestion, entry->name);
    struct error *error =
        suggestion_advise(&suggestion, error_usage("there is no event '%s'", name),
                          "`dogfish events WORD` searches for one.");
    event_entries_free(&entries);
    return error;
}

// A name that nothing knows leaves `event->name` NULL.
static struct error *resolve(struct event_catalog *catalog, const char *name,
                             struct named_event *event)
{
    *event = (struct named_event){.scale = 1};
    if (strlen(name) > LONGEST_EVENT_NAME)
        return error_usage("the name of an event has at most %d characters", LONGEST_EVENT_NAME);
    AUTO_FREE char *bare = memory_copy_string(name);
    struct modifiers modifiers = take_modifiers(bare);
    struct error *error = NULL;
    for (size_t i = 0; i < COUNT_OF(resolvers) && !error && !event->name; i++)
        error = resolvers[i](catalog, bare, event);
    if (error || !event->name) {
        named_event_deinit(event);
        return error;
    }
    event->spelling = memory_copy_string(name);
    complete(modifiers, event);
    return NULL;
}

struct error *event_catalog_resolve(struct event_catalog *catalog, const char *name,
                                    struct named_event *event)
{
    TRY(resolve(catalog, name, event));
    return event->name ? NULL : explain_unknown(catalog, name);
}

// A comma between a PMU's slashes is part of the name. A watchpoint's slash has no partner.
static size_t name_size(const char *text)
{
    bool is_watchpoint = strncasecmp(text, "mem:", 4) == 0, is_in_terms = false;
    size_t size = 0;
    for (; text[size] && (is_in_terms || !strchr(",{}" BLANKS, text[size])); size++)
        is_in_terms ^= text[size] == '/' && !is_watchpoint;
    return size;
}

static struct error *append(struct event_catalog *catalog, const char *name, uint32_t group,
                            struct named_event **events)
{
    struct named_event event;
    TRY(event_catalog_resolve(catalog, name, &event));
    event.group = group;
    array_each (other, *events)
        if (strcasecmp(other->name, event.name) == 0) {
            named_event_deinit(&event);
            return NULL;
        }
    arrput(*events, event);
    return NULL;
}

struct error *event_catalog_resolve_list(struct event_catalog *catalog, const char *list,
                                         struct named_event **events)
{
    uint32_t group = 0;
    size_t count = 0;
    const char *rest = list;
    while (*(rest += strspn(rest, "," BLANKS))) {
        if (*rest == (group ? '}' : '{')) {
            group = group ? 0 : (uint32_t)arrlenu(*events) + 1;
            rest++;
            continue;
        }
        AUTO_FREE char *name = memory_copy_text(rest, name_size(rest));
        if (!*name)
            break;
        if (++count > MOST_EVENTS || arrlenu(*events) == MOST_EVENTS)
            return error_usage("there can be at most %d events", MOST_EVENTS);
        TRY(append(catalog, name, group, events));
        rest += strlen(name);
    }
    if (*rest || group)
        return error_usage("the braces in the list of events do not pair up");
    return count ? NULL : error_usage("the list of events is empty");
}

// 0 for no match, 2 if the name alone has every word.
static int rank(const struct event_entry *entry, char **words)
{
    int rank = 2;
    array_each (word, words)
        if (!strcasestr(entry->name, *word)) {
            if (!strcasestr(entry->description, *word) &&
                strcasecmp(event_source_name(entry->source), *word) != 0)
                return 0;
            rank = 1;
        }
    return rank;
}

struct event_entry *event_catalog_search(struct event_catalog *catalog, const char *words)
{
    AUTO_FREE char *copy = memory_copy_string(words);
    AUTO_ARRAY char **split = NULL;
    for (char *rest = copy, *word; (word = strtok_r(rest, BLANKS, &rest));)
        arrput(split, word);
    AUTO_ARRAY struct event_entry *all = NULL;
    for (size_t i = 0; i < COUNT_OF(listers); i++)
        listers[i](catalog, &all);
    struct event_entry *ranked[3] = {0};
    array_each (entry, all) {
        struct event_entry **list = &ranked[rank(entry, split)];
        arrput(*list, *entry);
    }
    array_each (entry, ranked[1])
        arrput(ranked[2], *entry);
    arrfree(ranked[1]);
    event_entries_free(&ranked[0]);
    return ranked[2];
}

static void try_entry(struct event_catalog *catalog, struct event_entry *entry)
{
    struct named_event event;
    if (!(entry->refusal = resolve(catalog, entry->name, &event)))
        entry->refusal = event.name ? named_event_probe(&event, &entry->is_user_only)
                                    : error_new("libpfm4 lists it, but cannot encode it");
    named_event_deinit(&event);
}

void event_catalog_try(struct event_catalog *catalog, struct event_entry *entries)
{
    // To close a tracepoint takes tens of milliseconds, so the first that works speaks for all.
    bool do_tracepoints_work = false;
    array_each (entry, entries) {
        bool is_tracepoint = entry->source == SOURCE_TRACEPOINT;
        if (is_tracepoint && do_tracepoints_work)
            continue;
        try_entry(catalog, entry);
        do_tracepoints_work |= is_tracepoint && !entry->refusal && !entry->is_user_only;
    }
}

void event_entries_free(struct event_entry **entries)
{
    array_each (entry, *entries) {
        free(entry->name);
        free(entry->description);
        error_free(entry->refusal);
    }
    arrfree(*entries);
}
