#include "advice/arithmetic.h"

#include <stdio.h>

#include "advice/memory_wait.h"
#include "advice/observed.h"
#include "base/array.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_LINES_NAMED = 5, MOST_NOTABLE_STEPS = 2000, MOST_STREAMING_STRIDE = 32 };

static bool only_wraps_operations(const char *file)
{
    static const char *const endings[] = {
        "/cmath",  "/complex", "/math.h",   "intrin.h",
        "/f32.rs", "/f64.rs",  "/arith.rs", "/internal_macros.rs"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(file, endings[i]))
            return true;
    return false;
}

const char *arithmetic_library_file(const struct review *review,
                                    const struct hot_function *function, uint32_t step)
{
    const struct names *names = &review->profile->names;
    location_id users = review_place_of_step(review, function, step).location;
    for (location_id at = function->routine.steps[step].location; at && at != users;
         at = names->locations[at].inlined_at) {
        const struct location *level = &names->locations[at];
        const char *file = names_text(names, level->file);
        if (level->line && !only_wraps_operations(file))
            return file;
    }
    return NULL;
}

bool arithmetic_waits_for_memory(struct review *review, struct hot_function *function,
                                 uint32_t step)
{
    uint32_t loop = function->routine.steps[step].loop;
    return loop && review_memory_wait(review, &function->loops[loop - 1]).is_waiting;
}

// Samples cannot tell a slow operation from a slow load of its own operand.
static bool may_miss(const struct review *review, struct hot_function *function, uint32_t step)
{
    const struct step *at = &function->routine.steps[step];
    if (!at->operation.access.reads || at->operation.instruction.memory ||
        dataflow_is_slot(function->flow, step))
        return false;
    // The prefetcher keeps up with one slow operation on each element in turn.
    int64_t stride_bytes;
    if (!at->operation.vector_size && review_stride(review, function, step, &stride_bytes) &&
        stride_bytes >= -MOST_STREAMING_STRIDE && stride_bytes <= MOST_STREAMING_STRIDE)
        return false;
    enum reach reach = review_reach(review, review_observed(review, function, step));
    if (reach != REACH_UNKNOWN)
        return reach == REACH_BEYOND;
    return at->loop && dataflow_address_trend(function->flow, at->loop, step).kind > TREND_LINEAR;
}

// A simulation takes each instruction for one cycle. A processor overlaps about two slow ones.
static uint64_t simulated_cost(const struct review *review, const struct operation *operation,
                               uint64_t runs)
{
    double total = (double)review->total;
    double cycles = (double)runs * MAXIMUM(operation->latency / 2.0, 1.0);
    return (uint64_t)(cycles * total / (total + cycles - (double)runs));
}

uint64_t arithmetic_cost(struct review *review, struct hot_function *function, uint32_t step)
{
    uint64_t blame = function->weights[step].blame;
    if (!blame)
        return 0;
    uint64_t own = blame - MINIMUM(blame, review_access_waits(review, function)[step]);
    if (review->time_basis == ADVICE_OF_SIMULATED_TIME)
        return simulated_cost(review, &function->routine.steps[step].operation, own);
    return may_miss(review, function, step) ? 0 : own;
}

bool arithmetic_is_notable(const struct review *review, uint64_t cost)
{
    return cost && cost >= review->total / MOST_NOTABLE_STEPS;
}

static const struct location *line_of(const struct review *review, const struct finding *finding)
{
    return &review->profile->names.locations[finding->place.location];
}

static bool has_line(const struct finding *finding, uint32_t line)
{
    array_each (known, finding->lines)
        if (*known == line)
            return true;
    return false;
}

// One edit deals with a loop's steps only if they were written in one function.
static bool belongs_to(const struct review *review, const struct finding *found,
                       const struct finding *finding)
{
    const struct location *a = line_of(review, found);
    const struct location *b = line_of(review, finding);
    const struct step *steps = found->function->routine.steps;
    if (found->kind != finding->kind || a->file != b->file)
        return false;
    return has_line(finding, a->line) ||
           (found->function == finding->function && a->function == b->function &&
            steps[found->step].loop == steps[finding->step].loop);
}

