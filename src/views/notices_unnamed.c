#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"
#include "query/interpreters.h"
#include "query/wrappers.h"
#include "views/notices.h"
#include "views/notices_runtimes.h"

enum { HOT_PERCENT = 5, MIN_SAMPLES = 5 };

// The time in code that lacks something.
struct shortfall {
    uint64_t weight;
    module_id worst; // the module with most of it
    bool is_spread;  // over more than that one
};

static struct shortfall add_up(const uint64_t *by_module, size_t count)
{
    struct shortfall shortfall = {0};
    for (module_id id = 1; id < count; id++) {
        shortfall.weight += by_module[id];
        shortfall.worst = by_module[id] > by_module[shortfall.worst] ? id : shortfall.worst;
    }
    shortfall.is_spread = by_module[shortfall.worst] < shortfall.weight;
    return shortfall;
}

static const char *generated_code_remedy(const struct run *run)
{
    const char *remedy = notices_runtime_remedy(run, RUNTIME_LACKS_NAMES);
    return remedy ? remedy
                  : "That code was generated at run time. Have its runtime write a jitdump or a "
                    "perf map, and record until it exits.";
}

char *notices_debug_remedy(const struct profile *profile, const struct module *module)
{
    if (profile->foreign_format && module->kind == MODULE_KERNEL)
        return memory_copy_string("Names in the kernel need the same kernel to be running, and the "
                                  "right to see its addresses: open the file there, with sudo.");
    if (profile->is_only_names && module->kind == MODULE_UNREADABLE && !module->build_id.size)
        return memory_format("The file has no build id for %s. If you have that very build, give "
                             "it with --binary.",
                             module->path);
    if (profile->foreign_format && module->kind == MODULE_UNREADABLE)
        return memory_format(
            module->build_id.size
                ? "%s is not here as it was recorded. Give --debug-dir a folder that holds that "
                  "build."
                : "%s is not surely here as it was recorded, as its build id is not in the file. "
                  "`perf record --buildid-mmap` keeps them all.",
            module->path);
    if (module->kind == MODULE_KERNEL)
        return memory_copy_string("The kernel hides its symbols from this user: record with sudo.");
    if (module->kind == MODULE_ANONYMOUS && profile->run.lost_privileges)
        return memory_format("It may be that of %s, which could not be inspected.",
                             profile->run.lost_privileges);
    if (module->kind == MODULE_ANONYMOUS && !profile->foreign_format && !profile->heaps)
        return memory_copy_string(generated_code_remedy(&profile->run));
    if (module->kind == MODULE_ANONYMOUS)
        return memory_copy_string("That code was generated at run time, and has no symbols.");
    if (module->kind == MODULE_DESCRIBED)
        return memory_copy_string("The names are those that another tool found: build with -g, do "
                                  "not strip, and run it again.");
    if (module->kind == MODULE_UNREADABLE)
        return memory_format(
            "%s could not be read while recording: it was replaced, or is not open "
            "to this user.",
            module->path);
    bool is_packaged =
        text_starts_with(module->path, "/lib") ||
        (text_starts_with(module->path, "/usr/") && !text_starts_with(module->path, "/usr/local/"));
    if (is_packaged)
        return memory_copy_string("Install its debug package (-dbgsym or -dbg) or set "
                                  "DEBUGINFOD_URLS, then report with --redo-names.");
    // Without a build id, only the checksum in a debug link tells that a file is of this build.
    return memory_format("Build it with -g and do not strip it, or give --debug-dir a folder that "
                         "holds %s.debug or an unstripped copy, from the same build.%s",
                         module_name(module),
                         module->build_id.size
                             ? ""
                             : " It has no build id, so it needs a debug link to that file too.");
}

static bool is_hot(const struct analysis *analysis, uint64_t weight)
{
    return weight >= MIN_SAMPLES * analysis_sample_weight(analysis) &&
           (double)weight * 100 >= (double)analysis->total * HOT_PERCENT;
}

static char *describe(const struct analysis *analysis, struct shortfall shortfall, const char *code)
{
    return memory_format("%s of the %s in %s, %s in %s.",
                         quantity_share(shortfall.weight, analysis->total).text,
                         analysis->metric.ns_per_unit            ? "time is"
                         : analysis->metric.unit == METRIC_BYTES ? "bytes are allocated"
                                                                 : "count is",
                         code, shortfall.is_spread ? "most of all" : "all of it",
                         module_name(&analysis->index->profile->modules[shortfall.worst]));
}

// One remedy is given once, after all that it cures.
static void note(const struct analysis *analysis, struct shortfall shortfall, const char *id,
                 const char *code, const char *consequence, struct notice **notices)
{
    AUTO_FREE char *finding = describe(analysis, shortfall, code);
    AUTO_FREE char *message = memory_format("%s%s", finding, consequence);
    char *remedy = notices_debug_remedy(analysis->index->profile,
                                        &analysis->index->profile->modules[shortfall.worst]);
    struct notice *last = arrlenu(*notices) ? &arrlast(*notices) : NULL;
    if (last && last->remedy && strcmp(last->remedy, remedy) == 0) {
        memory_replace_string(&last->message, memory_format("%s %s", last->message, message));
        free(remedy);
    } else {
        notices_add(notices, id, memory_copy_string(message), remedy);
    }
}

void notices_add_unnamed(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    size_t count = index->by_module.count;
    AUTO_FREE uint64_t *weights = analysis_self_costs(analysis, &index->by_function);
    AUTO_FREE uint64_t *unnamed = ALLOCATE(uint64_t, count);
    AUTO_FREE uint64_t *lineless = ALLOCATE(uint64_t, count);
    AUTO_FREE bool *is_runtime = interpreters_find_modules(index);
    uint64_t only_lineless = 0; // no notice of names covers it, and debug info would cure it
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++) {
        const struct function *function = &index->profile->names.functions[id];
        // What the C and C++ libraries allocate is looked into from their callers.
        if (index_is_marker(index, id) || is_runtime[function->module] ||
            (analysis->heap && wrappers_is_runtime(index_module_of(index, id))))
            continue;
        bool is_unnamed = function->flags & FUNCTION_UNNAMED;
        unnamed[function->module] += is_unnamed ? weights[id] : 0;
        if (function->flags & FUNCTION_HAS_LINES || index_module_of(index, id)->kind != MODULE_FILE)
            continue;
        lineless[function->module] += weights[id];
        only_lineless += is_unnamed || index_is_stub(index, id) ? 0 : weights[id];
    }
    struct shortfall names = add_up(unnamed, count);
    if (is_hot(analysis, names.weight))
        note(analysis, names, "no-names", "code without function names", "", notices);
    if (is_hot(analysis, only_lineless))
        note(analysis, add_up(lineless, count), "no-lines",
             "program or library code without source lines",
             " There, an inlined function counts as its caller.", notices);
}
