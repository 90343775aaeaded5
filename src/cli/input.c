#include "cli/input.h"

#include <sys/stat.h>

#include "base/array.h"
#include "cli/console.h"

// For an option that adds to an array of folders.
static struct error *input_add_folder(char ***folders, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return error_usage("%s is not a folder", path);
    arrput(*folders, memory_copy_string(path));
    return NULL;
}

static struct error *redo_names(void *input, UNUSED const char *value)
{
    ((struct input *)input)->options.redoes_names = true;
    return NULL;
}

static struct error *add_debug_folder(void *input, const char *value)
{
    TRY(redo_names(input, NULL));
    return input_add_folder(&((struct input *)input)->options.debug_folders, value);
}

static struct error *add_binary(void *input, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_usage("%s is not a file", path);
    arrput(((struct input *)input)->options.binaries, memory_copy_string(path));
    return NULL;
}

struct error *input_want_full_names(void *input, UNUSED const char *value)
{
    ((struct input *)input)->wants_full_names = true;
    return NULL;
}

struct terminal input_terminal(const struct input *input)
{
    struct terminal terminal = console_terminal(stdout);
    terminal.has_full_names = input->wants_full_names;
    return terminal;
}

const struct option_row input_options[] = {
    {"redo-names", 0, NULL, "look names up again, in this machine's debug files", redo_names},
    {"debug-dir", 0, "DIR", "the same, and look in DIR first; repeatable", add_debug_folder},
    {"binary", 0, "PATH", "the program that wrote a gmon.out or pprof file; repeatable",
     add_binary},
    {0},
};

struct error *input_open(struct input *input, const char *path)
{
    input->options.progress = console_start_progress();
    TRY(recording_open(path, &input->options, &input->recording));
    TRY(zone_bind_query(&input->recording.profile, &input->query));
    TRY(analysis_init(&input->analysis, &input->recording.index, &input->query));
    input->notices = notices_make(&input->analysis);
    console_end_progress();
    return NULL;
}

void input_close(struct input *input)
{
    notices_free(&input->notices);
    analysis_deinit(&input->analysis);
    recording_close(&input->recording);
    query_deinit(&input->query);
    array_free_strings(&input->options.debug_folders);
    array_free_strings(&input->options.binaries);
}
