// The times at which each thread was in the zones that a query names, and with --no-zone also in
// none at all. Once made, any number of threads may read it.
#pragma once

#include "model/profile.h"
#include "query/query.h"

struct zone_cover;

// Fails, and says how to get them, unless the program made marks of that kind.
struct error *zone_require(const struct profile *profile, enum mark_kind kind);

// Gives --frame its time range, and --zone its cover. Call it once, before the query is used on the
// profile.
struct error *zone_bind_query(const struct profile *profile, struct query *query);
void zone_cover_destroy(struct zone_cover *cover);

// How much of the time from `start_ns` to before `end_ns` it covers.
uint64_t zone_cover_measure(const struct zone_cover *cover, thread_id thread, uint64_t start_ns,
                            uint64_t end_ns);

// What there is to ask about a zone of that name: NULL if the cover holds all of those.
const struct zone_cover *zone_cover_for(const struct zone_cover *cover, mark_name_id name);

// For these two, a NULL cover is of all time. The times may be in the wrong order, and give 0.
static inline uint64_t zone_cover_clip_ns(const struct zone_cover *cover, thread_id thread,
                                          uint64_t start_ns, uint64_t end_ns)
{
    if (end_ns <= start_ns)
        return 0;
    return cover ? zone_cover_measure(cover, thread, start_ns, end_ns) : end_ns - start_ns;
}

static inline bool zone_cover_has(const struct zone_cover *cover, thread_id thread,
                                  uint64_t time_ns)
{
    return !cover || zone_cover_measure(cover, thread, time_ns, time_ns + 1);
}
