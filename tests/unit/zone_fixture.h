// Adds marks written as text to any fixture, before its first query:
//
//     10 begin update thread=2, 15 value queue is=2.5, 20 end update thread=2, 30 frame -
//
// That is the time in nanoseconds, what was marked, and its name. Commas part the marks.
#pragma once

#include "heap_fixture.h"

void zone_fixture_add(struct fixture *fixture, const char *marks);
// Adds it if it is new.
mark_name_id zone_fixture_name(struct fixture *fixture, enum mark_kind kind, const char *name);
