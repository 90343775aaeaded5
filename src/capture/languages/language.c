#include "capture/languages/language.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/procfs.h"

// The times of files lag by up to a tick of the kernel's clock.
#define FILE_TIME_SLACK_NS (10 * NS_PER_MS)

void language_note(const struct language_process *process, const char *id, const char *detail)
{
    runtime_facts_add(process->run, (struct runtime_fact){process->language->name,
                                                          process->version ? process->version : "",
                                                          id, detail ? detail : ""});
}

void language_note_setting(const struct language_process *process)
{
    AUTO_FREE char *text =
        memory_format("%s=%s", process->setting->variable, process->setting->added);
    language_note(process, RUNTIME_FACT_SET, text);
}

char *language_find_word(uint32_t pid, const char *file, const char *prefix, bool *is_gone)
{
    AUTO_BUFFER struct buffer words = procfs_words(pid, file);
    *is_gone = !words.size;
    const char *text = buffer_text(&words);
    for (const char *word = text; word < text + words.size; word += strlen(word) + 1)
        if (text_starts_with(word, prefix))
            return memory_copy_string(word + strlen(prefix));
    return NULL;
}

char *language_read_variable(uint32_t pid, const char *name)
{
    AUTO_FREE char *prefix = memory_format("%s=", name);
    return language_find_word(pid, "environ", prefix, &(bool){false});
}

bool language_has_argument(const struct language_process *process, const char *prefix)
{
    bool is_gone;
    AUTO_FREE char *rest = language_find_word(process->home.pid, "cmdline", prefix, &is_gone);
    for (char *const *word = process->command; is_gone && word && *word; word++)
        if (strstr(*word, prefix))
            return true;
    return rest != NULL;
}

void language_remove_file(const struct language_process *process, int folder, const char *name)
{
    struct stat status;
    if (folder >= 0 && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode) && status.st_uid == process->home.uid &&
        clock_timespec_ns(status.st_mtim) + FILE_TIME_SLACK_NS >= process->home.started_unix_ns)
        unlinkat(folder, name, 0);
}

bool language_has_map(const struct language_process *process)
{
    AUTO_FREE char *name = memory_format("perf-%u.map", process->home.own_pid);
    return faccessat(process->home.temporary_folder, name, F_OK, 0) == 0;
}

void language_remove_map(const struct language_process *process)
{
    AUTO_FREE char *name = memory_format("perf-%u.map", process->home.own_pid);
    language_remove_file(process, process->home.temporary_folder, name);
}
