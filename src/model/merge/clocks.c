// Puts recordings on one time axis. Those of one kernel share its monotonic clock, which is exact.
// The first of each kernel is its anchor, and anchors are tied by the best clock that all of them
// have. Times wrap around until the earliest is taken off.
#include "model/merge/state.h"

struct alignment {
    struct cluster *cluster;
    size_t *anchors; // by member
    enum clock_basis basis;
};

static void find_anchors(struct alignment *alignment)
{
    const struct cluster_member *members = alignment->cluster->members;
    CLEANUP(intern_deinit) struct intern_table kernels = {0};
    CLEANUP(map_deinit) struct map firsts = {0};
    for (size_t i = 0; i < arrlenu(members); i++) {
        const struct run *run = &members[i].run;
        const char *kernel = run->boot_id ? run->boot_id : cluster_name_host(run);
        uint64_t *first = map_slot(&firsts, intern_string(&kernels, kernel));
        *first = *first ? *first : i + 1;
        alignment->anchors[i] = *first - 1;
    }
}

// Its start on the clock of the desk with that boot id. Returns false if that is unknown.
static bool find_desk_time(const struct run *run, const char *desk, uint64_t *time_ns)
{
    bool is_measured = desk && run->desk_id && strcmp(run->desk_id, desk) == 0;
    bool is_desk = desk && run->boot_id && strcmp(run->boot_id, desk) == 0;
    *time_ns = run->started_monotonic_ns +
               (is_measured ? (uint64_t)run->desk_offset_ns : -(uint64_t)run->time_offset_ns);
    return run->started_monotonic_ns && (is_measured || is_desk);
}

static const char *find_desk(const struct cluster *cluster)
{
    array_each (member, cluster->members)
        if (member->run.desk_id)
            return member->run.desk_id;
    return NULL;
}

static enum clock_basis choose_basis(const struct alignment *alignment, const char *desk)
{
    bool is_shared = true, is_measured = true, is_synchronised = true;
    for (size_t i = 0; i < arrlenu(alignment->cluster->members); i++) {
        const struct run *anchor = &alignment->cluster->members[alignment->anchors[i]].run;
        uint64_t time_ns;
        is_shared &= !alignment->anchors[i];
        is_measured &= find_desk_time(anchor, desk, &time_ns);
        is_synchronised &= anchor->knows_clock_error != 0;
    }
    return is_shared         ? CLOCK_SHARED
           : is_measured     ? CLOCK_MEASURED
           : is_synchronised ? CLOCK_SYNCHRONISED
                             : CLOCK_UNBOUNDED;
}

static uint64_t find_start_ns(const struct alignment *alignment, size_t member, const char *desk)
{
    const struct run *run = &alignment->cluster->members[member].run;
    const struct run *anchor = &alignment->cluster->members[alignment->anchors[member]].run;
    uint64_t anchor_ns = anchor->started_unix_ns;
    if (alignment->basis == CLOCK_MEASURED)
        find_desk_time(anchor, desk, &anchor_ns);
    if (!run->boot_id || !run->started_monotonic_ns || !anchor->started_monotonic_ns)
        return anchor_ns + run->started_unix_ns - anchor->started_unix_ns;
    return anchor_ns + (run->started_monotonic_ns - (uint64_t)run->time_offset_ns) -
           (anchor->started_monotonic_ns - (uint64_t)anchor->time_offset_ns);
}

static struct error *place_members(const struct alignment *alignment, const char *desk)
{
    struct cluster_member *members = alignment->cluster->members;
    uint64_t first_ns = find_start_ns(alignment, 0, desk);
    int64_t earliest_ns = 0;
    for (size_t i = 0; i < arrlenu(members); i++) {
        int64_t start_ns = (int64_t)(find_start_ns(alignment, i, desk) - first_ns);
        if (start_ns > (int64_t)MERGE_LONGEST_NS || start_ns < -(int64_t)MERGE_LONGEST_NS)
            return error_advise(error_new("by their clocks, %s and %s were recorded decades apart",
                                          members->name, members[i].name),
                                "Set the hosts' clocks, and record again.");
        earliest_ns = MINIMUM(earliest_ns, start_ns);
    }
    for (size_t i = 0; i < arrlenu(members); i++) {
        uint64_t length_ns = members[i].end_ns - members[i].start_ns;
        members[i].start_ns = find_start_ns(alignment, i, desk) - first_ns - (uint64_t)earliest_ns;
        members[i].end_ns = members[i].start_ns + length_ns;
    }
    return NULL;
}

// For free(). Machines that share a name, or one that has started anew, get a number after it.
static char *choose_name(struct intern_table *taken, struct map *uses, const char *wanted)
{
    uint64_t *count = map_slot(uses, intern_string(taken, wanted));
    if (!(*count)++)
        return memory_copy_string(wanted);
    for (;; ++*count) {
        char *name = memory_format("%s#%llu", wanted, (unsigned long long)*count);
        if (!intern_find(taken, name)) {
            map_put(uses, intern_string(taken, name), 1);
            return name;
        }
        free(name);
    }
}

static struct host describe_host(const struct alignment *alignment, size_t row)
{
    const struct cluster_member *members = alignment->cluster->members;
    const struct run *anchor = &members[alignment->anchors[row]].run;
    uint64_t error_ns = alignment->basis == CLOCK_MEASURED       ? anchor->desk_error_ns
                        : alignment->basis == CLOCK_SYNCHRONISED ? anchor->clock_error_ns
                                                                 : 0;
    uint64_t offset_ns = (members[row].run.started_unix_ns - members[row].start_ns) -
                         (members->run.started_unix_ns - members->start_ns);
    return (struct host){NULL, alignment->basis, (int64_t)offset_ns,
                         MINIMUM(error_ns, MERGE_LONGEST_NS)};
}

static void list_hosts(const struct alignment *alignment)
{
    struct cluster *cluster = alignment->cluster;
    CLEANUP(intern_deinit) struct intern_table keys = {0};
    CLEANUP(intern_deinit) struct intern_table names = {0};
    CLEANUP(map_deinit) struct map uses = {0};
    for (size_t i = 0; i < arrlenu(cluster->members); i++) {
        struct cluster_member *member = &cluster->members[i];
        const char *name = cluster_name_host(&member->run);
        AUTO_FREE char *key = memory_format("%zu %s", alignment->anchors[i], name);
        member->host = intern_string(&keys, key) - 1;
        if (member->host < arrlenu(cluster->hosts))
            continue;
        struct host host = describe_host(alignment, i);
        host.name = choose_name(&names, &uses, name);
        arrput(cluster->hosts, host);
    }
}

struct error *merge_align(struct cluster *cluster)
{
    AUTO_FREE size_t *anchors = ALLOCATE(size_t, arrlenu(cluster->members));
    struct alignment alignment = {cluster, anchors};
    const char *desk = find_desk(cluster);
    find_anchors(&alignment);
    alignment.basis = choose_basis(&alignment, desk);
    TRY(place_members(&alignment, desk));
    list_hosts(&alignment);
    return NULL;
}
