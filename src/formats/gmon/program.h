// The binary that a gmon.out is of: its functions, and the instructions that the file's rounded
// addresses stand for. One thread at a time.
#pragma once

#include "formats/gmon/records.h"
#include "symbolize/module_names.h"

struct gmon_program {
    struct image *image;
    struct module_names names;
    bool can_decode;   // its machine code is of this architecture
    struct map starts; // by function: an array of its instructions
};

// `debug_folders` is an array, or NULL. Deinit it after an error too.
struct error *gmon_program_open(struct gmon_program *program, const char *binary,
                                char *const *debug_folders);
void gmon_program_deinit(struct gmon_program *program);

// The function around an address, or the one whose padding it is in. Its size is 0 if there is
// none.
struct extent gmon_program_function(struct gmon_program *program, uint64_t address);
// Adds to an array the instructions of a function that start from `low` to before `high`, or else
// the one that is nearest.
void gmon_program_instructions(struct gmon_program *program, struct extent function, uint64_t low,
                               uint64_t high, uint64_t **addresses);
// An address in the call that an arc comes from.
uint64_t gmon_program_call_site(struct gmon_program *program, const struct gmon_arc *arc,
                                struct extent callee);

// Whether an arc leads to where a call returns to, as that of mcount does. Or if it cannot be
// decoded, into a function.
bool gmon_program_fits_arc(struct gmon_program *program, const struct gmon_arc *arc);
// Whether a histogram ends where its code does.
bool gmon_program_fits_histogram(const struct gmon_program *program,
                                 const struct gmon_histogram *histogram);
