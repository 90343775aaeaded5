// scalar-loop: a loop that could use vectors and does not, or uses narrower ones than the CPU has.
#include "advice/user_code.h"
#include "advice/vector_fit.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/quantity.h"

enum { MOST_LINES_TOLD = 5 };

// A text for each language. C's holds where one is missing.
struct words {
    const char *c;
    const char *fortran;
    const char *rust;
};

static const struct {
    const char *cause;
    struct words change; // what the source needs first, as a clause
} blockers[BLOCKER_COUNT] = {
    [BLOCKER_CALL] = {"it calls ",
                      {"Let the callee be inlined (static inline in a header, or -flto)",
                       "Let the callee be inlined (in the same file, or with -flto)",
                       "Mark the callee #[inline]"}},
    [BLOCKER_ERRNO] = {"its square root may have to set errno"},
    [BLOCKER_INTERLEAVED] = {"its data is interleaved, as in an array of structs",
                             {"Keep each field in an array of its own"}},
    [BLOCKER_OPEN_STRIDE] = {"the compiler cannot know that its stride is 1",
                             {"Write a version of the loop for a stride of 1",
                              "Declare the arrays CONTIGUOUS"}},
    [BLOCKER_SUM_IN_MEMORY] = {"it stores its running result in each round",
                               {"Keep the result in a local variable until the loop ends"}},
    [BLOCKER_REDUCTION] = {"it is a floating-point reduction, which the compiler may not reorder"},
    [BLOCKER_RELOADS] = {"it reads a pointer or its bound again in each round, in case a store "
                         "changed it (aliasing)",
                         {"Copy the pointers and the bound to local variables"}},
    [BLOCKER_BRANCH] =
        {
            "it branches on its data",
            {"Turn each if into a choice of values (x = c ? a : b)", "Turn each IF into a MERGE",
             "Turn each if into a choice of values"},
        },
    [BLOCKER_ALIASING] = {"its arrays might overlap (aliasing)"},
    [BLOCKER_FAILED_CHECK] = {"the test that guards its vector version finds that the arrays "
                              "overlap (aliasing), as when input and output are the same"},
    [BLOCKER_COST_MODEL] =
        {"the compiler did not think it worth the code, as GCC seldom does at -O2"},
};

// The loops of one function that have the same blockers, for one piece of advice.
struct group {
    struct vector_fit fit; // of the heaviest
    struct advice_place place;
    uint32_t *lines; // an array of those of the others
    uint64_t weight;
    double saving;
};

static bool has(const struct group *group, enum vector_blocker blocker)
{
    return group->fit.blockers >> blocker & 1;
}

static bool has_narrow_vectors(const struct group *group)
{
    return has(group, BLOCKER_TARGET) || has(group, BLOCKER_WRITTEN_WIDTH);
}

static const char *pick(struct words words, enum language language)
{
    const char *own = language == LANGUAGE_FORTRAN ? words.fortran
                      : language == LANGUAGE_RUST  ? words.rust
                                                   : NULL;
    return own ? own : words.c;
}

static const char *separator(unsigned left, bool is_first)
{
    return is_first ? "" : left & (left - 1) ? ", " : ", and ";
}

static void write_causes(struct buffer *text, const struct group *group)
{
    for (unsigned left = group->fit.blockers; left; left &= left - 1) {
        int blocker = __builtin_ctz(left);
        buffer_format(text, "%s%s%s", separator(left, left == group->fit.blockers),
                      blockers[blocker].cause, blocker == BLOCKER_CALL ? group->fit.callee : "");
    }
}

static void write_changes(struct buffer *text, const struct group *group, enum language language)
{
    for (size_t i = 0; i < BLOCKER_COUNT; i++) {
        const char *change = has(group, i) ? pick(blockers[i].change, language) : NULL;
        if (change && text->size)
            buffer_format(text, ", and %c%s", change[0] - 'A' + 'a', change + 1);
        else if (change)
            buffer_append_string(text, change);
    }
    buffer_append_string(text, text->size ? ". " : "");
}

static char *fix_scalar(const struct group *group, enum language language)
{
    struct buffer text = {0};
    write_changes(&text, group, language);
    bool reorders =
        has(group, BLOCKER_REDUCTION) || (group->fit.reduces && group->fit.shape.element.is_float);
    if (language == LANGUAGE_RUST) {
        buffer_format(&text, "%s, and build with `-C target-cpu=native`.",
                      reorders ? "Fold chunks_exact(8) into an array of 8 partial results"
                               : "Iterate over slices with zip, so that no index needs a check");
        return buffer_take_text(&text);
    }
    bool needs_promise = has(group, BLOCKER_ALIASING) || has(group, BLOCKER_RELOADS) ||
                         has(group, BLOCKER_FAILED_CHECK) || group->fit.streams.is_one_array;
    buffer_format(&text, "%s `%s simd%s` before %s and build with `-fopenmp-simd -march=native",
                  needs_promise ? "If no round needs what another stores, put" : "Put",
                  language == LANGUAGE_FORTRAN ? "!$omp" : "#pragma omp",
                  group->fit.reduces ? " reduction(...)" : "",
                  group->lines ? "each loop" : "the loop");
    if (has(group, BLOCKER_ERRNO))
        buffer_append_string(&text, " -fno-math-errno");
    if (has(group, BLOCKER_BRANCH) && group->fit.shape.element.is_float)
        buffer_append_string(&text, " -fno-trapping-math");
    if (reorders)
        buffer_append_string(&text, "`. The rounding may change.");
    else if (group->fit.blockers == 1U << BLOCKER_ALIASING)
        buffer_format(&text,
                      "`; or build with `-O3 -march=native`, with %s on any pointer that lacks it.",
                      language == LANGUAGE_CPP ? "__restrict" : "restrict");
    else if (has(group, BLOCKER_COST_MODEL))
        buffer_append_string(&text, "`; `-O3 -march=native` alone may do.");
    else
        buffer_append_string(&text, "`.");
    if (!reorders && group->fit.shape.element.is_float)
        buffer_append_string(&text, " Fused multiply-adds may change the last bits.");
    return buffer_take_text(&text);
}

