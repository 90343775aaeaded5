// The rule `cache-line-split`: accesses that straddle two cache lines, and so are made twice.
#include "advice/streams.h"
#include "advice/user_code.h"
#include "base/quantity.h"

enum {
    FEWEST_SAMPLES = 16,
    LEAST_SPLIT_PERCENT = 30, // of a loop's accesses
    MALLOC_ALIGNMENT = 16,
    // What a processor gets through in a cycle.
    ACCESSES_IN_CYCLE = 2,
    STEPS_IN_CYCLE = 6,
    SPLIT_STORE_COST = 3, // in further accesses, where a load costs one
};

// What a round of a loop does.
struct splitting {
    const struct hot_loop *loop;
    struct stream stream; // the one that is split most
    double accesses;
    double splits;
    double extra_cycles;
};

static double split_share(const struct access_summary *observed)
{
    return observed && observed->samples >= FEWEST_SAMPLES
               ? (double)observed->crossings / (double)observed->samples
               : 0;
}

// Samples favour the slow rounds, so the stride gives the share more truly.
static double share_of_rounds(const struct stream *stream)
{
    uint64_t bits = stream->stride_bytes | ACCESS_LINE_BYTES;
    uint64_t grain = bits & -bits;
    uint64_t bad_bytes = (stream->access->size + grain - 2) / grain * grain;
    return MINIMUM(split_share(stream->observed), (double)bad_bytes / ACCESS_LINE_BYTES);
}

// No alignment suits both a[i] and a[i + 1]. Where they go by different registers, the sign is that
// the loop's vectors are aligned to different sizes that malloc does not explain.
static bool can_be_aligned(const struct hot_function *function, const struct stream *streams,
                           const struct stream *stream)
{
    uint16_t size = stream->access->size;
    if (stream->stride_bytes < size)
        return false;
    array_each (other, streams) {
        int64_t distance;
        if (other->access->size != size)
            continue;
        if (streams_are_abreast(function, stream, other, &distance) && distance % size)
            return false;
        if (size > sizeof(uint64_t) && stream->observed->alignment < MALLOC_ALIGNMENT &&
            other->observed && other->observed->alignment != stream->observed->alignment)
            return false;
    }
    return true;
}

static bool find_splitting(const struct review *review, const struct hot_loop *loop,
                           struct splitting *splitting)
{
    AUTO_ARRAY struct stream *streams = review_streams(review, loop);
    *splitting = (struct splitting){loop};
    array_each (step, loop->steps) {
        const struct access *access = &loop->function->routine.steps[*step].operation.access;
        splitting->accesses += access->reads + access->writes;
    }
    double most = 0;
    array_each (stream, streams) {
        // Data that comes from afar takes so long that a second access hides behind it.
        if (review_reach(review, stream->observed) == REACH_BEYOND)
            return false;
        double share = share_of_rounds(stream);
        if (share <= 0 || !can_be_aligned(loop->function, streams, stream))
            continue;
        splitting->splits += share * (stream->access->reads + stream->access->writes);
        double cycles = share *
                        (stream->access->reads + SPLIT_STORE_COST * stream->access->writes) /
                        ACCESSES_IN_CYCLE;
        splitting->extra_cycles += cycles;
        if (cycles > most) {
            most = cycles;
            splitting->stream = *stream;
        }
    }
    return most > 0 && splitting->splits * 100 >= splitting->accesses * LEAST_SPLIT_PERCENT;
}

// A round takes as long as the slowest of its accesses, its chains and its instructions.
static double share_saved(const struct splitting *splitting)
{
    const struct hot_loop *loop = splitting->loop;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    double others =
        MAXIMUM((double)arrlenu(loop->steps) / STEPS_IN_CYCLE, chains ? chains->latency : 0);
    array_each (step, loop->steps) {
        const struct operation *operation = &loop->function->routine.steps[*step].operation;
        if (operation->kind == OPERATION_DIVIDE || operation->kind == OPERATION_SQUARE_ROOT)
            others += operation->latency / 4.0;
    }
    double aligned = splitting->accesses / ACCESSES_IN_CYCLE;
    return 1 - MAXIMUM(others, aligned) / MAXIMUM(others, aligned + splitting->extra_cycles);
}

