#include "query/balance.h"

#include <math.h>

// Of the straggler's compute to the mean.
#define LEAST_RATIO 1.05
// Of a master's compute to that of the lightest other rank.
#define MASTER_SHARE 0.1
// Of the difference between two means, the part that must lie between the ranks on either side.
#define HOST_GAP 0.6
// Of a rank's compute, I/O and sleep to the mean of the others'.
#define LEAST_DELAY 1.1
#define MOST_QUEUED 0.99
enum { LEAST_WORKER_SAMPLES = 20 };

// NOLINTBEGIN(bugprone-macro-parentheses): `rank` is being declared
#define worker_each(rank, tally, balance) \
    array_each (rank, (tally)->ranks)     \
        if (rank != (balance)->master && !rank->is_left_out)
// NOLINTEND(bugprone-macro-parentheses)

const char *balance_verdict_name(enum balance_verdict verdict)
{
    static const char *const names[] = {"unjudged", "even", "noise", "uneven", "delayed"};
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
    const struct tallied_rank *lightest = NULL;
    array_each (rank, tally->ranks)
        if (!rank->is_left_out && (!lightest || balance_compute(rank) < balance_compute(lightest)))
            lightest = rank;
    if (!lightest)
        return NULL;
    double next = INFINITY;
    array_each (rank, tally->ranks)
        next = rank == lightest || rank->is_left_out ? next : fmin(next, balance_compute(rank));
    return next >= LEAST_WORKER_SAMPLES * sample &&
                   balance_compute(lightest) < MASTER_SHARE * next &&
                   (arrlenu(tally->ranks) - tally->left_out_count > 2 || lightest->number == 0)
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
        if (rank == NO_RANK || (rank != straggler && rank != master && !tally->cut_count))
            continue;
        double share = rank == straggler                                  ? 1
                       : rank == master || tally->ranks[rank].is_left_out ? 0
                                                                          : -part;
        excess[filter->series->stack[row]] += part * (double)rank_tally_weight(tally, row) +
                                              share * (double)rank_tally_common_weight(tally, row);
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

static double lead_of(const struct tallied_rank *rank)
{
    return fmin((double)rank->busiest_thread, balance_compute(rank));
}

// A rank's threads work side by side, so its excess is spread over them, unless it is all in the
// busiest. And no balance gets the work done sooner than the CPUs can do it.
static void weigh_gain(const struct rank_tally *tally, struct balance *balance)
{
    const struct analysis *analysis = tally->analysis;
    const struct profile *profile = analysis->index->profile;
    struct time_range range = filter_range(profile, analysis->query);
    uint64_t end_ns = MINIMUM(range.to_ns, profile->run.elapsed_ns);
    end_ns = MINIMUM(end_ns, tally->common_end_ns);
    balance->elapsed_ns = (double)(end_ns - MINIMUM(end_ns, range.from_ns));
    double leads = 0;
    worker_each(rank, tally, balance)
    {
        leads += lead_of(rank);
    }
    double lead = lead_of(balance->straggler);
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

static void weigh_waiting(const struct rank_tally *tally, struct balance *balance)
{
    double in_mpi = 0, all = 0;
    worker_each(rank, tally, balance)
    {
        if (rank == balance->straggler)
            continue;
        in_mpi += (double)(rank->common.of[EFFORT_MPI] - rank->bracketed);
        all += (double)(effort_split_total(&rank->common) - rank->bracketed);
    }
    balance->others_in_mpi = all ? in_mpi / all : 0;
}

static double own_time(const struct tallied_rank *rank)
{
    return balance_compute(rank) + (double)(rank->common.of[EFFORT_IO] + rank->asleep);
}

// A thread that merely idles holds nobody up, so the others must be seen to wait in MPI.
static bool find_delay(const struct rank_tally *tally, struct balance *balance, double sample)
{
    const struct tallied_rank *last = balance->straggler;
    worker_each(rank, tally, balance)
    {
        last = own_time(rank) > own_time(last) ? rank : last;
    }
    double others = (double)balance->worker_count - 1, own = 0, io = 0, asleep = 0, mpi = 0;
    worker_each(rank, tally, balance)
    {
        if (rank == last)
            continue;
        own += own_time(rank) / others;
        io += (double)rank->common.of[EFFORT_IO] / others;
        asleep += (double)rank->asleep / others;
        mpi += (double)rank->common.of[EFFORT_MPI] / others;
    }
    double lead = own_time(last) - own, more_io = (double)last->common.of[EFFORT_IO] - io;
    double more_sleep = (double)last->asleep - asleep;
    double noise = (sqrt(2 * log(others + 1)) + 2) * sqrt((own_time(last) + own) * sample);
    if (lead <= noise || own_time(last) < LEAST_DELAY * own || more_io + more_sleep < lead / 2 ||
        mpi - (double)last->common.of[EFFORT_MPI] < lead / 2)
        return false;
    balance->straggler = last;
    balance->is_delay_io = more_io >= more_sleep;
    balance->delay = (double)(balance->is_delay_io ? last->common.of[EFFORT_IO] : last->asleep);
    balance->usual_delay = balance->is_delay_io ? io : asleep;
    return true;
}

struct balance balance_judge(const struct rank_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    enum series_type type = analysis->filter.series->type;
    struct balance balance = {tally, BALANCE_UNJUDGED};
    size_t count = arrlenu(tally->ranks) - tally->left_out_count;
    if (count < 2 || !analysis->metric.ns_per_unit ||
        (type != SERIES_SAMPLES && type != SERIES_COUNTED && type != SERIES_WALL))
        return balance;
    double sample = weight_of_sample(analysis);
    balance.master = find_master(tally, sample);
    balance.worker_count = count - (balance.master != NULL);
    worker_each(rank, tally, &balance)
    {
        balance.mean += balance_compute(rank) / (double)balance.worker_count;
        if (!balance.straggler || balance_compute(rank) > balance_compute(balance.straggler))
            balance.straggler = rank;
    }
    if (balance.worker_count < 2 || !balance.straggler || !balance.mean)
        return balance;
    balance.verdict =
        find_delay(tally, &balance, sample) ? BALANCE_DELAYED : weigh_lead(&balance, sample);
    if (balance_has_straggler(&balance))
        weigh_waiting(tally, &balance);
    if (balance.verdict != BALANCE_UNEVEN)
        return balance;
    locate_excess(tally, &balance);
    judge_host(tally, &balance);
    weigh_gain(tally, &balance);
    return balance;
}
