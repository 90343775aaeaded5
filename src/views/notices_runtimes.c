// Says which options dogfish gave to language runtimes, and what their functions lack.
#include "views/notices_runtimes.h"

#include "base/array.h"
#include "base/quantity.h"
#include "model/runtime_facts.h"
#include "query/interpreters.h"
#include "views/notices_python.h"

// In both texts, {runtime} stands for the name with its version, and {detail} for the fact's.
static const struct wording {
    const char *runtime; // NULL for any that has no row before
    const char *fact;
    const char *id;
    const char *message;
    const char *remedy;
    bool needs_weight; // only if much time is in the runtime, under no function of a script
    enum runtime_lack lack;
    const char *launched_remedy; // in place of `remedy`, where dogfish launched the command
    bool comes_first;
} wordings[] = {
    {"Python", RUNTIME_FACT_SET, "runtime-options",
     "dogfish ran {runtime} with {detail}, which names its functions. Calls get dearer, so "
     "functions that make many look larger than they are.",
     "Deep recursion may also raise RecursionError. --no-runtime-options leaves it alone."},
    {"Python", "old", "python-native",
     "{runtime} shows only the interpreter's native functions, and none of Python's.",
     "Run the program with Python 3.12 or later.", true},
    {"Python", "unset", "python-native",
     "{runtime} ran without perf trampolines, so it shows only the interpreter's native functions.",
     "Have dogfish launch it, or start it with PYTHONPERFSUPPORT=1 or `-X perf`.", true,
     .launched_remedy = "Record without --no-runtime-options. If the command clears its "
                        "environment, give Python `-X perf`."},
    {"Python", "ignored", "python-native",
     "{runtime} ignored PYTHONPERFSUPPORT, so it shows only the interpreter's native functions.",
     "With -I or -E, give it `-X perf`. If it is embedded, call "
     "`sys.activate_stack_trampoline(\"perf\")`.",
     true},
    {"Node.js", "unset", "node-unnamed",
     "{runtime} ran without the options that name JavaScript functions.",
     "Have dogfish launch it, or start it with "
     "`NODE_OPTIONS='--perf-basic-prof --interpreted-frames-native-stack'`.",
     true, RUNTIME_LACKS_NAMES,
     "Record without --no-runtime-options. If the command replaces NODE_OPTIONS, add "
     "`--perf-basic-prof --interpreted-frames-native-stack` there."},
    {"Node.js", "read-only", "node-unnamed",
     "JavaScript functions have no names: for those, {runtime} must be able to write to its "
     "working folder.",
     "Run dogfish from another folder.", true, RUNTIME_LACKS_NAMES},
    {"Node.js", "astray", "node-astray",
     "The program's output may have changed. {runtime} was started in a folder that it cannot "
     "write to, where dogfish's options make it log to its standard output or abort.",
     "Start it in another folder, or give --no-runtime-options.", .comes_first = true},
    {NULL, RUNTIME_FACT_SET, "runtime-options", "dogfish ran {runtime} with {detail}.",
     "--no-runtime-options leaves it alone."},
    {"Java", "no-frame-pointers", "java-frame-pointers",
     "A JVM ran without frame pointers, so its stacks are truncated at the innermost Java method.",
     "Start the JVM with -XX:+PreserveFramePointer, which JAVA_TOOL_OPTIONS can hold.",
     .lack = RUNTIME_LACKS_CALLERS},
    {"Java", "coarse", "java-inlining",
     "Java methods that were compiled before dogfish came have lines only at their calls, and the "
     "time of what was inlined into them counts as their own.",
     "Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints."},
    {"Java", "maps", "java-maps",
     "A JVM did not take dogfish's agent: {detail}. Its names are from snapshots, which lack "
     "lines, "
     "inlined methods and short-lived code.",
     NULL},
    {"Java", "unnamed", "java-unnamed", "The methods of a JVM have no names: {detail}.",
     "Launch it through dogfish, without that option if one is the cause. Or start it with "
     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and record until it exits.",
     .lack = RUNTIME_LACKS_NAMES},
    {"Java", "unasked", "java-unnamed",
     "The methods of a JVM have no names: dogfish does not ask for them in a recording of the "
     "whole "
     "machine, or with --no-runtime-options.",
     "Record it with `-p PID`, or run `jcmd PID Compiler.perfmap` while recording.",
     .lack = RUNTIME_LACKS_NAMES,
     .launched_remedy = "Record without --no-runtime-options, or run `jcmd PID Compiler.perfmap` "
                        "while recording."},
    {"Java", "brief", "java-unnamed",
     "The methods of a JVM have no names: it ended before dogfish could ask for them.", NULL},
};

