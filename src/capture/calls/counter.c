#include "capture/calls/counter.h"

#include <limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/calls/tally.h"

struct counter {
    const struct counter_options *options;
    struct tasks *tasks;
    uint32_t pid;
    struct tracee tracee;
    uint64_t released_ns;
    struct module_tally **modules;
    struct address_space space; // the command's, as last seen with the trampolines in it
};

// The file that execvp() will run, for free(), or NULL.
static char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return memory_copy_string(name);
    const char *variable = getenv("PATH");
    AUTO_FREE char *folders = memory_copy_string(variable ? variable : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        char *path = memory_format("%s/%s", *folder ? folder : ".", name);
        if (access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

// Refuses what would not run as it does without us.
static struct error *check_command(const char *name)
{
    AUTO_FREE char *path = find_program(name);
    struct stat status;
    if (geteuid() != 0 && path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (status.st_mode & (S_ISUID | S_ISGID) ||
         getxattr(path, "security.capability", NULL, 0) > 0))
        return error_advise(
            error_new("%s would lose its privileges if its calls were counted", name),
            "Record it as root.");
    const char *tunables = getenv("GLIBC_TUNABLES");
    if (tunables && strstr(tunables, "SHSTK") && !strstr(tunables, "-SHSTK"))
        return error_advise(error_new("calls cannot be counted under a shadow stack"),
                            "Take SHSTK out of GLIBC_TUNABLES.");
    return NULL;
}

static void note_uncounted(struct counter *counter, const char *name, const char *why)
{
    char **text = &counter->tasks->profile->run.uncounted;
    if (!counter->tracee.is_held)
        why = "the program was stopped or ended while it was being patched";
    memory_replace_string(text, memory_format("%s%s: %s\n", *text ? *text : "", name, why));
}

// The mappings of code that the command has now.
struct listing {
    struct catalog *catalog;
    const char *executable_path;
    struct mapping executable;
    struct mapping vdso;
    struct mapping *libraries; // an array, with one for each
};

// An event_handler.
static void list_mapping(void *context, const struct event *event)
{
    struct listing *listing = context;
    if (event->map.is_data)
        return;
    struct mapping mapping = catalog_mapping(listing->catalog, event);
    enum module_kind kind = mapping.source->module->kind;
    struct mapping **libraries = &listing->libraries;
    if (strcmp(event->text, listing->executable_path) == 0)
        listing->executable = mapping;
    else if (kind == MODULE_VDSO)
        listing->vdso = mapping;
    else if (event->text[0] == '/' && kind != MODULE_ANONYMOUS &&
             (!*libraries || arrlast(*libraries).source != mapping.source))
        arrput(*libraries, mapping);
}

static struct listing list_code(const struct counter *counter)
{
    AUTO_FREE char *link = memory_format("/proc/%u/exe", counter->pid);
    char path[PATH_MAX] = "";
    struct listing listing = {counter->tasks->catalog, path};
    if (readlink(link, path, sizeof path - 1) > 0)
        procfs_mappings(counter->pid, list_mapping, &listing);
    listing.executable_path = NULL;
    return listing;
}

static struct error *patch(const struct counter *counter, struct tracee *tracee,
                           struct patched_module *module)
{
    const char *refusal = entries_refusal(module->code.source->image);
    if (refusal)
        return error_new("%s", refusal);
    module->entries = entries_find(module->code.source);
    if (!module->entries)
        return error_new("no functions were found in it");
    TRY(board_open(board_choose_shape(arrlenu(module->entries), counter->options->by_caller),
                   &module->board));
    return patcher_install(tracee, module);
}

static void add_module(struct counter *counter, struct tracee *tracee, struct mapping code)
{
    array_each (known, counter->modules)
        if ((*known)->patched.code.source == code.source)
            return;
    struct module_tally *tally = ALLOCATE(struct module_tally, 1);
    tally->patched.code = code;
    struct error *error = patch(counter, tracee, &tally->patched);
    if (error) {
        note_uncounted(counter, module_name(code.source->module), error->cause);
        error_free(error);
        tally_deinit(tally);
        free(tally);
        return;
    }
    arrput(counter->modules, tally);
    arrput(counter->tasks->catalog->trampolines, tally->patched.trampolines);
    tally_begin(tally, counter->tasks->catalog);
}

static bool is_named(const struct module *module, const char *name)
{
    const char *file = module_name(module);
    return strcmp(module->path, name) == 0 || strcmp(file, name) == 0 ||
           (text_starts_with(file, name) && (text_starts_with(file + strlen(name), ".so") ||
                                             (strstr(name, ".so") && file[strlen(name)] == '.')));
}

static void add_libraries(struct counter *counter, struct tracee *tracee, bool has_loader)
{
    bool is_loaded = has_loader && tracee_await_libraries(tracee);
    AUTO_ARRAY struct mapping *libraries = is_loaded ? list_code(counter).libraries : NULL;
    array_each (name, counter->options->libraries) {
        bool is_found = false;
        array_each (library, libraries) {
            if (is_named(library->source->module, *name)) {
                is_found = true;
                add_module(counter, tracee, *library);
            }
        }
        if (!is_found)
            note_uncounted(counter, *name, "no such library was loaded at the program's start");
    }
}

static void place_stub(struct tracee *tracee, const struct listing *listing)
{
    const struct image *image = listing->executable.source->image;
    uint64_t end = 0;
    array_each (segment, image->segments)
        if (segment->is_code)
            end = segment->address + segment->file_size + listing->executable.bias;
    if (end > listing->executable.start && end < listing->executable.end)
        tracee_place_stub(tracee, end);
    image = listing->vdso.source ? listing->vdso.source->image : NULL;
    if (image && listing->vdso.start + image->size < listing->vdso.end)
        tracee_place_stub(tracee, listing->vdso.start + image->size);
}

static void add_modules(struct counter *counter, struct tracee *tracee, const char *name)
{
    struct listing listing = tracee_await_exec(tracee) ? list_code(counter) : (struct listing){0};
    bool has_loader = listing.libraries;
    arrfree(listing.libraries);
    const struct rule_source *source = listing.executable.source;
    if (!source || !source->image || source->image->word_size != 8) {
        note_uncounted(counter, name,
                       source ? entries_refusal(source->image) : "its memory cannot be read");
        return;
    }
    place_stub(tracee, &listing);
    add_module(counter, tracee, listing.executable);
    if (counter->options->libraries)
        add_libraries(counter, tracee, has_loader);
}

struct error *counter_prepare(struct launch *launch, const struct counter_options *options,
                              struct tasks *tasks, struct counter **counter)
{
    TRY(check_command(launch->command[0]));
    struct tracee tracee;
    TRY(tracee_seize(launch->pid, &tracee));
    *counter = ALLOCATE(struct counter, 1);
    **counter = (struct counter){options, tasks, (uint32_t)launch->pid, tracee};
    launch_let_go(launch);
    add_modules(*counter, &(*counter)->tracee, file_base_name(launch->command[0]));
    return launch_await_exec(launch);
}

void counter_release(struct counter *counter)
{
    counter->released_ns = clock_now_ns();
    tracee_release(&counter->tracee);
}

static void remember_space(struct counter *counter)
{
    const struct program *program = map_get_pointer(&counter->tasks->programs, counter->pid);
    if (!program || !counter->modules || program->space.version == counter->space.version)
        return;
    const struct mapping *ours = &counter->modules[0]->patched.trampolines;
    const struct mapping *found = address_space_find(&program->space, ours->start);
    if (found && found->source == ours->source) {
        address_space_deinit(&counter->space);
        counter->space = address_space_copy(&program->space);
    }
}

void counter_read(struct counter *counter, bool keeps)
{
    if (!counter)
        return;
    remember_space(counter);
    array_each (tally, counter->modules)
        tally_read(*tally, counter->tasks->catalog, &counter->space, keeps);
}

void counter_see_exec(struct counter *counter, const struct event *event)
{
    if (!counter || event->time_ns < counter->released_ns)
        return;
    remember_space(counter);
    counter->tasks->profile->run.uncounted_execs++;
}

void counter_finish(struct counter *counter)
{
    for (size_t i = 0; counter && i < arrlenu(counter->modules); i++)
        tally_add_inlined(counter->modules[i], counter->tasks->catalog);
}

void counter_destroy(struct counter *counter)
{
    if (!counter)
        return;
    array_each (tally, counter->modules) {
        tally_deinit(*tally);
        free(*tally);
    }
    tracee_release(&counter->tracee);
    arrfree(counter->modules);
    address_space_deinit(&counter->space);
    free(counter);
}
