// The lines of a callgrind file that have the form "KEY: VALUE".
#include "formats/callgrind/parser.h"

static const char *read_events(struct parser *parser, struct reader *line)
{
    struct call_graph *graph = parser->graph;
    array_clear(parser->columns);
    memset(parser->sums, 0, sizeof parser->sums);
    for (struct reader word; (word = scan_word(line)).left;) {
        string_id name = parser_intern_rest(parser, word);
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
    struct graph_formula formula = {parser_intern_rest(parser, scan_until(&definition, '='))};
    formula.text = parser_intern_rest(parser, definition);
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
            graph_note_damage(parser->graph, "its costs do not add up to its line `totals:`");
    memset(parser->sums, 0, sizeof parser->sums);
    parser->awaits_totals = false;
    return NULL;
}

static void read_own_description(struct parser *parser, struct reader type, struct reader text)
{
    struct call_graph *graph = parser->graph;
    if (scan_equals(type, GRAPH_ABOUT_UNIT))
        graph->unit = parser_intern_rest(parser, text);
    if (scan_equals(type, GRAPH_ABOUT_COUNTS))
        graph->has_unsure_counts |= !scan_equals(text, GRAPH_COUNTS_ARE_EXACT);
    if (scan_equals(type, GRAPH_ABOUT_COSTS) && arrlenu(graph->comments) < GRAPH_MOST_COMMENTS)
        arrput(graph->comments, parser_intern_rest(parser, text));
}

static const char *read_description(struct parser *parser, struct reader *line)
{
    static const char *const caches[] = {"I1 cache", "D1 cache", "LL cache"};
    struct reader type = scan_until(line, ':');
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        if (scan_equals(type, caches[i]))
            parser->graph->caches[i] = parser_intern_rest(parser, *line);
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
    parser->graph->creator = parser_intern_rest(parser, *line);
    struct reader tool = scan_until(line, '-');
    parser->is_own = scan_equals(tool, GRAPH_OWN_CREATOR);
    parser->writes_totals = parser->is_own || scan_equals(tool, "callgrind");
    return NULL;
}

static const char *read_command(struct parser *parser, struct reader *line)
{
    parser->thread.command = parser_intern_rest(parser, *line);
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
    const char *(*read)(struct parser *parser, struct reader *line);
} header_lines[] = {
    {"events", read_events},   {"event", read_event},      {"positions", read_positions},
    {"totals", read_totals},   {"desc", read_description}, {"version", read_version},
    {"creator", read_creator}, {"cmd", read_command},      {"pid", read_pid},
    {"thread", read_thread},
};

const char *parser_read_header(struct parser *parser, struct reader key, struct reader *line)
{
    scan_blanks(line);
    for (size_t i = 0; i < COUNT_OF(header_lines); i++)
        if (scan_equals(key, header_lines[i].key))
            return header_lines[i].read(parser, line);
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
