// The board that a target counts its calls in. Each step of the script writes there, has the
// recorder read it, or ends a round of a function that is only watched now and then.
#include <math.h>

#include "capture/calls/tally.h"
#include "recorder_rig.h"

enum { FUNCTION_COUNT = 3, KEY_COUNT = 4, CODE_START = 0x1000, MOST_READINGS = 16 };
enum { SCRIBBLE, READ, ESTIMATE, ACT_COUNT };

// The times are the recorder's own.
static void estimate(struct reader *script, const struct board *board, struct estimator *estimator)
{
    struct round round = {board_sum(board, 0), board_count(board, BOARD_MAIN_LANE, 0)};
    round.watched_ns = (uint64_t)reader_u8(script) << 16;
    round.overrun_ns = (uint64_t)reader_u8(script) << 16;
    round.duration_ns = round.watched_ns * estimator->round_turns + round.overrun_ns;
    struct estimate sum = {0};
    estimator_add(estimator, round, &sum);
    fuzz_check(estimator->round_turns >= 1 && estimator->round_turns <= MOST_ROUND_TURNS);
    fuzz_check(isfinite(sum.calls) && sum.variance >= 0 && sum.bias >= 0);
}

static void run(struct bytes input)
{
    struct reader script = reader_of(input);
    struct rig rig;
    rig_init(&rig, "calls", false);
    rig_start(&rig);
    rig.profile.run.counts_calls = rig.profile.run.counts_callers = true;
    struct catalog *catalog = &rig.collector.catalog;
    struct board_shape shape = {FUNCTION_COUNT, KEY_COUNT};
    AUTO_FREE void *words = memory_zeroed(1, board_bytes(shape));
    struct mapping code = {CODE_START, CODE_START + 0x1000, 0, &catalog->unknown->rules};
    struct module_tally *tally = ALLOCATE(struct module_tally, 1);
    tally->patched = (struct patched_module){code, .shape = shape, .board = {shape, -1, words}};
    for (uint64_t i = 0; i < FUNCTION_COUNT; i++)
        arrput(tally->patched.entries, ((struct entry){CODE_START + 16 * i, 16, ENTRY_COUNTED}));
    address_space_map(&tally->space, code);
    tally_begin(tally, catalog);
    struct estimator estimator = {1};
    for (unsigned readings = 0; script.left && readings < MOST_READINGS;) {
        uint8_t act = reader_u8(&script) % ACT_COUNT;
        if (act == SCRIBBLE)
            rig_scribble(&script, words, board_bytes(shape));
        else if (act == READ)
            tally_read(tally, catalog, NULL, ++readings != 2);
        else
            estimate(&script, &tally->patched.board, &estimator);
    }
    tally->patched.board.words = NULL;
    tally_destroy(tally);
    rig_finish(&rig, input);
}

static void make_seeds(void)
{
    // A key for the first function, at offset 64; then its counters in lane 0, at 160 and 184.
    RIG_ADD_SCRIPT(SCRIBBLE, 64, 3, 0, 0, 0x10, 0x20, SCRIBBLE, 0xa0, 1, 0, 9, SCRIBBLE, 0xb8, 1, 0,
                   9, READ);
    RIG_ADD_SCRIPT(SCRIBBLE, 0, 0, 3, SCRIBBLE, 0xa0, 1, 1, 0, 8, ESTIMATE, 3, 0, ESTIMATE, 3, 1,
                   READ, READ, READ);
}

const struct fuzz_target fuzz_call_counters = {run, make_seeds, NULL, 512, .seeded_mutations = 100};
