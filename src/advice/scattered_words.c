// The texts of `pointer-chasing` and `indirect-access`.
#include "advice/memory_wait.h"
#include "advice/observed.h"
#include "advice/scattered_access.h"
#include "base/quantity.h"
#include "base/text.h"
#include "model/fields.h"

struct advice_place scatter_place_of_fetch(const struct review *review,
                                           const struct scatter *scatter)
{
    struct advice_place place =
        review_place_of_step(review, scatter_fetcher(scatter), scatter->origin.load);
    return review_can_edit(review, place.location)
               ? place
               : review_place_of_step(review, scatter->told.function, scatter->told.step);
}

// Whichever access waits longest, a chase is the fault of the line that follows the link: that in
// the function with the loop, and not in an inlined accessor.
static struct advice_place place_of_link(const struct review *review, const struct scatter *scatter)
{
    const struct location *locations = review->profile->names.locations;
    const struct hot_function *function = scatter_fetcher(scatter);
    const struct hot_loop *loop = loop_of(function, scatter->origin.load);
    function_id walker =
        loop ? locations[review_place_of_loop(review, loop).location].function : function->id;
    struct advice_place place = review_place_of_step(review, function, scatter->origin.load);
    for (location_id at = place.location; at; at = locations[at].inlined_at)
        if (locations[at].function == walker && locations[at].line)
            return (struct advice_place){at, place.module, place.address};
    return place;
}

// An inlined helper, such as a product of matrices, has no say in where its operands lie. So the
// advice goes to the line that uses it, in the function that fetches the address.
static struct advice_place choose_place(const struct review *review, const struct scatter *scatter)
{
    const struct location *locations = review->profile->names.locations;
    if (scatter->origin.kind == ADDRESS_FROM_LINK &&
        scatter->told.function == scatter_fetcher(scatter))
        return place_of_link(review, scatter);
    struct advice_place place =
        review_place_of_step(review, scatter->told.function, scatter->told.step);
    for (location_id at = place.location; at; at = locations[at].inlined_at)
        for (location_id fetch = scatter_place_of_fetch(review, scatter).location; fetch;
             fetch = locations[fetch].inlined_at)
            if (locations[at].function == locations[fetch].function && locations[at].line) {
                place.location = at;
                return place;
            }
    return place;
}

// As a search for the n-th or the last node does.
static bool only_follows_links(const struct scatter *scatter)
{
    const struct hot_loop *loop = loop_of(scatter->function, scatter->step);
    if (!loop || scatter->fetcher.function || loop->has_calls || !loop->is_innermost)
        return false;
    const struct step *steps = scatter->function->routine.steps;
    const struct access *link = &steps[scatter->origin.load].operation.access;
    array_each (step, loop->steps) {
        const struct access *access = &steps[*step].operation.access;
        if (access->writes ||
            (access->reads && (access->index || access->displacement != link->displacement)))
            return false;
    }
    return true;
}

static bool is_reduced(const struct hot_function *function, value_id index)
{
    uint32_t maker = dataflow_maker(function->flow, index);
    enum operation_kind kind =
        maker == NO_STEP ? OPERATION_OTHER : function->routine.steps[maker].operation.kind;
    return kind == OPERATION_AND || kind == OPERATION_DIVIDE;
}

// Whether the first node comes from table[hash % size].
static bool starts_at_bucket(const struct scatter *scatter)
{
    const struct hot_function *function = scatter_fetcher(scatter);
    const struct step *steps = function->routine.steps;
    uint32_t link = scatter->origin.load;
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(function->flow,
                    dataflow_operand(function->flow, link, steps[link].operation.access.base),
                    &makers);
    array_each (maker, makers) {
        uint32_t at = *maker;
        const struct access *access = &steps[at].operation.access;
        if (access->reads && !access->index)
            at = dataflow_maker(function->flow, dataflow_operand(function->flow, at, access->base));
        if (at != NO_STEP && !routine_loop_holds(&function->routine, steps[link].loop, *maker) &&
            is_reduced(function,
                       dataflow_operand(function->flow, at, steps[at].operation.access.index)))
            return true;
    }
    return false;
}

