// The text of the Callgrind Format Specification, version 1, as its writers really produce it.
#include <inttypes.h>

#include "formats/callgrind/parser.h"

// Each of the functions below reads the rest of a line, and returns NULL or what is wrong with it.

static const char *read_name(struct parser *parser, struct reader *line, enum name_space space,
                             enum name_slot slot)
{
    scan_blanks(line);
    if (line->left > 1 && line->next[0] == '(' && scan_is_digit(line->next[1])) {
        reader_u8(line);
        uint64_t alias = scan_number(line);
        if (!scan_take(line, ')'))
            return "the number of a name lacks its ')'";
        if (scan_blanks(line))
            map_put(&parser->aliases[space], alias, parser_intern_rest(parser, *line) + 1);
        // An empty name looks like a reference, and only a function must have a name.
        uint64_t known = map_get(&parser->aliases[space], alias);
        if (!known && space == FUNCTIONS)
            return "a function has a number that no earlier line gave a name";
        parser->names[slot] = known ? (string_id)(known - 1) : 0;
    } else {
        parser->names[slot] = parser_intern_rest(parser, *line);
    }
    if (slot == FILE_OF_FUNCTION || slot == FUNCTION)
        parser->names[FILE_OF_CODE] = parser->names[FILE_OF_FUNCTION];
    if (slot == FUNCTION || slot == OBJECT)
        parser->function = 0;
    parser->lacks_function &= slot != FUNCTION;
    return NULL;
}

// Relative numbers go by the last cost line, even those of a target.
// Returns whether one of them goes by a position that is unknown, and notes which in `lacks`.
static bool read_position(const struct parser *parser, struct reader *line, uint64_t *position,
                          bool *lacks)
{
    bool lacks_any = false;
    for (size_t i = 0; i < POSITION_COUNT; i++) {
        lacks[i] = parser->lacks_position[i] && parser->has_position[i] && scan_blanks(line) &&
                   !scan_is_digit(scan_peek(line));
        lacks_any |= lacks[i];
        if (!parser->has_position[i] || !scan_blanks(line))
            position[i] = 0;
        else if (scan_take(line, '*'))
            position[i] = parser->position[i];
        else if (scan_take(line, '+'))
            position[i] = parser->position[i] + scan_number(line);
        else if (scan_take(line, '-'))
            position[i] = parser->position[i] - scan_number(line);
        else
            position[i] = scan_number(line);
    }
    return lacks_any;
}

static uint32_t intern_place(struct parser *parser, uint32_t function, string_id file,
                             const uint64_t *position)
{
    return graph_intern_place(parser->graph,
                              (struct graph_place){position[POSITION_INSTRUCTION],
                                                   position[POSITION_LINE], function, file});
}

static uint32_t intern_function(struct parser *parser, string_id object, string_id file,
                                string_id name)
{
    uint32_t thread = graph_intern_thread(parser->graph, parser->thread);
    return graph_intern_function(parser->graph,
                                 (struct graph_function){thread, object, file, name});
}

static const char *read_calls(struct parser *parser, struct reader *line)
{
    string_id *names = parser->names;
    uint64_t position[POSITION_COUNT];
    scan_blanks(line);
    parser->calls = scan_number(line);
    if (read_position(parser, line, position, (bool[POSITION_COUNT]){0}))
        memset(position, 0, sizeof position);
    if (line->failed)
        return "calls= needs a count and a position";
    string_id object = names[CALLED_OBJECT] ? names[CALLED_OBJECT] : names[OBJECT];
    string_id file = names[CALLED_FILE] ? names[CALLED_FILE] : names[FILE_OF_CODE];
    uint32_t callee = intern_function(parser, object, file, names[CALLED_FUNCTION]);
    parser->target = intern_place(parser, callee, file, position);
    names[CALLED_OBJECT] = names[CALLED_FILE] = 0;
    return NULL;
}

static uint64_t read_cost(struct parser *parser, struct reader *line)
{
    if (scan_take(line, '.')) // old cachegrind's zero
        return 0;
    bool is_negative = scan_take(line, '-');
    uint64_t cost = scan_number(line);
    parser->graph->negative += is_negative && cost && !parser->target;
    return is_negative ? 0 : cost;
}

static const char *get_stuck(struct parser *parser, const char *problem)
{
    parser->is_stuck = problem;
    return problem;
}

