#include "formats/perf_data/facts.h"

#include "base/quantity.h"
#include "base/text.h"
#include "formats/perf_data/command.h"

#define TEXT memory_copy_string

static char *copy_if_known(const char *text)
{
    return text ? TEXT(text) : NULL;
}

void facts_describe_run(const struct modules *modules, const char *first_program)
{
    const struct description *description = modules->description;
    struct run *run = &modules->profile->run;
    bool is_launched = false;
    array_each (event, description->events) {
        is_launched |= event->attributes.enable_on_exec;
        modules->profile->lacks_cpus |= !(event->attributes.sample_type & PERF_SAMPLE_CPU);
    }
    run->target = is_launched ? RUN_LAUNCHED : RUN_ATTACHED;
    run->title = TEXT(!is_launched     ? "Running processes"
                      : *first_program ? first_program
                                       : "A command");
    struct buffer command = {0};
    array_each (word, description->command) {
        buffer_append_string(&command, command.size ? " " : "");
        text_append_shell_word(&command, *word);
    }
    run->command = command.data ? buffer_take_text(&command) : NULL;
    if (is_launched)
        perf_command_drop_recorder(run);
    run->engine = TEXT("perf record");
    run->host = copy_if_known(description->host);
    if (description->release)
        run->kernel = memory_format("Linux %s%s%s", description->release,
                                    description->architecture ? " " : "",
                                    description->architecture ? description->architecture : "");
    run->cpu_model = copy_if_known(description->cpu_model);
    run->cpu_count = description->cpu_count;
    run->no_kernel_code = TEXT("A perf.data file does not hold the kernel's code.");
}

void facts_describe_ending(const struct modules *modules, struct stream_result result)
{
    const struct description *description = modules->description;
    struct profile *profile = modules->profile;
    struct bytes file = modules->file->bytes;
    size_t sound = description->data.size
                       ? (size_t)(description->data.data - file.data) + result.sound_bytes
                       : file.size;
    const char *cost =
        description->is_pipe ? "" : " The build ids and the names of events stand at its end.";
    if (result.end == STREAM_DAMAGED)
        profile->damage = memory_format(
            "The file is damaged after byte %zu, and only what comes before was read.", sound);
    else if (description->is_unfinished)
        profile->damage =
            memory_format("The file is incomplete: perf was killed, ran out of space, "
                          "or is still running. It was read up to the cut.%s",
                          cost);
    else if (result.end == STREAM_CUT || description->is_cut)
        profile->damage = memory_format(
            "The file is incomplete: it is cut off at byte %zu, and was read up to there.%s",
            file.size, cost);
    else if (result.strays)
        profile->damage = memory_format(
            "The file is damaged: %s left out, as they fit no event that it describes.",
            quantity_of(result.strays, "sample").text);
    profile->run.complete = !profile->damage;
    if (result.trace_bytes)
        profile_add_remark(
            profile, "processor-trace",
            memory_format("The file holds %s of processor trace, which dogfish does not decode.",
                          quantity_bytes(result.trace_bytes).text),
            "`perf inject --itrace=i100usg --strip -i FILE -o OUT` turns it into samples.");
}

void facts_describe_stacks(const struct stacks *stacks)
{
    struct profile *profile = stacks->builder.profile;
    const struct stack_tally *tally = &stacks->tally;
    profile->has_unsure_stacks = tally->bare || tally->chained || tally->branched;
    profile->run.at_depth_limit = tally->at_limit;
    profile->run.foreign_copies = tally->foreign_copies;
    if (tally->bare)
        profile_add_remark(
            profile, "no-stacks",
            memory_format("%s recorded without callers, so a total is no more than self.",
                          tally->chained || tally->copied || tally->branched ? "Some samples were"
                                                                             : "The samples were"),
            "Record with `perf record --call-graph dwarf`, or with `dogfish record`.");
    if (tally->chained)
        profile_add_remark(
            profile, "frame-pointers",
            TEXT("The stacks follow frame pointers. Where code keeps none, they skip a caller "
                 "or end early, and totals are too low."),
            "Build with -fno-omit-frame-pointer, or record with `dogfish record`.");
    if (tally->branched)
        profile_add_remark(
            profile, "branch-stacks",
            TEXT("The stacks are the processor's record of calls. An exception or a longjmp "
                 "upsets it, and after a deep call it lacks the outer callers."),
            NULL);
}

void facts_describe_calls(const struct branches *branches)
{
    struct profile *profile = branches->modules->profile;
    if (profile->calls_are_from_branches)
        profile_add_remark(
            profile, "calls-estimated",
            memory_format("Calls, marked ~, are estimates from the branch records of %s. The "
                          "margins cover chance alone%s. A function that no record shows has an "
                          "unknown count.",
                          quantity_of(arrlenu(branches->windows), "sample").text,
                          branches->yardstick == YARD_RECORDED_BRANCHES
                              ? ""
                              : ", and not the error in scaling by how long branches lie apart"),
            NULL);
    else if (branches->gap_count)
        profile_add_remark(
            profile, "calls-unknown",
            TEXT("The branch records give no call counts: none of them enters a function that "
                 "is known here."),
            NULL);
    else if (branches->sample_count)
        profile_add_remark(
            profile, "calls-unknown",
            TEXT("The branch records give no call counts: nothing tells how many branches a "
                 "sample stands for."),
            "Sample taken branches, as in `perf record -b -e br_inst_retired.near_taken`.");
}