static bool has_prefetch(const struct scatter *scatter)
{
    array_each (step, scatter->function->routine.steps)
        if (step->operation.kind == OPERATION_PREFETCH)
            return true;
    return false;
}

// The command that draws the struct, if there is one.
static char *word_command(const struct review *review, const struct scatter *scatter)
{
    const struct hot_function *function = scatter->function;
    struct named_field field;
    if (!field_behind(&review->profile->names, function->module,
                      function->routine.steps[scatter->step].address, &field) ||
        !*field.name || !review_is_users(review, function->id))
        return NULL;
    struct buffer command = {0};
    buffer_format(&command, "report --view layout --function ");
    text_append_shell_word(&command, review->index->function_names[function->id]);
    return buffer_take_text(&command);
}

static char *word_finding(struct review *review, const struct scatter *scatter,
                          struct advice_place place)
{
    const char *what = "it likely misses the cache, at addresses that an array of indices gives";
    if (scatter->origin.kind == ADDRESS_FROM_POINTER)
        what = "they are spread over much memory, and it likely waits for each";
    if (scatter->origin.kind == ADDRESS_FROM_LINK)
        what =
            scatter_is_vast(review, scatter) && scatter->leaves_cache
                ? "each step must wait for the one before, and likely for memory too"
            : scatter->leaves_cache
                ? "each step must wait for the one before, and some likely miss the nearer caches"
                : "each step likely does little but wait for the load before it";
    const char *how = scatter->origin.kind == ADDRESS_FROM_LINK
                          ? (scatter->origin.is_index ? "Following a chain of indices"
                                                      : "Following pointers from node to node")
                      : scatter->origin.is_index ? "Indirect access"
                                                 : "Reaching objects through pointers";
    return memory_format("%s in %s takes %s of the time: %s.", how, review_name_at(review, place),
                         quantity_share(scatter->weight, review->total).text, what);
}

static char *word_evidence(struct review *review, const struct scatter *scatter)
{
    static const char *const signs[] = {
        [WAIT_FROM_SAMPLES] = "as samples cluster right after them",
        [WAIT_FROM_COUNTED_MISSES] = "by their counted cache misses",
        [WAIT_FROM_SIMULATED_MISSES] = "by their simulated cache misses",
    };
    const struct hot_function *function = scatter->function;

    struct buffer text = {0};
    buffer_format(&text, "%s of the time of %s%s goes to these accesses, %s.",
                  quantity_share(scatter->waited,
                                 MAXIMUM(time_around(function, scatter->step), scatter->waited))
                      .text,
                  loop_of(function, scatter->step) ? "a loop in " : "",
                  review_is_users(review, function->id) ? function->name : "the container's code",
                  signs[review_wait_evidence(review, function)]);
    struct advice_place fetch = scatter_place_of_fetch(review, scatter);
    uint32_t line = review->profile->names.locations[fetch.location].line;
    const char *fetcher = review_name_at(review, fetch);
    bool is_elsewhere = strcmp(fetcher, function->name) != 0;
    if (line && review_is_users(review, function->id))
        buffer_format(&text, " The %s is fetched at line %u%s%s.",
                      scatter->origin.is_index ? "index" : "pointer", line,
                      is_elsewhere ? ", in " : "", is_elsewhere ? fetcher : "");
    struct named_field field;
    if (field_behind(&review->profile->names, function->module,
                     function->routine.steps[scatter->step].address, &field) &&
        *field.name)
        buffer_format(&text, " The longest wait is for %s, in a struct of %s.", field.name,
                      quantity_of(field.type_size, "byte").text);
    AUTO_FREE char *reach =
        review_describe_reach(review, review_observed(review, function, scatter->step));
    buffer_format(&text, "%s%s", *reach ? " " : "", reach);
    return buffer_take_text(&text);
}

