// Fixtures that are read from the text of another tool's file.
#pragma once

#include "fixture.h"
#include "formats/input/importer.h"

// Deinit the fixture after an error too.
struct error *fixture_read(struct fixture *fixture, struct bytes file);
// The text must open as that format.
void fixture_read_text(struct fixture *fixture, const char *format, const char *text);
// The message of the remark with that id, or "".
const char *fixture_remark(const struct fixture *fixture, const char *id);
// Mutates the text `count` times. What opens must answer queries. Returns how many did.
size_t fixture_read_mutations(const char *text, size_t count);
