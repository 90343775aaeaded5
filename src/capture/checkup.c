#include "capture/checkup.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/quantity.h"
#include "binary/debug_file.h"
#include "capture/engine.h"
#include "capture/events/catalog.h"
#include "capture/kernel_reader.h"
#include "capture/lockdown.h"
#include "capture/machine.h"
#include "capture/perf/access.h"
#include "capture/perf/engine.h"
#include "capture/perf/task_filter.h"
#include "capture/ptrace/access.h"
#include "capture/runtime/library.h"
#include "capture/runtime/segment.h"
#include "model/engines.h"
#include "symbolize/debuginfod.h"
#include "symbolize/kernel.h"

enum { ROOMY_RING_BYTES = 2 << 20 };

#define TEXT memory_copy_string

// Takes over `detail`. The remedy is kept only if the check falls short.
static void add(struct check **checks, const char *name, bool works, char *detail,
                const char *remedy)
{
    arrput(*checks, ((struct check){name, works ? CHECK_WORKS : CHECK_LIMITED, detail,
                                    works || !remedy ? NULL : TEXT(remedy)}));
}

// Takes over `error`.
static void add_error(struct check **checks, const char *name, enum check_result result,
                      struct error *error)
{
    arrput(*checks, ((struct check){name, result, error->cause, error->remedy}));
    free(error);
}

static void check_privileges(const struct target *self, struct check **checks)
{
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    struct perf_abilities abilities = perf_probe(cpus ? cpus[0] : 0);
    add(checks, "kernel time", abilities.sees_kernel,
        TEXT(abilities.sees_kernel ? "sampled, under the user stack that entered it"
                                   : "not sampled; the summary says how much there was"),
        "Run dogfish with sudo, or `sudo sysctl kernel.perf_event_paranoid=1`.");
    if (abilities.has_cpu_wide_events)
        add(checks, "whole machine", true, TEXT("-a can be used"), NULL);
    else
        add_error(checks, "whole machine", CHECK_LIMITED, perf_explain_machine_refusal());

    struct task_filter *filter = NULL;
    struct error *error = task_filter_open(self, NULL, &filter);
    task_filter_close(filter);
    if (error) {
        memory_replace_string(
            &error->cause,
            memory_format("those under one period get no samples: %s", error->cause));
        add_error(checks, "short threads", CHECK_LIMITED, error);
    } else {
        add(checks, "short threads", true, TEXT("get their share, through a BPF filter"), NULL);
    }
}

// Opens an engine on this process, and closes it again.
static struct error *try_engine(const char *name, const struct target *self,
                                const struct preset *preset, struct run *run)
{
    const struct engine_type *type;
    struct error *error = engine_choose(name, &type);
    if (error)
        return error_advise(error, "Build it with `cmake -DDOGFISH_BPF=ON`.");
    struct engine *engine;
    TRY(engine_open(type, &(struct engine_request){self, preset, ENGINE_DEFAULT_HZ}, run, &engine));
    engine->type->close(engine);
    return NULL;
}

static bool check_bpf(const struct target *self, struct check **checks)
{
    const struct preset *fullest = preset_kinds;
    for (const struct preset *preset = preset_kinds; preset < preset_kinds + preset_kind_count;
         preset++)
        fullest = preset->traces_system ? preset : fullest;
    CLEANUP(run_deinit) struct run run = {0};
    struct error *error = try_engine(ENGINE_BPF, self, fullest, &run);
    if (!error) {
        add(checks, "bpf engine", true,
            TEXT("stacks of any depth, system calls, faults and the scheduler"), NULL);
        return true;
    }
    struct lockdown lockdown = lockdown_read();
    char *remedy = DOGFISH_BPF ? lockdown_advise_on_bpf(&lockdown) : NULL;
    if (remedy) {
        memory_replace_string(&error->remedy, remedy);
        memory_replace_string(&error->cause, TEXT("it takes CAP_PERFMON and CAP_BPF"));
    }
    memory_replace_string(
        &error->cause, memory_format("no wake-ups, and no stacks over 64 KiB: %s", error->cause));
    add_error(checks, "bpf engine", CHECK_LIMITED, error);
    return false;
}

