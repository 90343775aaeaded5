#include "capture/calls/tally.h"

#include <math.h>

#include "binary/debug_file.h"
#include "binary/debug_info.h"

static frame_id add_frame(struct catalog *catalog, struct rule_source *source, uint64_t address)
{
    struct frame frame = {address, catalog_module_id(catalog, source), .is_only_named = true};
    arrput(catalog->profile->frames, frame);
    return (frame_id)arrlenu(catalog->profile->frames) - 1;
}

void tally_begin(struct module_tally *tally, struct catalog *catalog)
{
    struct board_shape shape = tally->patched.shape;
    tally->taken = ALLOCATE(uint64_t, (size_t)shape.function_count + shape.key_count);
    tally->callers = ALLOCATE(frame_id, shape.key_count + 1);
    tally->first_row = (uint32_t)arrlenu(catalog->profile->call_entries);
    array_each (entry, tally->patched.entries) {
        frame_id frame = add_frame(catalog, tally->patched.code.source, entry->address);
        arrput(catalog->profile->call_entries, ((struct call_entry){frame, entry->state}));
    }
}

static uint64_t take(struct module_tally *tally, uint32_t counter)
{
    uint64_t before = tally->taken[counter];
    uint64_t sum = board_sum(&tally->patched.board, counter);
    tally->taken[counter] = MAXIMUM(before, sum);
    return tally->taken[counter] - before;
}

static frame_id add_caller(struct catalog *catalog, const struct address_space *space,
                           uint64_t return_address)
{
    const struct mapping *mapping = address_space_find(space, return_address - 1);
    if (!mapping || mapping->source->original)
        return 0;
    return add_frame(catalog, mapping->source, return_address - 1 - mapping->bias);
}

static void read_counters(struct module_tally *tally, struct catalog *catalog, bool keeps)
{
    const struct board *board = &tally->patched.board;
    uint32_t function_count = board->shape.function_count;
    for (uint32_t counter = 0; counter < function_count + board->shape.key_count; counter++) {
        bool has_caller = counter >= function_count;
        uint64_t key = has_caller ? board_key(board, counter - function_count) : 0;
        uint64_t function = has_caller ? key % (1U << BOARD_FUNCTION_BITS) : counter;
        uint64_t count =
            (key || !has_caller) && function < function_count ? take(tally, counter) : 0;
        if (!count || !keeps)
            continue;
        struct call_count row = {tally->first_row + (uint32_t)function, .count = count};
        if (has_caller) {
            frame_id *caller = &tally->callers[counter - function_count];
            if (!*caller)
                *caller = add_caller(catalog, &tally->space, key >> BOARD_FUNCTION_BITS);
            row.caller = *caller;
        }
        arrput(catalog->profile->call_counts, row);
    }
}

static uint32_t row_of(const struct module_tally *tally, const struct entry *entry)
{
    return tally->first_row + (uint32_t)(entry - tally->patched.entries);
}

// The target can write anything into a counter.
static uint64_t round_up(double number)
{
    return (uint64_t)fmin(ceil(number), 0x1p62);
}

void tally_read(struct module_tally *tally, struct catalog *catalog, struct rotation *rotation,
                bool keeps)
{
    struct call_count **rows = &catalog->profile->call_counts;
    read_counters(tally, catalog, keeps);
    array_each (each, tally->switches) {
        struct estimate estimate = rotation_take(rotation, (*each)->rotor);
        // Even one that was always on may miss the calls of the moment in which it came in.
        struct call_count row = {
            row_of(tally, (*each)->entry),
            .count = round_up(estimate.calls),
            .deviation = round_up(fmax(sqrt(estimate.variance), 1)),
            .bias = round_up(estimate.bias),
        };
        if (keeps && (row.count || row.deviation > 1))
            arrput(*rows, row);
    }
    array_each (entry, tally->patched.entries)
        if (keeps && entry->address >= tally->missed_start && entry->address < tally->missed_end)
            arrput(*rows, ((struct call_count){row_of(tally, entry), .has_missed = true}));
    tally->missed_end = 0;
}

void tally_note_missed(struct module_tally *tally, const struct mapping *code)
{
    uint64_t start = code->start - code->bias;
    tally->missed_start = tally->missed_end ? MINIMUM(tally->missed_start, start) : start;
    tally->missed_end = MAXIMUM(tally->missed_end, code->end - code->bias);
}

void tally_add_inlined(const struct module_tally *tally, struct catalog *catalog)
{
    // An image of its own, as the namer is reading the debug info of the catalog's.
    struct rule_source *source = tally->patched.code.source;
    struct image *image = image_open_in(source->image->roots, source->image->path);
    struct debug_info *info =
        image && image_matches(image, source->module) ? debug_info_open(image) : NULL;
    if (!info) {
        image_destroy(image);
        image = debug_file_find(source->module, source->image, source->debug_folders);
        info = debug_info_open(image);
    }
    AUTO_ARRAY uint64_t *addresses = debug_info_list_inlined(info);
    array_each (address, addresses)
        add_frame(catalog, source, *address);
    debug_info_close(info);
    image_destroy(image);
}

void tally_destroy(struct module_tally *tally)
{
    if (!tally)
        return;
    array_each (each, tally->switches)
        switch_destroy(*each);
    arrfree(tally->switches);
    patcher_deinit(&tally->patched);
    address_space_deinit(&tally->space);
    free(tally->heat);
    free(tally->taken);
    free(tally->callers);
    free(tally);
}
