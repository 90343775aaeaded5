#include "cli/record_rank.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/serve_desk.h"
#include "cli/signals.h"

// The only task of its job may be just a way to get a node, as in `srun -n 1 dogfish -- mpirun`.
// An ssh session that Slurm has adopted may have the variables of a task.
static bool is_rank(const struct record_settings *settings, const struct placement *placement)
{
    bool starts_job = settings->options.target.kind == RUN_LAUNCHED &&
                      placement_is_launcher(settings->command[0]);
    return placement->launcher && !served_desk &&
           (placement->size != 1 || !(starts_job || settings->options.repeat_count));
}

// Such as /dev/null, or a pipe that each rank has for itself.
static bool is_stream(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// One that does not is about to fail, and must not use up the folder.
static bool has_command(const struct record_settings *settings)
{
    struct launch launch;
    struct error *error = launch_check(settings->command[0], &launch);
    bool is_found = !error;
    error_free(error);
    return is_found;
}

struct error *record_rank_join(struct record_settings *settings, struct record_rank *rank)
{
    struct record_options *options = &settings->options;
    rank->placement = placement_own();
    if (!is_rank(settings, &rank->placement))
        return NULL;
    if (options->repeat_count)
        return error_advise(error_usage("a rank cannot repeat its part of a job"),
                            "Repeat the whole job: `dogfish record --repeat N -- mpirun ...`.");
    options->placement = &rank->placement;
    // A script may stand between the launcher and us, and lead the group.
    if (rank->placement.signals_group)
        signals_note_group_sender((pid_t)procfs_status_number((uint32_t)getpgrp(), "PPid:", 10));
    rank->is_simulated = options->simulates;
    bool launches = options->target.kind == RUN_LAUNCHED;
    if (launches && !has_command(settings))
        options->output_path = "/dev/null";
    if (is_stream(options->output_path))
        return NULL;
    struct job_folder *folder = &rank->folder;
    TRY(job_folder_open(options->output_path, launches ? file_base_name(settings->command[0]) : "",
                        &rank->placement, folder));
    // This is said at once, as the rank may not live to the end.
    if (options->output_path && folder->has_claimed && strcmp(folder->path, folder->wanted) != 0) {
        AUTO_FREE char *claim = file_read_text("%s/.job", folder->wanted);
        AUTO_FREE char *text = memory_format(
            "%s is taken, and stays as it is. This job goes to %s.%s", folder->wanted, folder->path,
            claim ? " To use the name again, remove the folder itself: emptying it leaves its "
                    "hidden .job."
                  : "");
        render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
    }
    options->output_path = folder->file;
    return NULL;
}

static void write_saved(const struct record_rank *rank)
{
    AUTO_BUFFER struct buffer text = {0};
    if (rank->placement.size == 1)
        buffer_format(&text, "Saved the job's one rank to %s. To read it: ", rank->folder.path);
    else
        buffer_format(&text,
                      "Each rank saves a file to %s. When the job has ended: ", rank->folder.path);
    buffer_append_string(&text, "`dogfish report ");
    // Simulations have no times to merge them by.
    text_append_shell_word(&text, rank->is_simulated ? rank->folder.file : rank->folder.path);
    buffer_append_string(&text, "`");
    render_paragraph(buffer_text(&text), 0, 0, console_terminal(stderr), stderr);
}

void record_rank_leave(struct record_rank *rank, int status)
{
    if (rank->folder.file && rank->folder.has_claimed && status != EXIT_OWN_FAILURE)
        write_saved(rank);
    job_folder_close(&rank->folder);
}