const char *scatter_fix_for_container(const struct review *review, const struct scatter *scatter)
{
    static const struct {
        const char *name;
        const char *fix;
    } containers[] = {
        {"std::_Rb_tree",
         "A std::map or std::set has a node for each element. Use a sorted std::vector or a "
         "B-tree, or a flat hash table if the order does not matter."},
        {"_Hash", "A std::unordered_map or set has a node for each element. Use a hash table with "
                  "open addressing, or a std::vector if the keys are small numbers."},
        {"std::_List", "A std::list has a node for each element. Use a std::vector or std::deque."},
    };
    const struct step *steps = scatter->function->routine.steps;
    for (size_t i = 0; i < COUNT_OF(containers); i++)
        if (review_step_is_within(review, &steps[scatter->step], containers[i].name) ||
            (!scatter->fetcher.function &&
             review_step_is_within(review, &steps[scatter->origin.load], containers[i].name)))
            return containers[i].fix;
    return NULL;
}

static char *word_fix(struct review *review, const struct scatter *scatter, enum language language)
{
    const char *fix = scatter_fix_for_container(review, scatter);
    if (fix)
        return memory_copy_string(fix);
    const char *array = language == LANGUAGE_CPP    ? "one std::vector"
                        : language == LANGUAGE_RUST ? "one Vec"
                                                    : "one array";
    if (scatter->origin.kind == ADDRESS_FROM_LINK && scatter->origin.is_index)
        return memory_copy_string("Follow several independent chains in one loop, so that their "
                                  "misses overlap, or make the table small enough for the cache. "
                                  "If the same chain is walked again, store it in that order.");
    if (scatter->origin.kind == ADDRESS_FROM_LINK && starts_at_bucket(scatter))
        return memory_copy_string("These are likely the chains of a hash table. Give it more "
                                  "buckets or a better hash, or use open "
                                  "addressing, with each key's hash in the table itself.");
    if (scatter->origin.kind == ADDRESS_FROM_LINK && only_follows_links(scatter))
        return memory_format(
            "The loop only follows links, as if to count them or to reach the n-th or the last. "
            "Keep the count or the place between calls, or keep the elements in %s.",
            array);
    if (scatter->origin.kind == ADDRESS_FROM_LINK && !scatter->leaves_cache)
        return memory_format("Keep the elements in %s, whose loads need not wait for each other. "
                             "If the walk only looks for one element, index or hash them instead.",
                             array);
    if (scatter->origin.kind == ADDRESS_FROM_LINK)
        return memory_format("Keep the elements in %s, in the order of the visit, and walk that in "
                             "place of the links. Failing that, make them "
                             "smaller, with the link beside the fields that the walk reads.",
                             array);
    bool can_prefetch =
        (language == LANGUAGE_C || language == LANGUAGE_CPP) && !has_prefetch(scatter) &&
        (scatter->fetcher.function ? loop_of(scatter->fetcher.function, scatter->fetcher.step)
                                   : loop_of(scatter->function, scatter->step));
    const char *prefetch =
        can_prefetch ? ", or __builtin_prefetch the one that is needed some rounds later" : "";
    if (scatter->origin.is_index)
        return memory_format("If their order is free, sort the indices or renumber the data, so "
                             "that neighbours are used "
                             "together. Failing that, make the elements smaller%s.",
                             prefetch);
    return memory_format(
        "Keep what this code uses of each object in %s, by value and in the order of use. Failing "
        "that, put those fields side by side in a smaller struct%s.",
        array, prefetch);
}

void scatter_advise(struct review *review, const struct scatter *scatter)
{
    struct advice_place place = choose_place(review, scatter);
    struct advice advice = {
        .place = place,
        .finding = word_finding(review, scatter, place),
        .evidence = word_evidence(review, scatter),
        .fix = word_fix(review, scatter, scatter->told.function->language),
        .command = word_command(review, scatter),
        .is_likely = true,
    };
    review_weigh(review, (double)scatter->weight, &advice);
    review_advise(review, advice);
}
