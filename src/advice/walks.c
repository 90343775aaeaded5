#include "advice/walks.h"

#include "advice/memory_wait.h"

enum {
    LINE = ACCESS_LINE_BYTES,
    LARGEST_TILE = 64,           // a loop that is no longer keeps its lines for the next run
    LARGEST_RECORD_BYTES = 1024, // a longer stride is more likely a row than a struct
    LONG_ROW_BYTES = 2048,       // an array with such rows is likely large
    MOST_WAYS = 16,
    MOST_UNROLLING = 8,
    SUMS_AT_ONCE = 6,
    LEAST_WAITING_PERCENT = 30,
};

static bool is_first_of_its_place(const struct hot_function *function, const struct stream *streams,
                                  const struct stream *stream)
{
    int64_t distance;
    for (const struct stream *earlier = streams; earlier < stream; earlier++)
        if (streams_are_abreast(function, earlier, stream, &distance) && !distance)
            return false;
    return true;
}

// An unrolled loop has long strides too, but its accesses fill them. Those of one array may go by
// several registers, so all with the same stride count. `sizes` is by stream, 0 for a repeat.
static bool skips_memory(const struct stream *streams, const unsigned *sizes,
                         const struct stream *stream)
{
    uint64_t filled = 0;
    array_each (other, streams)
        filled += other->stride_bytes == stream->stride_bytes ? sizes[other - streams] : 0;
    return !stream->stride_bytes ||
           (stream->stride_bytes >= LINE && 2 * filled <= stream->stride_bytes);
}

static unsigned count_used_bytes(const struct hot_function *function, const struct stream *streams,
                                 const unsigned *sizes, const struct stream *stream)
{
    unsigned used = 0;
    int64_t distance;
    array_each (other, streams)
        if (streams_are_abreast(function, stream, other, &distance) && distance > -LINE &&
            distance < LINE)
            used += sizes[other - streams];
    return used;
}

// The copies of an unrolled access share its line of source, and part its stride evenly.
static void see_through_unrolling(const struct stream *streams, struct walk *walk)
{
    const struct hot_function *function = walk->loop->function;
    const struct stream *stream = &walk->stream;
    const struct step *steps = function->routine.steps;
    uint64_t copies = 0;
    uint64_t nearest = stream->stride_bytes;
    array_each (other, streams) {
        int64_t distance;
        if (other->stride_bytes != stream->stride_bytes ||
            other->access->writes != stream->access->writes ||
            steps[other->step].location != steps[stream->step].location)
            continue;
        copies++;
        if (streams_are_abreast(function, stream, other, &distance) && distance)
            nearest = MINIMUM(nearest, distance < 0 ? -(uint64_t)distance : (uint64_t)distance);
    }
    bool is_even = copies == 1 || (nearest && copies * nearest == stream->stride_bytes);
    walk->stride_bytes = is_even ? nearest : stream->stride_bytes;
    walk->may_be_unrolled = !is_even;
    walk->rounds = stream->observed ? stream->observed->rounds * (is_even ? copies : 1) : 0;
}

// Whether all runs of the inner loop together range over little more than one of them does.
static bool fills_its_gaps(const struct stream *stream)
{
    const struct access_summary *observed = stream->observed;
    return observed && observed->span_bytes &&
           (double)observed->span_bytes <=
               2.0 * (double)observed->rounds * (double)stream->stride_bytes;
}

enum course { COURSE_STILL, COURSE_ALONG, COURSE_ACROSS, COURSE_UNKNOWN };

// How an outer loop moves an access. Along is by so little that it wants the same lines again.
static enum course course_of(const struct hot_loop *loop, const struct stream *stream)
{
    struct trend trend = stream_trend(loop, stream);
    if (trend.kind == TREND_INVARIANT)
        return COURSE_STILL;
    if (trend.kind > TREND_COMPUTED)
        return COURSE_ACROSS;
    if (trend.kind != TREND_LINEAR || trend.step_value || !trend.step)
        return COURSE_UNKNOWN;
    return trend.step >= -LINE / 2 && trend.step <= LINE / 2 ? COURSE_ALONG : COURSE_ACROSS;
}

static const struct hot_loop *find_loop_along(const struct walk *walk)
{
    for (const struct hot_loop *loop = walk->loop->parent; loop; loop = loop->parent)
        if (course_of(loop, &walk->stream) == COURSE_ALONG)
            return loop;
    for (const struct hot_loop *loop = walk->loop->parent; loop; loop = loop->parent)
        if (course_of(loop, &walk->stream) == COURSE_UNKNOWN)
            return fills_its_gaps(&walk->stream) ? loop : NULL;
    return NULL;
}

static bool finds_record(const struct review *review, struct walk *walk)
{
    const struct hot_function *function = walk->loop->function;
    uint32_t step = walk->stream.step;
    bool is_named = field_behind(&review->profile->names, function->module,
                                 function->routine.steps[step].address, &walk->field) &&
                    *walk->field.name && walk->field.type_size >= LINE &&
                    walk->stride_bytes % walk->field.type_size == 0 &&
                    walk->stride_bytes / walk->field.type_size <= MOST_UNROLLING;
    if (is_named) {
        walk->rounds *= walk->stride_bytes / walk->field.type_size;
        walk->stride_bytes = walk->field.type_size;
        walk->may_be_unrolled = false;
        return true;
    }
    walk->field = (struct named_field){0};
    struct trend trend = dataflow_address_trend(function->flow, walk->loop->id, step);
    return trend.kind == TREND_LINEAR && trend.step && !trend.step_value &&
           walk->stride_bytes <= LARGEST_RECORD_BYTES;
}

