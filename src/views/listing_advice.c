// The advice of a listing: the pieces that are about its function, and the rows that get a "!".
#include "base/array.h"
#include "views/advice_rows.h"
#include "views/listing.h"

// The level of an inline chain that is in `function`, or NULL.
static const struct location *find_level(const struct names *names, location_id location,
                                         function_id function)
{
    for (; location; location = names->locations[location].inlined_at)
        if (names->locations[location].function == function)
            return &names->locations[location];
    return NULL;
}

static void mark_rows(struct listing *listing, struct advice_place place,
                      const struct location *level, uint32_t piece)
{
    array_each (line, listing->lines)
        if (listing->files[line->file].name == level->file && line->number == level->line)
            arrput(line->tally.advice, piece);
    array_each (row, listing->instructions) {
        const struct code *code = listing->blocks[row->block].code;
        if (code->module == place.module &&
            place.address - (code->address + row->offset) < row->decoded.size)
            arrput(row->tally.advice, piece);
    }
}

void listing_add_advice(struct listing *listing, const struct advice *list)
{
    const struct names *names = &listing->analysis->index->profile->names;
    advice_rows_begin(&listing->advice, ADVICE_WITH_EVIDENCE);
    array_each (advice, list) {
        const struct location *level = find_level(names, advice->place.location, listing->function);
        if (!level)
            continue;
        mark_rows(listing, advice->place, level, (uint32_t)table_row_count(&listing->advice));
        advice_rows_add(&listing->advice, listing->analysis, advice);
    }
}
