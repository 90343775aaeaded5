// The rule `strided-access`: a loop that fetches a cache line for each element that it uses.
#include "advice/user_code.h"
#include "advice/walks.h"
#include "base/buffer.h"
#include "base/quantity.h"

static char *word_jump(const struct walk *walk)
{
    if (!walk->stride_bytes)
        return memory_copy_string(walk->stream.column ? "goes to another row in each round"
                                                      : "jumps through memory");
    return memory_format("jumps %s%s at a time",
                         walk->stream.observed && walk->stream.observed->pace == PACE_VARIED
                             ? "typically "
                         : walk->may_be_unrolled ? "up to "
                                                 : "",
                         (walk->stride_bytes % 1024 ? quantity_in(walk->stride_bytes, "bytes")
                                                    : quantity_binary(walk->stride_bytes))
                             .text);
}

static char *word_finding(const struct review *review, const struct walk *walk, const char *name)
{
    static const char *const causes[] = {
        [WALK_SWAP] = "the loops are likely nested in the wrong order",
        [WALK_TILE] = "the loops likely transpose, and so go along one array and across another",
        [WALK_SPLIT] = "it likely waits for memory, as it uses little of each element",
        [WALK_REORDER] = "it likely goes across an array, and not along it",
    };
    AUTO_FREE char *jump = word_jump(walk);
    return memory_format("A loop in %s %s, and takes %s of the time: %s.", name, jump,
                         quantity_share(walk->loop->self, review->total).text,
                         causes[walk->remedy]);
}

static char *word_evidence(const struct review *review, const struct walk *walk)
{
    const struct access_summary *observed = walk->stream.observed;
    struct buffer text = {0};
    if (*walk->field.name)
        buffer_format(&text, "The access is to %s. With its neighbours, it", walk->field.name);
    else
        buffer_format(&text, "The access");
    buffer_format(&text, " uses %u of the %d bytes in the cache line that it fetches",
                  walk->used_bytes, ACCESS_LINE_BYTES);
    if (walk->rounds)
        buffer_format(&text, ", %s %s lines in a row", walk->may_be_unrolled ? "at least" : "about",
                      quantity_count(quantity_round(walk->rounds)).text);
    AUTO_FREE char *reach = review_describe_reach(review, observed);
    buffer_format(&text, ".%s%s", *reach ? " " : "", reach);
    if (walk->waited > walk->loop->self / 10)
        buffer_format(&text, " %s of the loop's time is at such accesses.",
                      quantity_share(walk->waited, walk->loop->self).text);
    if (walk->chained > walk->loop->self / 10)
        buffer_format(&text,
                      " A swap also ends the wait of each round for the last one's sum, which has "
                      "%s of the loop's time.",
                      quantity_share(walk->chained, walk->loop->self).text);
    if (walk->stride_bytes && !walk->may_be_unrolled &&
        walk->stride_bytes % WALK_CACHE_WAY_BYTES == 0)
        buffer_format(&text, " As the jump is a multiple of 4 KiB, the lines also evict each "
                             "other, which padding would stop.");
    return buffer_take_text(&text);
}

static const char *word_fastest_index(enum language language)
{
    switch (language) {
    case LANGUAGE_FORTRAN:
        return "the first index, i in a(i, j), as Fortran stores by columns";
    case LANGUAGE_OTHER:
        return "the index whose elements are neighbours (the last in C, the first in Fortran)";
    default:
        return "the last index, j in a[i][j] or a[i * n + j]";
    }
}

static char *word_split(const struct walk *walk, enum language language)
{
    const char *shape =
        language == LANGUAGE_FORTRAN
            ? "a type of arrays in place of an array of types, or the dimensions in another order"
            : "a struct of arrays in place of an array of structs";
    return memory_format(
        "Keep what this loop uses in an array of its own (%s), or make %s smaller.", shape,
        *walk->field.name ? walk->field.type_name : "the elements");
}

static char *word_fix(const struct review *review, const struct walk *walk, enum language language)
{
    if (walk->remedy == WALK_SPLIT)
        return word_split(walk, language);
    if (walk->remedy == WALK_REORDER)
        return memory_format(
            "Arrange the loops or the data so that the innermost loop runs over %s. "
            "Failing that, handle 8 or more neighbouring elements in each round.",
            word_fastest_index(language));
    const struct location *locations = review->profile->names.locations;
    uint32_t line = locations[review_place_of_loop(review, walk->along).location].line;
    AUTO_FREE char *other =
        line && line != locations[review_place_of_loop(review, walk->loop).location].line
            ? memory_format("the outer one at line %u", line)
            : memory_copy_string("the one around it");
    bool may_be_tiled = walk->along->parent &&
                        stream_trend(walk->along->parent, &walk->stream).kind != TREND_INVARIANT;
    if (walk->remedy == WALK_TILE)
        return memory_format(
            "Tile this loop and %s, in blocks of about 32 by 32%s. Swapping them would "
            "only move the jump to the other array.",
            other, may_be_tiled ? ", or make the tiles that small" : "");
    return memory_format("Swap this loop with %s (first move whatever else that does into a loop "
                         "of its own), so that the innermost runs over %s. If the "
                         "result depends on the order, store the array transposed.",
                         other, word_fastest_index(language));
}

static void advise(struct review *review, const struct cause *cause, const struct walk *walk)
{
    function_id function = review->profile->names.locations[cause->place.location].function;
    struct advice advice = {
        .place = cause->place,
        .finding = word_finding(review, walk, review_name_at(review, cause->place)),
        .evidence = word_evidence(review, walk),
        .fix = word_fix(review, walk, review_language(review, function)),
        .is_likely = true,
    };
    review_weigh(review, (double)cause->weight, &advice);
    review_advise(review, advice);
}

void check_strided_access(struct review *review)
{
    AUTO_ARRAY struct cause *causes = NULL;
    AUTO_ARRAY struct walk *walks = NULL;
    struct hot_loop **loops = review_hot_loops(review);
    array_each (loop, loops) {
        struct walk walk;
        if (!(*loop)->is_innermost || !walk_find(review, *loop, &walk))
            continue;
        arrput(walks, walk);
        causes_add(&causes, review, (*loop)->function, walk.stream.step, walk.saving);
    }
    array_each (cause, causes)
        array_each (walk, walks)
            if (walk->loop->function == cause->function && walk->stream.step == cause->step)
                advise(review, cause, walk);
}
