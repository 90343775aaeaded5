// Says which options dogfish gave to language runtimes, and what their functions lack.
#include "base/array.h"
#include "model/runtime_facts.h"
#include "views/notices.h"

// In both texts, {runtime} stands for the name with its version, and {detail} for the fact's.
static const struct wording {
    const char *runtime; // NULL for any that has no row before
    const char *fact;
    const char *id;
    const char *message;
    const char *remedy;
} wordings[] = {
    {NULL, RUNTIME_FACT_SET, "runtime-options", "dogfish ran {runtime} with {detail}.",
     "`--no-runtime-options` leaves it alone."},
    {"Java", "no-frame-pointers", "java-frame-pointers",
     "A JVM ran without frame pointers, so its stacks are truncated at the innermost Java method.",
     "Start it with -XX:+PreserveFramePointer, which JAVA_TOOL_OPTIONS can hold."},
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
     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and record until it exits."},
    {"Java", "unasked", "java-unnamed",
     "The methods of a JVM have no names: dogfish does not ask for them in a recording of the "
     "whole "
     "machine, or with --no-runtime-options.",
     "Record it with `-p PID`, or run `jcmd PID Compiler.perfmap` while recording."},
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

void notices_add_runtimes(const struct analysis *analysis, struct notice **notices)
{
    CLEANUP(runtime_facts_deinit)
    struct runtime_facts facts = runtime_facts_read(&analysis->index->profile->run);
    array_each (fact, facts.all) {
        const struct wording *wording = find_wording(fact);
        if (wording)
            notices_add(notices, wording->id, fill_in(wording->message, fact),
                        wording->remedy ? fill_in(wording->remedy, fact) : NULL);
    }
}
