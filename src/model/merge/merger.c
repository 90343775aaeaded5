#include "base/file.h"
#include "model/merge/state.h"

struct merger *merger_create(struct profile *profile)
{
    struct merger *merger = ALLOCATE(struct merger, 1);
    absorber_init(&merger->absorber, profile);
    merger->absorber.is_across_hosts = true;
    return merger;
}

static void destroy_part(struct merge_part *part)
{
    free(part->name);
    profile_deinit(&part->profile);
    array_each (stream, part->streams)
        buffer_deinit(&stream->bytes);
    arrfree(part->streams);
    free(part->cpu_counts);
    translation_deinit(&part->to);
    free(part);
}

void merger_destroy(struct merger *merger)
{
    array_each (part, merger->parts)
        destroy_part(*part);
    arrfree(merger->parts);
    buffer_deinit(&merger->left_out);
    absorber_deinit(&merger->absorber);
    free(merger);
}

void merger_leave_out(struct merger *merger, const char *name, const char *reason)
{
    size_t start = merger->left_out.size;
    buffer_format(&merger->left_out, "%s: %s\n", name, reason);
    for (size_t i = start; i + 1 < merger->left_out.size; i++)
        merger->left_out.data[i] =
            merger->left_out.data[i] == '\n' ? ' ' : merger->left_out.data[i];
}

// A single recording becomes its own only member.
static void make_member(struct profile *part, const char *name)
{
    uint64_t events_end_ns = absorb_find_end_ns(part);
    struct cluster_member member = {memory_copy_string(name),
                                    .end_ns = MAXIMUM(events_end_ns, part->run.elapsed_ns),
                                    .first_process = 1,
                                    .end_process = (process_id)arrlenu(part->processes),
                                    .period_ns = part->series->period_ns,
                                    .is_damaged = part->damage != NULL};
    run_add(&member.run, &part->run, true);
    arrput(part->cluster.members, member);
}

// The zones that were open when a flight recorder's stretch began start there.
static void begin_earlier_zones(struct zones *zones)
{
    open_zones_settle(&zones->earlier);
    if (!arrlenu(zones->earlier.marks))
        return;
    struct mark_log all = {0};
    array_each (start, zones->earlier.marks)
        mark_log_add(&all, &(struct raw_mark){.thread = start->thread, .name = start->name});
    struct mark_walk walk = {&zones->marks};
    for (struct raw_mark mark; mark_walk_next(&walk, &mark);)
        mark_log_add(&all, &mark);
    zones_drop_marks(zones);
    zones->marks = all;
}

static void count_cpu(struct merge_part *part, uint32_t cpu)
{
    const struct cluster *cluster = &part->profile.cluster;
    host_id host = arrlenu(cluster->hosts) > 1 ? cluster_host_of_cpu(cluster, cpu) : 0;
    uint32_t count = cpu + 1 - (host ? cluster->hosts[host].first_cpu : 0);
    part->cpu_counts[host] = MAXIMUM(part->cpu_counts[host], count);
}

static void count_cpus(struct merge_part *part)
{
    const struct profile *profile = &part->profile;
    part->cpu_counts = ALLOCATE(uint32_t, arrlenu(profile->cluster.hosts));
    array_each (series, profile->series)
        array_each (cpu, series->cpu)
            count_cpu(part, *cpu);
    array_each (origin, profile->origins)
        count_cpu(part, origin->cpu);
    array_each (reading, profile->readings.rows)
        if (reading->cpu != READING_NO_CPU)
            count_cpu(part, reading->cpu);
}

static void fold_names(struct absorber *absorber, struct merge_part *part)
{
    struct profile *own = &part->profile;
    profile_absorb_names(absorber, own, &part->to.rows);
    part->to.stacks = absorb_stacks(absorber, own, part->to.rows.frames);
    names_deinit(&own->names);
    own->names = (struct names){0};
    arrfree(own->frames);
    arrfree(own->nodes);
    arrfree(own->stacks);
}

void merger_add(struct merger *merger, struct profile *part, const char *name)
{
    struct merge_part *added = ALLOCATE(struct merge_part, 1);
    *added = (struct merge_part){memory_copy_string(name), *part};
    *part = (struct profile){0};
    struct profile *own = &added->profile;
    cluster_prepare(own);
    if (!own->cluster.members)
        make_member(own, name);
    merger->absorber.profile->file_bytes += own->file_bytes;
    begin_earlier_zones(&own->zones);
    count_cpus(added);
    fold_names(&merger->absorber, added);
    merge_stage_samples(added);
    arrput(merger->parts, added);
}

static void add_members(struct profile *profile, struct merge_part *part)
{
    struct translation *to = &part->to;
    to->earlier_processes = (uint32_t)arrlenu(profile->processes) - 1;
    to->earlier_threads = (uint32_t)arrlenu(profile->threads) - 1;
    absorb_tasks(profile, &part->profile, to);
    part->first_member = arrlenu(profile->cluster.members);
    array_each (member, part->profile.cluster.members) {
        struct cluster_member copy = *member;
        copy.name = memory_copy_string(member->name);
        copy.run = (struct run){0};
        run_add(&copy.run, &member->run, true);
        copy.first_process += to->earlier_processes;
        copy.end_process += to->earlier_processes;
        copy.is_damaged |= part->profile.damage != NULL;
        arrput(profile->cluster.members, copy);
    }
    // The heaps will tell these again.
    for (size_t id = to->earlier_processes + 1; id < arrlenu(profile->processes); id++) {
        profile->processes[id].ended_ns = 0;
        profile->processes[id].has_execed = false;
    }
}

