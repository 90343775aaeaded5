// The rule `strided-access`: a loop that fetches a cache line for each element that it uses.
#include "advice/access_rules.h"
#include "advice/memory_wait.h"
#include "advice/streams.h"
#include "advice/user_code.h"
#include "base/buffer.h"
#include "base/quantity.h"
#include "model/fields.h"

enum {
    LINE = ACCESS_LINE_BYTES,
    LARGEST_TILE = 64,           // a loop that is no longer keeps its lines for the next run
    LARGEST_RECORD_BYTES = 1024, // a longer stride is more likely a row than a struct
    CACHE_WAY_BYTES = 4096,      // addresses that are this far apart compete for one set of L1
    MOST_UNROLLING = 8,
    LEAST_WAITING_PERCENT = 30,
};

enum remedy {
    REMEDY_SWAP,   // an outer loop goes along the data
    REMEDY_TILE,   // it does, but goes across another array, as in a transposition
    REMEDY_SPLIT,  // a few fields of large structs
    REMEDY_REORDER // no loop of this function is seen to go along the data
};

// A loop's accesses that skip most of what they fetch.
struct walk {
    const struct hot_loop *loop;
    struct stream stream;  // the one that is waited for most
    uint64_t stride_bytes; // of the source's loop, where unrolling can be seen through; or 0
    bool may_be_unrolled;
    unsigned used_bytes; // of its line
    uint64_t waited;
    enum remedy remedy;
    const struct hot_loop *along; // the outer loop of the first two remedies
    struct named_field field; // of the third; its name may be empty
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
    bool is_even = copies * nearest == stream->stride_bytes;
    walk->stride_bytes = is_even ? nearest : stream->stride_bytes;
    walk->may_be_unrolled = !is_even;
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
    struct trend trend = dataflow_address_trend(loop->function->flow, loop->id, stream->step);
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
        walk->remedy = walk->stride_bytes && finds_record(review, walk) ? REMEDY_SPLIT : REMEDY_REORDER;
        return;
    }
    walk->remedy = REMEDY_SWAP;
    array_each (other, streams)
        if (!skips_memory(streams, sizes, other) && course_of(walk->along, other) >= COURSE_ACROSS)
            walk->remedy = REMEDY_TILE;
}

// Whether the lines that it fetches are likely gone by the time that it wants more of them.
static bool loses_lines(const struct review *review, const struct walk *walk)
{
    const struct access_summary *observed = walk->stream.observed;
    enum reach reach = review_reach(review, observed);
    if (observed && observed->rounds && observed->rounds <= LARGEST_TILE)
        return false;
    // With neither a stride nor an outer loop that goes along the data, it may well be contiguous.
    if (!walk->along)
        return walk->stride_bytes && reach == REACH_BEYOND && !walk->loop->has_calls;
    return reach != REACH_L1 && (walk->stride_bytes || reach == REACH_BEYOND);
}

static bool find_walk(struct review *review, const struct hot_loop *loop, struct walk *walk)
{
    const struct hot_function *function = loop->function;
    AUTO_ARRAY struct stream *streams = review_streams(review, loop);
    unsigned sizes[MOST_STREAMS];
    array_each (stream, streams)
        sizes[stream - streams] =
            is_first_of_its_place(function, streams, stream) ? stream->access->size : 0;
    const uint64_t *waits = review_access_waits(review, function);
    *walk = (struct walk){loop};
    uint64_t most = 0;
    array_each (stream, streams) {
        // A store that misses holds up those behind it, once the processor has no room for them.
        uint64_t waited =
            stream->access->reads ? waits[stream->step] : function->weights[stream->step].blame;
        unsigned used = count_used_bytes(function, streams, sizes, stream);
        if (!skips_memory(streams, sizes, stream) || used > LINE / 2)
            continue;
        walk->waited += waited;
        if (waited > most) {
            most = waited;
            walk->stream = *stream;
            walk->used_bytes = used;
        }
    }
    if (!most || (double)walk->waited * 100 < (double)loop->self * LEAST_WAITING_PERCENT)
        return false;
    see_through_unrolling(streams, walk);
    choose_remedy(review, streams, sizes, walk);
    return loses_lines(review, walk);
}