static void choose_remedy(const struct review *review, const struct stream *streams,
                          const unsigned *sizes, struct walk *walk)
{
    walk->along = find_loop_along(walk);
    if (!walk->along) {
        walk->remedy = walk->stride_bytes && finds_record(review, walk) ? WALK_SPLIT : WALK_REORDER;
        return;
    }
    walk->remedy = WALK_SWAP;
    array_each (other, streams)
        if (!skips_memory(streams, sizes, other) && course_of(walk->along, other) >= COURSE_ACROSS)
            walk->remedy = WALK_TILE;
}

// Lines that are a multiple of a way apart all compete for one set. A transposition has no better
// order than its tiles.
static uint64_t largest_tile(const struct walk *walk)
{
    bool is_one_set = walk->stride_bytes && walk->stride_bytes % WALK_CACHE_WAY_BYTES == 0;
    return is_one_set && walk->remedy == WALK_SWAP ? MOST_WAYS : LARGEST_TILE;
}

// Such a loop may need the result of one run of the inner loop before the next.
static bool has_other_loops(const struct walk *walk)
{
    const struct hot_function *function = walk->loop->function;
    array_each (other, function->loops)
        if (other->parent == walk->along &&
            !routine_loop_holds(&function->routine, other->id, walk->stream.step))
            return true;
    return false;
}

// Whether the lines that it fetches are likely gone by the time that it wants more of them.
static bool loses_lines(struct review *review, const struct walk *walk)
{
    const struct access_summary *observed = walk->stream.observed;
    enum reach reach = review_reach(review, observed);
    // Where the stride varies, as in an FFT, the long runs with short strides hide the others.
    if (observed && observed->rounds && observed->rounds <= largest_tile(walk) &&
        !(observed->pace == PACE_VARIED && reach == REACH_BEYOND))
        return false;
    // With neither a stride nor an outer loop that goes along the data, it may well be contiguous.
    // And a short walk keeps its lines, however many arrays it is tried on.
    if (!walk->along)
        return walk->stride_bytes && reach == REACH_BEYOND && !walk->loop->has_calls &&
               (walk->rounds || walk->remedy == WALK_SPLIT);
    if (reach != REACH_UNKNOWN)
        return reach == REACH_BEYOND ||
               (reach == REACH_L2 && walk->stride_bytes && !has_other_loops(walk));
    return walk->stride_bytes >= LONG_ROW_BYTES ||
           (walk->stream.access->reads &&
            review_wait_evidence(review, walk->loop->function) != WAIT_FROM_SAMPLES);
}

// A dot product down a column also waits for its own sum. With the loops swapped, each round has a
// sum of its own.
static uint64_t weigh_chain(const struct review *review, const struct walk *walk)
{
    const struct hot_function *function = walk->loop->function;
    if (walk->remedy != WALK_SWAP || review_reach(review, walk->stream.observed) != REACH_BEYOND)
        return 0;
    uint64_t weight = 0;
    const struct chain *chains = dataflow_chains(function->flow, walk->loop->id);
    array_each (chain, chains) {
        array_each (step, chain->steps) {
            const struct operation *operation = &function->routine.steps[*step].operation;
            if (operation->element.is_float && !operation_touches_memory(operation))
                weight += function->weights[*step].blame;
        }
    }
    return MINIMUM(weight, walk->loop->self - walk->waited);
}

// Lines that are fetched in vain also push out those of the other accesses.
static uint64_t weigh_accesses(const struct hot_loop *loop)
{
    uint64_t weight = 0;
    array_each (step, loop->steps)
        if (operation_touches_memory(&loop->function->routine.steps[*step].operation))
            weight += loop->function->weights[*step].blame;
    return weight;
}

// Sets the stream and what is known of it. False if none skips memory.
static bool choose_stream(struct review *review, const struct stream *streams,
                          const unsigned *sizes, struct walk *walk)
{
    const struct hot_function *function = walk->loop->function;
    const uint64_t *waits = review_access_waits(review, function);
    uint64_t most = 0;
    array_each (stream, streams) {
        unsigned used = count_used_bytes(function, streams, sizes, stream);
        if (!skips_memory(streams, sizes, stream) || used > LINE / 2)
            continue;
        // A store that misses holds up those behind it, once the processor has no room for them.
        uint64_t waited =
            stream->access->reads ? waits[stream->step] : function->weights[stream->step].blame;
        waited = MINIMUM(waited, walk->loop->self - walk->waited);
        walk->waited += waited;
        if (waited > most || !walk->stream.access) {
            most = waited;
            walk->stream = *stream;
            walk->used_bytes = MAXIMUM(used, stream->access->size);
        }
    }
    return walk->stream.access;
}

bool walk_find(struct review *review, const struct hot_loop *loop, struct walk *walk)
{
    AUTO_ARRAY struct stream *streams = review_streams(review, loop);
    unsigned sizes[MOST_STREAMS] = {0};
    array_each (stream, streams)
        sizes[stream - streams] =
            is_first_of_its_place(loop->function, streams, stream) ? stream->access->size : 0;
    *walk = (struct walk){loop};
    if (!choose_stream(review, streams, sizes, walk))
        return false;
    see_through_unrolling(streams, walk);
    choose_remedy(review, streams, sizes, walk);
    walk->chained = weigh_chain(review, walk);
    // The sums remain, though they then overlap.
    uint64_t unchained = walk->chained - walk->chained / SUMS_AT_ONCE;
    walk->saving = MINIMUM(MAXIMUM(weigh_accesses(loop), walk->waited) + unchained, loop->self);
    uint64_t explained = walk->waited + walk->chained;
    return explained && (double)explained * 100 >= (double)loop->self * LEAST_WAITING_PERCENT &&
           loses_lines(review, walk);
}
