// What parse.c, which reads names and costs, shares with parse_header.c.
#pragma once

#include "formats/callgrind/graph.h"
#include "formats/input/scan.h"

enum name_space { OBJECTS, FILES, FUNCTIONS, NAME_SPACE_COUNT };
enum position { POSITION_INSTRUCTION, POSITION_BLOCK, POSITION_LINE, POSITION_COUNT };

enum name_slot {
    OBJECT,
    FILE_OF_FUNCTION,
    FILE_OF_CODE,
    FUNCTION,
    CALLED_OBJECT,
    CALLED_FILE,
    CALLED_FUNCTION,
    JUMPED_TO, // of no use, but it may define a compressed name
    SLOT_COUNT
};

struct parser {
    struct call_graph *graph;
    struct map aliases[NAME_SPACE_COUNT]; // each holds its string plus 1
    struct map formulas;                  // by name
    string_id names[SLOT_COUNT];
    struct graph_thread thread;
    uint32_t function; // 0 until a cost needs it

    bool has_position[POSITION_COUNT];
    uint64_t position[POSITION_COUNT];
    uint32_t *columns;                // an array: the event of each
    uint64_t sums[GRAPH_MOST_EVENTS]; // by column, since the last totals

    uint32_t target; // of the calls that the next line belongs to
    uint64_t calls;
    // What a line that cannot be read leaves unknown.
    bool lacks_function;                 // until the next fn=
    bool lacks_position[POSITION_COUNT]; // until the next absolute one
    bool is_stuck;                       // all that follows

    bool is_own; // dogfish wrote it
    bool writes_totals;
    bool awaits_totals;
};

static inline string_id parser_intern_rest(struct parser *parser, struct reader text)
{
    scan_blanks(&text);
    size_t size = text.left ? strnlen((const char *)text.next, text.left) : 0;
    return size ? intern_bytes(&parser->graph->strings, text.next, size) : 0;
}

static inline void graph_note_damage(struct call_graph *graph, const char *words)
{
    graph->damage = graph->damage ? graph->damage : intern_string(&graph->strings, words);
}

// Reads what follows "KEY:". Returns NULL, also for an unknown key, or what is wrong with it.
const char *parser_read_header(struct parser *parser, struct reader key, struct reader *line);
