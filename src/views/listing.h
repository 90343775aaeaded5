// One function's source lines and instructions, each with its cost: what `dogfish annotate` and the
// code browser show. A listing borrows its analysis. Rows are named by 1 + their index, or 0.
#pragma once

#include "advice/advice.h"
#include "binary/disassembly.h"
#include "binary/instruction.h"
#include "formats/source.h"
#include "model/fields.h"
#include "views/render.h"

// What was called from a line or an instruction, and the weight that went there.
struct listing_callee {
    function_id function;
    bool is_inlined;
    uint64_t total;
};

struct listing_tally {
    struct cost cost;
    call_id counted_until;
    struct listing_callee *callees; // an array, heaviest first, of those with a tenth or more
    struct map callee_rows;         // while they are gathered
    uint32_t *advice;               // an array of the pieces that mark this row, as indices
};

// A piece of machine code: a part of the function, or of one that it was inlined into.
struct listing_block {
    const struct code *code;
    function_id host;
    location_id call_site; // of the first inlined copy; 0 where the host is the function itself
    uint64_t weight;
};

struct listing_instruction {
    uint32_t block; // an index
    uint32_t offset;
    struct instruction decoded;
    char *text;
    location_id location;       // the innermost
    location_id own;            // the level of it that is in this function; 0 for the host's code
    uint32_t target;            // the instruction that it jumps to
    uint32_t loop;              // the innermost that it is part of
    function_id called;         // by a direct call, if the recording holds that function's code
    struct listing_tally tally; // `self` includes inlined code
};

struct listing_loop {
    uint32_t parent;
    uint32_t depth;
    uint32_t first; // instructions; those between need not all be part of it
    uint32_t last;
    struct listing_tally tally;
    uint32_t first_offset; // of its real ends, which may be in a host's code that is left out
    uint32_t last_offset;
};

struct listing_line {
    uint32_t file; // an index
    uint32_t number;
    const char *text; // NULL where the source is missing
    bool has_code;
    uint32_t loop; // that of its hottest instruction, or one around that
    struct listing_tally tally;
};

struct listing_file {
    string_id name;
    struct source_text source;
};

// Every pointer but `analysis` is an array, and owned.
struct listing {
    const struct analysis *analysis;
    function_id function;
    bool is_python; // its cost is not known by line
    struct listing_tally tally;
    struct listing_block *blocks;
    struct listing_instruction *instructions; // without long runs of a host's own code
    struct listing_loop *loops;
    struct listing_file *files;
    struct listing_line *lines; // by file and number: those with code, and those around them
    struct notice *notices;
    struct table advice; // on this function
};

struct listing_options {
    enum syntax syntax;
    struct source_rule *source_map; // an array
    const struct advice *advice;    // an array: all of the analysis
    bool omits_source;              // but for the numbers of its lines
};

void listing_init(struct listing *listing, const struct analysis *analysis, function_id function,
                  const struct listing_options *options);
void listing_deinit(struct listing *listing);
extern const char *const listing_syntaxes[2]; // by enum syntax
struct error *listing_choose_syntax(const char *name, enum syntax *syntax);
// The loop at `depth` that `loop` is in or is itself, or 0.
uint32_t listing_loop_at(const struct listing *listing, uint32_t loop, uint32_t depth);
// Where an instruction's code was inlined from, for free(): "dot ‹ length". NULL if it was not.
char *listing_inline_chain(const struct listing *listing, const struct listing_instruction *row);

// False unless it reads or writes a field of a struct.
bool listing_field_of(const struct listing *listing, const struct listing_instruction *row,
                      struct named_field *field);

struct listing_layout {
    bool shows_source;
    bool shows_assembly;
    bool shows_cold_code; // which a long listing otherwise leaves out
};

void listing_write_text(const struct listing *listing, struct listing_layout layout,
                        struct terminal terminal, FILE *out);
// Writes the members of an object.
void listing_write_json(const struct listing *listing, struct json *json);

// The steps of listing_init().

// `weights` is by site, and 1 + its weight for each site of the function. Returns, by site, the
// instruction that it lies in.
uint32_t *listing_add_code(struct listing *listing, const uint64_t *weights, enum syntax syntax);
// Returns, by site, its line.
uint32_t *listing_add_source(struct listing *listing, const struct listing_options *options);
// The first and last line of each definition of a Python function, as an array of pairs.
uint64_t *listing_find_definitions(const struct listing *listing, char **lines);
void listing_add_advice(struct listing *listing, const struct advice *list);
