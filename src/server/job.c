#include "server/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/private_file.h"
#include "capture/control.h"
#include "capture/output.h"
#include "server/live.h"
#include "server/spawn.h"

enum { SHOWN_OUTPUT_BYTES = 8192, STARTING_PATIENCE_MS = 3000, RETRY_MS = 20 };

enum job_state { JOB_STARTING, JOB_RECORDING, JOB_PAUSED, JOB_FINISHING, JOB_DONE, JOB_FAILED };

struct job {
    pid_t pid;
    char *title;
    char *name;
    bool ends_command;
    bool is_remote;
    int output; // a file and no pipe, so that the command can outlive this process
    enum job_state state;
    bool is_stopped;
    bool has_ended;
    int status;
    struct live live;
};

static struct error *open_output(int *descriptor)
{
    const char *folder = getenv("TMPDIR");
    AUTO_FREE char *path = memory_format("%s/dogfish-XXXXXX", folder && *folder ? folder : "/tmp");
    if ((*descriptor = mkostemp(path, O_CLOEXEC | O_APPEND)) < 0)
        return error_advise(error_from_errno(errno, "cannot create %s", path),
                            "Set $TMPDIR to a folder that you can write to.");
    unlink(path);
    private_file_adopt(*descriptor);
    return NULL;
}

static struct error *start_recorder(const struct job_request *request, const char *name, int output,
                                    pid_t *pid)
{
    AUTO_FREE char *here = realpath(".", NULL);
    if (!here)
        return error_from_errno(errno, "cannot find %s", name);
    AUTO_FREE char *path = memory_format("%s/%s", here[1] ? here : "", name);
    AUTO_ARRAY char **words = NULL;
    char *const start[] = {"dogfish", "record", "-o", path};
    memcpy(arraddnptr(words, COUNT_OF(start)), start, sizeof start);
    array_each (word, request->arguments)
        arrput(words, *word);
    arrput(words, NULL);
    // A process is named after the path that started it, but that path is gone after an upgrade.
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    return spawn_start(&(struct spawn_request){words, self ? self : "/proc/self/exe",
                                               request->folder, .output = output},
                       pid);
}

struct error *job_start(const struct job_request *request, struct job **job)
{
    AUTO_CLOSE int descriptor = -1;
    CLEANUP(output_close) struct output file = {.descriptor = -1};
    pid_t pid = 0;
    TRY(open_output(&descriptor));
    struct error *error = output_claim(NULL, request->title, &file);
    if (error)
        return error_advise(error, "Start `dogfish view` in a folder that you can write to.");
    TRY(start_recorder(request, file.path, descriptor, &pid));
    error_free(output_keep(&file));
    *job = ALLOCATE(struct job, 1);
    **job = (struct job){pid,
                         memory_copy_string(request->title),
                         memory_copy_string(file.path),
                         request->ends_command,
                         request->is_remote,
                         descriptor};
    descriptor = -1;
    live_init(&(*job)->live);
    return NULL;
}

// Returns the error's number, or 0.
static int tell(const struct job *job, enum control_request request, bool *is_sampling)
{
    struct control_reply reply = {0};
    struct error *error = control_send((uint32_t)job->pid, request, &reply);
    int number = error ? error->number : 0;
    *is_sampling = reply.is_sampling;
    free(reply.path);
    error_free(error);
    return number;
}

static enum job_state find_state(struct job *job)
{
    live_catch_up(&job->live, job->name);
    const struct profile *profile = &job->live.profile;
    if (job->has_ended)
        return profile->series ? JOB_DONE : JOB_FAILED;
    bool is_sampling;
    int number = tell(job, CONTROL_STATUS, &is_sampling);
    if (number == ECONNREFUSED && profile->run.complete)
        return JOB_DONE;
    // A repeated run shows only once it has ended, and between two no recorder listens.
    if (!profile->series)
        return !number && is_sampling ? JOB_RECORDING : JOB_STARTING;
    if (!job->is_stopped && profile->repeats && repeats_count(profile) < profile->run.planned_runs)
        return JOB_RECORDING;
    return number || job->is_stopped ? JOB_FINISHING : is_sampling ? JOB_RECORDING : JOB_PAUSED;
}

bool job_is_over(struct job *job)
{
    job->has_ended = spawn_has_ended(job->pid, &job->status);
    if (job->state >= JOB_DONE)
        return true;
    job->state = find_state(job);
    if (job->state == JOB_DONE)
        live_finish(&job->live);
    struct stat status;
    if (job->state == JOB_FAILED && stat(job->name, &status) == 0 && status.st_size == 0)
        unlink(job->name);
    return job->state >= JOB_DONE;
}

void job_stop(struct job *job)
{
    if (job->is_stopped)
        return;
    // A recorder that has only just been started does not listen yet.
    for (int waited_ms = 0; waited_ms < STARTING_PATIENCE_MS && !job_is_over(job);
         waited_ms += RETRY_MS) {
        if (tell(job, CONTROL_FINISH, &(bool){0}) != ECONNREFUSED)
            break;
        usleep(RETRY_MS * 1000);
    }
    job->is_stopped = true;
    // Not the group: its ssh must live to bring the rest. A signal also gives up a login.
    if (job->is_remote && (job->ends_command || job->state == JOB_STARTING))
        kill(job->pid, SIGTERM);
    else if (job->ends_command)
        kill(-job->pid, SIGTERM);
}

static void write_output(const struct job *job, struct json *json)
{
    struct stat status = {0};
    fstat(job->output, &status);
    off_t start = MAXIMUM(status.st_size - SHOWN_OUTPUT_BYTES, 0);
    char text[SHOWN_OUTPUT_BYTES + 1] = "";
    ssize_t size = pread(job->output, text, SHOWN_OUTPUT_BYTES, start);
    for (ssize_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = ' ';
    json_text(json, "output", text);
    json_flag(json, "output_cut", start > 0);
    if (start)
        fallocate(job->output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
}

void job_write_json(struct job *job, struct json *json)
{
    static const char *const states[] = {"starting",  "recording", "paused",
                                         "finishing", "done",      "failed"};
    job_is_over(job);
    json_text(json, "state", states[job->state]);
    json_text(json, "title", job->title);
    json_text(json, "file", job->name);
    json_number(json, "pid", (uint64_t)job->pid);
    json_flag(json, "ends_command", job->ends_command);
    // The file is done a moment before its recorder has exited with the command's status.
    int status = job->has_ended ? job->status : ending_exit_status(job->live.profile.run.ending);
    if (job->state >= JOB_DONE && !job->is_stopped)
        json_number(json, "status", (uint64_t)status);
    write_output(job, json);
    live_write_json(&job->live, json);
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    if (!job_is_over(job))
        job_stop(job);
    spawn_forget(job->pid);
    live_deinit(&job->live);
    file_close(&job->output);
    free(job->title);
    free(job->name);
    free(job);
}
