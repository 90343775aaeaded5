#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/array.h"
#include "base/endings.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/export_pages.h"
#include "cli/input.h"
#include "server/contrast.h"
#include "server/server.h"

struct settings {
    struct input input; // for its options alone
    struct server_options options;
    bool opens_no_browser;
    bool names_file;
};

static struct error *set_port(void *settings, const char *value)
{
    uint64_t port;
    TRY(option_number(value, 0, UINT16_MAX, &port));
    ((struct settings *)settings)->options.port = (uint16_t)port;
    return NULL;
}

static struct error *open_no_browser(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->opens_no_browser = true;
    return NULL;
}

static struct error *add_source_rule(void *settings, const char *value)
{
    return source_map_add(&((struct settings *)settings)->options.source_map, value);
}

static struct error *set_editor(void *settings, const char *value)
{
    ((struct settings *)settings)->options.editor = value;
    return NULL;
}

static struct error *set_sizes(void *settings, const char *value)
{
    ((struct settings *)settings)->options.sizes = value;
    return NULL;
}

static struct error *set_element_bytes(void *settings, const char *value)
{
    ((struct settings *)settings)->options.element_bytes = value;
    return NULL;
}

static const struct option_row options[] = {
    {"port", 0, "N", "listen on this port of 127.0.0.1 (default: any free one)", set_port},
    {"no-browser", 0, NULL, "only print the address", open_no_browser},
    {"source-map", 0, "OLD=NEW", "source that was in folder OLD is now in NEW; repeatable",
     add_source_rule},
    {"editor", 0, "COMMAND|URL",
     "what Edit opens, with {file} and {line} (default: $DOGFISH_EDITOR, $VISUAL or $EDITOR)",
     set_editor},
    {"sizes", 0, "LIST", "each compared recording's problem size, as for `dogfish diff`",
     set_sizes},
    {"element-bytes", 0, "N", "the size of an element, to set the sizes beside the caches",
     set_element_bytes},
    {0},
};

#if DOGFISH_VIEWER

// A browser takes as long to start as a large file takes to read, so it is started as soon as the
// file proves to be a recording.
struct opening {
    struct progress progress;
    struct progress *bar;
    const struct settings *settings;
    struct server *server;
    bool is_announced;
};

static void announce(struct opening *opening)
{
    if (opening->is_announced)
        return;
    opening->is_announced = true;
    puts(server_url(opening->server));
    fflush(stdout);
    struct error *error =
        opening->settings->opens_no_browser ? NULL : server_open_browser(opening->server);
    if (error)
        console_report(error);
    if (isatty(STDERR_FILENO))
        fputs("Keep this address to yourself: it can run programs. Ctrl-C ends the viewer.\n",
              stderr);
}

static void show_opening(struct progress *progress, const char *step, uint64_t done, uint64_t total)
{
    struct opening *opening = CONTAINER_OF(progress, struct opening, progress);
    announce(opening);
    progress_update(opening->bar, step, done, total);
}

// The address is out while the file is still being read, and a reading cannot be called off.
static void end_at_once(UNUSED int number)
{
    _exit(EXIT_SUCCESS);
}

static struct error *check_comparison(const struct server_options *given)
{
    size_t count = arrlenu(given->compared);
    if (!count && (given->sizes || given->element_bytes))
        return error_advise(error_usage("sizes are for two recordings, or more"),
                            "Write `dogfish view SMALL LARGE --sizes 1k,1M`.");
    TRY(count ? lineup_check_count(count) : NULL);
    // The address is out once the first file is being read.
    array_each (path, given->compared)
        if (strcmp(*path, "-") != 0 && access(*path, R_OK) != 0)
            return error_from_errno(errno, "cannot open %s", *path);
    AUTO_ARRAY double *sizes = NULL;
    return lineup_parse_sizes(given->sizes, given->element_bytes, count, &sizes, &(uint64_t){0});
}

static struct error *serve(const struct settings *settings)
{
    TRY(check_comparison(&settings->options));
    memory_keep_freed();
    const sigset_t endings = endings_set();
    sigset_t before;
    endings_catch(end_at_once);
    struct opening opening = {{show_opening}, console_start_progress(), settings};
    // The server's threads never take these, and this one only waits for them once the file is
    // read.
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    TRY(server_start(&settings->options, &opening.server));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    struct error *error =
        settings->options.path ? server_preload(opening.server, &opening.progress) : NULL;
    console_end_progress();
    // A file that nobody asked for must not stand between the user and the Start button.
    if (error && !settings->names_file) {
        console_report(error);
        error = NULL;
    }
    if (!error) {
        pthread_sigmask(SIG_BLOCK, &endings, NULL);
        announce(&opening);
        sigwait(&endings, &(int){0});
    }
    server_stop(opening.server);
    return error;
}

#else

static struct error *serve(UNUSED const struct settings *settings)
{
    return error_advise(error_new("this dogfish was built without the viewer"),
                        "Use `dogfish report`, or build with -DDOGFISH_VIEWER=ON.");
}

#endif

static struct error *view(struct settings *settings, char **arguments)
{
    AUTO_ARRAY char **words = NULL;
    TRY(command_parse(&view_command, arguments, settings, &words));
    for (char **word = words; word && *word; word++) {
        settings->options.path = *word;
        if (words[1])
            arrput(settings->options.compared, *word);
    }
    CLEANUP(recording_list_free) struct recording_file *files = recording_list();
    settings->names_file = settings->options.path != NULL;
    if (!settings->names_file && files)
        settings->options.path = files->name;
    settings->options.opening = settings->input.options;
    settings->options.opening.is_asked_for = settings->names_file;
    settings->options.formats = export_list_formats(&settings->options.format_count);
    return serve(settings);
}

static int run(char **arguments)
{
    struct settings settings = {0};
    int status = console_finish(view(&settings, arguments));
    array_free_strings(&settings.input.options.debug_folders);
    arrfree(settings.options.compared);
    array_free_strings(&settings.input.options.binaries);
    source_map_free(&settings.options.source_map);
    return status;
}

const struct command view_command = {
    .name = "view",
    .summary = "Explore a recording (by default the newest) in a browser, compare, or make one",
    .usage = "[FILE | BEFORE AFTER [MORE...]] [OPTION...]",
    .groups = {{"Options", options}, {"Names", input_options, offsetof(struct settings, input)}},
    .examples =
        "  dogfish view\n"
        "  dogfish view old.dogfish new.dogfish\n"
        "  dogfish view run.dogfish --source-map /build/solver=. --editor 'kate -l {line} {file}'\n"
        "  ssh -t -L 8040:127.0.0.1:8040 HOST dogfish view --no-browser --port 8040\n",
    .run = run,
};