void findings_add(struct finding **findings, const struct review *review, struct finding found)
{
    if (!found.weight)
        return;
    found.place = review_place_of_step(review, found.function, found.step);
    found.heaviest = found.weight;
    size_t index = 0;
    while (index < arrlenu(*findings) && !belongs_to(review, &found, &(*findings)[index]))
        index++;
    if (index == arrlenu(*findings))
        arrput(*findings, (struct finding){0});
    struct finding *finding = &(*findings)[index];
    uint32_t line = line_of(review, &found)->line;
    if (line && !has_line(finding, line))
        arrput(finding->lines, line);
    const char *callee = found.function->routine.steps[found.step].callee;
    const char *first =
        finding->function ? finding->function->routine.steps[finding->step].callee : NULL;
    finding->has_several_callees |= callee && first && strcmp(callee, first) != 0;
    found.has_several_callees = finding->has_several_callees;
    found.lines = finding->lines;
    found.weight = finding->weight += found.weight;
    found.removable = finding->removable += found.removable;
    if (found.heaviest > finding->heaviest)
        *finding = found;
}

void findings_free(struct finding **findings)
{
    array_each (finding, *findings)
        arrfree(finding->lines);
    arrfree(*findings);
}

struct finding *arithmetic_search(struct review *review,
                                  void (*find)(struct review *, struct hot_function *,
                                               uint32_t step, struct finding **))
{
    struct finding *findings = NULL;
    struct hot_function **functions = review_hot_functions(review);
    array_each (function, functions)
        for (uint32_t step = 0; step < arrlenu((*function)->routine.steps); step++)
            find(review, *function, step, &findings);
    return findings;
}

double finding_share(const struct review *review, const struct finding *finding)
{
    return (double)finding->weight / (double)review->total;
}

bool finding_is_in_loop(const struct finding *finding)
{
    return finding->function->routine.steps[finding->step].loop;
}

struct quantity finding_time(const struct review *review, const struct finding *finding)
{
    struct quantity percent;
    snprintf(percent.text, sizeof percent.text, "%.0f%% of the %stime",
             MINIMUM(100 * finding_share(review, finding), 99.0),
             review->time_basis == ADVICE_OF_SIMULATED_TIME ? "simulated " : "");
    return percent;
}

struct quantity finding_loop_line(const struct review *review, const struct finding *finding)
{
    struct quantity words = {""};
    uint32_t loop = finding->function->routine.steps[finding->step].loop;
    if (!loop)
        return words;
    struct advice_place place = review_place_of_loop(review, &finding->function->loops[loop - 1]);
    const struct location *at = &review->profile->names.locations[place.location];
    if (at->line && at->file == line_of(review, finding)->file)
        snprintf(words.text, sizeof words.text, " at line %u", at->line);
    return words;
}

void finding_append_lines(const struct finding *finding, struct buffer *text)
{
    uint32_t *lines = finding->lines;
    size_t count = arrlenu(lines);
    sort_u32(lines, arrlenu(lines));
    for (size_t i = 0; count > 1 && i < MINIMUM(count, (size_t)MOST_LINES_NAMED); i++)
        buffer_format(text, "%s%u", !i ? ", on lines " : i + 1 == count ? " and " : ", ", lines[i]);
    if (count > MOST_LINES_NAMED)
        buffer_format(text, " and %zu more", count - MOST_LINES_NAMED);
}

struct advice finding_begin_advice(const struct review *review, const struct finding *finding,
                                   const char *subject, const char *more)
{
    const struct metric *metric = &review->time->metric;
    bool is_simulated = review->time_basis == ADVICE_OF_SIMULATED_TIME;
    // The noun is said once.
    AUTO_FREE char *part = metric->unit == METRIC_COUNT
                               ? memory_copy_string(quantity_count(finding->weight).text)
                               : metric_describe(metric, finding->weight);
    AUTO_FREE char *all = metric_describe(metric, review->total);
    struct buffer text = {0};
    buffer_format(&text, "%s: %s%s of %s", subject, is_simulated ? "about " : "", part, all);
    finding_append_lines(finding, &text);
    buffer_format(&text, ".%s%s", more ? " " : "", more ? more : "");
    struct advice advice = {.place = finding->place, .evidence = buffer_take_text(&text)};
    review_weigh(review, (double)finding->removable, &advice);
    return advice;
}
