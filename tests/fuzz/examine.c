#include "examine.h"

#include <sys/mman.h>
#include <xxhash.h>

#include "base/file.h"
#include "query/zone_cover.h"
#include "views/flame_svg.h"
#include "views/info.h"
#include "views/listing.h"

enum { OUTPUTS_OF_QUERY = 2, MOST_REFUSALS = 8, MOST_LISTINGS = 3, WIDTH = 80 };

const struct open_options examine_warily = {.is_wary = true};

struct subject {
    const struct recording *recording;
    const struct analysis *analysis;
    const struct notice *notices;
};

struct dice dice_of(struct bytes input)
{
    return (struct dice){XXH3_64bits(input.data, input.size)};
}

static ssize_t take_output(void *is_text, const char *data, size_t size)
{
    for (size_t i = 0; is_text && i < size; i++)
        fuzz_check((uint8_t)data[i] >= ' ' || data[i] == '\n');
    return (ssize_t)size;
}

FILE *examine_open_sink(bool is_text)
{
    return memory_require(fopencookie((void *)(uintptr_t)is_text, "w",
                                      (cookie_io_functions_t){.write = take_output}));
}

void examine_close_sink(FILE **sink)
{
    fclose(*sink);
}

static const char *pick_hot_function(const struct analysis *analysis, struct dice *dice,
                                     function_id *function)
{
    const struct profile_index *index = analysis->index;
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &index->by_function);
    size_t count = index->by_function.count;
    for (size_t i = 0, first = dice_roll(dice, count); i < count; i++) {
        *function = (function_id)((first + i) % count);
        if (costs[*function].total && !index_is_marker(index, *function))
            return index->function_names[*function];
    }
    return NULL;
}

static bool write_view(const struct subject *subject, const struct view *view, struct dice *dice)
{
    const struct renderer *renderer = &renderers[dice_roll(dice, renderer_count)];
    struct view_request request = {
        subject->analysis,       view->text_limit ? view->text_limit : 100,
        dice_roll(dice, 4),      .is_brief = dice_roll(dice, 2),
        renderer->is_for_people, WIDTH};
    function_id function;
    if (view->takes_function && dice_roll(dice, 4))
        request.function = pick_hot_function(subject->analysis, dice, &function);
    if (view->build == view_timeline || view->build == view_counters)
        request.by = (unsigned[]){0, BY_CPU, BY_THREAD, BY_PROCESS}[dice_roll(dice, 4)];
    if (view->build == view_trace && dice_roll(dice, 2))
        request.events = (struct event_choice){0, "a", "name,-result,thread,duration"};
    CLEANUP(table_deinit) struct table table;
    if (!fuzz_succeeds(view_build(view, &request, &table)))
        return false;
    AUTO_SINK FILE *out = examine_open_sink(renderer->write != render_csv);
    renderer->write(&(struct report){view, subject->analysis, &table, subject->notices},
                    (struct terminal){WIDTH}, out);
    return true;
}

static struct error *write_svg(const struct analysis *analysis,
                               const struct export_options *options, FILE *out)
{
    flame_svg_write(analysis, options, (struct bytes){0}, out);
    return NULL;
}

static const struct export_format svg_export = {"svg", NULL, write_svg};
static const struct export_format *const exports[] = {
    &svg_export,
#define EXPORT(format) &(format),
#include "formats/exports/export_list.h"
#undef EXPORT
};

static bool write_export(const struct subject *subject, const struct export_format *format,
                         struct dice *dice)
{
    bool shows_tasks =
        dice_roll(dice, 2) && fuzz_succeeds(filter_require_threads(&subject->recording->profile));
    AUTO_ARRAY char **remarks = NULL;
    array_each (notice, subject->notices)
        arrput(remarks, notice->message);
    struct export_options options = {shows_tasks, shows_tasks, remarks};
    if (format->check && !fuzz_succeeds(format->check(&options)))
        return false;
    AUTO_SINK FILE *out = examine_open_sink(!format->is_binary);
    return fuzz_succeeds(format->write(subject->analysis, &options, out));
}

static bool write_info(const struct subject *subject, UNUSED struct dice *dice)
{
    AUTO_SINK FILE *out = examine_open_sink(true);
    info_write_text(subject->recording, subject->notices, (struct terminal){WIDTH}, out);
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    info_write_json(subject->recording, subject->notices, &json);
    render_flush(&text, out);
    return true;
}

