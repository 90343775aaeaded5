// What the addresses in a profile mean: functions, lines, inline chains, code and source. These
// tables stand apart from the rest because another thread fills them while recording.
#pragma once

#include "base/intern.h"
#include "model/layouts.h"

enum function_flag {
    FUNCTION_HAS_LINES = 1, // debug info describes it
    FUNCTION_UNNAMED = 2,   // its name was made from its address
    FUNCTION_DOUBTFUL = 4,  // generated code that is one of several, which its name lists
    FUNCTION_OF_SCRIPT = 8, // of JavaScript or Python
};

// Inlined and out-of-line copies are the same function.
struct function {
    string_id name;      // "geo::Shape::area"
    string_id signature; // "geo::Shape::area(int) const", where the symbol has one
    module_id module;
    string_id file; // of its definition
    uint32_t line;
    uint32_t flags;
};

// A line of a function, in one chain of inlined calls.
struct location {
    function_id function;
    string_id file;
    uint32_t line;
    location_id inlined_at; // the call that was inlined; always an earlier row
};

// From `offset` on, a piece of code belongs to `location`.
struct code_line {
    uint32_t offset;
    location_id location;
};

// The name of an address that a piece of code refers to. It holds for all the code of that module.
struct code_label {
    uint64_t address;
    string_id name;
};

// The machine code of a sampled function, or of one of its parts.
struct code {
    module_id module;
    uint64_t address;
    uint8_t *bytes;
    size_t size;
    struct code_line *lines;
    struct code_label *labels;
};

struct source {
    string_id file;
    bool is_newer_than_build;
    char *text;
    size_t size;
};

// The most inlined calls that one address may be inside.
enum { NAMES_MAX_INLINE_DEPTH = 256 };

// Every pointer is an array (base/array.h), and owned.
struct names {
    struct intern_table strings;
    struct function *functions;
    struct location *locations;
    location_id *frame_locations; // by frame; shorter than the frame table until all are named
    struct code *codes;
    struct source *sources;
    struct layouts layouts;
    struct intern_table function_keys;
    struct intern_table location_keys;
};

void names_init(struct names *names);
void names_deinit(struct names *names);
// Empties `codes` and `sources`, which are bulky.
void names_drop_code(struct names *names);
// Each returns the row with these values, added if it is new.
function_id names_intern_function(struct names *names, struct function function);
location_id names_intern_location(struct names *names, struct location location);
// The number of frames that a location stands for: 1 where nothing is inlined.
size_t names_location_depth(const struct names *names, location_id location);
// The function that holds the code of a frame, whatever is inlined there.
function_id names_outermost_function(const struct names *names, frame_id frame);
void code_deinit(struct code *code);

static inline const char *names_text(const struct names *names, string_id string)
{
    return intern_text(&names->strings, string);
}
