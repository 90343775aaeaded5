#include "advice/hot_code.h"
#include "advice/simulated_time.h"
#include "advice/user_code.h"
#include "advice/whole_run.h"
#include "base/array.h"
#include "base/symbol_text.h"
#include "query/interpreters.h"

static const struct advice_rule rules[] = {
#define RULE(...) {__VA_ARGS__},
#include "advice/rule_list.h"
#undef RULE
};

static void advice_deinit(struct advice *advice)
{
    free(advice->finding);
    free(advice->evidence);
    free(advice->fix);
    free(advice->command);
}

void advice_free(struct advice **list)
{
    array_each (advice, *list)
        advice_deinit(advice);
    arrfree(*list);
}

static bool has_only_focus(const struct query *query)
{
    array_each (step, query->mining)
        if (step->kind != MINING_FOCUS)
            return false;
    return true;
}

static bool weighs_alike(const struct metric *a, const struct metric *b)
{
    return strcmp(a->name, b->name) == 0;
}

static bool fails(struct error *error)
{
    bool has_failed = error;
    error_free(error);
    return has_failed;
}

// A further analysis and the query that it borrows.
struct own_analysis {
    struct analysis analysis;
    struct query query;
};

const struct analysis *review_by_metric(struct review *review, const char *name)
{
    struct query query = *review->query;
    query.metric = (char *)name;
    struct metric metric;
    if (fails(metric_find(review->profile, &query, &metric)))
        return NULL;
    const struct query *asked = review->asked->query;
    if (weighs_alike(&metric, &review->asked->metric) && has_only_focus(asked) && !asked->kinds)
        return review->asked;
    array_each (made, review->analyses)
        if (weighs_alike(&metric, &(*made)->metric))
            return (*made)->weight_before ? *made : NULL;
    struct own_analysis *own = ALLOCATE(struct own_analysis, 1);
    own->query = query;
    own->query.metric = (char *)metric.name;
    arrput(review->analyses, &own->analysis);
    return fails(analysis_init(&own->analysis, review->index, &own->query)) ? NULL : &own->analysis;
}

void review_advise(struct review *review, struct advice advice)
{
    advice.rule = review->rule;
    advice.saving = MINIMUM(advice.saving, 1.0);
    advice.rank = advice_rank(&advice, review->asked);
    if (advice.basis != ADVICE_UNMEASURED && advice.saving < ADVICE_LEAST_SAVING)
        advice_deinit(&advice);
    else
        arrput(review->list, advice);
}

void review_weigh(const struct review *review, double weight, struct advice *advice)
{
    advice->basis = review->time ? review->time_basis : ADVICE_UNMEASURED;
    advice->saving = review->total && weight >= ADVICE_LEAST_SAMPLES * review->whole_run->sample
                         ? weight / (double)review->total
                         : 0;
}

const char *review_name_of(const struct review *review, function_id function)
{
    enum { LONGEST_NAME = 48 };
    const char *name = review->index->function_names[function];
    if (strlen(name) <= LONGEST_NAME)
        return name;
    if (!review->short_names[function]) {
        struct buffer text = {0};
        symbol_append_folded(&text, name);
        review->short_names[function] = buffer_take_text(&text);
    }
    return review->short_names[function];
}

struct advice_place review_place_of_site(const struct review *review, site_id site)
{
    const struct profile_index *index = review->index;
    const struct names *names = &review->profile->names;
    frame_id frame = index->site_frames[site];
    location_id location = names->frame_locations[frame];
    for (site_id inner = site; inner && index->site_frames[inner - 1] == frame; inner--)
        location = names->locations[location].inlined_at;
    return (struct advice_place){location, review->profile->frames[frame].module,
                                 review->profile->frames[frame].address};
}

