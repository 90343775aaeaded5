#include "formats/exports/pprof_mappings.h"

#include "binary/image.h"

#define PAGE_BYTES UINT64_C(4096)
#define SLOT_BYTES (UINT64_C(1) << 32)

struct range {
    uint64_t first;
    uint64_t last;
};

// By module, for free().
static struct range *find_ranges(const struct profile *profile)
{
    struct range *ranges = ALLOCATE(struct range, arrlenu(profile->modules));
    for (size_t id = 0; id < arrlenu(profile->modules); id++)
        ranges[id].first = UINT64_MAX;
    array_each (frame, profile->frames) {
        struct range *range = &ranges[frame->module];
        range->first = MINIMUM(range->first, frame->address);
        range->last = MAXIMUM(range->last, frame->address);
    }
    return ranges;
}

// Without the file, offsets are taken to equal addresses, as most linkers make them in all but
// position-dependent programs.
static struct pprof_placement place(const struct profile *profile, module_id id, struct range range)
{
    const struct module *module = &profile->modules[id];
    bool is_in_file = module->kind != MODULE_KERNEL && module->kind != MODULE_ANONYMOUS;
    struct image *image = module->kind == MODULE_FILE ? image_open(module->path) : NULL;
    const struct image_segment *segments =
        image && image_matches(image, module) ? image->segments : NULL;
    uint64_t address_less_offset = 0;
    array_each (segment, segments) {
        if (segment->is_code && range.first - segment->address < segment->file_size) {
            address_less_offset = segment->address - segment->file_offset;
            range = (struct range){segment->address,
                                   MAXIMUM(range.last, segment->address + segment->file_size - 1)};
            break;
        }
    }
    image_destroy(image);
    uint64_t start = range.first - range.first % PAGE_BYTES;
    uint64_t limit = MINIMUM(range.last | (PAGE_BYTES - 1), UINT64_MAX - 1) + 1;
    return (struct pprof_placement){id, 0, start, limit,
                                    is_in_file ? start - address_less_offset : 0};
}

// The heaviest module that is no library, or else the heaviest.
static module_id find_program(const struct profile *profile, const struct cost *costs)
{
    module_id best = 0;
    unsigned __int128 best_rank = 0;
    for (module_id id = 1; id < arrlenu(profile->modules); id++) {
        const char *name = module_name(&profile->modules[id]);
        bool is_program = costs[id].total && *name != '[' && !strstr(name, ".so");
        unsigned __int128 rank = (unsigned __int128)is_program << 64 | costs[id].total;
        if (rank > best_rank && profile->modules[id].kind != MODULE_MARKERS) {
            best = id;
            best_rank = rank;
        }
    }
    return best;
}

struct pprof_placement *pprof_place_modules(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &analysis->index->by_module);
    AUTO_FREE struct range *ranges = find_ranges(profile);
    module_id program = find_program(profile, costs);
    struct pprof_placement *placements = NULL;
    if (program)
        arrput(placements, place(profile, program, ranges[program]));
    for (module_id id = 1; id < arrlenu(profile->modules); id++) {
        if (id == program || !costs[id].total || profile->modules[id].kind == MODULE_MARKERS)
            continue;
        struct pprof_placement placement = place(profile, id, ranges[id]);
        // Higher addresses are those of a process or the kernel already, and 0 is none.
        if (ranges[id].last && placement.limit <= SLOT_BYTES)
            placement.bias = arrlenu(placements) * SLOT_BYTES;
        placement.start += placement.bias;
        placement.limit += placement.bias;
        arrput(placements, placement);
    }
    return placements;
}