static char *fill_in(const char *text, const struct runtime_fact *fact)
{
    struct buffer out = {0};
    for (const char *brace; (brace = strchr(text, '{')); text = strchr(brace, '}') + 1) {
        buffer_append(&out, text, (size_t)(brace - text));
        if (brace[1] == 'd')
            buffer_append_string(&out, fact->detail);
        else
            buffer_format(&out, "%s%s%s", fact->runtime, *fact->version ? " " : "", fact->version);
    }
    buffer_append_string(&out, text);
    return buffer_take_text(&out);
}

static const struct wording *find_wording(const struct runtime_fact *fact)
{
    for (const struct wording *row = wordings; row < wordings + COUNT_OF(wordings); row++)
        if ((!row->runtime || strcmp(row->runtime, fact->runtime) == 0) &&
            strcmp(row->fact, fact->id) == 0)
            return row;
    return NULL;
}

static const char *choose_remedy(const struct wording *wording, const struct run *run)
{
    return wording->launched_remedy && run->target == RUN_LAUNCHED ? wording->launched_remedy
                                                                   : wording->remedy;
}

const char *notices_runtime_remedy(const struct run *run, enum runtime_lack lack)
{
    CLEANUP(runtime_facts_deinit) struct runtime_facts facts = runtime_facts_read(run);
    array_each (fact, facts.all) {
        const struct wording *wording = find_wording(fact);
        if (wording && wording->lack == lack)
            return choose_remedy(wording, run);
    }
    return NULL;
}

static bool has_weight(const struct analysis *analysis, const struct runtime_facts *facts,
                       const struct runtime_fact *subject)
{
    enum { FEWEST_SAMPLES = 5 };
    array_each (fact, facts->all) {
        if (strcmp(fact->id, RUNTIME_FACT_FOUND) != 0 ||
            strcmp(fact->runtime, subject->runtime) != 0 ||
            strcmp(fact->version, subject->version) != 0)
            continue;
        uint64_t weight = interpreters_weigh_unscripted(analysis, fact->detail);
        if (interpreters_are_hot(analysis, weight) &&
            weight >= FEWEST_SAMPLES * analysis_sample_weight(analysis))
            return true;
    }
    return false;
}

static void note_interpreter(const struct analysis *analysis, struct notice **notices)
{
    uint64_t weight = interpreters_weigh(analysis);
    if (interpreters_are_hot(analysis, weight))
        notices_add(notices, "interpreter",
                    memory_format("%s is in the interpreter itself, on behalf of scripts.",
                                  quantity_share(weight, analysis->total).text),
                    memory_copy_string("--charge-interpreter gives that to their functions in any "
                                       "view, and so does Shift+I in the viewer."));
}

static void note_inlining(const struct analysis *analysis, const struct runtime_facts *facts,
                          struct notice **notices)
{
    bool has_node = false;
    array_each (fact, facts->all)
        has_node |= strcmp(fact->runtime, "Node.js") == 0;
    if (!has_node)
        return;
    const struct profile_index *index = analysis->index;
    AUTO_FREE uint64_t *weights = analysis_self_costs(analysis, &index->by_function);
    uint64_t weight = 0;
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++)
        weight += index->profile->names.functions[id].flags & FUNCTION_OF_SCRIPT ? weights[id] : 0;
    if (weight > analysis->total / 20)
        notices_add(notices, "node-inlining",
                    memory_copy_string("A JavaScript function that V8 has inlined counts as its "
                                       "caller's own code. Only optimised code has lines."),
                    memory_copy_string("The caller's lines show what was inlined. `node "
                                       "--no-turbo-inlining` keeps functions apart, at a cost."));
}

// A remedy is given once, after all that it cures.
static void note_fact(const struct wording *wording, const struct runtime_fact *fact,
                      const struct run *run, struct notice **notices)
{
    const char *remedy = choose_remedy(wording, run);
    array_each (earlier, *notices)
        if (wording->lack && remedy && earlier->remedy && strcmp(earlier->remedy, remedy) == 0)
            memory_replace_string(&earlier->remedy, NULL);
    struct notice notice = {wording->id, fill_in(wording->message, fact),
                            remedy ? fill_in(remedy, fact) : NULL};
    size_t place = wording->comes_first ? 0 : arrlenu(*notices);
    arrins(*notices, place, notice);
}

void notices_add_runtimes(const struct analysis *analysis, struct notice **notices)
{
    CLEANUP(runtime_facts_deinit)
    struct runtime_facts facts = runtime_facts_read(&analysis->index->profile->run);
    notices_add_python(analysis, &facts, notices);
    array_each (fact, facts.all) {
        const struct wording *wording = find_wording(fact);
        if (wording && (!wording->needs_weight || has_weight(analysis, &facts, fact)))
            note_fact(wording, fact, &analysis->index->profile->run, notices);
    }
    note_inlining(analysis, &facts, notices);
    note_interpreter(analysis, notices);
}
