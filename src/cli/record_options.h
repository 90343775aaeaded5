// The command line of `record`: the output and the preset. Its target is in
// cli/target_options.h, and every other option is a row of capture/knobs.c.
#pragma once

#include "base/option.h"
#include "capture/presets/library.h"

struct record_settings {
    struct record_options options;
    char **command;          // an array that ends with NULL
    knob_set flags;          // the knobs that the command line gives
    knob_set dropped;        // and those that it takes out of the preset
    const char *preset_name; // or path
    struct preset_file preset;
    char **hosts; // an array of borrowed strings
};

extern const struct option_row record_other_options[];

// The `note` of the group of knobs.
void record_note_knob(void *settings, const struct option_row *row);

// Before any option is applied.
struct record_settings record_settings_defaults(void);
// Whether the recording would mix into a standard stream.
struct error *record_check_output(const struct record_options *options);

// Deinit the settings after an error too.
struct error *record_settings_parse(char **arguments, struct record_settings *settings);
// The same in steps, from the defaults: each option by its name, whose value is borrowed; and then,
// once `command` is set, the preset and the checks.
struct error *record_settings_give(struct record_settings *settings, const char *name,
                                   const char *value);
struct error *record_settings_settle(struct record_settings *settings);
void record_settings_deinit(struct record_settings *settings);
