// A formula is parsed by recursive descent into steps for a stack machine.
#include "base/formula.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/array.h"

enum operation {
    PUSH_NUMBER,
    PUSH_NAME,
    NEGATE,
    ABSOLUTE,
    ADD,
    SUBTRACT,
    TIMES,
    OVER,
    LEAST,
    MOST
};

struct formula_step {
    enum operation operation;
    uint32_t name;
    double number;
};

static const struct function {
    const char *name;
    enum operation operation;
    int argument_count;
} functions[] = {{"min", LEAST, 2}, {"max", MOST, 2}, {"abs", ABSOLUTE, 1}};

// From the loosest binding to the tightest.
static const struct {
    const char *signs;
    enum operation operations[2];
} levels[] = {{"+-", {ADD, SUBTRACT}}, {"*/", {TIMES, OVER}}};

struct parser {
    struct formula *formula;
    const char *next;
    int nesting;
};

struct error *formula_error_at(const struct formula *formula, size_t offset, const char *format,
                               ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *problem = memory_format_list(format, arguments);
    va_end(arguments);
    size_t column = 1;
    for (size_t i = 0; i < offset; i++)
        column += (formula->text[i] & 0xc0) != 0x80;
    struct error *error = error_usage("%s, at column %zu of the formula", problem, column);
    error->excerpt = memory_copy_string(formula->text);
    error->spot = offset;
    return error;
}

static size_t offset_of(const struct parser *parser)
{
    return (size_t)(parser->next - parser->formula->text);
}

