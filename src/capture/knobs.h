// Every knob of the recorder, as one table. A row gives the flag of `record`, the key of a preset's
// file and the field in the viewer's editor. One thread at a time.
//
// To add a knob: a member of record_options, and in knobs.c an `apply` and a row. What it
// allocates is freed in knob_release(), and a rule between two knobs goes into knob_checks.c.
#pragma once

#include "base/option.h"
#include "capture/recorder.h"

#define KNOB_FORMULA_SECTION "formulas"

// How a value is written in a file, and edited.
enum knob_form {
    KNOB_TEXT,     // one value; a knob without an `argument` is a switch, written yes or no
    KNOB_CHOICE,   // one of `choices`
    KNOB_LIST,     // repeatable
    KNOB_EVENTS,   // repeatable, and each value is a list of events with commas
    KNOB_FORMULAS, // has its section to itself: each line is applied whole, as "NAME = FORMULA"
};

struct knob {
    // Its `apply` takes a struct record_options, which may borrow the value. It must do nothing
    // else, as presets are checked by applying them. Names never change: users' files hold them.
    struct option_row option;
    const char *section; // of a preset's file
    const char *label;   // in the editor
    enum knob_form form;
    const char *choices;  // with a space between two
    const char *fallback; // what holds while it is not given, in a word or two
    const char *kinds;    // of recording that it applies to, with a space between two; NULL for all
    const char *idle_in;  // the same: those that take it, but are not changed by it
    const char *replaces; // another knob: a flag for this one drops that from the preset
    bool is_simple;       // shown in the editor's simple mode too
};

// Ends with a row without a name.
extern const struct knob knobs[];

// A bit for each row.
typedef uint64_t knob_set;

static inline void knob_set_add(knob_set *set, const struct knob *knob)
{
    *set |= UINT64_C(1) << (knob - knobs);
}

static inline bool knob_set_has(knob_set set, const struct knob *knob)
{
    return set >> (knob - knobs) & 1;
}

// NULL if there is none.
const struct knob *knob_find(const char *name);
bool knob_applies_to(const struct knob *knob, const char *kind);
bool knob_is_idle_in(const struct knob *knob, const char *kind);

// Before any knob is applied.
struct record_options knob_defaults(void);
// After all are: whether those in `given` go together.
struct error *knob_check(const struct record_options *options, knob_set given);
// Whether a recording with these options can be one run of several.
struct error *knob_check_repeatable(const struct record_options *options);
// Frees what applying them has allocated.
void knob_release(struct record_options *options);
