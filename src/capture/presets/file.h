// A preset's file: what it sets, and what is wrong with it. docs/presets.md has the format. One
// thread at a time, as for the catalog of events.
#pragma once

#include "capture/knobs.h"
#include "capture/presets/lines.h"

enum { PRESET_MOST_BYTES = 32 << 10, PRESET_MOST_FORMULAS = 64, PRESET_MOST_MISTAKES = 20 };

struct preset_entry {
    const struct knob *knob;
    char *value;   // as the knob takes it; "yes" or "no" for a switch that is valid
    unsigned line; // from 1
};

struct preset_mistake {
    unsigned line;           // 0 for the file as a whole
    const struct knob *knob; // NULL if it is not about one
    struct error *error;     // names neither file nor line
};

// It owns all that it points to.
struct preset_file {
    struct preset preset;
    char *name;
    char *path;              // NULL for a built-in one
    char *text;              // NULL if it could not be read
    const char *title;       // the name, unless the file gives one
    const char *description; // or ""
    // Arrays, in the order of the file.
    struct ini_line *lines;
    struct preset_entry *entries;
    struct preset_mistake *mistakes; // the first few
};

#define AUTO_PRESET_FILE CLEANUP(preset_file_deinit)

// The keys of the section [preset], which are no flags: they have no `apply`.
extern const struct knob preset_heading[];
// Of the heading or the recorder, in any letter case; NULL if there is none.
const struct knob *preset_find_key(const char *name);

// Never fails: see `mistakes`. `path` may be NULL.
void preset_file_parse(const char *name, const char *path, struct bytes text,
                       struct preset_file *file);
// In the place of that, for a file that cannot be read. Takes over `error`.
void preset_file_refuse(const char *name, const char *path, struct error *error,
                        struct preset_file *file);
void preset_file_deinit(struct preset_file *file);
// The first mistake with file and line, or NULL.
struct error *preset_file_error(const struct preset_file *file);
struct error *preset_mistake_error(const struct preset_file *file,
                                   const struct preset_mistake *mistake);
// The last value of a key, or NULL.
const char *preset_file_value(const struct preset_file *file, const char *key);

// Completes options to which the `flags` were applied: with what the file gives for the other
// knobs, but for those `dropped`. The options borrow from the file.
struct error *preset_file_apply(const struct preset_file *file, knob_set flags, knob_set dropped,
                                struct record_options *options);
