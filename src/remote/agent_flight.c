#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "remote/agent_state.h"

struct error *agent_open_folder(struct agent *agent)
{
    const char *base = getenv("TMPDIR");
    base = base && *base ? base : "/tmp";
    agent->folder = memory_format("%s/dogfish-XXXXXX", base);
    if (!mkdtemp(agent->folder)) {
        struct error *error = error_from_errno(errno, "--last needs a folder in %s", base);
        memory_replace_string(&agent->folder, NULL);
        return error_advise(error, "Set $TMPDIR there to one that you can write to.");
    }
    agent->flight_path = memory_format("%s/last.dogfish", agent->folder);
    agent->folder_watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (agent->folder_watch < 0 ||
        inotify_add_watch(agent->folder_watch, agent->folder, IN_CLOSE_WRITE) < 0)
        return error_advise(error_from_errno(errno, "cannot watch %s", agent->folder),
                            "End some program that uses inotify.");
    return NULL;
}

static void send_file(struct agent *agent, const char *path, const char *name)
{
    AUTO_CLOSE int descriptor = file_open_regular(path, &(struct stat){0});
    if (descriptor < 0)
        return;
    wire_put(&agent->to_desk, WIRE_FILE, (struct bytes){(const uint8_t *)name, strlen(name)});
    uint8_t piece[WIRE_PIECE_BYTES];
    for (ssize_t size; (size = file_read_fully(descriptor, piece, sizeof piece)) > 0;)
        wire_put(&agent->to_desk, WIRE_RECORDING, (struct bytes){piece, (size_t)size});
    wire_put(&agent->to_desk, WIRE_FILE_END, (struct bytes){0});
}

void agent_send_flight(struct agent *agent)
{
    if (agent->flight_path)
        send_file(agent, agent->flight_path, "");
}

void agent_send_copies(struct agent *agent)
{
    _Alignas(struct inotify_event) char events[sizeof(struct inotify_event) + NAME_MAX + 1];
    ssize_t size;
    while (agent->folder_watch >= 0 &&
           (size = read(agent->folder_watch, events, sizeof events)) > 0) {
        for (char *next = events; next < events + size;) {
            const struct inotify_event *event = (const void *)next;
            next += sizeof *event + event->len;
            if (!event->len || !text_starts_with(event->name, "last-save-"))
                continue;
            AUTO_FREE char *path = memory_format("%s/%s", agent->folder, event->name);
            send_file(agent, path, path);
            unlink(path);
        }
    }
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void agent_remove_folder(struct agent *agent)
{
    if (agent->folder)
        nftw(agent->folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    file_close(&agent->folder_watch);
    memory_replace_string(&agent->folder, NULL);
    memory_replace_string(&agent->flight_path, NULL);
}
