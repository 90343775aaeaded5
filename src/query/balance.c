#include "query/balance.h"

#include <math.h>

// Of the straggler's compute to the mean.
#define LEAST_RATIO 1.05
// Of a master's compute to that of the lightest other rank.
#define MASTER_SHARE 0.1
// Of the difference between two means, the part that must lie between the ranks on either side.
#define HOST_GAP 0.6
#define MOST_QUEUED 0.99
enum { LEAST_WORKER_SAMPLES = 20 };

// NOLINTBEGIN(bugprone-macro-parentheses): `rank` is being declared
#define worker_each(rank, tally, balance) \
    array_each (rank, (tally)->ranks)     \
        if (rank != (balance)->master)
// NOLINTEND(bugprone-macro-parentheses)

const char *balance_verdict_name(enum balance_verdict verdict)
{
    static const char *const names[] = {"unjudged", "even", "noise", "uneven"};
    return names[verdict];
}

// Wall time is made of the time samples too.
static double weight_of_sample(const struct analysis *analysis)
{
    uint64_t period_ns = analysis->index->profile->series[0].period_ns;
    return analysis->filter.is_timed ? (double)period_ns / (double)analysis->metric.ns_per_unit
                                     : (double)analysis_sample_weight(analysis);
}

// Of two ranks, only rank 0 is taken for one: where that does all the work, the code is serial.
static const struct tallied_rank *find_master(const struct rank_tally *tally, double sample)
{
    const struct tallied_rank *lightest = tally->ranks;
    array_each (rank, tally->ranks)
        lightest = balance_compute(rank) < balance_compute(lightest) ? rank : lightest;
    double next = INFINITY;
    array_each (rank, tally->ranks)
        next = rank == lightest ? next : fmin(next, balance_compute(rank));
    return next >= LEAST_WORKER_SAMPLES * sample &&
                   balance_compute(lightest) < MASTER_SHARE * next &&
                   (arrlenu(tally->ranks) > 2 || lightest->number == 0)
               ? lightest
               : NULL;
}

// The largest of n normal values lies about sqrt(2 ln n) deviations above their mean.
static enum balance_verdict weigh_lead(const struct balance *balance, double sample)
{
    double most = balance_compute(balance->straggler), count = (double)balance->worker_count;
    double deviation = sqrt((most + balance->mean) / 2 * sample * (1 - 1 / count));
    if (most < LEAST_RATIO * balance->mean)
        return BALANCE_EVEN;
    return most - balance->mean > (sqrt(2 * log(count)) + 2) * deviation ? BALANCE_UNEVEN
                                                                         : BALANCE_NOISE;
}

// By stack, for free(): the straggler's weight less the mean of the other workers'.
static double *find_excess(const struct rank_tally *tally, const struct balance *balance)
{
    const struct sample_filter *filter = &tally->analysis->filter;
    size_t stack_count = tally->analysis->calls->stack_count;
    double *excess = ALLOCATE(double, stack_count);
    double part = 1 / (double)(balance->worker_count - 1);
    for (stack_id stack = 0; stack < stack_count; stack++)
        excess[stack] = -part * (double)tally->of_stack[stack];
    uint32_t straggler = (uint32_t)(balance->straggler - tally->ranks);
    uint32_t master = balance->master ? (uint32_t)(balance->master - tally->ranks) : straggler;
    const thread_id *threads = filter->series->thread;
    const uint32_t *rank_of = tally->rank_of;
    for (size_t row = filter->first, end = filter->end; row < end; row++) {
        uint32_t rank = rank_of[threads[row]];
        if (rank == straggler || rank == master)
            excess[filter->series->stack[row]] +=
                (part + (rank == straggler)) * (double)rank_tally_weight(tally, row);
    }
    return excess;
}

static void locate_excess(const struct rank_tally *tally, struct balance *balance)
{
    const struct profile_index *index = tally->analysis->index;
    const uint32_t *function_of = index->by_function.of_site, *line_of = index->by_line.of_site;
    AUTO_FREE double *excess = find_excess(tally, balance);
    AUTO_FREE call_id *payers = rank_tally_find_payers(tally);
    AUTO_FREE double *functions = ALLOCATE(double, index->by_function.count);
    AUTO_FREE double *lines = ALLOCATE(double, index->by_line.count);
    AUTO_FREE double *sites = ALLOCATE(double, arrlenu(line_of));
    double all = 0;
    for (stack_id stack = 0; stack < tally->analysis->calls->stack_count; stack++) {
        if (!tally->of_stack[stack] || tally->efforts.of_stack[stack].effort != EFFORT_COMPUTE)
            continue;
        site_id site = rank_tally_site(tally, payers, stack);
        functions[function_of[site]] += excess[stack];
        lines[line_of[site]] += excess[stack];
        sites[site] += excess[stack];
        all += excess[stack];
    }
    site_id best = 0;
    for (site_id site = 1; site < arrlenu(line_of); site++) {
        int order = COMPARE(functions[function_of[site]], functions[function_of[best]]);
        order = order ? order : COMPARE(lines[line_of[site]], lines[line_of[best]]);
        best = order > 0 || (!order && sites[site] > sites[best]) ? site : best;
    }
    balance->site = best;
    balance->function_share = fmin(functions[function_of[best]] / all, 1);
}

