// `dogfish --serve-desk`, which `record --host` runs on a host: the usual `record`, under an agent
// (remote/agent.h).
#pragma once

#include "cli/record_options.h"
#include "remote/agent.h"
#include "remote/bootstrap.h"

struct served_desk {
    const struct order *order;
    const char *output_path;
    struct agent_post *post;
};

// NULL unless this process is such a recorder. The desk then reads the file back, and not we.
extern const struct served_desk *served_desk;

// `arguments` follow BOOTSTRAP_FLAG. Returns the exit status.
int serve_desk(char **arguments);
// Adds what the order holds besides arguments: the preset, the output and the desk's facts.
void serve_desk_complete(struct record_settings *settings);
// Tells the desk how the recording goes, if there is one.
void serve_desk_post(struct recorder_status status);
