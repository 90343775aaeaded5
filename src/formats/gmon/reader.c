// Reads gprof's gmon.out, together with the program that wrote it.
#include <unistd.h>

#include "base/file.h"
#include "formats/callgrind/import.h"
#include "formats/foreign.h"
#include "formats/gmon/graph.h"
#include "formats/supplement.h"

#define USUAL_BINARY "a.out"

enum { FITS_FOR_A_MISFIT = 20 };

// The file has no build id. But a change to the code moves its end, or the calls of mcount.
struct fit {
    size_t arcs; // that fit
    size_t misfits;
    bool ends_alike;
};

static struct fit measure_fit(const struct gmon_records *records, struct gmon_program *program)
{
    struct fit fit = {.ends_alike = !records->histograms};
    uint64_t low = records->histograms ? UINT64_MAX : 0;
    uint64_t high = records->histograms ? 0 : UINT64_MAX;
    array_each (histogram, records->histograms) {
        fit.ends_alike |= gmon_program_fits_histogram(program, histogram);
        low = MINIMUM(low, histogram->low);
        high = MAXIMUM(high, histogram->high);
    }
    array_each (arc, records->arcs) {
        if (gmon_program_fits_arc(program, arc))
            fit.arcs++;
        else if (arc->to >= low && arc->to <= high) // the others lead into libraries
            fit.misfits++;
    }
    return fit;
}

// A program may profile just a part of itself, and not all code can be decoded.
static bool is_bearable(struct fit fit)
{
    return fit.ends_alike ? fit.misfits * FITS_FOR_A_MISFIT <= fit.arcs : fit.arcs && !fit.misfits;
}

static void remark_on_fit(const struct foreign_file *file, const struct gmon_program *program,
                          struct fit fit, struct profile *profile)
{
    const char *binary = program->image->path;
    if (!fit.ends_alike || fit.misfits)
        profile_add_remark(
            profile, "binary-differs",
            memory_format("%s does not quite fit %s: %s. If it is another build, some names, "
                          "lines and counts are wrong.",
                          binary, file->path,
                          fit.misfits ? "a few calls lead elsewhere" : "its code ends elsewhere"),
            "Run it again, to be sure.");
    else if (file->modified_unix_ns &&
             program->names.module.modified_unix_ns > file->modified_unix_ns)
        profile_add_remark(
            profile, "binary-newer",
            memory_format("%s is newer than %s. Its code still fits, but if it was changed, "
                          "names and lines may be wrong.",
                          binary, file->path),
            "Run it again, to be sure.");
}

static void remark_on_limits(const struct call_graph *graph, struct profile *profile)
{
    profile_add_remark(
        profile, "program-only",
        memory_copy_string("A gmon.out covers only the program's own code: time in shared "
                           "libraries and the kernel is missing, and so are the calls into and "
                           "out of them."),
        "`dogfish record --preset calls` has all of the time, and true stacks.");
    supplement_few_samples(profile, graph->events[GMON_SAMPLES].total);
}

static void describe_run(const struct foreign_file *file, const struct gmon_records *records,
                         const char *binary, struct profile *profile)
{
    struct run *run = &profile->run;
    run->title = memory_copy_string(file_base_name(binary));
    run->engine = memory_copy_string("gprof");
    run->frequency_hz = records->histograms ? records->histograms->frequency_hz : 0;
    run->complete = !records->damage;
    if (records->damage)
        profile->damage = memory_format("%s is damaged: %s. Some calls may be missing.", file->path,
                                        records->damage);
    profile->lacks_threads = true;
}

static void import_graph(const struct foreign_file *file, const struct call_graph *graph,
                         struct profile *profile)
{
    bool keeps_code = file->options->code != CODE_OF_NONE;
    struct symbolize_options naming = {file->options->debug_folders, keeps_code, keeps_code};
    AUTO_ARRAY struct graph_metric *metrics = graph_metrics(graph, METRICS_OF_FILE);
    graph_import(graph, metrics, &naming, file->options->progress, profile);
    for (size_t i = 1; i < arrlenu(profile->series); i++) {
        profile->series[i].counting.precision = PRECISION_ANY_SKID;
        profile->series[i].counting.is_user_only = true;
    }
}

// Where it fails, it has left the profile alone.
static struct error *read_with(const struct foreign_file *file, const char *binary,
                               struct profile *profile)
{
    CLEANUP(gmon_program_deinit) struct gmon_program program;
    TRY(gmon_program_open(&program, binary, file->options->debug_folders));
    CLEANUP(gmon_records_deinit) struct gmon_records records;
    TRY(gmon_records_init(&records, file->bytes, program.image->word_size, file->path));
    if (records.damage && !records.histograms && !records.arcs)
        return error_advise(error_new("%s cannot be read: %s", file->path, records.damage),
                            "It is damaged, or its program has another word size than %s.", binary);
    struct fit fit = measure_fit(&records, &program);
    if (!is_bearable(fit))
        return error_advise(
            error_new("%s does not fit %s, which is from another program or build", binary,
                      file->path),
            "Give `--binary PATH` the very program that wrote it, or run this one again.");
    CLEANUP(graph_deinit) struct call_graph graph = {0};
    if (!gmon_make_graph(&records, &program, &graph))
        return error_advise(error_new("the times in %s add up to over 140 years", file->path),
                            "If the file is damaged, run the program again.");
    if (!graph.rows)
        return error_advise(error_new("%s holds neither samples nor calls", file->path),
                            "Compile with -pg, besides linking with it, and run for longer.");
    describe_run(file, &records, program.image->path, profile);
    import_graph(file, &graph, profile);
    remark_on_fit(file, &program, fit, profile);
    remark_on_limits(&graph, profile);
    return NULL;
}

static struct error *read_file(const struct foreign_file *file, struct profile *profile)
{
    char *const *binaries = file->options->binaries;
    if (!binaries && (file->options->is_wary || access(USUAL_BINARY, F_OK) != 0))
        return error_advise(
            error_new("%s is from gprof, and holds addresses only: it needs its program",
                      file->path),
            "Add `--binary PATH`, with the program that wrote it.");
    struct error *error = read_with(file, binaries ? *binaries : USUAL_BINARY, profile);
    for (size_t i = 1; error && i < arrlenu(binaries); i++) {
        error_free(error);
        error = read_with(file, binaries[i], profile);
    }
    return error;
}

const struct foreign_format gmon_format = {"gmon.out", gmon_recognizes, read_file};