static char *fix_narrow(const struct group *group, enum language language)
{
    static const struct words flag = {"-march=native", .rust = "`-C target-cpu=native`"};
    static const struct words clones = {
        "; or give the function a version for each with target_clones", "", ""};
    static const struct words widen = {
        ". If the source sets the width, also use the wider intrinsics, or replace what is "
        "unrolled by hand with a plain loop under `#pragma omp simd` (-fopenmp-simd)",
        ". If it is unrolled by hand, also make it a plain loop under `!$omp simd` (-fopenmp-simd)",
        ". If the source sets the width, with intrinsics or chunks, also widen those"};
    return memory_format("Build with %s, if it need not run on older CPUs%s.", pick(flag, language),
                         pick(has(group, BLOCKER_WRITTEN_WIDTH) ? widen : clones, language));
}

static char *describe_evidence(const struct review *review, const struct group *group)
{
    const struct loop_shape *shape = &group->fit.shape;
    struct buffer text = {0};
    if (group->lines) {
        buffer_format(&text, "The heaviest takes %s; the %s",
                      quantity_share(group->fit.weight, review->total).text,
                      arrlenu(group->lines) > 1 ? "others are at lines" : "other is at line");
        for (size_t i = 0; i < MINIMUM(arrlenu(group->lines), (size_t)MOST_LINES_TOLD); i++)
            buffer_format(&text, "%s %u", i ? "," : "", group->lines[i]);
        buffer_append_string(&text, arrlenu(group->lines) > MOST_LINES_TOLD ? " and more. " : ". ");
    }
    buffer_format(&text, "A round%s has %s", group->lines ? " of it" : "",
                  quantity_of(shape->step_count, "instruction").text);
    if (shape->has_seen_rounds)
        buffer_format(&text, ", and the loop makes about %s at a time",
                      quantity_of(quantity_round((uint64_t)shape->rounds), "round").text);
    buffer_append_string(&text, ".");
    bool is_narrow = has_narrow_vectors(group);
    if (review->profile->run.vector_bytes && !is_narrow && shape->element.is_float)
        buffer_format(&text, " A vector of this CPU holds %.0f of its numbers.", group->fit.lanes);
    else if (review->profile->run.vector_bytes && !is_narrow)
        buffer_format(&text, " This CPU's vectors have %s.",
                      quantity_of(review->profile->run.vector_bytes * 8, "bit").text);
    return buffer_take_text(&text);
}

static void advise(struct review *review, const struct group *group)
{
    const struct loop_shape *shape = &group->fit.shape;
    enum language language = shape->loop->function->language;
    bool is_narrow = has_narrow_vectors(group);
    bool is_one = !group->lines;
    struct buffer finding = {0};
    buffer_format(&finding, "%s in %s take%s %s of the time and ",
                  is_one ? "A loop" : quantity_of(arrlenu(group->lines) + 1, "loop").text,
                  review_name_at(review, group->place), is_one ? "s" : "",
                  quantity_share(group->weight, review->total).text);
    if (is_narrow) {
        buffer_format(&finding, "use%s %u-bit vectors, where this CPU has %s", is_one ? "s" : "",
                      shape->vector_size * 8U,
                      quantity_of(review->profile->run.vector_bytes * 8, "bit").text);
    } else {
        buffer_format(&finding, "%s %s vectorised%s likely because ", is_one ? "is" : "are",
                      shape->vector_size ? "only partly" : "not", is_one ? "," : ", each");
        write_causes(&finding, group);
    }
    buffer_append_string(&finding, ".");
    struct advice advice = {.place = group->place,
                            .finding = buffer_take_text(&finding),
                            .evidence = describe_evidence(review, group),
                            .fix = (is_narrow ? fix_narrow : fix_scalar)(group, language),
                            .is_likely = !is_narrow};
    review_weigh(review, group->saving, &advice);
    review_advise(review, advice);
}

static struct group *group_for(const struct review *review, struct group **groups,
                               const struct vector_fit *fit, struct advice_place place)
{
    const struct location *locations = review->profile->names.locations;
    const struct location *own = &locations[place.location];
    array_each (group, *groups) {
        const struct location *first = &locations[group->place.location];
        bool is_told = first->line == own->line;
        array_each (line, group->lines)
            is_told |= *line == own->line;
        if (first->function != own->function ||
            (!is_told &&
             (group->fit.blockers != fit->blockers || group->fit.callee != fit->callee)))
            continue;
        if (!is_told)
            arrput(group->lines, own->line);
        return group;
    }
    arrput(*groups, ((struct group){*fit, place}));
    return &arrlast(*groups);
}

void check_scalar_loop(struct review *review)
{
    AUTO_ARRAY struct group *groups = NULL;
    struct hot_loop **loops = review_hot_loops(review);
    array_each (loop, loops) {
        struct vector_fit fit = vector_fit_of(review, *loop);
        struct advice_place place = review_place_of_loop(review, *loop);
        if (!fit.blockers || !review_can_edit(review, place.location))
            continue;
        struct group *group = group_for(review, &groups, &fit, place);
        group->weight += fit.weight;
        group->saving += (double)fit.weight * (1 - 1 / fit.lanes);
    }
    array_each (group, groups) {
        advise(review, group);
        arrfree(group->lines);
    }
}
