#include "base/text.h"
#include "capture/calls/counter_state.h"
#include "capture/calls/hold.h"

// Each keeps some memory for good.
enum { MOST_PATCHINGS = 256 };

void counter_note_uncounted(struct counter *counter, const char *name, const char *why)
{
    char **text = &counter->tasks->profile->run.uncounted;
    AUTO_FREE char *line = memory_format("%s: %s\n", name, why);
    if (!*text || !strstr(*text, line))
        memory_replace_string(text, memory_format("%s%s", *text ? *text : "", line));
}

static void note_failure(struct counter *counter, const struct rule_source *source,
                         struct error *error)
{
    counter_note_uncounted(counter, module_name(source->module), error->cause);
    error_free(error);
}

bool counter_is_named(const struct counter *counter, uint32_t pid)
{
    array_each (named, counter->target->pids)
        if (*named == pid)
            return true;
    return false;
}

bool counter_wants(const struct counter *counter, const struct rule_source *source)
{
    if (source->original)
        return false;
    array_each (name, counter->options->libraries)
        if (code_map_is_named(source->module, *name))
            return true;
    array_each (tally, counter->modules)
        if ((*tally)->patched.code.source == source)
            return true;
    return false;
}

static struct entry *copy_entries(struct counter *counter, struct rule_source *source)
{
    struct entry *found = map_get_pointer(&counter->surveys, (uintptr_t)source);
    if (!found && (found = entries_find(source)))
        map_put_pointer(&counter->surveys, (uintptr_t)source, found);
    struct entry *copy = NULL;
    array_each (entry, found)
        arrput(copy, *entry);
    return copy;
}

// All that needs no thread to be stopped. NULL if the module cannot be patched.
static struct module_tally *survey(struct counter *counter, struct mapping code, bool is_lasting)
{
    if (map_get(&counter->refused, (uintptr_t)code.source))
        return NULL;
    const char *refusal = arrlenu(counter->modules) < MOST_PATCHINGS
                              ? entries_refusal(code.source->image)
                              : "too many programs and libraries have been patched already";
    struct entry *entries = refusal ? NULL : copy_entries(counter, code.source);
    if (!entries) {
        map_put(&counter->refused, (uintptr_t)code.source, 1);
        note_failure(counter, code.source,
                     error_new("%s", refusal ? refusal : "no functions were found in it"));
        return NULL;
    }
    const struct counter_options *options = counter->options;
    struct module_tally *tally = ALLOCATE(struct module_tally, 1);
    tally->patched = (struct patched_module){
        code, entries, board_choose_shape(arrlenu(entries), options->by_caller)};
    // The switch of a library that has been unloaded would be written into something else.
    if (is_lasting && !options->is_exact && !options->by_caller) {
        tally->patched.shape.switch_count = MOST_SWITCHES;
        tally->heat = ALLOCATE(struct function_heat, arrlenu(entries));
    }
    return tally;
}

// Takes over the tally.
static bool install(struct counter *counter, struct tracee *threads, struct module_tally *tally)
{
    struct error *error = patcher_install(threads, &tally->patched);
    if (error && !threads->is_held)
        memory_replace_string(&error->cause, memory_copy_string("the program was stopped or ended "
                                                                "while it was being patched"));
    if (error) {
        note_failure(counter, tally->patched.code.source, error);
        tally_destroy(tally);
        return false;
    }
    arrput(counter->modules, tally);
    arrput(counter->tasks->catalog->trampolines, tally->patched.trampolines);
    tally_begin(tally, counter->tasks->catalog);
    return true;
}

static void patch_at_start(struct counter *counter, struct mapping code)
{
    struct module_tally *tally = survey(counter, code, true);
    if (tally)
        install(counter, counter->command, tally);
}

void counter_patch_command(struct counter *counter, const char *name)
{
    struct tracee *tracee = counter->command;
    CLEANUP(code_map_deinit) struct code_map first = {0};
    if (tracee_await_exec(tracee))
        code_map_init(&first, counter->tasks->catalog, (uint32_t)tracee->tid);
    if (!first.executable.source) {
        counter_note_uncounted(counter, name,
                               tracee->is_held ? "its memory cannot be read"
                                               : "the program was stopped or ended at its start");
        return;
    }
    const struct image *image = first.executable.source->image;
    bool is_native = image && image->word_size == 8;
    if (is_native)
        code_map_place_stub(&first, tracee);
    patch_at_start(counter, first.executable);
    if (!is_native || !counter->options->libraries || !first.libraries ||
        !tracee_await_libraries(tracee))
        return;
    CLEANUP(code_map_deinit) struct code_map loaded;
    code_map_init(&loaded, counter->tasks->catalog, (uint32_t)tracee->tid);
    array_each (library, loaded.libraries)
        if (counter_wants(counter, library->source))
            patch_at_start(counter, *library);
}

