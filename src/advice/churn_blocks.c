// `allocation-churn` from a malloc trace, which has exact counts and lifetimes, but no times.
#include <math.h>

#include "advice/churn.h"
#include "base/map.h"

enum { MOST_PIECES = 3, LEAST_BLOCKS = 50, LARGE_BYTES = 128 << 10 };
// Rough costs, which only decide what is worth saying: of a small block, and of each byte of a
// large one, which the kernel maps. A huge one is seldom touched all over.
#define SMALL_BLOCK_NS 30.0
#define LARGE_BYTE_NS 0.3
#define HUGE_BLOCK_NS 1e6
// The trace itself takes most of the time of a program that allocates much.
#define TRACED_EVENT_NS 60.0
// Only a sampled block pays for being traced, which a life shorter than this may be mostly made of.
#define SAMPLED_LIFE_NS 1e5
#define LEAST_SHARE 0.05
#define LEAST_FREED_SHARE 0.9

// What one line allocated.
struct line {
    call_id owner;
    bool grows; // through a container that does
    double count;
    double bytes;
    double freed;
    double life_ns; // of those
    double resized;
    double cost_ns;
    uint64_t first_ns;
    uint64_t last_ns;
    struct map threads;
};

struct survey {
    struct review *review;
    const struct analysis *analysis;
    struct line *lines;  // an array
    struct map numbers;  // by line of the index
    struct map of_stack; // 2 + a row of `lines`, or 1 for none
};

static bool passes_growth(const struct role *roles, const struct analysis *analysis, call_id call,
                          call_id payer)
{
    for (; call != payer; call = analysis->calls->parent[call])
        if (roles[analysis->calls->site[call]].traits & TRAIT_GROWS)
            return true;
    return false;
}

static struct line *find_line(struct survey *survey, stack_id stack)
{
    const struct analysis *analysis = survey->analysis;
    uint64_t known = map_get(&survey->of_stack, stack);
    if (!known) {
        call_id leaf = analysis->calls->leaf[stack];
        const struct role *roles = survey->review->whole_run->roles;
        call_id payer = leaf == CALL_DROPPED ? 0 : charges_find_payer(roles, analysis, leaf);
        call_id owner = churn_find_owner(survey->review, analysis, payer);
        if (owner && !map_get(&survey->numbers, charges_line(analysis, owner))) {
            arrput(survey->lines, ((struct line){owner, passes_growth(roles, analysis, leaf, payer),
                                                 .first_ns = UINT64_MAX}));
            map_put(&survey->numbers, charges_line(analysis, owner), arrlenu(survey->lines));
        }
        known = 1 + (owner ? map_get(&survey->numbers, charges_line(analysis, owner)) : 0);
        map_put(&survey->of_stack, stack, known);
    }
    return known > 1 ? &survey->lines[known - 2] : NULL;
}

static void add_block(const struct block_choice *choice, size_t row, double stride,
                      struct line *line)
{
    const struct heap *heap = choice->heap;
    const struct origin *origins = choice->profile->origins;
    uint64_t size = packed_get(&heap->size, row);
    uint64_t life_ns = packed_get(&heap->lifetime_ns, row);
    double count = stride * (heap->sample_bytes ? heap_sampled_weight(heap, size) : 1);
    line->count += count;
    line->bytes += count * (double)size;
    line->cost_ns +=
        count *
        (size < LARGE_BYTES ? SMALL_BLOCK_NS : fmin(LARGE_BYTE_NS * (double)size, HUGE_BLOCK_NS));
    line->first_ns = MINIMUM(line->first_ns, packed_get(&heap->time_ns, row));
    line->last_ns = MAXIMUM(line->last_ns, packed_get(&heap->time_ns, row) + life_ns);
    map_put(&line->threads, origins[packed_get(&heap->origin, row)].thread, 1);
    if (!life_ns)
        return;
    line->freed += count;
    line->life_ns += count * (double)life_ns;
    line->resized += origins[packed_get(&heap->end_origin, row)].kind == ORIGIN_RESIZED ? count : 0;
}

// Returns how many blocks each that it looked at stands for.
static size_t survey_blocks(struct survey *survey, const struct block_choice *choice)
{
    // A few large blocks may matter among very many small ones.
    size_t stride = whole_stride((choice->end - choice->first) / 10);
    for (size_t start = choice->first; start < choice->end; start += stride) {
        size_t row = whole_draw(start, stride);
        origin_id origin = row < choice->end ? blocks_origin(choice, row) : 0;
        struct line *line =
            origin ? find_line(survey, choice->profile->origins[origin].stack) : NULL;
        if (line)
            add_block(choice, row, (double)stride, line);
    }
    return stride;
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    return a->cost_ns != b->cost_ns ? COMPARE(b->cost_ns, a->cost_ns) : COMPARE(a->owner, b->owner);
}

