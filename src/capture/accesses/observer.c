#include "capture/accesses/observer.h"

#include "capture/accesses/tally.h"
#include "unwind/known_module.h"

enum {
    VISITS_BEFORE_PROBE = 3,
    FEWEST_REPORTED_SAMPLES = 8,
    REPORTED_ONE_IN = 512, // of all samples, at the least
    // At either of these it starts anew, so that what is hot by then gets the room.
    MOST_VISITED = 1 << 18,
    MOST_KEPT = 1 << 14, // points and accesses together
};

struct observed_access {
    module_id module;
    uint64_t address;
    uint64_t reported_samples;
    struct access_tally tally;
};

// An instruction at which samples land.
struct point {
    struct address_probe probe;
    struct observed_access *accesses[PROBE_MOST_ACCESSES]; // of the probe's; NULL until seen
};

void access_observer_deinit(struct access_observer *observer)
{
    struct point *point;
    for (size_t cursor = 0; (point = map_next_pointer(&observer->points, &cursor));) {
        address_probe_deinit(&point->probe);
        free(point);
    }
    array_each (access, observer->accesses)
        free(*access);
    arrfree(observer->accesses);
    map_deinit(&observer->visits);
    map_deinit(&observer->points);
    map_deinit(&observer->by_instruction);
    *observer = (struct access_observer){0};
}

static struct point *make_point(const struct image *image, uint64_t address)
{
    struct point *point = ALLOCATE(struct point, 1);
    array_each (segment, image->segments) {
        if (segment->is_code && address - segment->address < segment->file_size) {
            address_probe_init(&point->probe, image_at(image, segment->address), segment->address,
                               address);
            break;
        }
    }
    return point;
}

// NULL while it has too few samples to be worth decoding.
static struct point *find_point(struct access_observer *observer, const struct known_module *module,
                                uint64_t address)
{
    uint64_t key = access_key(module->id, address);
    struct point *point = map_get_pointer(&observer->points, key);
    if (point || ++*map_slot(&observer->visits, key) <= VISITS_BEFORE_PROBE)
        return point;
    point = make_point(module->rules.image, address);
    map_put_pointer(&observer->points, key, point);
    return point;
}

static struct observed_access *find_access(struct access_observer *observer, module_id module,
                                           struct probed_access probed)
{
    uint64_t key = access_key(module, probed.address);
    struct observed_access *access = map_get_pointer(&observer->by_instruction, key);
    if (access)
        return access;
    access = ALLOCATE(struct observed_access, 1);
    *access = (struct observed_access){module, probed.address, .tally.size = probed.size};
    map_put_pointer(&observer->by_instruction, key, access);
    arrput(observer->accesses, access);
    return access;
}

void access_observer_add(struct access_observer *observer, const struct address_space *space,
                         uint32_t tid, const struct registers *registers)
{
    if (registers->word_size != sizeof(uint64_t))
        return;
    uint64_t pc = registers->values[architecture_roles(registers->word_size).pc];
    const struct mapping *mapping = address_space_find(space, pc);
    if (!mapping || !mapping->source->image)
        return;
    if (observer->visits.count >= MOST_VISITED ||
        observer->points.count + arrlenu(observer->accesses) >= MOST_KEPT)
        access_observer_deinit(observer);
    observer->sample_count++;
    const struct known_module *module = known_module_of(mapping->source);
    struct point *point = module->id ? find_point(observer, module, pc - mapping->bias) : NULL;
    if (!point || !point->probe.accesses)
        return;
    uint64_t values[PROBE_REGISTER_COUNT];
    struct sighting sightings[PROBE_MOST_ACCESSES];
    registers_for_probe(registers, values);
    address_probe_read(&point->probe, values, mapping->bias, sightings);
    for (size_t i = 0; i < arrlenu(point->probe.accesses); i++) {
        if (!sightings[i].has_address)
            continue;
        if (!point->accesses[i])
            point->accesses[i] = find_access(observer, module->id, point->probe.accesses[i]);
        access_tally_add(&point->accesses[i]->tally, tid, sightings[i]);
    }
}

void access_observer_report(struct access_observer *observer, bool is_last,
                            struct access_table *table)
{
    uint64_t fewest = MAXIMUM(FEWEST_REPORTED_SAMPLES, observer->sample_count / REPORTED_ONE_IN);
    array_each (each, observer->accesses) {
        struct observed_access *access = *each;
        uint64_t due = is_last ? access->reported_samples + 1 : 2 * access->reported_samples;
        if (access->tally.samples < MAXIMUM(fewest, due))
            continue;
        struct access_summary summary = access_tally_summarize(&access->tally);
        summary.module = access->module;
        summary.address = access->address;
        access_table_add(table, summary);
        access->reported_samples = summary.samples;
    }
}
