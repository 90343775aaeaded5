// One rank of a parallel job computes for longer than the others, which wait for it.
#include "advice/balance_words.h"
#include "advice/whole_run.h"

static const char *choose_fix(const struct balance *balance)
{
    if (balance->crowded_ranks)
        return "Give each rank a core of its own, and then an even share of this work.";
    if (balance->slow_host_ranks)
        return "Look for other load, slower memory or a lower clock on that host. Leave it out, or "
               "give its ranks less of the work.";
    return "Divide this work by its cost and not by its count, or deal it out as ranks come free. "
           "Faster MPI would not help: the others are waiting.";
}

static void advise(struct review *review, const struct balance *balance)
{
    if (balance->verdict != BALANCE_UNEVEN || !balance->elapsed_ns)
        return;
    review_advise(review, (struct advice){
                              .place = review_place_of_site(review, balance->site),
                              .finding = balance_describe(balance),
                              .evidence = balance_describe_evidence(balance),
                              .fix = memory_copy_string(choose_fix(balance)),
                              .command = memory_copy_string("report --view rank-functions"),
                              .basis = ADVICE_OF_ELAPSED_TIME,
                              .saving = balance->saved_ns / balance->elapsed_ns,
                          });
}

void check_rank_imbalance(struct review *review)
{
    if (!review->time || arrlenu(review->profile->cluster.ranks) < 2)
        return;
    if (review->balance && review->balance->tally->analysis == review->time) {
        advise(review, review->balance);
        return;
    }
    CLEANUP(rank_tally_deinit) struct rank_tally tally;
    rank_tally_init(&tally, review->time);
    struct balance balance = balance_judge(&tally);
    advise(review, &balance);
}
