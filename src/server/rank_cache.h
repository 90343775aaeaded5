// What the routes about ranks keep of an open recording, so that zooming and scrolling do not go
// through all its samples again. Zero it to begin with. One thread at a time.
#pragma once

#include "query/rank_lanes.h"

// No answer has more lanes.
enum { RANK_CACHE_COURSES = 128 };

struct rank_cache {
    struct efforts efforts;
    char *chart_key;
    struct effort_chart chart;
    char *lanes_key;
    struct rank_lanes lanes;
    struct {
        const struct rank_lane *lane;
        struct lane_course course;
    } recent[RANK_CACHE_COURSES];
};

// These make `chart`, and `lanes`, those of a query. Equal queries have equal keys. No zone may be
// among its filters.
struct error *rank_cache_chart(struct rank_cache *cache, const struct profile_index *index,
                               const struct query *query, const char *key);
struct error *rank_cache_lanes(struct rank_cache *cache, const struct profile_index *index,
                               const struct query *query, const char *key);
// Of the lane that shows at `place`. It lasts until the next call.
const struct lane_course *rank_cache_course(struct rank_cache *cache, const struct rank_lane *lane,
                                            size_t place);
void rank_cache_deinit(struct rank_cache *cache);