static bool write_listings(const struct subject *subject, struct dice *dice)
{
    CLEANUP(advice_free) struct advice *advice = advice_make(subject->analysis);
    AUTO_SINK FILE *out = examine_open_sink(true);
    function_id function;
    for (int i = 0; i < MOST_LISTINGS && pick_hot_function(subject->analysis, dice, &function);
         i++) {
        CLEANUP(listing_deinit) struct listing listing;
        listing_init(&listing, subject->analysis, function,
                     &(struct listing_options){.advice = advice});
        listing_write_text(&listing, (struct listing_layout){i != 1, i != 2, i == 0},
                           (struct terminal){WIDTH}, out);
        AUTO_BUFFER struct buffer text = {0};
        struct json json = {&text};
        json_open(&json, NULL, '{');
        listing_write_json(&listing, &json);
        render_flush(&text, out);
    }
    return true;
}

// A listing reads the most of a recording, so it comes up more often.
static bool (*const others[])(const struct subject *, struct dice *) = {write_info, write_listings,
                                                                        write_listings};

static size_t count_outputs(void)
{
    return view_count + COUNT_OF(exports) + COUNT_OF(others);
}

// Returns false if it is refused.
static bool write_output(const struct subject *subject, size_t output, struct dice *dice)
{
    if (output < view_count)
        return write_view(subject, &views[output], dice);
    output -= view_count;
    return output < COUNT_OF(exports) ? write_export(subject, exports[output], dice)
                                      : others[output - COUNT_OF(exports)](subject, dice);
}

static void write_outputs(const struct recording *recording, struct query *query, struct dice *dice)
{
    CLEANUP(analysis_deinit) struct analysis analysis = {0};
    if (!fuzz_succeeds(zone_bind_query(&recording->profile, query)) ||
        !fuzz_succeeds(analysis_init(&analysis, &recording->index, query)))
        return;
    CLEANUP(notices_free) struct notice *notices = notices_make(&analysis);
    struct subject subject = {recording, &analysis, notices};
    for (size_t written = 0, tried = 0;
         written < OUTPUTS_OF_QUERY && tried - written < MOST_REFUSALS; tried++)
        written += write_output(&subject, dice_roll(dice, count_outputs()), dice);
    for (size_t output = 0; fuzz_is_replay() && output < count_outputs(); output++)
        write_output(&subject, output, dice);
}

void examine(const struct recording *recording, struct bytes input)
{
    // Choices by size outlast most mutations, so that a fuzzer can work its way into one view.
    struct dice dice = dice_of(input);
    if (dice_roll(&dice, 2))
        dice = (struct dice){input.size};
    CLEANUP(query_deinit) struct query query = {0};
    if (fuzz_succeeds(examine_pick_query(&recording->index, &dice, &query)))
        write_outputs(recording, &query, &dice);
    CLEANUP(query_deinit) struct query everything = {0};
    if (fuzz_is_replay())
        write_outputs(recording, &everything, &dice);
}

bool examine_open(struct bytes file, const struct open_options *options,
                  struct recording *recording)
{
    AUTO_CLOSE int descriptor = memfd_create("input", MFD_CLOEXEC);
    fuzz_check(file_write_fully(descriptor, file.data, file.size));
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", descriptor);
    return fuzz_succeeds(recording_open(path, options, recording));
}

// A file is mapped, or read into a larger block, where ASan would miss a read past its end.
static void read_in_place(struct bytes file)
{
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    fuzz_succeeds(foreign_read_bytes(file, "input", &profile));
}

void examine_as(const struct foreign_format *format, struct bytes file,
                const struct open_options *options)
{
    if (!file.size || !format->recognizes(file))
        return;
    uint64_t hash = dice_of(file).state;
    bool is_in_place = hash % 2;
    if (is_in_place || fuzz_is_replay())
        read_in_place(file);
    if (is_in_place && !fuzz_is_replay())
        return;
    struct open_options chosen = *options;
    chosen.code = (enum code_need)(hash % (CODE_OF_NONE + 1));
    CLEANUP(recording_close) struct recording recording;
    if (examine_open(file, &chosen, &recording))
        examine(&recording, file);
}
