#include "query/zone_cover.h"

#include "base/quantity.h"
#include "base/suggest.h"
#include "query/filter.h"

struct stretch {
    uint64_t start_ns;
    uint64_t sum_ns; // of its length and of all before it
};

struct thread_cover {
    struct stretch *stretches; // an array, in order and apart
    uint64_t end_ns;           // of the last
    uint64_t zones_end_ns;     // of the last outermost zone
};

struct zone_cover {
    struct thread_cover *threads;
    size_t thread_count;
    bool *is_chosen; // by name
};

struct error *zone_require(const struct profile *profile, enum mark_kind kind)
{
    static const struct {
        const char *plural;
        const char *advice;
    } kinds[] = {
        [MARK_ZONE] = {"zones", "put `DOGFISH_ZONE(\"name\");` in the scopes to time"},
        [MARK_FRAME] = {"frames", "put `DOGFISH_FRAME();` in its main loop (a frame lasts from one "
                                  "such mark to the next)"},
        [MARK_COUNTER] = {"values", "note them with `DOGFISH_COUNTER(\"name\", value);`"},
    };
    const struct zones *zones = &profile->zones;
    const size_t counts[] = {[MARK_ZONE] = zones->spans.count,
                             [MARK_FRAME] = arrlenu(zones->laps),
                             [MARK_COUNTER] = arrlenu(zones->values)};
    if (counts[kind])
        return NULL;
    array_each (name, zones->names)
        if (name->name && name->kind == kind)
            return error_advise(
                error_new("the program marks %s, but the recording holds none", kinds[kind].plural),
                "Record for longer, or keep more with --last.");
    if (profile->run.misses_new_marks)
        return error_advise(error_new("the recording holds no %s, and another recorder was "
                                      "listening for new programs' marks",
                                      kinds[kind].plural),
                            "Run one `dogfish record -a` at a time.");
    return error_advise(error_new("the recording holds no %s", kinds[kind].plural),
                        "Include dogfish.h in the program, %s, and record it again.",
                        kinds[kind].advice);
}

static struct error *choose_zone(const struct zones *zones, const char *typed, bool *is_chosen)
{
    struct suggestion suggestion = {.typed = typed};
    bool is_found = false;
    for (size_t id = 1; id < arrlenu(zones->names); id++) {
        if (zones->names[id].kind != MARK_ZONE)
            continue;
        if (strcmp(zones->names[id].name, typed) == 0)
            is_found = is_chosen[id] = true;
        suggestion_offer(&suggestion, zones->names[id].name);
    }
    if (is_found)
        return NULL;
    return suggestion_advise(&suggestion, error_new("the recording has no zone '%s'", typed),
                             "`dogfish report --view zones` lists them.");
}

// What starts inside the last stretch is nested in it, or follows on from it.
static void add_stretch(struct thread_cover *cover, uint64_t start_ns, uint64_t end_ns)
{
    if (end_ns <= MAXIMUM(start_ns, cover->end_ns))
        return;
    uint64_t sum_ns = cover->stretches ? arrlast(cover->stretches).sum_ns : 0;
    if (cover->stretches && start_ns <= cover->end_ns)
        arrlast(cover->stretches).sum_ns += end_ns - cover->end_ns;
    else
        arrput(cover->stretches, ((struct stretch){start_ns, sum_ns + end_ns - start_ns}));
    cover->end_ns = end_ns;
}

static struct error *bind_zones(const struct profile *profile, struct query *query)
{
    TRY(zone_require(profile, MARK_ZONE));
    size_t count = arrlenu(profile->threads);
    struct thread_cover *threads = ALLOCATE(struct thread_cover, count);
    bool *is_chosen = ALLOCATE(bool, arrlenu(profile->zones.names));
    query->cover = ALLOCATE(struct zone_cover, 1);
    *query->cover = (struct zone_cover){threads, count, is_chosen};
    array_each (name, query->zones)
        TRY(choose_zone(&profile->zones, *name, is_chosen));
    for (size_t row = 0; row < profile->zones.spans.count; row++) {
        struct zone zone = zone_table_get(&profile->zones.spans, row);
        struct thread_cover *thread = &threads[zone.thread];
        uint64_t end_ns = zone.start_ns + zone.duration_ns;
        if (query->takes_no_zone && !zone.depth) {
            add_stretch(thread, thread->zones_end_ns, zone.start_ns);
            thread->zones_end_ns = end_ns;
        }
        if (is_chosen[zone.name])
            add_stretch(thread, zone.start_ns, end_ns);
    }
    for (size_t id = 0; query->takes_no_zone && id < count; id++)
        add_stretch(&threads[id], threads[id].zones_end_ns, FILTER_NEVER_NS);
    return NULL;
}

static struct error *bind_frame(const struct profile *profile, struct query *query)
{
    if (query->from_ns || query->has_end)
        return error_advise(error_usage("--frame sets the time range itself"),
                            "Leave out --from and --to.");
    TRY(zone_require(profile, MARK_FRAME));
    size_t count = arrlenu(profile->zones.laps);
    if (query->frame > count)
        return error_advise(
            error_new("the recording has only %s", quantity_of(count, "frame").text),
            "`dogfish report --view frames` lists them.");
    const struct lap *lap = &profile->zones.laps[query->frame - 1];
    query->from_ns = lap->start_ns;
    query->to_ns = lap->start_ns + MAXIMUM(lap->duration_ns, 1U);
    query->has_end = true;
    return NULL;
}

struct error *zone_bind_query(const struct profile *profile, struct query *query)
{
    if (query->frame)
        TRY(bind_frame(profile, query));
    return query->zones || query->takes_no_zone ? bind_zones(profile, query) : NULL;
}

void zone_cover_destroy(struct zone_cover *cover)
{
    if (!cover)
        return;
    for (size_t id = 0; id < cover->thread_count; id++)
        arrfree(cover->threads[id].stretches);
    free(cover->threads);
    free(cover->is_chosen);
    free(cover);
}

const struct zone_cover *zone_cover_for(const struct zone_cover *cover, mark_name_id name)
{
    return cover && !cover->is_chosen[name] ? cover : NULL;
}

// `count` stretches start at or before the time.
static uint64_t sum_before(const struct stretch *stretches, size_t count, uint64_t time_ns)
{
    if (!count)
        return 0;
    const struct stretch *last = &stretches[count - 1];
    uint64_t earlier_ns = count > 1 ? last[-1].sum_ns : 0;
    return earlier_ns + MINIMUM(last->sum_ns - earlier_ns, time_ns - last->start_ns);
}

uint64_t zone_cover_measure(const struct zone_cover *cover, thread_id thread, uint64_t start_ns,
                            uint64_t end_ns)
{
    const struct stretch *stretches = cover->threads[thread].stretches;
    size_t first = array_count_up_to(stretches, start_ns, start_ns);
    // Most times are short, and need no second search.
    size_t last = first == arrlenu(stretches) || stretches[first].start_ns >= end_ns
                      ? first
                      : array_count_up_to(stretches, start_ns, end_ns);
    return sum_before(stretches, last, end_ns) - sum_before(stretches, first, start_ns);
}