static char *describe_need(const struct survey *survey, const struct line *line,
                           enum churn_kind kind, double live)
{
    if (kind != CHURN_SCATTERED)
        return memory_format(
            "That is %s in all, though each thread needs about one block at a time.",
            quantity_bytes((uint64_t)line->bytes).text);
    if (survey->analysis->heap->sample_bytes && line->life_ns < SAMPLED_LIFE_NS * line->freed)
        return memory_copy_string(
            "Sampled blocks live longer than the others, so only a trace without --sample-bytes "
            "can tell whether one block could serve for all.");
    return memory_format("About %s of them are live at a time.",
                         quantity_count(quantity_round((uint64_t)round(live))).text);
}

static void advise(const struct survey *survey, const struct line *line, bool is_exact)
{
    struct review *review = survey->review;
    double live = line->life_ns / (double)MAXIMUM(line->last_ns - line->first_ns, 1U);
    enum churn_kind kind = line->grows || line->resized > line->count / 2 ? CHURN_GROWING
                           : live <= 1.5 * (double)line->threads.count    ? CHURN_PAIRED
                                                                          : CHURN_SCATTERED;
    uint64_t count = is_exact ? (uint64_t)line->count : quantity_round((uint64_t)line->count);
    struct advice advice = {
        .place = whole_place(review, survey->analysis, line->owner),
        .finding =
            memory_format("%s allocates %s%s of %s on average, which are %s after a mean of %s.",
                          whole_name(review, survey->analysis, line->owner),
                          is_exact ? "" : "about ", quantity_of(count, "block").text,
                          quantity_bytes((uint64_t)round(line->bytes / line->count)).text,
                          kind == CHURN_GROWING ? "resized" : "freed",
                          quantity_duration((uint64_t)(line->life_ns / line->freed)).text),
        .evidence = describe_need(survey, line, kind, live),
        .fix = churn_describe_fix(review, survey->analysis, line->owner, kind),
        .command = whole_command(review, "time"),
    };
    review_advise(review, advice);
}

static bool churns(const struct line *line)
{
    return line->count >= LEAST_BLOCKS && line->freed >= LEAST_FREED_SHARE * line->count;
}

static double untraced_cpu_ns(struct review *review, const struct block_choice *choice)
{
    const struct run *run = &review->profile->run;
    double cpu_ns = review->whole_run->elapsed_ns;
    if (run->cpu_ns && run->recorded_ns)
        cpu_ns *= (double)run->cpu_ns / (double)run->recorded_ns;
    return fmax(cpu_ns - 2 * TRACED_EVENT_NS * (double)(choice->end - choice->first), cpu_ns / 4);
}

void churn_check_blocks(struct review *review)
{
    struct survey survey = {review, review_by_metric(review, "alloc-bytes")};
    if (!survey.analysis)
        return;
    CLEANUP(blocks_deinit) struct block_choice choice;
    struct error *error =
        blocks_init(&choice, review->profile, survey.analysis->heap, review->query);
    // A program's own pool is cheap already.
    if (error || choice.heap >= review->profile->heaps + HEAP_FIRST_POOL) {
        error_free(error);
        return;
    }
    bool is_exact = survey_blocks(&survey, &choice) == 1 && !choice.heap->sample_bytes;
    array_sort(survey.lines, compare_lines);
    double least_ns = LEAST_SHARE * untraced_cpu_ns(review, &choice);
    // A function's lines make one piece, at the heaviest.
    AUTO_FREE double *cost_ns = ALLOCATE(double, review->index->by_function.count);
    array_each (line, survey.lines)
        cost_ns[analysis_function(survey.analysis, line->owner)] +=
            churns(line) ? line->cost_ns : 0;
    size_t pieces = 0;
    array_each (line, survey.lines) {
        double *of_function = &cost_ns[analysis_function(survey.analysis, line->owner)];
        if (pieces < MOST_PIECES && churns(line) && *of_function > least_ns) {
            advise(&survey, line, is_exact);
            *of_function = 0;
            pieces++;
        }
        map_deinit(&line->threads);
    }
    arrfree(survey.lines);
    map_deinit(&survey.numbers);
    map_deinit(&survey.of_stack);
}