// Returns the engine that would be tried, or NULL.
static const char *check_perf_events(const struct target *self, struct check **checks)
{
    CLEANUP(run_deinit) struct run run = {0};
    struct error *error = try_engine(ENGINE_PERF, self, preset_kinds, &run);
    if (error) {
        add_error(checks, "perf events", CHECK_LIMITED, error);
        return run.lacks_perf_events ? ENGINE_PTRACE : NULL;
    }
    add(checks, "perf events", true,
        memory_format("allowed, on %s", quantity_of(run.cpu_count, "CPU").text), NULL);
    check_privileges(self, checks);
    bool has_bpf = check_bpf(self, checks);
    add(checks, "buffers", run.ring_bytes >= ROOMY_RING_BYTES,
        memory_format("the perf engine has %s for each CPU, and stacks up to %llu KiB",
                      quantity_bytes(run.ring_bytes).text,
                      (unsigned long long)(run.stack_copy_bytes + 512) / 1024),
        "High rates may lose samples. Raise `ulimit -l`, or run dogfish with sudo.");
    long rate = file_read_number("/proc/sys/kernel/perf_event_max_sample_rate", ENGINE_MAX_HZ);
    add(checks, "sample rate", rate >= ENGINE_MAX_HZ,
        memory_format("up to %ld Hz", MINIMUM(rate, (long)ENGINE_MAX_HZ)),
        "The kernel throttles more: `sudo sysctl kernel.perf_event_max_sample_rate=100000`.");
    return has_bpf ? ENGINE_BPF : ENGINE_PERF;
}

static bool check_ptrace(const char *name, bool launches, const char *gain, struct check **checks)
{
    struct error *error = ptrace_probe(launches);
    if (error)
        add_error(checks, name, CHECK_LIMITED, error);
    else
        add(checks, name, true, TEXT(gain), NULL);
    return !error;
}

// For free(). The check is left pointing to the verdict.
static char *take_remedy(struct check *checks, const char *name)
{
    array_each (check, checks) {
        if (strcmp(check->name, name) != 0)
            continue;
        char *remedy = check->remedy;
        check->remedy = remedy ? TEXT("See `recording` above.") : NULL;
        return remedy;
    }
    return NULL;
}

// The verdict goes first, with the step that leads to the next better engine.
static void check_recording(struct check **checks)
{
    struct target self = {.kind = RUN_ATTACHED};
    arrput(self.pids, (uint32_t)getpid());
    const char *engine = check_perf_events(&self, checks);
    arrfree(self.pids);
    if (!check_ptrace("ptrace launch", true, "a command can be traced, and its calls counted",
                      checks) &&
        engine && strcmp(engine, ENGINE_PTRACE) == 0)
        engine = NULL;
    check_ptrace("ptrace attach", false, "so can this user's running processes, with -p", checks);

    char *remedy = take_remedy(*checks, "perf events");
    remedy = remedy ? remedy : take_remedy(*checks, "bpf engine");
    struct check verdict = {"recording", engine ? CHECK_WORKS : CHECK_FAILS};
    verdict.detail = engine ? memory_format("the %s engine would run%s", engine,
                                            remedy ? ". For a better one:" : ", the best there is")
                            : TEXT("no engine can run, so only a malloc trace works");
    verdict.remedy = remedy;
    arrins(*checks, 0, verdict);
}

static void check_malloc_trace(struct check **checks)
{
    struct segment segment;
    struct runtime_library library = {.descriptor = -1};
    struct error *error = segment_open(0, &segment);
    error = error ? error : runtime_library_open(NULL, &library);
    if (error)
        add_error(checks, "malloc trace", CHECK_LIMITED, error);
    else
        add(checks, "malloc trace", library.descriptor < 0,
            library.descriptor < 0
                ? memory_format("preloads %s", library.path)
                : TEXT("works, but cannot follow a program that changes its user"),
            "Install dogfish with `cmake --install`, or keep libdogfish-runtime.so beside it.");
    runtime_library_close(&library);
    segment_close(&segment);
}