static char *word_finding(const struct review *review, const struct walk *walk, const char *name)
{
    static const char *const causes[] = {
        [REMEDY_SWAP] = "the loops are likely nested in the wrong order",
        [REMEDY_TILE] = "the loops likely transpose, and go along one array and across another",
        [REMEDY_SPLIT] = "it likely takes a little from each of many large elements",
        [REMEDY_REORDER] = "it likely goes across an array and not along it",
    };
    AUTO_FREE char *jump =
        walk->stride_bytes
            ? memory_format("jumps %s at a time", quantity_bytes(walk->stride_bytes).text)
            : memory_copy_string("jumps through memory");
    return memory_format("A loop in %s %s, and takes %s of the time: %s.", name, jump,
                         quantity_share(walk->loop->self, review->time->total).text,
                         causes[walk->remedy]);
}

static char *word_evidence(const struct review *review, const struct walk *walk)
{
    const struct access_summary *observed = walk->stream.observed;
    struct buffer text = {0};
    buffer_format(&text,
                  "%s of the loop's time is spent at the accesses that jump. This one uses %u of "
                  "the %d bytes in each cache line",
                  quantity_share(walk->waited, walk->loop->self).text, walk->used_bytes, LINE);
    if (observed && observed->rounds)
        buffer_format(&text, ", some %s times in a row", quantity_count(observed->rounds).text);
    AUTO_FREE char *reach = review_describe_reach(review, observed);
    buffer_format(&text, ".%s%s", *reach ? " " : "", reach);
    if (walk->may_be_unrolled && walk->stride_bytes)
        buffer_format(&text,
                      " If the compiler unrolled the loop, the jump is that of several rounds.");
    if (walk->stride_bytes && walk->stride_bytes % CACHE_WAY_BYTES == 0)
        buffer_format(&text, " As the jump is a multiple of 4 KiB, the lines also evict each "
                             "other: padding would stop that.");
    return buffer_take_text(&text);
}

static char *word_fix(const struct review *review, const struct walk *walk, enum language language)
{
    const char *order =
        language == LANGUAGE_FORTRAN ? "the first index, i in a(i, j), as Fortran stores by columns"
        : language == LANGUAGE_OTHER
            ? "the index whose elements are neighbours (the last in C, the first in Fortran)"
            : "the last index, j in a[i][j] or a[i * n + j]";
    if (walk->remedy == REMEDY_SPLIT)
        return memory_format(
            "Keep what this loop uses in an array of its own (%s), or make the elements smaller.",
            language == LANGUAGE_FORTRAN
                ? "a type of arrays, and not an array of types, or the dimensions in another order"
                : "a struct of arrays, and not an array of structs");
    if (walk->remedy == REMEDY_REORDER)
        return memory_format(
            "Arrange the work or the data so that the innermost loop runs over %s. Failing that, "
            "handle 8 or more neighbouring elements in each round.",
            order);
    location_id outer = review_place_of_loop(review, walk->along).location;
    uint32_t line = review->profile->names.locations[outer].line;
    AUTO_FREE char *other =
        line ? memory_format("the one at line %u", line) : memory_copy_string("the one around it");
    if (walk->remedy == REMEDY_TILE)
        return memory_format(
            "Tile this loop and %s, in blocks of about 32 by 32 (smaller ones, if it is tiled "
            "already). Swapping them would only move the jump to the other array.",
            other);
    return memory_format("Swap this loop with %s, so that the innermost runs over %s. Where the "
                         "order matters, tile the two.",
                         other, order);
}

void check_strided_access(struct review *review)
{
    AUTO_ARRAY struct cause *causes = NULL;
    AUTO_ARRAY struct walk *walks = NULL;
    struct hot_loop **loops = review_hot_loops(review);
    array_each (loop, loops) {
        struct walk walk;
        if (!(*loop)->is_innermost || !find_walk(review, *loop, &walk))
            continue;
        arrput(walks, walk);
        causes_add(&causes, review, (*loop)->function, walk.stream.step, (*loop)->self);
    }
    array_each (cause, causes) {
        const struct walk *walk = walks;
        while (walk->loop->function != cause->function || walk->stream.step != cause->step)
            walk++;
        function_id function = review->profile->names.locations[cause->place.location].function;
        struct advice advice = {
            .place = cause->place,
            .finding = word_finding(review, walk, review_name_at(review, cause->place)),
            .evidence = word_evidence(review, walk),
            .fix = word_fix(review, walk, review_language(review, function)),
            .is_likely = true,
        };
        // Fetching `used_bytes` of each line in place of all of it is what remains.
        review_weigh(review, (double)cause->weight * (1 - (double)walk->used_bytes / LINE),
                     &advice);
        review_advise(review, advice);
    }
}
