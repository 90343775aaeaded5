// The notices of cluster_words.h.
#include "model/members.h"
#include "views/cluster_words.h"

#define TEXT memory_copy_string

enum { MOST_NAMED = 4 };

// "a, b, c, d and 7 more".
struct name_list {
    struct buffer text;
    size_t count;
};

static void list_deinit(struct name_list *list)
{
    buffer_deinit(&list->text);
}

static void list_add(struct name_list *list, const char *separator, const char *name)
{
    if (list->count++ < MOST_NAMED)
        buffer_format(&list->text, "%s%s", list->count > 1 ? separator : "", name);
}

static const char *list_finish(struct name_list *list)
{
    if (list->count > MOST_NAMED)
        buffer_format(&list->text, " and %s more", quantity_count(list->count - MOST_NAMED).text);
    return buffer_text(&list->text);
}

static void note_missing_ranks(const struct profile *profile, struct notice **notices)
{
    const struct cluster *cluster = &profile->cluster;
    uint32_t size = (uint32_t)MINIMUM(profile->run.job_size, CLUSTER_MAX_RANKS);
    AUTO_ARRAY uint32_t *missing = NULL;
    for (uint32_t rank = 0; cluster->ranks && rank < size; rank++)
        if (!cluster_find_rank(cluster, rank))
            arrput(missing, rank);
    if (!missing)
        return;
    bool is_one = arrlenu(missing) == 1;
    struct buffer text = {0};
    buffer_append_string(&text, is_one ? "Rank " : "Ranks ");
    cluster_words_list_ranks(missing, &text);
    buffer_format(&text, " of the job's %s %s missing, and no figure includes %s.",
                  quantity_count(size).text, is_one ? "is" : "are", is_one ? "it" : "them");
    notices_add(notices, "missing-ranks", buffer_take_text(&text),
                TEXT(cluster->members ? "If the hosts share no file system, copy the files of all "
                                        "into one folder."
                     : profile->run.has_rank
                         ? "To see all ranks, name the folder of their recordings."
                         : "To record ranks on other hosts, put `dogfish record -o FOLDER --` "
                           "after mpirun or srun."));
}

static void note_missing_hosts(const struct profile *profile, struct notice **notices)
{
    if (!profile->cluster.members || !profile->run.job_hosts)
        return;
    CLEANUP(intern_deinit) struct intern_table present = {0};
    array_each (member, profile->cluster.members)
        intern_string(&present, cluster_name_host(&member->run));
    CLEANUP(list_deinit) struct name_list missing = {0};
    AUTO_FREE char *lines = TEXT(profile->run.job_hosts);
    for (char *rest = lines, *name; (name = strsep(&rest, "\n"));)
        if (*name && !intern_find(&present, name))
            list_add(&missing, ", ", name);
    if (missing.count)
        notices_add(notices, "missing-hosts",
                    memory_format("%s %s to be recorded too, but %s missing.",
                                  list_finish(&missing), missing.count == 1 ? "was" : "were",
                                  missing.count == 1 ? "is" : "are"),
                    NULL);
}

static void note_left_out(const struct profile *profile, struct notice **notices)
{
    CLEANUP(list_deinit) struct name_list files = {0};
    AUTO_FREE char *lines = TEXT(profile->run.left_out_files ? profile->run.left_out_files : "");
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            list_add(&files, "; ", line);
    if (files.count)
        notices_add(notices, "left-out-files",
                    memory_format("%s of the folder %s left out. %s.",
                                  quantity_of(files.count, "file").text,
                                  files.count == 1 ? "is" : "are", list_finish(&files)),
                    NULL);
}

static bool is_cut(UNUSED const struct profile *profile, const struct cluster_member *member)
{
    return !member->run.complete || member->is_damaged;
}

static bool has_failed(UNUSED const struct profile *profile, const struct cluster_member *member)
{
    return ending_exit_status(member->run.ending);
}

// By more than engines differ at one -F.
static bool is_thinned(const struct profile *profile, const struct cluster_member *member)
{
    uint64_t period_ns = profile->series ? profile->series->period_ns : 0;
    return member->period_ns < period_ns - period_ns / 100;
}

static bool is_stretch(UNUSED const struct profile *profile, const struct cluster_member *member)
{
    return member->run.dropped_ns;
}

// By more than the moment that attaching takes, and more than all were together.
static bool was_paused(const struct profile *profile, const struct cluster_member *member)
{
    const uint64_t notable_ns = 100000000;
    const struct run *own = &member->run, *all = &profile->run;
    return own->elapsed_ns + all->recorded_ns > own->recorded_ns + all->elapsed_ns + notable_ns;
}

