// What was recorded, where, and how well.
#pragma once

#include "formats/recording.h"
#include "query/events.h"
#include "views/render.h"

void info_write_text(const struct recording *recording, const struct notice *notices,
                     struct terminal terminal, FILE *out);
void info_write_json(const struct recording *recording, const struct notice *notices,
                     struct json *json);

// Shared by those two.

struct block_events {
    uint64_t starts;
    uint64_t ends;
};

struct block_events info_count_block_events(const struct profile *profile);
// Samples include those of counted events.
uint64_t info_count_of_type(const struct event_numbers *numbers, size_t type);
