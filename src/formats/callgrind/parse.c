// The text of the Callgrind Format Specification, version 1, as its writers really produce it.
#include <inttypes.h>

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

static string_id intern_rest(struct parser *parser, struct reader text)
{
    scan_blanks(&text);
    size_t size = text.left ? strnlen((const char *)text.next, text.left) : 0;
    return size ? intern_bytes(&parser->graph->strings, text.next, size) : 0;
}

static void note_damage(struct call_graph *graph, const char *words)
{
    graph->damage = graph->damage ? graph->damage : intern_string(&graph->strings, words);
}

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
            map_put(&parser->aliases[space], alias, intern_rest(parser, *line) + 1);
        // An empty name looks like a reference, and only a function must have a name.
        uint64_t known = map_get(&parser->aliases[space], alias);
        if (!known && space == FUNCTIONS)
            return "a function has a number that no earlier line gave a name";
        parser->names[slot] = known ? (string_id)(known - 1) : 0;
    } else {
        parser->names[slot] = intern_rest(parser, *line);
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

static const char *read_events(struct parser *parser, struct reader *line)
{
    struct call_graph *graph = parser->graph;
    array_clear(parser->columns);
    memset(parser->sums, 0, sizeof parser->sums);
    for (struct reader word; (word = scan_word(line)).left;) {
        string_id name = intern_rest(parser, word);
        const struct graph_event *event = graph_find_event(graph, graph_text(graph, name));
        size_t id = event ? (size_t)(event - graph->events) : arrlenu(graph->events);
        if (id == GRAPH_MOST_EVENTS || arrlenu(parser->columns) == GRAPH_MOST_EVENTS)
            return "there are more than 64 events";
        if (!name)
            return "an event has no name";
        if (!event)
            arrput(graph->events, (struct graph_event){name});
        arrput(parser->columns, (uint32_t)id);
    }
    return arrlenu(parser->columns) ? NULL : "`events:` names none";
}

static const char *read_event(struct parser *parser, struct reader *line)
{
    struct reader definition = scan_until(line, ':');
    struct graph_formula formula = {intern_rest(parser, scan_until(&definition, '='))};
    formula.text = intern_rest(parser, definition);
    if (!formula.name || !formula.text || map_get(&parser->formulas, formula.name))
        return NULL;
    map_put(&parser->formulas, formula.name, true);
    arrput(parser->graph->formulas, formula);
    return parser->formulas.count > GRAPH_MOST_EVENTS ? "there are more than 64 events" : NULL;
}

static const char *read_positions(struct parser *parser, struct reader *line)
{
    memset(parser->has_position, 0, sizeof parser->has_position);
    for (struct reader word; (word = scan_word(line)).left;) {
        if (scan_equals(word, "instr") || scan_equals(word, "addr"))
            parser->has_position[POSITION_INSTRUCTION] = true;
        else if (scan_equals(word, "bb"))
            parser->has_position[POSITION_BLOCK] = true;
        else if (scan_equals(word, "line"))
            parser->has_position[POSITION_LINE] = true;
        else
            return "a position is not instr, bb or line";
    }
    return NULL;
}

static const char *read_totals(struct parser *parser, struct reader *line)
{
    for (size_t i = 0; i < arrlenu(parser->columns) && scan_blanks(line); i++)
        if (scan_number(line) != parser->sums[i] && parser->function)
            note_damage(parser->graph, "its costs do not add up to its line `totals:`");
    memset(parser->sums, 0, sizeof parser->sums);
    parser->awaits_totals = false;
    return NULL;
}

static void read_own_description(struct parser *parser, struct reader type, struct reader text)
{
    struct call_graph *graph = parser->graph;
    if (scan_equals(type, GRAPH_ABOUT_UNIT))
        graph->unit = intern_rest(parser, text);
    if (scan_equals(type, GRAPH_ABOUT_COUNTS))
        graph->has_unsure_counts |= !scan_equals(text, GRAPH_COUNTS_ARE_EXACT);
    if (scan_equals(type, GRAPH_ABOUT_COSTS) && arrlenu(graph->comments) < GRAPH_MOST_COMMENTS)
        arrput(graph->comments, intern_rest(parser, text));
}

static const char *read_description(struct parser *parser, struct reader *line)
{
    static const char *const caches[] = {"I1 cache", "D1 cache", "LL cache"};
    struct reader type = scan_until(line, ':');
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        if (scan_equals(type, caches[i]))
            parser->graph->caches[i] = intern_rest(parser, *line);
    scan_blanks(line);
    if (scan_equals(type, "Trigger") && scan_equals(*line, "Program termination"))
        arrput(parser->graph->ended_pids, parser->thread.pid);
    if (parser->is_own)
        read_own_description(parser, type, *line);
    return NULL;
}

static const char *read_version(UNUSED struct parser *parser, struct reader *line)
{
    return scan_number(line) > 1 ? "the format's version is above 1" : NULL;
}

static const char *read_creator(struct parser *parser, struct reader *line)
{
    parser->graph->creator = intern_rest(parser, *line);
    struct reader tool = scan_until(line, '-');
    parser->is_own = scan_equals(tool, GRAPH_OWN_CREATOR);
    parser->writes_totals = parser->is_own || scan_equals(tool, "callgrind");
    return NULL;
}

static const char *read_command(struct parser *parser, struct reader *line)
{
    parser->thread.command = intern_rest(parser, *line);
    parser->function = 0;
    return NULL;
}

static const char *read_pid(struct parser *parser, struct reader *line)
{
    parser->thread.pid = (uint32_t)scan_number(line);
    parser->function = 0;
    return NULL;
}

static const char *read_thread(struct parser *parser, struct reader *line)
{
    parser->thread.number = (uint32_t)scan_number(line);
    parser->function = 0;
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

static const struct {
    const char *key;
    const char *(*read)(struct parser *parser, struct reader *line);
} header_lines[] = {
    {"events", read_events},   {"event", read_event},      {"positions", read_positions},
    {"totals", read_totals},   {"desc", read_description}, {"version", read_version},
    {"creator", read_creator}, {"cmd", read_command},      {"pid", read_pid},
    {"thread", read_thread},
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
    if (key.left && scan_take(&line, ':')) {
        scan_blanks(&line);
        for (size_t i = 0; i < COUNT_OF(header_lines); i++)
            if (scan_equals(key, header_lines[i].key))
                return get_stuck(parser, header_lines[i].read(parser, &line));
        return NULL;
    }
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
            note_damage(graph, input->ends_mid_line ? "it is cut off" : "a line cannot be read");
            lose_track(&parser, line);
        }
    }
    if (parser.target || parser.awaits_totals)
        note_damage(graph, "it is cut off");
    return NULL;
}

// The marker line is optional, so this also takes a header that names events, or their writer.
bool graph_recognizes(struct bytes head)
{
    for (struct reader rest = reader_of(head); rest.left;) {
        struct reader line = scan_trim(scan_line(&rest));
        if (scan_equals(line, "# callgrind format"))
            return true;
        if (!line.left || scan_peek(&line) == '#' || scan_peek(&line) == '=')
            continue;
        struct reader key = scan_key(&line);
        if (!key.left || !scan_take(&line, ':'))
            return false;
        scan_blanks(&line);
        if (scan_equals(key, "events"))
            return scan_is_letter(scan_peek(&line));
        if ((scan_equals(key, "creator") && scan_equals(scan_key(&line), "callgrind")) ||
            (scan_equals(key, "desc") && scan_equals(scan_until(&line, ':'), "I1 cache")))
            return true;
    }
    return false;
}
