// Node.js. Its V8 can write a jitdump, which has lines, and a perf map, which loses nothing if the
// process is killed. Both options make it write to its working folder, and no option that
// NODE_OPTIONS may hold chooses another place.
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "binary/exports.h"
#include "capture/languages/language.h"

#define VARIABLE "NODE_OPTIONS"
#define FRAMES_OPTION "--interpreted-frames-native-stack"
#define FILES_PREFIX "--perf" // of each option that makes V8 write such a file

struct node_js {
    struct generated_rules rules;
    int first_folder;  // its working folder at the start, or -1
    uint64_t swept_ns; // the time of the present one, when that was last looked through
    bool has_dump;
    bool are_files_ours;
    bool are_logs_ours;
};

// By the rights of a guise, if one is worn.
static bool is_writable(const char *folder)
{
    return faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

// Where V8 cannot create a file, it logs to the standard output or aborts.
static struct language_setting choose_setting(UNUSED char *const *command)
{
    const char *held = getenv(VARIABLE);
    if (held && strstr(held, FILES_PREFIX))
        return (struct language_setting){VARIABLE, memory_copy_string(FRAMES_OPTION)};
    if (!is_writable("."))
        return (struct language_setting){0};
    return (struct language_setting){
        VARIABLE, memory_format("--perf-prof %s" FRAMES_OPTION,
                                is_writable("/tmp") ? "--perf-basic-prof " : "")};
}

// The address of its release's headers has the version.
static char *read_version(const struct image *image)
{
    static const char lead[] = "/download/release/v";
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes data = image_section_bytes(image, image_section(image, ".rodata"), &storage);
    const uint8_t *found = data.size ? memmem(data.data, data.size, lead, strlen(lead)) : NULL;
    if (!found)
        return NULL;
    struct reader reader =
        reader_of(bytes_slice(data, (uint64_t)(found - data.data) + strlen(lead), UINT64_MAX));
    const char *text = reader_string(&reader);
    size_t length = strspn(text, "0123456789.");
    return length ? memory_copy_text(text, length) : NULL;
}

static bool recognize(UNUSED const struct module *module, const struct image *image, char **version)
{
    if (!exports_find(image, "node_module_register"))
        return false;
    *version = read_version(image);
    return true;
}

// V8 keeps a frame pointer in all that it generates, but for prologues and epilogues. Its frames
// have unused words, so what looks like a return address there means nothing.
static bool find_rule(UNUSED struct generated_rules *rules, UNUSED uint64_t pc,
                      bool is_return_address, struct unwind_rule *rule)
{
    *rule = UNWIND_FRAME_POINTER_RULE;
    rule->is_inferred = !is_return_address;
    return true;
}

static int open_working_folder(const struct language_process *process)
{
    AUTO_FREE char *path = memory_format("/proc/%u/cwd", process->home.pid);
    return open(process->was_gone ? "." : path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

// Whether it has an option with that prefix which is not ours.
static bool has_own_option(const struct language_process *process, const char *prefix)
{
    AUTO_FREE char *value = language_read_variable(process->home.pid, VARIABLE);
    char *ours = value ? strstr(value, process->setting->added) : NULL;
    if (ours)
        memset(ours, ' ', strlen(process->setting->added));
    return (value && strstr(value, prefix)) || language_has_argument(process, prefix);
}

// For another user, only what the mode rules out.
static bool may_write(const struct language_process *process, int folder)
{
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0)
        return true;
    bool is_open_to_it = process->home.uid == getuid() || process->home.uid == status.st_uid ||
                         status.st_mode & (S_IWGRP | S_IWOTH);
    return is_open_to_it && faccessat(folder, ".", W_OK, 0) == 0;
}

static void begin(struct language_process *process)
{
    struct node_js *node = process->state = ALLOCATE(struct node_js, 1);
    *node = (struct node_js){{find_rule, .is_lasting = true}, .first_folder = -1};
    if (!process->program.space->generated)
        process->program.space->generated = &node->rules;
    if (!process->setting || process->is_fork)
        return;
    node->first_folder = open_working_folder(process);
    node->are_files_ours =
        strstr(process->setting->added, FILES_PREFIX) && !has_own_option(process, FILES_PREFIX);
    node->are_logs_ours = node->are_files_ours && !language_has_argument(process, "--prof") &&
                          !language_has_argument(process, "--log");
}

// The main thread and each worker open an isolate-ADDRESS-PID-v8.log.
static void remove_logs(const struct language_process *process, int folder)
{
    const struct node_js *node = process->state;
    AUTO_FREE char *ending = memory_format("-%u-v8.log", process->home.own_pid);
    DIR *listing = node->are_logs_ours ? opendir(file_link_of(folder).path) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_starts_with(entry->d_name, "isolate-0x") && text_ends_with(entry->d_name, ending))
            language_remove_file(process, folder, entry->d_name);
    closedir(listing);
}

static void remove_files(const struct language_process *process)
{
    const struct node_js *node = process->state;
    AUTO_FREE char *dump = memory_format("jit-%u.dump", process->home.own_pid);
    if (node->are_files_ours)
        language_remove_file(process, node->first_folder, dump);
    remove_logs(process, node->first_folder);
}

// The dump is open by now, and goes at once, before a script can list its folder.
static void see_mapping(struct language_process *process, const struct event *event)
{
    struct node_js *node = process->state;
    if (!jit_is_dump_mapping(event))
        return;
    node->has_dump = true;
    if (!process->setting || process->is_fork)
        return;
    language_note_setting(process);
    // It may have changed its folder, or be gone, by the time that it was found.
    const char *name = file_base_name(event->text);
    AUTO_FREE char *path = memory_copy_text(event->text, (size_t)(name - event->text));
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        status.st_ino == event->map.inode) {
        file_close(&node->first_folder);
        node->first_folder = folder;
    } else {
        file_close(&folder);
    }
    remove_files(process);
}

static void tend(struct language_process *process)
{
    struct node_js *node = process->state;
    AUTO_CLOSE int folder = node->are_logs_ours ? open_working_folder(process) : -1;
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0 ||
        clock_timespec_ns(status.st_mtim) == node->swept_ns)
        return;
    node->swept_ns = clock_timespec_ns(status.st_mtim);
    remove_logs(process, folder);
}

static bool was_launched_read_only(const struct language_process *process)
{
    AUTO_GUISE struct user_guise guise = user_guise_wear(user_of_uid((uid_t)process->home.uid));
    return process->command && !is_writable(".");
}

static void end(struct language_process *process)
{
    const struct node_js *node = process->state;
    if (node->has_dump || process->is_fork)
        return;
    if (node->are_files_ours && !may_write(process, node->first_folder))
        language_note(process, "astray", NULL);
    else if (!process->setting && !language_has_map(process))
        language_note(process, was_launched_read_only(process) ? "read-only" : "unset", NULL);
}

static void clean(struct language_process *process)
{
    struct node_js *node = process->state;
    tend(process);
    remove_files(process);
    if (node->are_files_ours)
        language_remove_map(process);
    file_close(&node->first_folder);
    free(node);
}

const struct language language_node = {
    .name = "Node.js",
    .choose_setting = choose_setting,
    .recognize = recognize,
    .begin = begin,
    .see_mapping = see_mapping,
    .tend = tend,
    .end = end,
    .clean = clean,
};
