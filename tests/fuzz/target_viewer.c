// What the viewer asks about a recording, and the page that `export` makes of the answers.
#include "base/text.h"
#include "examine.h"
#include "loose_recording.h"
#include "server/routes.h"
#include "server/snapshot/snapshot.h"

enum { REQUESTS = 3, MOST_REFUSALS = 6 };

// A # stands for a small number.
static const char *const requests[] = {
    "overview",
    "totals",
    "tasks",
    "tasks by=process",
    "activity bins=9 lanes=1",
    "rows tree=heavy sort=name",
    "rows tree=tree search=a",
    "expand tree=tree action=all",
    "flame tree=tree width=900",
    "neighbours function=#",
    "code function=#",
    "stacks",
    "events sort=-duration",
    "event event=#",
    "timeline by=thread pixels=9 levels=1",
    "timeline by=cpu order=busiest pixels=50",
    "locate by=thread lane=1 time=#",
    "zone span=#",
    "frame number=#",
    "frame-times pixels=9",
    "plots pixels=9",
    "rank-split pixels=9",
    "rank-timeline pixels=30",
    "counters by=thread",
    "counter-charts pixels=9",
    "counter-csv",
    "sites",
    "memory bins=9 sites=1",
    "order columns=9 levels=2 sites=1",
    "allocation number=#",
};

// Returns false if it is refused.
static bool ask(struct workspace *workspace, const char *request, struct dice *dice)
{
    AUTO_FREE char *text = memory_copy_string(request);
    AUTO_FREE char *number = memory_format("%zu", dice_roll(dice, 12));
    char *rest = text;
    const struct route *route = routes_find(strsep(&rest, " "));
    fuzz_check(route);
    AUTO_ARRAY struct parameter *parameters = NULL;
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        arrput(parameters, ((struct parameter){name, *value == '#' ? number : value}));
    }
    AUTO_BUFFER struct buffer answer = {0};
    if (!fuzz_succeeds(routes_answer(route, workspace, parameters, &answer)))
        return false;
    fuzz_check(route->gives_file || text_is_utf8(buffer_text(&answer)));
    return true;
}

static bool write_page(const struct recording *recording)
{
    struct query everything = {0};
    CLEANUP(analysis_deinit) struct analysis analysis = {0};
    AUTO_SINK FILE *out = examine_open_sink(false);
    return fuzz_succeeds(analysis_init(&analysis, &recording->index, &everything)) &&
           fuzz_succeeds(snapshot_write(&analysis, &(struct export_options){0}, out));
}

// The choice after the last request is the page.
static bool try_choice(struct workspace *workspace, size_t choice, struct dice *dice)
{
    return choice < COUNT_OF(requests) ? ask(workspace, requests[choice], dice)
                                       : write_page(&workspace->document->recording);
}

static void run(struct bytes input)
{
    AUTO_BUFFER struct buffer file = loose_to_file(input);
    AUTO_FREE char *path = fuzz_write_file("input.dogfish", buffer_bytes(&file));
    struct server_options options = {path};
    CLEANUP(workspace_deinit) struct workspace workspace;
    workspace_init(&workspace, &options);
    if (!fuzz_succeeds(workspace_open(&workspace, NULL, false, NULL)))
        return;
    struct dice dice = dice_of(input);
    for (size_t answered = 0, tried = 0; answered < REQUESTS && tried - answered < MOST_REFUSALS;
         tried++)
        answered += try_choice(&workspace, dice_roll(&dice, COUNT_OF(requests) + 1), &dice);
    for (size_t choice = 0; fuzz_is_replay() && choice <= COUNT_OF(requests); choice++)
        try_choice(&workspace, choice, &dice);
}

const struct fuzz_target fuzz_viewer = {run, loose_add_seeds, loose_words, 16 << 10,
                                        100, loose_mutate};
