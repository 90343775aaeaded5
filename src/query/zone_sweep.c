#include "query/zone_sweep.h"

struct open_zone {
    uint64_t end_ns;
    mark_name_id name;
};

struct swept_thread {
    struct open_zone *open; // an array, the innermost last
    uint64_t at_ns;
    bool is_busy;
};

void zone_sweep_init(struct zone_sweep *sweep, const struct profile *profile, const bool *is_chosen,
                     const struct zone_cover *cover)
{
    *sweep = (struct zone_sweep){ALLOCATE(uint64_t, arrlenu(profile->zones.names)),
                                 .profile = profile, is_chosen, cover,
                                 ALLOCATE(struct swept_thread, arrlenu(profile->threads))};
}

void zone_sweep_deinit(struct zone_sweep *sweep)
{
    for (size_t id = 0; id < arrlenu(sweep->profile->threads); id++)
        arrfree(sweep->threads[id].open);
    free(sweep->threads);
    free(sweep->self_ns);
    arrfree(sweep->names);
    arrfree(sweep->busy);
}

static void charge(struct zone_sweep *sweep, thread_id id, mark_name_id name, uint64_t to_ns)
{
    struct swept_thread *thread = &sweep->threads[id];
    uint64_t time_ns = zone_cover_clip_ns(zone_cover_for(sweep->cover, name), id,
                                          MAXIMUM(thread->at_ns, sweep->from_ns), to_ns);
    thread->at_ns = to_ns;
    if (time_ns && !sweep->self_ns[name])
        arrput(sweep->names, name);
    sweep->self_ns[name] += time_ns;
}

static void catch_up(struct zone_sweep *sweep, thread_id id, uint64_t to_ns)
{
    struct open_zone *open = sweep->threads[id].open;
    while (arrlenu(open) && arrlast(open).end_ns <= to_ns) {
        struct open_zone ended = arrpop(open);
        charge(sweep, id, ended.name, ended.end_ns);
    }
    if (arrlenu(open) || id == sweep->outsider)
        charge(sweep, id, arrlenu(open) ? arrlast(open).name : ZONE_OUTSIDE, to_ns);
    sweep->threads[id].at_ns = to_ns;
}

static void enter(struct zone_sweep *sweep, const struct zone *zone)
{
    struct swept_thread *thread = &sweep->threads[zone->thread];
    catch_up(sweep, zone->thread, zone->start_ns);
    arrput(thread->open, ((struct open_zone){zone->start_ns + zone->duration_ns, zone->name}));
    if (!thread->is_busy)
        arrput(sweep->busy, zone->thread);
    thread->is_busy = true;
}

void zone_sweep_window(struct zone_sweep *sweep, uint64_t from_ns, uint64_t to_ns,
                       thread_id outsider)
{
    array_each (name, sweep->names)
        sweep->self_ns[*name] = 0;
    array_clear(sweep->names);
    sweep->from_ns = from_ns;
    sweep->outsider = sweep->is_chosen[outsider] ? outsider : 0;
    const struct zone_table *spans = &sweep->profile->zones.spans;
    for (; sweep->next < spans->count; sweep->next++) {
        struct zone zone = zone_table_get(spans, sweep->next);
        if (zone.start_ns >= to_ns)
            break;
        if (sweep->is_chosen[zone.thread] && zone.start_ns + zone.duration_ns > from_ns)
            enter(sweep, &zone);
    }
    for (size_t i = arrlenu(sweep->busy); i-- > 0;) {
        struct swept_thread *thread = &sweep->threads[sweep->busy[i]];
        catch_up(sweep, sweep->busy[i], to_ns);
        thread->is_busy = arrlenu(thread->open);
        if (!thread->is_busy)
            arrdelswap(sweep->busy, i);
    }
    if (sweep->outsider)
        catch_up(sweep, outsider, to_ns);
}