static const struct {
    const char *id;
    bool (*applies)(const struct profile *profile, const struct cluster_member *member);
    const char *before;
    const char *after;
    const char *remedy;
} member_flaws[] = {
    {"incomplete", is_cut, "Cut short or damaged",
     "What came later is missing there, so shares and comparisons of ranks are off.",
     "Its recorder was killed, lost its link, ran out of space, or is still running."},
    {"failed-members", has_failed, "The command failed in", "It may not have done its usual work."},
    {"thinned", is_thinned, "Sampled at a higher rate than the others",
     "So that all samples weigh the same, those are thinned out evenly to the lowest rate.",
     "To keep them all, record with the same -F, or open that file alone."},
    {"last-stretch", is_stretch, "Only a last stretch was kept in", "What came before is missing."},
    {"paused-members", was_paused, "Paused while others were recording",
     "That time is left out for those alone, and zones that reach into it are not to be trusted."},
};

static void note_members(const struct profile *profile, struct notice **notices)
{
    for (size_t i = 0; i < COUNT_OF(member_flaws); i++) {
        CLEANUP(list_deinit) struct name_list names = {0};
        array_each (member, profile->cluster.members)
            if (member_flaws[i].applies(profile, member))
                list_add(&names, ", ", member->name);
        if (names.count)
            notices_add(notices, member_flaws[i].id,
                        memory_format("%s: %s. %s", member_flaws[i].before, list_finish(&names),
                                      member_flaws[i].after),
                        member_flaws[i].remedy ? TEXT(member_flaws[i].remedy) : NULL);
    }
}

static const struct {
    const char *id;
    size_t offset; // of a text in struct run
    const char *plural;
    const char *consequence;
} differences[] = {
    {"mixed-jobs", offsetof(struct run, job_id), "jobs", "Their ranks are shown as those of one."},
    {"mixed-engines", offsetof(struct run, engine), "engines",
     "These see the kernel and short threads differently, so not every difference is real."},
    {"mixed-cpus", offsetof(struct run, cpu_model), "processors",
     "The same work takes different times on them."},
    {"mixed-kernels", offsetof(struct run, kernel), "kernels",
     "Kernel functions of one name are counted together."},
};

static void note_differences(const struct profile *profile, struct notice **notices)
{
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        CLEANUP(intern_deinit) struct intern_table seen = {0};
        CLEANUP(list_deinit) struct name_list values = {0};
        array_each (member, profile->cluster.members) {
            const char *value =
                *run_text(&member->run, &(struct run_field){.offset = differences[i].offset});
            if (!value || intern_string(&seen, value) <= values.count)
                continue;
            AUTO_FREE char *example = memory_format("%s (%s)", value, member->name);
            list_add(&values, ", ", example);
        }
        if (values.count > 1)
            notices_add(notices, differences[i].id,
                        memory_format("The recordings are of different %s: %s. %s",
                                      differences[i].plural, list_finish(&values),
                                      differences[i].consequence),
                        NULL);
    }
}

static void note_builds(const struct profile *profile, struct notice **notices)
{
    CLEANUP(intern_deinit) struct intern_table paths = {0};
    CLEANUP(map_deinit) struct map counts = {0};
    CLEANUP(list_deinit) struct name_list names = {0};
    array_each (module, profile->modules)
        if (module->kind == MODULE_FILE &&
            ++*map_slot(&counts, intern_string(&paths, module->path)) == 2)
            list_add(&names, ", ", module_name(module));
    if (names.count && arrlenu(profile->cluster.members) > 1)
        notices_add(notices, "mixed-builds",
                    memory_format("The recordings have different builds of %s. A function is "
                                  "counted as one in all that define it at the same line, and its "
                                  "machine code is shown of one build.",
                                  list_finish(&names)),
                    TEXT("--host shows each alone."));
}

static void note_times(const struct profile *profile, struct notice **notices)
{
    const struct cluster *cluster = &profile->cluster;
    uint64_t uncertainty_ns;
    char *clocks = cluster_describe_clocks(cluster);
    if (clocks)
        notices_add(notices, "clocks", clocks,
                    cluster_bound_clocks(cluster, &uncertainty_ns)
                        ? NULL
                        : TEXT("Run NTP or PTP on the hosts, or record with --host, which measures "
                               "their clocks."));
    if (profile->readings.events && cluster->members)
        notices_add(notices, "shared-out",
                    TEXT("Each recording read its counters at its own moments. Their counts are "
                         "shared out by time among common intervals, so a row of one interval is "
                         "an estimate. Totals are exact."),
                    NULL);
    if (!cluster_tells_cpus(cluster))
        notices_add(notices, "too-many-cpus",
                    TEXT("The hosts have over 65,536 CPUs together, so those are not told apart."),
                    NULL);
}

void cluster_words_add_notices(const struct profile *profile, struct notice **notices)
{
    note_missing_ranks(profile, notices);
    note_missing_hosts(profile, notices);
    note_left_out(profile, notices);
    note_members(profile, notices);
    note_differences(profile, notices);
    note_builds(profile, notices);
    note_times(profile, notices);
}
