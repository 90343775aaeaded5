#include "symbolize/python_definitions.h"

#include <ctype.h>

#include "base/array.h"

// Python allows 100 levels, and a perf map's names are cut.
enum { MOST_NAME_BYTES = 1024 };

struct scope {
    size_t indent;
    size_t prefix_size; // of the names in it
};

struct scanner {
    const uint8_t *next;
    const uint8_t *end;
    uint32_t line;
};

static bool is_at(const struct scanner *scanner, const void *text, size_t size)
{
    return (size_t)(scanner->end - scanner->next) >= size && memcmp(scanner->next, text, size) == 0;
}

// Returns 0 at the end.
static uint8_t take(struct scanner *scanner)
{
    if (scanner->next == scanner->end)
        return 0;
    uint8_t byte = *scanner->next++;
    if (byte == '\r' && is_at(scanner, "\n", 1))
        byte = *scanner->next++;
    byte = byte == '\r' ? '\n' : byte;
    scanner->line += byte == '\n';
    return byte;
}

static size_t skip_blanks(struct scanner *scanner)
{
    size_t count = 0;
    while (is_at(scanner, " ", 1) || is_at(scanner, "\t", 1) || is_at(scanner, "\f", 1))
        count = take(scanner) == '\f' ? 0 : count + 1;
    return count;
}

// From after its first quote. Returns false if the end of the line has ended it.
static bool skip_string(struct scanner *scanner, uint8_t quote)
{
    const uint8_t two[] = {quote, quote};
    bool is_long = is_at(scanner, two, sizeof two);
    scanner->next += is_long ? sizeof two : 0;
    for (uint8_t byte; (byte = take(scanner));) {
        if (byte == '\\') {
            take(scanner);
        } else if (byte == quote && (!is_long || is_at(scanner, two, sizeof two))) {
            scanner->next += is_long ? sizeof two : 0;
            return true;
        } else if (byte == '\n' && !is_long) {
            break;
        }
    }
    return false;
}

// To the start of the next logical line. Returns false where the text is not understood.
static bool skip_statement(struct scanner *scanner)
{
    size_t depth = 0;
    bool is_comment = false;
    for (uint8_t byte; (byte = take(scanner)) && (byte != '\n' || depth);) {
        is_comment = byte == '#' || (is_comment && byte != '\n');
        if (is_comment)
            continue;
        if (byte == '\\')
            take(scanner);
        else if ((byte == '"' || byte == '\'') && !skip_string(scanner, byte))
            return false;
        depth += strchr("([{", byte) != NULL;
        depth -= depth && strchr(")]}", byte);
    }
    return true;
}

static struct bytes take_word(struct scanner *scanner)
{
    struct bytes word = {scanner->next};
    for (; scanner->next < scanner->end; scanner->next++, word.size++)
        if (!isalnum(*scanner->next) && *scanner->next != '_' && isascii(*scanner->next))
            break;
    skip_blanks(scanner);
    return word;
}

static bool is_word(struct bytes word, const char *text)
{
    return word.size == strlen(text) && memcmp(word.data, text, word.size) == 0;
}

bool python_list_definitions(struct bytes source, python_definition_handler *handler, void *context)
{
    struct scanner scanner = {source.data, source.data + source.size, 1};
    AUTO_ARRAY struct scope *scopes = NULL;
    AUTO_BUFFER struct buffer name = {0};
    handler(context, "<module>", 1);
    scanner.next += is_at(&scanner, "\xef\xbb\xbf", 3) ? 3 : 0;
    do {
        if (scanner.next == scanner.end)
            return true;
        size_t indent = skip_blanks(&scanner);
        struct bytes keyword = take_word(&scanner);
        while (keyword.size && arrlenu(scopes) && arrlast(scopes).indent >= indent)
            arrpop(scopes);
        keyword = is_word(keyword, "async") ? take_word(&scanner) : keyword;
        if (!is_word(keyword, "def") && !is_word(keyword, "class"))
            continue;
        struct bytes word = take_word(&scanner);
        name.size = arrlenu(scopes) ? arrlast(scopes).prefix_size : 0;
        if (name.size + word.size > MOST_NAME_BYTES)
            return false;
        buffer_append(&name, word.data, word.size);
        handler(context, buffer_text(&name), scanner.line);
        buffer_append_string(&name, is_word(keyword, "def") ? ".<locals>." : ".");
        arrput(scopes, ((struct scope){indent, name.size}));
    } while (skip_statement(&scanner));
    return false;
}

uint32_t python_measure_definition(struct bytes source)
{
    struct scanner scanner = {source.data, source.data + source.size, 1};
    size_t indent = skip_blanks(&scanner);
    uint32_t count = 1;
    for (bool is_code = true; skip_statement(&scanner);) {
        if (is_code)
            count = scanner.line - (scanner.next > source.data && scanner.next[-1] == '\n');
        size_t next_indent = skip_blanks(&scanner);
        if (scanner.next == scanner.end)
            break;
        is_code = !strchr("#\r\n", *scanner.next);
        if (is_code && next_indent <= indent)
            break;
    }
    return count;
}