// Where there are more than events can number, no host gets numbers of its own.
static void number_cpus(struct merger *merger)
{
    struct cluster *cluster = &merger->absorber.profile->cluster;
    AUTO_FREE uint32_t *counts = ALLOCATE(uint32_t, arrlenu(cluster->hosts));
    bool are_told = true;
    array_each (entry, merger->parts) {
        const struct merge_part *part = *entry;
        are_told &= cluster_tells_cpus(&part->profile.cluster);
        for (size_t i = 0; i < arrlenu(part->profile.cluster.members); i++) {
            uint32_t *count = &counts[cluster->members[part->first_member + i].host];
            *count = MAXIMUM(*count, part->cpu_counts[part->profile.cluster.members[i].host]);
        }
    }
    uint64_t next = 0;
    for (size_t host = 0; host < arrlenu(cluster->hosts); host++) {
        cluster->hosts[host].first_cpu = (uint32_t)next;
        next += MAXIMUM(counts[host], 1U);
    }
    array_each (host, cluster->hosts)
        host->first_cpu *= are_told && next <= UINT16_MAX + 1;
}

static void find_moves(const struct cluster *whole, struct merge_part *part)
{
    const struct profile *own = &part->profile;
    struct translation *to = &part->to;
    to->cluster = &own->cluster;
    to->thread_moves_ns = ALLOCATE(int64_t, arrlenu(own->threads));
    to->cpu_moves = ALLOCATE(int32_t, arrlenu(own->cluster.hosts));
    for (thread_id id = 0; id < arrlenu(own->threads); id++) {
        size_t row = members_find(&own->cluster, own->threads[id].process);
        to->thread_moves_ns[id] = (int64_t)(whole->members[part->first_member + row].start_ns -
                                            own->cluster.members[row].start_ns);
    }
    for (size_t row = 0; row < arrlenu(own->cluster.members); row++) {
        host_id old = own->cluster.members[row].host;
        host_id host = whole->members[part->first_member + row].host;
        to->cpu_moves[old] =
            (int32_t)(whole->hosts[host].first_cpu - (old ? own->cluster.hosts[old].first_cpu : 0));
    }
}

// Engines differ in the types of spans that they see, and in how they take counted events.
static struct error *add_series(struct profile *profile, const struct merge_part *part)
{
    AUTO_FREE detail_id *details = absorb_details(profile, &part->profile);
    array_each (series, part->profile.series) {
        size_t row = merge_find_series(profile, series);
        if (row == arrlenu(profile->series))
            absorb_define_series(profile, series);
        else
            absorb_counting(&profile->series[row], series);
        struct series *sum = &profile->series[row];
        if (series->weight >= COUNTING_MOST_EVENTS - sum->weight)
            return error_new("together they count too many of the event %s", series->name);
        sum->weight += series->weight;
        sum->period_ns = MAXIMUM(sum->period_ns, series->period_ns);
        sum->counting.basis = MINIMUM(sum->counting.basis, series->counting.basis);
        sum->counting.is_user_only |= series->counting.is_user_only;
        sum->counting.period *= sum->counting.period == series->counting.period;
        if (series_has_spans(series))
            absorb_rows(sum, series, &part->to, details);
    }
    return NULL;
}

static struct error *add_events(struct merger *merger, struct merge_part *part)
{
    struct absorber *absorber = &merger->absorber;
    struct profile *own = &part->profile;
    struct error *error = absorb_check_traces(absorber, own);
    if (error) {
        struct error *named = error_new("cannot merge %s with %s: %s", part->name,
                                        merger->parts[0]->name, error->cause);
        error_free(error);
        return error_advise(named, "Record them with the same options.");
    }
    absorber->part_count++;
    TRY(add_series(absorber->profile, part));
    absorb_origins(absorber->profile, own, &part->to);
    absorb_marks(absorber, &own->zones, &part->to);
    absorb_tables(absorber, own, &part->to.rows);
    zones_drop_marks(&own->zones);
    array_each (series, own->series)
        series_drop_rows(series);
    return NULL;
}

// What earlier merges left out, unless a file of that name has come since.
static void inherit_left_out(struct merger *merger)
{
    CLEANUP(intern_deinit) struct intern_table names = {0};
    array_each (part, merger->parts)
        intern_string(&names, file_base_name((*part)->name));
    array_each (part, merger->parts) {
        const char *earlier = (*part)->profile.run.left_out_files;
        AUTO_FREE char *lines = memory_copy_string(earlier ? earlier : "");
        for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
            char *colon = strstr(line, ": ");
            if (!colon)
                continue;
            *colon = '\0';
            if (!intern_find(&names, file_base_name(line)))
                merger_leave_out(merger, line, colon + strlen(": "));
        }
    }
}

struct error *merger_finish(struct merger *merger, struct progress *progress)
{
    struct profile *profile = merger->absorber.profile;
    array_each (part, merger->parts) {
        TRY(merge_check_kind(merger->parts[0], *part));
        add_members(profile, *part);
    }
    if (arrlenu(profile->cluster.members) > CLUSTER_MAX_MEMBERS)
        return error_advise(error_new("there are over %s recordings to merge",
                                      quantity_count(CLUSTER_MAX_MEMBERS).text),
                            "Record fewer of the ranks.");
    TRY(merge_align(&profile->cluster));
    TRY(merge_check_doubles(profile));
    number_cpus(merger);
    array_each (part, merger->parts) {
        find_moves(&profile->cluster, *part);
        TRY(add_events(merger, *part));
    }
    inherit_left_out(merger);
    merge_facts(merger);
    merge_heaps(merger);
    TRY(merge_readings(merger));
    merge_samples(merger, progress);
    return NULL;
}