struct patching {
    struct counter *counter;
    struct counter_member *member;
    const struct address_space *expected;
    struct module_tally **tallies; // an array; NULL for each that has been taken
};

static bool lists(const struct code_map *code_map, const struct mapping *code)
{
    array_each (library, code_map->libraries)
        if (library->source == code->source && library->bias == code->bias)
            return true;
    return code_map->executable.source == code->source && code_map->executable.bias == code->bias;
}

// A hold_work.
static struct error *patch_held(struct tracee *threads, void *context)
{
    struct patching *patching = context;
    struct counter *counter = patching->counter;
    CLEANUP(code_map_deinit) struct code_map code_map;
    code_map_init(&code_map, counter->tasks->catalog, (uint32_t)threads->tid);
    array_each (each, patching->tallies) {
        struct module_tally *tally = *each;
        if (!lists(&code_map, &tally->patched.code))
            return error_new("it was gone before it could be patched");
        code_map_place_stub(&code_map, threads);
        *each = NULL;
        if (counter->released_ns)
            tally_note_missed(tally, &tally->patched.code);
        bool is_exec =
            counter->released_ns && tally->patched.code.source == code_map.executable.source;
        const struct rule_source *source = tally->patched.code.source;
        if (install(counter, threads, tally))
            counter->patched_exec_count += is_exec;
        else if (threads->is_held)
            map_put(&patching->member->unpatchable, (uintptr_t)source, 1);
    }
    return NULL;
}

static void consider(struct patching *patching, struct mapping code, bool is_lasting)
{
    const struct counter_member *member = patching->member;
    // The events lag, so the pid could be a stranger's by now.
    const struct mapping *seen =
        patching->expected ? address_space_find(patching->expected, code.start) : &code;
    if (!seen || seen->source != code.source ||
        map_get(&member->unpatchable, (uintptr_t)code.source))
        return;
    array_each (tally, patching->counter->modules)
        if ((*tally)->patched.code.source == code.source &&
            patcher_is_installed(member->memory, &(*tally)->patched))
            return;
    struct module_tally *tally = survey(patching->counter, code, is_lasting);
    if (tally)
        arrput(patching->tallies, tally);
}

struct error *counter_patch_process(struct counter *counter, struct counter_member *member,
                                    const struct address_space *expected)
{
    CLEANUP(code_map_deinit) struct code_map code_map;
    code_map_init(&code_map, counter->tasks->catalog, member->pid);
    if (!code_map.executable.source)
        return NULL;
    struct patching patching = {counter, member, expected};
    if (counter_is_named(counter, member->pid) ||
        counter_wants(counter, code_map.executable.source))
        consider(&patching, code_map.executable, true);
    array_each (library, code_map.libraries)
        if (counter_wants(counter, library->source))
            consider(&patching, *library, false);
    struct error *error =
        patching.tallies ? hold_process(member->pid, HOLD_ALL, patch_held, &patching) : NULL;
    array_each (tally, patching.tallies) {
        if (*tally && error)
            counter_note_uncounted(counter, module_name((*tally)->patched.code.source->module),
                                   error->cause);
        tally_destroy(*tally);
    }
    arrfree(patching.tallies);
    return error;
}

// A hold_work.
static struct error *unpatch_held(struct tracee *threads, void *context)
{
    const struct counter *counter = context;
    array_each (tally, counter->modules)
        if (patcher_is_installed(threads->memory, &(*tally)->patched))
            patcher_remove(threads, &(*tally)->patched);
    return NULL;
}

void counter_unpatch_process(struct counter *counter, const struct counter_member *member)
{
    array_each (tally, counter->modules) {
        if (patcher_is_installed(member->memory, &(*tally)->patched)) {
            error_free(hold_process(member->pid, HOLD_ALL, unpatch_held, counter));
            return;
        }
    }
}
