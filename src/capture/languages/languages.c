#include "capture/languages/languages.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"

extern const struct language language_java;
extern const struct language language_node;
extern const struct language language_python;

static const struct language *const table[] = {
    &language_java,
    &language_node,
    &language_python,
};

// What one file is.
struct finding {
    const struct language *language; // NULL for most
    size_t row;
    char *version;
};

void languages_set_up(struct languages *languages, struct launch *launch)
{
    languages->command = launch->command;
    languages->user = launch->user;
    AUTO_GUISE struct user_guise guise = user_guise_wear(launch->user);
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        struct language_setting setting = {0};
        if (table[row]->choose_setting)
            setting = table[row]->choose_setting(launch->command);
        arrput(languages->settings, setting);
        if (!setting.variable)
            continue;
        const char *held = getenv(setting.variable);
        AUTO_FREE char *value = held && *held ? memory_format("%s %s", setting.added, held)
                                              : memory_copy_string(setting.added);
        launch_set_variable(launch, setting.variable, value);
    }
}

static const struct finding *recognize(struct languages *languages,
                                       const struct rule_source *source)
{
    struct finding *finding = map_get_pointer(&languages->findings, (uintptr_t)source);
    if (finding)
        return finding;
    finding = ALLOCATE(struct finding, 1);
    for (size_t row = 0; row < COUNT_OF(table) && !finding->language; row++) {
        char *version = NULL;
        if (table[row]->recognize(source->module, source->image, &version))
            *finding = (struct finding){table[row], row, version};
    }
    map_put_pointer(&languages->findings, (uintptr_t)source, finding);
    return finding;
}

static struct jit_home guess_home(const struct languages *languages, uint32_t pid)
{
    return (struct jit_home){.pid = pid,
                             .own_pid = pid,
                             .root_pid = pid,
                             .uid = languages->user ? languages->user->uid : getuid(),
                             .started_unix_ns = languages->run->started_unix_ns,
                             .temporary_folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC)};
}

static void add_process(struct languages *languages, struct language_process known, uint32_t pid,
                        struct language_process ***found)
{
    struct language_process *process = ALLOCATE(struct language_process, 1);
    *process = (struct language_process){
        .language = known.language,
        .run = languages->run,
        .version = known.version ? memory_copy_string(known.version) : NULL,
        .module = memory_copy_string(known.module),
        .setting = known.setting,
        .command = languages->command,
        .program = known.program,
        .may_be_asked = languages->may_ask,
        .found_boot_ns = clock_read_ns(CLOCK_BOOTTIME),
        .is_fork = known.is_fork,
    };
    process->was_gone = !jit_home_open(&process->home, pid);
    if (process->was_gone)
        process->home = guess_home(languages, pid);
    arrput(languages->processes, process);
    arrput(*found, process);
    language_note(process, RUNTIME_FACT_FOUND, process->module);
    if (process->language->begin)
        process->language->begin(process);
}

// One that is gone most likely had it.
static const struct language_setting *find_setting(const struct languages *languages, size_t row,
                                                   uint32_t pid)
{
    const struct language_setting *setting = languages->settings ? &languages->settings[row] : NULL;
    if (!setting || !setting->variable)
        return NULL;
    bool is_gone;
    AUTO_FREE char *prefix = memory_format("%s=", setting->variable);
    AUTO_FREE char *value = language_find_word(pid, "environ", prefix, &is_gone);
    return is_gone || (value && strstr(value, setting->added)) ? setting : NULL;
}

void languages_see_mapping(struct languages *languages, const struct event *event,
                           const struct rule_source *source, struct language_program program,
                           struct language_process ***found)
{
    const struct finding *finding = source->image ? recognize(languages, source) : NULL;
    bool is_new = finding && finding->language;
    array_each (process, *found) {
        is_new = is_new && (*process)->language != finding->language;
        (*process)->program = program;
        if ((*process)->language->see_mapping)
            (*process)->language->see_mapping(*process, event);
    }
    if (is_new)
        add_process(
            languages,
            (struct language_process){.language = finding->language,
                                      .program = program,
                                      .version = finding->version,
                                      .module = source->module->path,
                                      .setting = find_setting(languages, finding->row, event->pid)},
            event->pid, found);
}

void languages_see_fork(struct languages *languages, struct language_process *const *parents,
                        uint32_t pid, struct language_program program,
                        struct language_process ***found)
{
    array_each (parent, parents) {
        struct language_process known = **parent;
        known.program = program;
        known.is_fork = true;
        add_process(languages, known, pid, found);
    }
}

void languages_release(struct language_process ***found)
{
    array_each (process, *found)
        (*process)->is_released = true;
    arrfree(*found);
}

void languages_tend(struct languages *languages, bool is_last)
{
    array_each (each, languages->processes) {
        struct language_process *process = *each;
        if (process->has_ended)
            continue;
        process->has_ended = is_last || process->is_released;
        void (*hook)(struct language_process *) =
            process->has_ended ? process->language->end : process->language->tend;
        if (hook)
            hook(process);
    }
}

// After an exec, the next program may write to the same files.
static void clean(struct languages *languages, bool is_last)
{
    size_t kept = 0;
    array_each (each, languages->processes) {
        struct language_process *process = *each;
        if (!process->is_released ||
            (!is_last && procfs_is_older_than(process->home.pid, process->found_boot_ns))) {
            languages->processes[kept++] = process;
            continue;
        }
        if (process->language->clean)
            process->language->clean(process);
        jit_home_close(&process->home);
        free(process->version);
        free(process->module);
        free(process);
    }
    arrsetlen(languages->processes, kept);
}

void languages_clean(struct languages *languages)
{
    clean(languages, false);
}

void languages_deinit(struct languages *languages)
{
    clean(languages, true);
    arrfree(languages->processes);
    array_each (setting, languages->settings)
        free(setting->added);
    arrfree(languages->settings);
    size_t cursor = 0;
    for (struct finding *finding; (finding = map_next_pointer(&languages->findings, &cursor));) {
        free(finding->version);
        free(finding);
    }
    map_deinit(&languages->findings);
}
