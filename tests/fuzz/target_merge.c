// Two recordings that meet: merged, written and read again, or compared.
#include "examine.h"
#include "formats/set.h"
#include "loose_recording.h"
#include "query/lineup.h"
#include "store/merged_file.h"
#include "store_fixture.h"
#include "symbolize/symbolizer.h"
#include "views/diff/report.h"

#define NEXT_FILE "\xfe=\xfe"

enum { MOST_SEED_BYTES = 8 << 10 };

static void merge(const struct buffer files[2], struct bytes input)
{
    AUTO_FREE char *first = fuzz_write_file("0.dogfish", buffer_bytes(&files[0]));
    AUTO_FREE char *second = fuzz_write_file("1.dogfish", buffer_bytes(&files[1]));
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    if (!fuzz_succeeds(set_read((const char *[]){first, second}, 2, NULL, &profile)))
        return;
    symbolize_profile(&profile, NULL, LOOKUP_NONE, NULL);
    cluster_prepare(&profile);
    AUTO_CLOSE int descriptor = memfd_create("merged", MFD_CLOEXEC);
    if (!fuzz_succeeds(store_write_merged(descriptor, "merged", &profile, NULL)))
        return;
    AUTO_BUFFER struct buffer merged = read_back(descriptor);
    // The folder of the two opens without that detour.
    struct dice dice = dice_of(input);
    CLEANUP(recording_close) struct recording recording;
    if (dice_roll(&dice, 2)
            ? examine_open(buffer_bytes(&merged), &examine_warily, &recording)
            : fuzz_succeeds(recording_open(fuzz_folder(), &examine_warily, &recording)))
        examine(&recording, input);
}

static void write_comparison(const struct comparison *comparison, const char *const *labels,
                             const struct diff_view *view, struct dice *dice)
{
    const struct diff_format *format = &diff_formats[dice_roll(dice, diff_format_count)];
    const double *sizes = dice_roll(dice, 2) ? (const double[]){1000, 8000, 64000} : NULL;
    enum gate_subject subject = gate_choose_subject(comparison, false, sizes);
    struct gate gate = gate_judge(comparison, subject, 0.05);
    struct diff_request request = {comparison,
                                   labels,
                                   subject,
                                   sizes,
                                   .gate = sizes ? NULL : &gate,
                                   .is_for_people = format->is_for_people,
                                   .is_scaling = view->is_scaling};
    CLEANUP(table_deinit) struct table table = {0};
    if (!fuzz_succeeds(view->build(&request, &table)))
        return;
    CLEANUP(notices_free) struct notice *notices = diff_notices(&request);
    AUTO_SINK FILE *out = examine_open_sink(format->is_for_people);
    format->write(&(struct diff_report){&request, view, &table, notices}, (struct terminal){80},
                  out);
}

static void compare(const struct buffer files[2], struct dice dice)
{
    CLEANUP(recording_close) struct recording before = {0}, after = {0};
    CLEANUP(query_deinit) struct query query = {0};
    if (!examine_open(buffer_bytes(&files[0]), &examine_warily, &before) ||
        !examine_open(buffer_bytes(&files[1]), &examine_warily, &after) ||
        !fuzz_succeeds(examine_pick_query(&before.index, &dice, &query)))
        return;
    const struct profile_index *indexes[] = {&before.index, &after.index, &after.index};
    static const char *const labels[] = {"first", "second", "third"};
    struct lineup_request request = {indexes, labels, 2 + dice_roll(&dice, 2), &query};
    CLEANUP(lineup_deinit) struct lineup lineup = {0};
    if (!fuzz_succeeds(lineup_init(&lineup, request)))
        return;
    for (size_t i = 0; i < diff_view_count; i++)
        write_comparison(&lineup.comparison, labels, &diff_views[i], &dice);
}

static void run(struct bytes input)
{
    struct reader rest = reader_of(input);
    struct buffer files[2];
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i] = loose_to_file(loose_take_until(&rest, NEXT_FILE));
    if (input.size % 2 || fuzz_is_replay())
        merge(files, input);
    if (input.size % 2 == 0 || fuzz_is_replay())
        compare(files, dice_of(input));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        buffer_deinit(&files[i]);
}

// The second has another host, as a recording is not merged with itself.
static void add_seeds(struct bytes file)
{
    AUTO_PROFILE struct profile profile;
    assert_ok(load(file, &profile));
    AUTO_BUFFER struct buffer loose = loose_from_file(file);
    if (loose.size > MOST_SEED_BYTES)
        return;
    AUTO_BUFFER struct buffer pair = {0};
    buffer_append(&pair, loose.data, loose.size);
    buffer_append_string(&pair, NEXT_FILE);
    const char *host = profile.run.host ? profile.run.host : "";
    uint8_t *name = *host ? memmem(loose.data, loose.size, host, strlen(host)) : NULL;
    if (name)
        *name ^= 1;
    buffer_append(&pair, loose.data, loose.size);
    fuzz_add_seed(buffer_bytes(&pair));
    buffer_append_string(&pair, LOOSE_CHUNK);
    fuzz_add_seed(buffer_bytes(&pair));
}

static void make_seeds(void)
{
    loose_each_example(add_seeds);
}

const struct fuzz_target fuzz_merge = {run, make_seeds, loose_words, 24 << 10, 60, loose_mutate};