static const char *word_fix(enum language language, bool is_vector)
{
    if (!is_vector)
        return "Give the data its natural alignment: drop the packing of its struct, or pad what "
               "comes before it.";
    switch (language) {
    case LANGUAGE_FORTRAN:
        return "Start the arrays on 64-byte boundaries (memory from aligned_alloc through "
               "c_f_pointer, or ifx's -align array64byte), and pad their first dimension to a "
               "multiple of 64 bytes.";
    case LANGUAGE_CPP:
        return "Start the arrays, and each row of them, on 64-byte boundaries: use alignas(64), "
               "std::aligned_alloc or an aligned allocator, as new and std::vector only promise "
               "16.";
    case LANGUAGE_RUST:
        return "Start the arrays, and each row of them, on 64-byte boundaries, with "
               "#[repr(align(64))] on their element or block.";
    default:
        return "Start the arrays, and each row of them, on 64-byte boundaries: use "
               "aligned_alloc(64, size) or alignas(64), as malloc only promises 16.";
    }
}

static void advise_loop(struct review *review, const struct cause *cause,
                        const struct splitting *splitting)
{
    const struct access_summary *observed = splitting->stream.observed;
    unsigned size = splitting->stream.access->size;
    function_id function = review->profile->names.locations[cause->place.location].function;
    struct advice advice = {
        .place = cause->place,
        .finding = memory_format("In a loop of %s, %.0f%% of the accesses straddle two cache "
                                 "lines, and each of those likely costs as much as two or more.",
                                 review_name_at(review, cause->place),
                                 100 * splitting->splits / splitting->accesses),
        .evidence =
            memory_format("This one is %u bytes wide but aligned only to %u, and it straddled in "
                          "%s of %s. The loop takes %s of the time.",
                          size, observed->alignment, quantity_count(observed->crossings).text,
                          quantity_of(observed->samples, "sample").text,
                          quantity_share(splitting->loop->self, review->total).text),
        .fix = memory_copy_string(
            word_fix(review_language(review, function), size > sizeof(uint64_t))),
        .is_likely = true,
    };
    review_weigh(review, (double)cause->weight, &advice);
    review_advise(review, advice);
}

static void check_loops(struct review *review)
{
    AUTO_ARRAY struct cause *causes = NULL;
    AUTO_ARRAY struct splitting *found = NULL;
    struct hot_loop **loops = review_hot_loops(review);
    array_each (loop, loops) {
        struct splitting splitting;
        if (!(*loop)->is_innermost || (*loop)->has_calls ||
            !find_splitting(review, *loop, &splitting))
            continue;
        arrput(found, splitting);
        causes_add(&causes, review, (*loop)->function, splitting.stream.step,
                   (uint64_t)((double)(*loop)->self * share_saved(&splitting)));
    }
    array_each (cause, causes)
        array_each (splitting, found)
            if (splitting->loop->function == cause->function &&
                splitting->stream.step == cause->step)
                advise_loop(review, cause, splitting);
}

static void advise_atomic(struct review *review, const struct cause *cause)
{
    const struct access_summary *observed = review_observed(review, cause->function, cause->step);
    struct advice advice = {
        .place = cause->place,
        .finding = memory_format("An atomic operation in %s straddles two cache lines, so it locks "
                                 "the whole memory bus, and takes %s of the time.",
                                 review_name_at(review, cause->place),
                                 quantity_share(cause->weight, review->total).text),
        .evidence =
            memory_format("It straddled in %s of %s.", quantity_count(observed->crossings).text,
                          quantity_of(observed->samples, "sample").text),
        .fix = memory_copy_string(word_fix(cause->function->language, false)),
    };
    review_weigh(review, (double)cause->weight, &advice);
    review_advise(review, advice);
    cause->function->is_silenced |= cause->weight > cause->function->self / 2;
}

static void check_atomics(struct review *review)
{
    AUTO_ARRAY struct cause *causes = NULL;
    struct hot_function **functions = review_hot_functions(review);
    array_each (each, functions) {
        struct hot_function *function = *each;
        for (uint32_t step = 0; step < arrlenu(function->routine.steps); step++)
            if (function->routine.steps[step].operation.is_atomic &&
                split_share(review_observed(review, function, step)) > 0.5)
                causes_add(&causes, review, function, step, function->weights[step].blame);
    }
    array_each (cause, causes)
        advise_atomic(review, cause);
}

void check_cache_line_split(struct review *review)
{
    check_atomics(review);
    check_loops(review);
}