static struct error *expected(const struct parser *parser, const char *what)
{
    return formula_error_at(parser->formula, offset_of(parser), "%s is missing", what);
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool take(struct parser *parser, char sign)
{
    parser->next = skip_spaces(parser->next);
    bool is_there = *parser->next == sign;
    parser->next += is_there;
    return is_there;
}

static void emit(struct parser *parser, enum operation operation)
{
    arrput(parser->formula->steps, (struct formula_step){operation});
}

static bool starts_name(char character)
{
    return isalpha((unsigned char)character) || character == '_';
}

// A hyphen before a letter is part of a name, as in cache-misses; any other subtracts.
static const char *skip_word(const char *text)
{
    while (isalnum((unsigned char)*text) || (*text && strchr("_.:", *text)) ||
           (*text == '-' && starts_name(text[1])))
        text++;
    return text;
}

// The rest of pmu/terms/modifiers. Divisions never look so, as an operand must follow the second.
static const char *skip_terms(const char *text)
{
    if (*text != '/')
        return text;
    const char *end = text + 1 + strcspn(text + 1, "/ \t()*+");
    if (*end != '/' || end == text + 1)
        return text;
    end += 1 + strspn(end + 1, "ukhp");
    return strchr("+-*/),", *skip_spaces(end)) ? end : text;
}

static void push_name(struct parser *parser, const char *start, size_t size)
{
    struct formula *formula = parser->formula;
    struct formula_name name = {memory_copy_text(start, size), offset_of(parser)};
    uint32_t index = 0;
    while (index < arrlenu(formula->names) && strcmp(formula->names[index].text, name.text) != 0)
        index++;
    if (index == arrlenu(formula->names))
        arrput(formula->names, name);
    else
        free(name.text);
    arrput(formula->steps, ((struct formula_step){PUSH_NAME, index}));
}

static struct error *parse_level(struct parser *parser, size_t level);

static struct error *parse_call(struct parser *parser, size_t name_size)
{
    const struct function *function = functions;
    for (; function < functions + COUNT_OF(functions); function++)
        if (name_size == strlen(function->name) &&
            strncasecmp(parser->next, function->name, name_size) == 0)
            break;
    if (function == functions + COUNT_OF(functions))
        return error_advise(formula_error_at(parser->formula, offset_of(parser),
                                             "there is no function '%.*s'", (int)name_size,
                                             parser->next),
                            "There are min(a, b), max(a, b) and abs(a). To multiply, write *.");
    parser->next = skip_spaces(parser->next + name_size) + 1;
    for (int i = 0; i < function->argument_count; i++) {
        if (i && !take(parser, ','))
            return expected(parser, "a comma with a second argument");
        TRY(parse_level(parser, 0));
    }
    emit(parser, function->operation);
    return take(parser, ')') ? NULL : expected(parser, "a closing parenthesis");
}

static struct error *parse_quoted(struct parser *parser)
{
    const char *start = parser->next + 1;
    const char *end = strchr(start, *parser->next);
    if (!end)
        return formula_error_at(parser->formula, offset_of(parser), "a quote is never closed");
    push_name(parser, start, (size_t)(end - start));
    parser->next = end + 1;
    return NULL;
}

static struct error *parse_number(struct parser *parser)
{
    char *end;
    double number = strtod(parser->next, &end);
    if (end == parser->next || !isfinite(number))
        return formula_error_at(parser->formula, offset_of(parser), "a number is %s",
                                end == parser->next ? "malformed" : "too large");
    arrput(parser->formula->steps, ((struct formula_step){PUSH_NUMBER, .number = number}));
    parser->next = end;
    return NULL;
}

static struct error *parse_operand(struct parser *parser)
{
    bool is_negative = false;
    while (take(parser, '-'))
        is_negative = !is_negative;
    const char *start = parser->next;
    if (take(parser, '(')) {
        TRY(parse_level(parser, 0));
        if (!take(parser, ')'))
            return expected(parser, "a closing parenthesis");
    } else if (*start == '"' || *start == '\'') {
        TRY(parse_quoted(parser));
    } else if (isdigit((unsigned char)*start) || *start == '.') {
        TRY(parse_number(parser));
    } else if (!starts_name(*start)) {
        return expected(parser, "a number or a name");
    } else if (*skip_spaces(skip_word(start)) == '(') {
        TRY(parse_call(parser, (size_t)(skip_word(start) - start)));
    } else {
        const char *end = skip_terms(skip_word(start));
        push_name(parser, start, (size_t)(end - start));
        parser->next = end;
    }
    if (is_negative)
        emit(parser, NEGATE);
    return NULL;
}

static struct error *parse_level(struct parser *parser, size_t level)
{
    if (level == COUNT_OF(levels))
        return parse_operand(parser);
    if (level == 0 && ++parser->nesting > FORMULA_MAX_NESTING)
        return formula_error_at(parser->formula, offset_of(parser),
                                "parentheses nest more than %d deep", FORMULA_MAX_NESTING - 1);
    TRY(parse_level(parser, level + 1));
    for (bool is_first; (is_first = take(parser, levels[level].signs[0])) ||
                        take(parser, levels[level].signs[1]);) {
        TRY(parse_level(parser, level + 1));
        emit(parser, levels[level].operations[!is_first]);
    }
    parser->nesting -= level == 0;
    return NULL;
}

static struct error *parse_definition(struct parser *parser)
{
    struct formula *formula = parser->formula;
    if (starts_name(*parser->next))
        parser->next = skip_word(parser->next);
    formula->name = memory_copy_text(formula->text, offset_of(parser));
    if (!*formula->name || !take(parser, '='))
        return error_advise(expected(parser, *formula->name ? "an = after the name" : "a name"),
                            "Write NAME = EXPRESSION, as in `cpi = cycles / instructions`.");
    formula->expression = skip_spaces(parser->next);
    TRY(parse_level(parser, 0));
    if (*parser->next == ')')
        return formula_error_at(formula, offset_of(parser), "a parenthesis was never opened");
    if (*parser->next)
        return error_advise(expected(parser, "one of + - * /"),
                            "A name with other characters goes between quotes.");
    return NULL;
}

struct error *formula_parse(const char *definition, struct formula *formula)
{
    *formula = (struct formula){0};
    definition = skip_spaces(definition);
    size_t size = strlen(definition);
    while (size && isspace((unsigned char)definition[size - 1]))
        size--;
    if (size > FORMULA_MAX_BYTES)
        return error_advise(error_usage("a formula is longer than %d bytes", FORMULA_MAX_BYTES),
                            "Split it: a formula can use those before it.");
    formula->text = memory_copy_text(definition, size);
    // Lists of formulas have one on each line.
    for (size_t i = 0; i < size; i++)
        if (isspace((unsigned char)formula->text[i]))
            formula->text[i] = ' ';
    struct error *error = parse_definition(&(struct parser){formula, formula->text});
    if (error)
        formula_deinit(formula);
    return error;
}

struct error *formula_append(char ***definitions, const char *definition)
{
    CLEANUP(formula_deinit) struct formula formula;
    TRY(formula_parse(definition, &formula));
    arrput(*definitions, memory_copy_string(formula.text));
    return NULL;
}

static struct formula_value combine(enum operation operation, struct formula_value left,
                                    struct formula_value right)
{
    double a = left.number;
    double b = right.number;
    unsigned marks = left.marks | right.marks;
    if (isnan(a) || isnan(b))
        return (struct formula_value){NAN, marks};
    if (operation == OVER && b == 0)
        return (struct formula_value){NAN, marks | FORMULA_DIVIDED_BY_ZERO};
    double result = operation == ADD        ? a + b
                    : operation == SUBTRACT ? a - b
                    : operation == TIMES    ? a * b
                    : operation == OVER     ? a / b
                    : operation == LEAST    ? MINIMUM(a, b)
                                            : MAXIMUM(a, b);
    return (struct formula_value){isfinite(result) ? result : NAN, marks};
}

struct formula_value formula_evaluate(const struct formula *formula,
                                      const struct formula_value *values, const uint32_t *slots)
{
    // Each nesting holds at most a first argument, a sum and a product while it goes deeper.
    struct formula_value stack[3 * FORMULA_MAX_NESTING + 1];
    struct formula_value top = {NAN};
    size_t depth = 0;
    array_each (step, formula->steps) {
        if (step->operation == PUSH_NUMBER || step->operation == PUSH_NAME) {
            stack[depth++] = top;
            top = step->operation == PUSH_NUMBER ? (struct formula_value){step->number}
                                                 : values[slots ? slots[step->name] : step->name];
        } else if (step->operation == NEGATE || step->operation == ABSOLUTE) {
            top.number = step->operation == NEGATE || top.number < 0 ? 0 - top.number : top.number;
        } else if (depth) {
            top = combine(step->operation, stack[--depth], top);
        }
    }
    return top;
}

void formula_deinit(struct formula *formula)
{
    free(formula->text);
    free(formula->name);
    array_each (name, formula->names)
        free(name->text);
    arrfree(formula->names);
    arrfree(formula->steps);
    *formula = (struct formula){0};
}
