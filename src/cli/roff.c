#include "cli/roff.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/version.h"

enum { LINE_WIDTH = 60 }; // of the source, which is broken at the next space

// Left alone, these become typographic marks, which a shell does not take.
static const char *const escapes[128] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
    ['~'] = "\\(ti", ['^'] = "\\(ha", ['"'] = "\\(dq",
};

static void put_character(char character, bool starts_line, FILE *out)
{
    const char *escape = isascii(character) ? escapes[(unsigned char)character] : NULL;
    if (starts_line && character == '.')
        fputs("\\&", out);
    if (escape)
        fputs(escape, out);
    else
        fputc(character, out);
}

static void put_text(const char *text, FILE *out)
{
    for (; *text; text++)
        put_character(*text, false, out);
}

static void put_capitals(const char *text, FILE *out)
{
    for (; *text; text++)
        put_character((char)toupper((unsigned char)*text), false, out);
}

void roff_heading(const char *name, const char *summary, const char *date, FILE *out)
{
    fputs(".TH ", out);
    put_capitals(name, out);
    fprintf(out, " 1 %s \"dogfish %s\" \"Dogfish Manual\"\n", date, dogfish_version);
    fputs(".nh\n.ad l\n.SH NAME\n", out);
    put_text(name, out);
    fprintf(out, " \\- %c", tolower((unsigned char)*summary));
    roff_text(summary + 1, out);
}

void roff_section(const char *title, FILE *out)
{
    fputs(".SH ", out);
    put_capitals(title, out);
    fputc('\n', out);
}

void roff_subsection(const char *title, FILE *out)
{
    fputs(".SS ", out);
    put_text(title, out);
    fputc('\n', out);
}

// Words in capitals stand for something else, and are set in italics.
void roff_synopsis(const char *subcommand, const char *usage, FILE *out)
{
    fprintf(out, ".B dogfish%s%s\n", subcommand ? " " : "", subcommand ? subcommand : "");
    for (char font = 'R'; *usage; usage++) {
        bool is_literal = islower((unsigned char)*usage) || *usage == '-';
        char wanted = isupper((unsigned char)*usage) ? 'I' : is_literal ? 'B' : 'R';
        if (wanted != font)
            fprintf(out, "\\f%c", font = wanted);
        put_character(*usage, false, out);
    }
    fputs("\\fR\n", out);
}

void roff_text(const char *text, FILE *out)
{
    bool is_quoting = false;
    for (size_t column = 0; *text; text++) {
        if (*text == '\n' || (*text == ' ' && column > LINE_WIDTH)) {
            fputc('\n', out);
            text += strspn(text + 1, " ");
            column = 0;
        } else if (*text == '`') {
            is_quoting = !is_quoting;
            fputs(is_quoting ? "\\fB" : "\\fR", out);
            column += 3;
        } else {
            put_character(*text, column++ == 0, out);
        }
    }
    fputc('\n', out);
}

void roff_paragraph(const char *text, FILE *out)
{
    fputs(".PP\n", out);
    roff_text(text, out);
}

void roff_entry(const char *name, const char *argument, const char *help, FILE *out)
{
    fputs(".TP 11\n\\fB", out);
    put_text(name, out);
    if (argument) {
        fputs("\\fR \\fI", out);
        put_text(argument, out);
    }
    fputs("\\fR\n", out);
    roff_text(help, out);
}

void roff_examples(const char *lines, FILE *out)
{
    fputs(".EX\n", out);
    while (*lines) {
        lines += strspn(lines, " ");
        for (const char *start = lines; *lines && *lines != '\n'; lines++)
            put_character(*lines, lines == start, out);
        lines += *lines == '\n';
        fputc('\n', out);
    }
    fputs(".EE\n", out);
}
