#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "base/endings.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "capture/output.h"
#include "cli/command.h"
#include "cli/console.h"
#include "formats/set.h"
#include "store/merged_file.h"
#include "symbolize/symbolizer.h"
#include "views/cluster_words.h"

struct settings {
    const char *output_path;
};

static struct error *set_output(void *settings, const char *path)
{
    ((struct settings *)settings)->output_path = output_is_standard(path) ? "/dev/stdout" : path;
    return NULL;
}

// In a set's folder, it would hold every event a second time.
static struct error *check_place(const char *output, const char *input)
{
    CLEANUP(array_free_strings) char **members = set_is_folder(input) ? set_list(input) : NULL;
    bool is_input = !members && file_paths_are_same(output, input);
    array_each (member, members)
        is_input |= file_paths_are_same(output, *member);
    if (is_input)
        return error_advise(error_usage("%s is one of the recordings to merge", output),
                            "Give -o another name.");
    AUTO_FREE char *folder = memory_format("%.*s.", (int)(file_base_name(output) - output), output);
    if (members && text_ends_with(output, ".dogfish") && file_paths_are_same(folder, input))
        return error_advise(error_usage("%s would become a member of the set %s", output, input),
                            "Give -o a name outside that folder.");
    return NULL;
}

static char unfinished_path[PATH_MAX];

static void remove_unfinished(int number)
{
    unlink(unfinished_path);
    raise(number);
}

// `path` may be NULL. Once the file is kept, nothing has that name.
static void remove_if_interrupted(const char *path)
{
    snprintf(unfinished_path, sizeof unfinished_path, "%s", path ? path : "");
    endings_catch(remove_unfinished);
}

static void write_outcome(const struct profile *profile, uint64_t events, const char *path,
                          const struct notice *notices)
{
    struct terminal terminal = console_terminal(stderr);
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "Merged %s%s: %s over %s.",
                  quantity_of(arrlenu(profile->cluster.members), "recording").text,
                  cluster_words_extent(profile, " of ").text, quantity_of(events, "event").text,
                  quantity_duration(profile->run.elapsed_ns).text);
    render_paragraph(buffer_text(&text), 0, 0, terminal, stderr);
    render_notices_text(notices, terminal, stderr);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    text.size = 0;
    buffer_format(&text, "Saved %s (%s). Explore it: `dogfish view ", path,
                  quantity_bytes((uint64_t)status.st_size).text);
    text_append_shell_word(&text, path);
    buffer_append_string(&text, "`");
    render_paragraph(buffer_text(&text), 0, 0, terminal, stderr);
}

static struct error *merge(char **arguments)
{
    struct settings settings = {0};
    AUTO_ARRAY char **words = NULL;
    TRY(command_parse(&merge_command, arguments, &settings, &words));
    size_t count = words ? arrlenu(words) - 1 : 0;
    if (!count || !settings.output_path)
        return error_advise(error_usage(count ? "-o must name the merged file"
                                              : "there are no recordings to merge"),
                            "Write it as `dogfish merge -o all.dogfish FILE...`.");
    for (size_t i = 0; i < count; i++)
        TRY(check_place(settings.output_path, words[i]));
    CLEANUP(output_close) struct output output;
    TRY(output_open(settings.output_path, NULL, &output));
    remove_if_interrupted(output.provisional_path);

    struct progress *progress = console_start_progress();
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    TRY(set_read((const char *const *)words, count, progress, &profile));
    symbolize_profile(&profile, NULL, LOOKUP_MISSING, progress);
    cluster_prepare(&profile);
    uint64_t events = profile_event_count(&profile);
    array_each (event, profile.heap_events)
        events += !origin_ends_process(profile.origins[event->origin].kind);
    CLEANUP(notices_free) struct notice *notices = NULL;
    cluster_words_add_notices(&profile, &notices);

    TRY(store_write_merged(output.descriptor, output.path, &profile, progress));
    TRY(output_keep(&output));
    console_end_progress();
    write_outcome(&profile, events, settings.output_path, notices);
    return NULL;
}

static int run(char **arguments)
{
    signal(SIGXFSZ, SIG_IGN);
    return console_finish(merge(arguments));
}

static const struct option_row options[] = {
    {"output", 'o', "FILE", "the merged recording", set_output},
    {0},
};

const struct command merge_command = {
    .name = "merge",
    .summary = "Make one recording of several ranks or hosts, aligned by time",
    .usage = "-o OUT FILE|FOLDER...",
    .groups = {{"Options", options}},
    .examples = "  dogfish merge -o job.dogfish run\n"
                "  dogfish merge -o both.dogfish client.dogfish server.dogfish\n",
    .run = run,
};
