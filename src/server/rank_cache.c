#include "server/rank_cache.h"

static const struct efforts *find_efforts(struct rank_cache *cache,
                                          const struct profile_index *index)
{
    if (!cache->efforts.of_stack)
        efforts_init(&cache->efforts, index);
    return &cache->efforts;
}

struct error *rank_cache_chart(struct rank_cache *cache, const struct profile_index *index,
                               const struct query *query, const char *key)
{
    if (cache->chart_key && strcmp(cache->chart_key, key) == 0)
        return NULL;
    CLEANUP(effort_spans_deinit) struct effort_spans spans = {0};
    TRY(effort_spans_init(&spans, index->profile, find_efforts(cache, index), query));
    effort_chart_deinit(&cache->chart);
    effort_chart_init(&cache->chart, &spans, events_end_ns(index->profile));
    memory_replace_string(&cache->chart_key, memory_copy_string(key));
    return NULL;
}

static void drop_lanes(struct rank_cache *cache)
{
    memory_replace_string(&cache->lanes_key, NULL);
    rank_lanes_deinit(&cache->lanes);
    for (size_t i = 0; i < RANK_CACHE_COURSES; i++) {
        cache->recent[i].lane = NULL;
        lane_course_deinit(&cache->recent[i].course);
    }
}

struct error *rank_cache_lanes(struct rank_cache *cache, const struct profile_index *index,
                               const struct query *query, const char *key)
{
    if (cache->lanes_key && strcmp(cache->lanes_key, key) == 0)
        return NULL;
    drop_lanes(cache);
    TRY(rank_lanes_init(&cache->lanes, index->profile, find_efforts(cache, index), query));
    memory_replace_string(&cache->lanes_key, memory_copy_string(key));
    return NULL;
}

const struct lane_course *rank_cache_course(struct rank_cache *cache, const struct rank_lane *lane,
                                            size_t place)
{
    size_t slot = place % RANK_CACHE_COURSES;
    if (cache->recent[slot].lane != lane) {
        lane_course_deinit(&cache->recent[slot].course);
        cache->recent[slot].course = lane_course_make(&cache->lanes, lane);
        cache->recent[slot].lane = lane;
    }
    return &cache->recent[slot].course;
}

void rank_cache_deinit(struct rank_cache *cache)
{
    drop_lanes(cache);
    free(cache->chart_key);
    effort_chart_deinit(&cache->chart);
    if (cache->efforts.of_stack)
        efforts_deinit(&cache->efforts);
}
