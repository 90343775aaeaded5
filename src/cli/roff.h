// Writes the parts of a manual page in the macros of man(7). Texts are those of the help: ASCII,
// with commands between backquotes.
#pragma once

#include <stdio.h>

// Starts a page of section 1.
void roff_heading(const char *name, const char *summary, const char *date, FILE *out);
void roff_section(const char *title, FILE *out);
void roff_subsection(const char *title, FILE *out);
// `subcommand` may be NULL.
void roff_synopsis(const char *subcommand, const char *usage, FILE *out);
// The first paragraph of a section.
void roff_text(const char *text, FILE *out);
// A later one.
void roff_paragraph(const char *text, FILE *out);
// An item of a list. `argument` may be NULL.
void roff_entry(const char *name, const char *argument, const char *help, FILE *out);
// Lines that are kept as they are.
void roff_examples(const char *lines, FILE *out);
