#include "cli/turns.h"

#include "base/clock.h"
#include "base/random.h"
#include "query/stopping.h"
#include "views/headline.h"

// Less than this of a command has too few samples to tell which function changed.
#define LEAST_RECORDED_NS (500 * NS_PER_MS)

struct contest {
    struct turns *turns;
    struct repetition *repetitions[2];
    uint64_t recorded_ns; // of both
    bool is_interrupted;
};

static struct error *explain_failure(const struct turns *turns, size_t side, struct ending ending)
{
    AUTO_FREE char *words = headline_ending(turns->labels[side], ending);
    struct error *error = error_new("%.*s", (int)strlen(words) - 1, words);
    return error_advise(error, "A run that fails cannot be compared.%s%s",
                        turns->requests[side].is_quiet ? " --show-output shows what it says." : "",
                        ending.signal ? "" : " If that is its way, add --ignore-failure.");
}

typedef struct error *run_maker(struct repetition *repetition, struct run_result *result);

static struct error *run_pair(struct contest *contest, size_t first, run_maker *make_run)
{
    for (size_t turn = first; turn < first + 2 && !contest->is_interrupted; turn++) {
        struct run_result result;
        TRY(make_run(contest->repetitions[turn % 2], &result));
        if (result.fate == RUN_FAILED)
            return explain_failure(contest->turns, turn % 2, result.row.ending);
        contest->is_interrupted = result.fate == RUN_INTERRUPTED;
        contest->recorded_ns += result.row.elapsed_ns;
    }
    return NULL;
}

static struct error *look(struct contest *contest, struct diff_settings *settings,
                          enum stopping *stopping)
{
    const char *paths[] = {repetition_path(contest->repetitions[0]),
                           repetition_path(contest->repetitions[1])};
    return diff_report_look(settings, paths, contest->turns->labels, stopping);
}

// Each two pairs are AB BA or BA AB, by lot: so a steady drift cancels, and so does any gain from
// going second, while no rhythm of the machine can keep step.
static struct error *take_turns(struct contest *contest, struct diff_settings *settings)
{
    struct turns *turns = contest->turns;
    uint64_t start_ns = clock_now_ns();
    size_t first = 0, due = stopping_next_look(0, turns->most_pairs);
    for (contest->recorded_ns = 0;;) {
        first = turns->pairs % 2 ? !first : random_number() % 2;
        TRY(run_pair(contest, first, repetition_add_run));
        turns->elapsed_ns = clock_now_ns() - start_ns;
        if (contest->is_interrupted)
            return NULL;
        turns->pairs++;
        bool is_late = turns->elapsed_ns >= turns->most_ns &&
                       turns->pairs >= STOPPING_FIRST_PAIRS && turns->pairs % 2 == 0;
        bool is_last = is_late || turns->pairs == turns->most_pairs;
        enum stopping stopping = STOPPING_OPEN;
        if (is_last || (turns->pairs == due && contest->recorded_ns >= 2 * LEAST_RECORDED_NS))
            TRY(look(contest, settings, &stopping));
        if (stopping == STOPPING_DUE || stopping == STOPPING_FUTILE || is_last) {
            turns->end = stopping == STOPPING_FUTILE         ? TURNS_FUTILE
                         : stopping != STOPPING_OPEN         ? TURNS_DECIDED
                         : turns->pairs == turns->most_pairs ? TURNS_OUT_OF_RUNS
                                                             : TURNS_OUT_OF_TIME;
            return NULL;
        }
        due = stopping_next_look(turns->pairs, turns->most_pairs);
    }
}

static struct error *hold(struct contest *contest, struct diff_settings *settings)
{
    struct repetition_request *requests = contest->turns->requests;
    requests[0].pairing = requests[1].pairing = random_number() | 1;
    for (size_t side = 0; side < 2; side++)
        TRY(repetition_open(&requests[side], &contest->repetitions[side]));
    for (uint64_t i = 0; i < requests->options->warmup_count; i++)
        TRY(run_pair(contest, 0, repetition_warm_up));
    return take_turns(contest, settings);
}

struct error *turns_run(struct turns *turns, struct diff_settings *settings)
{
    struct contest contest = {turns};
    turns->end = TURNS_INTERRUPTED;
    struct error *error = hold(&contest, settings);
    for (size_t side = 0; side < 2; side++) {
        struct repetition *repetition = contest.repetitions[side];
        if (repetition && repetition_path(repetition)) {
            turns->paths[side] = memory_copy_string(repetition_path(repetition));
            struct error *unfinished = repetition_finish(repetition);
            if (error)
                error_free(unfinished);
            else
                error = unfinished;
        }
        repetition_close(repetition);
    }
    return error;
}

void turns_deinit(struct turns *turns)
{
    free(turns->paths[0]);
    free(turns->paths[1]);
}