struct group {
    double count;
    double sum;
    double least;
    double most;
};

static void judge_host(const struct rank_tally *tally, struct balance *balance)
{
    struct group there = {.least = INFINITY}, rest = there;
    worker_each(rank, tally, balance)
    {
        struct group *group = rank->host == balance->straggler->host ? &there : &rest;
        double compute = balance_compute(rank);
        *group = (struct group){group->count + 1, group->sum + compute, fmin(group->least, compute),
                                fmax(group->most, compute)};
    }
    if (there.count < 2 || !rest.sum)
        return;
    double mean = there.sum / there.count, usual = rest.sum / rest.count;
    if (mean < LEAST_RATIO * usual || there.least - rest.most < HOST_GAP * (mean - usual))
        return;
    balance->slow_host_ranks = (size_t)there.count;
    balance->slow_host_ratio = mean / usual;
}

// Returns how many CPUs the ranks ran on.
static double find_crowd(const struct rank_tally *tally, struct balance *balance)
{
    const struct profile *profile = tally->analysis->index->profile;
    AUTO_FREE uint32_t *ranks = ALLOCATE(uint32_t, arrlenu(profile->cluster.hosts));
    array_each (rank, tally->ranks)
        ranks[rank->host] += rank->threads > 0;
    double all = 0;
    for (host_id host = 0; host < arrlenu(profile->cluster.hosts); host++) {
        uint32_t cpus = tally->cpus_of_host[host];
        all += cpus;
        if (cpus && ranks[host] > cpus && !balance->crowded_ranks && !profile->lacks_cpus &&
            !tally->analysis->query->cpus) {
            balance->crowded_host = host;
            balance->crowded_ranks = ranks[host];
            balance->crowded_cpus = cpus;
        }
    }
    return all;
}

// A rank's threads work side by side, so its excess is spread over them, unless it is all in the
// busiest. And no balance gets the work done sooner than the CPUs can do it.
static void weigh_gain(const struct rank_tally *tally, struct balance *balance)
{
    const struct analysis *analysis = tally->analysis;
    const struct profile *profile = analysis->index->profile;
    struct time_range range = filter_range(profile, analysis->query);
    uint64_t end_ns = MINIMUM(range.to_ns, profile->run.elapsed_ns);
    balance->elapsed_ns = (double)(end_ns - MINIMUM(end_ns, range.from_ns));
    double leads = 0, in_mpi = 0, others = 0;
    worker_each(rank, tally, balance)
    {
        leads += (double)rank->busiest_thread;
        in_mpi += rank == balance->straggler ? 0 : (double)rank->split.of[EFFORT_MPI];
        others += rank == balance->straggler ? 0 : (double)effort_split_total(&rank->split);
    }
    balance->others_in_mpi = others ? in_mpi / others : 0;
    double lead = (double)balance->straggler->busiest_thread;
    double saved = fmax(lead * (1 - balance->mean / balance_compute(balance->straggler)),
                        lead - leads / (double)balance->worker_count);
    double ns_per_unit = (double)analysis->metric.ns_per_unit;
    double runs = analysis->query->run ? 1 : (double)repeats_count(profile);
    // Work that had to queue for a CPU took longer than its CPU time.
    balance->stretch = fmax(1, fmin(1 / (1 - fmin(repeats_queued_share(profile), MOST_QUEUED)),
                                    balance->elapsed_ns / (lead * runs * ns_per_unit)));
    double cpus = find_crowd(tally, balance);
    double least_ns =
        balance->crowded_ranks ? (double)tally->all.of[EFFORT_COMPUTE] * ns_per_unit / cpus : 0;
    balance->saved_ns = fmax(
        0, fmin(saved * runs * ns_per_unit * balance->stretch, balance->elapsed_ns - least_ns));
}

struct balance balance_judge(const struct rank_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    enum series_type type = analysis->filter.series->type;
    struct balance balance = {tally, BALANCE_UNJUDGED};
    if (arrlenu(tally->ranks) < 2 || !analysis->metric.ns_per_unit ||
        (type != SERIES_SAMPLES && type != SERIES_COUNTED && type != SERIES_WALL))
        return balance;
    double sample = weight_of_sample(analysis);
    balance.master = find_master(tally, sample);
    balance.worker_count = arrlenu(tally->ranks) - (balance.master != NULL);
    balance.straggler = tally->ranks + (balance.master == tally->ranks);
    worker_each(rank, tally, &balance)
    {
        balance.mean += balance_compute(rank) / (double)balance.worker_count;
        if (balance_compute(rank) > balance_compute(balance.straggler))
            balance.straggler = rank;
    }
    if (balance.worker_count < 2 || !balance.mean)
        return balance;
    balance.verdict = weigh_lead(&balance, sample);
    if (balance.verdict != BALANCE_UNEVEN)
        return balance;
    locate_excess(tally, &balance);
    judge_host(tally, &balance);
    weigh_gain(tally, &balance);
    return balance;
}