static void choose_time(struct review *review)
{
    static const struct {
        const char *metric;
        enum advice_basis basis;
    } clocks[] = {{"cpu-ns", ADVICE_OF_CPU_TIME}, {"cycles", ADVICE_OF_CPU_TIME}};
    for (size_t i = 0; i < COUNT_OF(clocks) && !review->time; i++) {
        // Time is then a multiple of samples, so the analysis that was asked for serves for both.
        bool is_sampled = i == 0 && profile_samples_time(review->profile) &&
                          strcmp(review->asked->metric.name, "cpu-ns") != 0;
        review->time = review_by_metric(review, is_sampled ? "samples" : clocks[i].metric);
        review->time_basis = clocks[i].basis;
    }
    if (review->time)
        return;
    review->time = review_simulated_time(review);
    review->time_basis = ADVICE_OF_SIMULATED_TIME;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct advice *a = left;
    const struct advice *b = right;
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    return a->rule != b->rule ? COMPARE(a->rule, b->rule)
                              : COMPARE(a->place.address, b->place.address);
}

void review_init(struct review *review, const struct analysis *analysis, struct query *query)
{
    *query = *analysis->query;
    query->metric = NULL;
    query->kinds = query->formulas = NULL;
    query->mining = NULL;
    array_each (step, analysis->query->mining)
        if (step->kind == MINING_FOCUS)
            arrput(query->mining, *step);
    *review = (struct review){analysis->index, analysis->index->profile, query, .asked = analysis};
    review->short_names = ALLOCATE(char *, analysis->index->by_function.count);
    review->is_interpreter = interpreters_find_modules(analysis->index);
    review->is_users_module = ALLOCATE(bool, arrlenu(review->profile->modules));
    for (module_id id = 0; id < arrlenu(review->profile->modules); id++)
        review->is_users_module[id] =
            !review->is_interpreter[id] && module_is_users(&review->profile->modules[id]);
    review->is_users = ALLOCATE(int8_t, analysis->index->by_function.count);
    choose_time(review);
}

void review_deinit(struct review *review, struct query *query)
{
    hot_code_free(review->hot_code);
    whole_run_free(review->whole_run);
    array_each (made, review->analyses) {
        analysis_deinit(*made);
        free(*made);
    }
    arrfree(review->analyses);
    for (function_id id = 0; id < review->index->by_function.count; id++)
        free(review->short_names[id]);
    free(review->short_names);
    free(review->is_interpreter);
    free(review->is_users_module);
    free(review->is_users);
    arrfree(query->mining);
}

static void weigh_unexamined(const struct review *review, struct advice_reach *reach)
{
    const struct profile_index *index = review->index;
    AUTO_FREE bool *is_interpreter = interpreters_choose(index);
    reach->time = review->time->total;
    for (site_id site = 0; site < arrlenu(index->site_frames); site++) {
        uint64_t weight = review->time->site_self[site];
        location_id location = review->profile->names.frame_locations[index->site_frames[site]];
        if (!weight || review_can_edit(review, location))
            continue;
        function_id function = index->by_function.of_site[site];
        if (is_interpreter[function] || index_module_of(index, function)->kind == MODULE_ANONYMOUS)
            reach->in_managed_code += weight;
        else
            reach->in_foreign_code += weight;
    }
}

static struct advice_reach find_reach(const struct review *review)
{
    struct advice_reach reach = {.sees_branches =
                                     profile_find_counted(review->profile, "branch-misses"),
                                 .was_crowded = whole_was_crowded(&review->profile->run)};
    if (review->time)
        weigh_unexamined(review, &reach);
    return reach;
}

struct advice *advice_make(const struct analysis *analysis)
{
    return advice_make_given(analysis, NULL, NULL);
}

struct advice *advice_make_given(const struct analysis *analysis, const struct balance *balance,
                                 struct advice_reach *reach)
{
    struct query query;
    struct review review;
    review_init(&review, analysis, &query);
    review.balance = balance;
    whole_run_begin(&review);
    for (review.rule = rules; review.rule < rules + COUNT_OF(rules); review.rule++)
        review.rule->check(&review);
    if (reach)
        *reach = find_reach(&review);
    review_deinit(&review, &query);
    array_sort(review.list, compare_ranks);
    return review.list;
}
