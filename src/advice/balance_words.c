#include "advice/balance_words.h"

#include <math.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/symbol_text.h"

enum { WIDEST_NAME = 60 };

static struct quantity time_of(const struct rank_tally *tally, double weight)
{
    return quantity_duration(
        (uint64_t)llround(weight * (double)tally->analysis->metric.ns_per_unit));
}

static struct quantity factor_of(double ratio)
{
    return quantity_print(ratio < 1.5 ? "%.2fx" : "%.1fx", ratio);
}

static char *describe_verdict(const struct balance *balance)
{
    const struct rank_tally *tally = balance->tally;
    if (balance->verdict == BALANCE_UNJUDGED)
        return NULL;
    const struct cluster *cluster = &tally->analysis->index->profile->cluster;
    const struct tallied_rank *straggler = balance->straggler;
    double most = balance_compute(straggler);
    struct quantity workers = quantity_of(balance->worker_count, "rank");
    if (balance->verdict == BALANCE_EVEN)
        return memory_format("%s compute evenly in sum: %s on average, and %s at most.",
                             workers.text, time_of(tally, balance->mean).text,
                             time_of(tally, most).text);
    if (balance->verdict == BALANCE_NOISE)
        return memory_format("%s compute for %s on average, and %s at most, which is within the "
                             "noise of so few samples.",
                             workers.text, time_of(tally, balance->mean).text,
                             time_of(tally, most).text);
    bool has_hosts = arrlenu(cluster->hosts) > 1;
    if (balance->verdict == BALANCE_DELAYED)
        return memory_format(
            "Rank %u%s%s is the straggler: it %s for %s, and the others for %s on average.",
            straggler->number, has_hosts ? " on " : "",
            has_hosts ? cluster->hosts[straggler->host].name : "",
            balance->is_delay_io ? "does I/O" : "sleeps or is blocked outside MPI",
            time_of(tally, balance->delay).text, time_of(tally, balance->usual_delay).text);
    return memory_format(
        "Rank %u%s%s is the straggler: it computes for %s, %s the mean of %s.", straggler->number,
        has_hosts ? " on " : "", has_hosts ? cluster->hosts[straggler->host].name : "",
        time_of(tally, most).text, factor_of(most / balance->mean).text, workers.text);
}

static void say_gaps(const struct rank_tally *tally, struct buffer *text)
{
    if (tally->left_out_count == 1) {
        array_each (rank, tally->ranks)
            if (rank->is_left_out)
                buffer_format(text, " Rank %u was cut short and is left out.", rank->number);
    } else if (tally->left_out_count) {
        buffer_format(text, " %s were cut short and are left out.",
                      quantity_of(tally->left_out_count, "rank").text);
    }
    if (tally->missing_count)
        buffer_format(text, " %s of the job %s missing.",
                      quantity_of(tally->missing_count, "rank").text,
                      tally->missing_count == 1 ? "is" : "are");
    if (tally->left_out_count || tally->missing_count)
        buffer_append_string(text, " So the job's real straggler may be unseen.");
    if (tally->common_end_ns != UINT64_MAX)
        buffer_format(text, " The job was cut short, so ranks are compared only up to %s.",
                      quantity_duration(tally->common_end_ns).text);
}

char *balance_describe(const struct balance *balance)
{
    AUTO_FREE char *verdict = describe_verdict(balance);
    AUTO_BUFFER struct buffer gaps = {0};
    say_gaps(balance->tally, &gaps);
    if (!verdict && !balance->tally->cut_count)
        return NULL;
    return memory_format("%s%s", verdict ? verdict : "The balance cannot be judged.",
                         gaps.size ? buffer_text(&gaps) : "");
}

static void say_place(const struct rank_tally *tally, const struct balance *balance,
                      struct buffer *text)
{
    const struct profile_index *index = tally->analysis->index;
    const struct location *line = &index->lines[index->by_line.of_site[balance->site]];
    buffer_format(text, " %.0f%% of its excess is in ", 100 * balance->function_share);
    symbol_append_short(text, index->function_names[line->function], WIDEST_NAME);
    if (line->file && line->line)
        buffer_format(text, ", with the most at %s:%u",
                      file_base_name(names_text(&index->profile->names, line->file)), line->line);
    buffer_append_string(text, ".");
}

char *balance_describe_evidence(const struct balance *balance)
{
    const struct rank_tally *tally = balance->tally;
    const struct host *hosts = tally->analysis->index->profile->cluster.hosts;
    AUTO_BUFFER struct buffer text = {0};
    if (balance->verdict == BALANCE_UNEVEN)
        say_place(tally, balance, &text);
    if (balance->others_in_mpi >= 0.01)
        buffer_format(
            &text, " The others spend %.0f%% of their %s in MPI, start-up and shutdown aside.",
            100 * balance->others_in_mpi, tally->analysis->filter.is_timed ? "time" : "CPU time");
    if (balance->slow_host_ranks)
        buffer_format(
            &text, " All %s on %s lag, at %s the rest: that host is slower, or has more work.",
            quantity_of(balance->slow_host_ranks, "rank").text,
            hosts[balance->straggler->host].name, factor_of(balance->slow_host_ratio).text);
    if (balance->master)
        buffer_format(&text, " Rank %u hardly computes, so it is taken for a master and left out.",
                      balance->master->number);
    if (balance->crowded_ranks)
        buffer_format(&text,
                      " On %s, %s share %s, so they also wait for each other's turns, and balance "
                      "gains less.",
                      hosts[balance->crowded_host].name,
                      quantity_of(balance->crowded_ranks, "rank").text,
                      quantity_of(balance->crowded_cpus, "CPU").text);
    return memory_copy_string(text.size ? buffer_text(&text) + 1 : "");
}

char *balance_describe_gain(const struct balance *balance)
{
    if (balance->saved_ns < 0.01 * balance->elapsed_ns || !balance->saved_ns)
        return memory_copy_string("Even shares would save under 1% of the elapsed time.");
    return memory_format("Even shares would save at most %s of %s%s.",
                         quantity_duration((uint64_t)balance->saved_ns).text,
                         quantity_duration((uint64_t)balance->elapsed_ns).text,
                         balance->stretch > 1.1 ? ", on a machine as busy as this was" : "");
}
