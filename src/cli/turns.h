// Runs two commands in turn, each into a recording of its own, until their comparison is decided.
#pragma once

#include "cli/diff_report.h"
#include "cli/repetition.h"

enum turns_end {
    TURNS_DECIDED,
    TURNS_FUTILE,
    TURNS_OUT_OF_RUNS,
    TURNS_OUT_OF_TIME,
    TURNS_INTERRUPTED
};

// Fill in the first part, and zero the rest.
struct turns {
    struct repetition_request requests[2]; // their pairing is made here
    const char *labels[2];                 // borrowed
    size_t most_pairs;
    uint64_t most_ns; // the first look comes however long it takes

    enum turns_end end;
    size_t pairs;
    uint64_t elapsed_ns;
    char *paths[2]; // NULL where there is no recording
};

// `settings` say what is compared, and by which limit. A run that fails is an error, after which
// the recordings hold the runs before it. Deinit it after an error too.
struct error *turns_run(struct turns *turns, struct diff_settings *settings);
void turns_deinit(struct turns *turns);
