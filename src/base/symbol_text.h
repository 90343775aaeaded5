// The names of functions as people read and type them. C++ and Rust names run to thousands of
// characters, of which the last scope or two tell the most. Any thread may call.
#pragma once

#include "base/buffer.h"

// A C++ name without default template arguments, the standard library's inline namespaces and ABI
// tags, and with `std::string` and its kin. Other names stay as they are. For free().
char *symbol_make_readable(const char *name);
// Whether the name or its readable form holds `text`, in any case.
bool symbol_holds(const char *name, const char *text);

// Appends a printable name in at most `width` columns. Template arguments give way first
// (`std::vector<…>::push_back`), then parameters, then outer scopes, then the middle.
void symbol_append_fitted(struct buffer *out, const char *name, size_t width);
// The same for its readable form.
void symbol_append_short(struct buffer *out, const char *name, size_t width);
// The name with only template arguments given way, so it may still be too wide. For free().
char *symbol_fold_towards(const char *name, size_t width);
// Appends it with "…" for all template arguments.
void symbol_append_folded(struct buffer *out, const char *name);

bool symbol_has_ellipsis(const char *pattern);
// Whether `pattern` is the name, with "…" or "..." for any parts of it. That holds for all that the
// functions above make of a name, or else of its readable form.
bool symbol_fits_pattern(const char *name, const char *pattern);
// Whether `typed` is the name, short of any lists of template arguments or parameters.
bool symbol_is_short_for(const char *name, const char *typed);
// The same, where outer scopes may be left out too.
bool symbol_is_short_for_end(const char *name, const char *typed);

// Cuts `.isra.0`, `.cold` and the like off: the compiler's copies and parts of a function are that
// function.
void symbol_drop_clone_suffixes(char *symbol);
// How much of "Shape::area(int) const" is "Shape::area".
size_t symbol_size_without_parameters(const char *name);
// A token is a word or one other byte. Brackets that open and close nothing are part of a token.
size_t symbol_token_size(const char *at);