static void check_kernel_names(struct check **checks)
{
    struct module kernel = kernel_module();
    struct symbol_table symbols = {0};
    kernel_load_symbols(&kernel, &symbols);
    size_t count = arrlenu(symbols.symbols);
    add(checks, "kernel names", count > 0,
        TEXT(count ? quantity_of(count, "symbol").text : "/proc/kallsyms hides its addresses"),
        "Run dogfish with sudo.");
    symbols_deinit(&symbols);
    free(kernel.path);
}

static void check_kernel_code(struct check **checks)
{
    struct kernel_memory *memory;
    struct error *error = kernel_reader_open(KERNEL_CORE_PATH, &memory);
    kernel_reader_close(memory);
    if (error)
        add_error(checks, "kernel code", CHECK_LIMITED, error);
    else
        add(checks, "kernel code", true, TEXT("kept, for `dogfish annotate`"), NULL);
}

static void check_counters(struct check **checks)
{
    CLEANUP(event_catalog_release) struct event_catalog *catalog = event_catalog_open(NULL);
    CLEANUP(named_event_deinit) struct named_event cycles;
    bool is_user_only = false;
    struct error *error = event_catalog_resolve(catalog, "cycles", &cycles);
    if (!error && !(error = named_event_probe(&cycles, &is_user_only)))
        add(checks, "counters", !is_user_only,
            memory_format("hardware events can be counted%s%s",
                          arrlenu(cycles.parts) > 1 ? " on each kind of core" : "",
                          is_user_only ? ", in user code only" : ""),
            "Run dogfish with sudo.");
    else if (error->remedy)
        add_error(checks, "counters", CHECK_LIMITED, error);
    else
        add_error(checks, "counters", CHECK_LIMITED,
                  error_advise(error, "`dogfish events` lists what can be counted, and --simulate "
                                      "estimates cache and branch misses."));
}

static int find_libc(struct dl_phdr_info *info, UNUSED size_t size, void *path)
{
    *(const char **)path = info->dlpi_name;
    return strstr(info->dlpi_name, "/libc.so") != NULL;
}

static void check_debug_info(struct check **checks)
{
    const char *path = "";
    struct image *libc = dl_iterate_phdr(find_libc, &path) ? image_open(path) : NULL;
    struct image *debug =
        libc
            ? debug_file_find(&(struct module){MODULE_FILE, libc->path, libc->build_id}, libc, NULL)
            : NULL;
    add(checks, "libc names", debug != NULL,
        memory_format("glibc %s %s", gnu_get_libc_version(),
                      debug ? "has its debug file" : "names only the functions that it exports"),
        "On Debian and Ubuntu: `sudo apt install libc6-dbg`.");
    image_destroy(debug);
    image_destroy(libc);

    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls)
        add(checks, "debuginfod", false, TEXT("not configured"),
            "Set DEBUGINFOD_URLS to your distribution's server, and debug files are fetched.");
    else if (!debuginfod_is_available())
        add(checks, "debuginfod", false, TEXT("its library is missing"),
            "On Debian and Ubuntu: `sudo apt install libdebuginfod1`.");
    else
        add(checks, "debuginfod", true, memory_format("set to %s (not contacted now)", urls), NULL);
}

struct check *checkup_run(void)
{
    struct check *checks = NULL;
    check_recording(&checks);
    check_counters(&checks);
    check_malloc_trace(&checks);
    check_kernel_names(&checks);
    check_kernel_code(&checks);
    check_debug_info(&checks);
    add(&checks, "viewer", DOGFISH_VIEWER,
        TEXT(DOGFISH_VIEWER ? "`dogfish view` is built in" : "left out of this build"),
        "Build with -DDOGFISH_VIEWER=ON.");
    return checks;
}

void checkup_free(struct check **checks)
{
    array_each (check, *checks) {
        free(check->detail);
        free(check->remedy);
    }
    arrfree(*checks);
}