static const char *read_costs(struct parser *parser, struct reader *line)
{
    struct call_graph *graph = parser->graph;
    if (!parser->columns)
        return get_stuck(parser, "a cost comes before the line `events:`");
    if (parser->lacks_function)
        return "its function is unknown";
    if (read_position(parser, line, parser->position, parser->lacks_position))
        return "it goes by a position that is unknown";
    uint64_t costs[GRAPH_MOST_EVENTS];
    size_t count = 0;
    while (count < arrlenu(parser->columns) && scan_blanks(line))
        costs[count++] = read_cost(parser, line);
    if (line->failed)
        return "a position or a cost is no whole number of 64 bits";
    if (scan_blanks(line))
        return "there are more costs than events";
    if (!count && !parser->target)
        return NULL;

    const string_id *names = parser->names;
    if (!parser->function)
        parser->function =
            intern_function(parser, names[OBJECT], names[FILE_OF_FUNCTION], names[FUNCTION]);
    uint32_t place = intern_place(parser, parser->function, names[FILE_OF_CODE], parser->position);
    uint32_t row = graph_intern_row(graph, place, parser->target);
    for (size_t i = 0; i < count; i++) {
        if (!graph_add_cost(graph, &graph->events[parser->columns[i]], row, costs[i]))
            return get_stuck(parser, "the costs of an event add up to more than 2^62");
        parser->sums[i] += parser->target ? 0 : costs[i];
    }
    graph->rows[row].calls += MINIMUM(parser->calls, GRAPH_MOST_COST - graph->rows[row].calls);
    parser->calls = parser->target = 0;
    parser->awaits_totals = parser->writes_totals;
    return NULL;
}

static const struct {
    const char *key;
    enum name_space space;
    enum name_slot slot;
} name_lines[] = {
    {"fn", FUNCTIONS, FUNCTION},     {"cfn", FUNCTIONS, CALLED_FUNCTION},
    {"fl", FILES, FILE_OF_FUNCTION}, {"fi", FILES, FILE_OF_CODE},
    {"fe", FILES, FILE_OF_CODE},     {"cfi", FILES, CALLED_FILE},
    {"cfl", FILES, CALLED_FILE},     {"ob", OBJECTS, OBJECT},
    {"cob", OBJECTS, CALLED_OBJECT}, {"jfi", FILES, JUMPED_TO},
    {"jfn", FUNCTIONS, JUMPED_TO},   {"frfn", FUNCTIONS, JUMPED_TO},
};

static bool is_cost(struct reader line)
{
    int first = scan_peek(&line);
    return scan_is_digit(first) || first == '+' || first == '-' || first == '*';
}

// Lines of an unknown key are skipped. So are jumps, which have no cost.
static const char *read_line(struct parser *parser, struct reader line)
{
    int first = scan_peek(&line);
    if (!line.left || first == '#')
        return NULL;
    if (is_cost(line))
        return read_costs(parser, &line);
    if (parser->target)
        return "the line after calls= is no cost";
    struct reader key = scan_key(&line);
    if (key.left && scan_take(&line, '=')) {
        for (size_t i = 0; i < COUNT_OF(name_lines); i++)
            if (scan_equals(key, name_lines[i].key))
                return read_name(parser, &line, name_lines[i].space, name_lines[i].slot);
        return scan_equals(key, "calls") ? read_calls(parser, &line) : NULL;
    }
    if (key.left && scan_take(&line, ':'))
        return get_stuck(parser, parser_read_header(parser, key, &line));
    // Xdebug puts a row of these between the runs that it appends to a file.
    return first == '=' ? NULL : "this is no line of the callgrind format";
}

static void parser_deinit(struct parser *parser)
{
    for (size_t i = 0; i < NAME_SPACE_COUNT; i++)
        map_deinit(&parser->aliases[i]);
    map_deinit(&parser->formulas);
    arrfree(parser->columns);
}

// A line that is no cost may have named a function, or made the next cost that of a call.
static void lose_track(struct parser *parser, struct reader line)
{
    parser->lacks_function |= !is_cost(line);
    memset(parser->lacks_position, true, sizeof parser->lacks_position);
    bool awaited_cost = parser->target;
    parser->calls = parser->target = 0;
    // Later lines may need a name that it gives.
    if (awaited_cost && !is_cost(line))
        read_line(parser, line);
}

static void note_stop(struct call_graph *graph, uint64_t line, const char *problem)
{
    AUTO_FREE char *words =
        memory_format("it is read only up to line %" PRIu64 ", where %s", line, problem);
    graph->damage = intern_string(&graph->strings, words);
}

struct error *graph_parse(struct call_graph *graph, struct input_stream *input)
{
    CLEANUP(parser_deinit) struct parser parser = {graph, .has_position[POSITION_LINE] = true};
    for (struct bytes text; !parser.is_stuck && input_line(input, &text);) {
        struct reader line = scan_trim(reader_of(text));
        const char *problem = read_line(&parser, line);
        if (!problem)
            continue;
        if (parser.is_stuck && !graph->rows)
            return error_advise(
                error_new("%s, line %" PRIu64 ": %s", input->path, input->line, problem),
                "If the file is damaged, copy or make it again.");
        if (parser.is_stuck) {
            note_stop(graph, input->line, problem);
        } else {
            input_reject_line(input, problem);
            graph_note_damage(graph,
                              input->ends_mid_line ? "it is cut off" : "a line cannot be read");
            lose_track(&parser, line);
        }
    }
    if (parser.target || parser.awaits_totals)
        graph_note_damage(graph, "it is cut off");
    return NULL;
}
