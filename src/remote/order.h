// What the desk asks a host to record. It travels as data, so no shell ever reads the arguments.
#pragma once

#include "base/buffer.h"

// It owns all that it points to.
struct order {
    char **arguments; // an array: those of `record`, without hosts, output and preset
    char *preset_name;
    char *preset_path; // on the desk, for messages; empty for a built-in one
    char *preset_text;
    bool is_flight;
    // As in struct run.
    char *desk_id;
    char *host_label;
    char *job_id;
    char *job_hosts;
    int64_t desk_offset_ns;
    uint64_t desk_error_ns;
};

void order_encode(const struct order *order, struct buffer *out);
// Deinit it after a failure too.
bool order_decode(struct bytes bytes, struct order *order);
void order_deinit(struct order *order);
