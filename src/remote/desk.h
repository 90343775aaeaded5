// One recording of one or several hosts, seen from the desk. It starts them together, joins their
// commands to our standard streams, and answers `dogfish ctl` for all. One thread; it handles no
// signals, and SIGPIPE must be ignored.
#pragma once

#include "capture/control_server.h"
#include "remote/link.h"

// Everything in it is borrowed.
struct desk_request {
    char *const *hosts; // an array
    const struct order *order;
    const char *output_path; // a folder for several hosts; NULL for a new name
    const char *title;
    bool has_command;
    bool is_steerable;
    bool starts_paused;
    struct link_setting setting;
};

struct desk {
    struct desk_request request;
    struct link *links; // an array
    char *path;         // of the file or the folder
    bool has_made_folder;
    bool has_terminal;
    bool has_input_ended;
    uint64_t started_ns; // 0 until the hosts have their order
    struct control_server *control;
};

// It must not move after this. Close it after an error too.
struct error *desk_open(const struct desk_request *request, struct desk *desk);
void desk_close(struct desk *desk);
// Waits a moment, or until `wake` can be read, and does what is due. Returns false once every link
// is over, and all output is passed on.
bool desk_step(struct desk *desk, int wake);
// To the recorders and their commands. Before those have started, it ends the links.
void desk_signal(struct desk *desk, int number);

// Whether nothing more will be recorded, and the output so far is passed on.
bool desk_is_recorded(const struct desk *desk);
bool desk_has_recording(const struct desk *desk);
// Of all hosts together, without title and path.
struct recorder_status desk_status(const struct desk *desk);
// Our own failure if a link had one, and else the first status that is not 0.
int desk_exit_status(const struct desk *desk);

// For the files behind this header.
void desk_exchange(struct desk *desk, int wake);
struct error *desk_open_links(struct desk *desk); // desk_files.c
void desk_serve_control(struct desk *desk);       // desk_control.c
// desk_streams.c
void desk_list_stream_waits(const struct desk *desk, struct pollfd waits[LINK_STREAM_COUNT]);
void desk_move_streams(struct desk *desk);
bool desk_holds_output(const struct desk *desk, int stream);
