#include "formats/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/trust.h"
#include "formats/foreign.h"
#include "formats/set.h"
#include "model/merge/merger.h"
#include "query/operator_new.h"
#include "query/spans.h"
#include "store/peak_cache.h"
#include "symbolize/kernel.h"
#include "symbolize/symbolizer.h"

static int compare_files(const void *left, const void *right)
{
    const struct recording_file *a = left;
    const struct recording_file *b = right;
    int order = COMPARE(b->modified_unix_ns, a->modified_unix_ns);
    return order ? order : strcmp(b->name, a->name);
}

struct recording_file *recording_list(void)
{
    glob_t found = {0};
    glob("*.dogfish", 0, NULL, &found);
    struct recording_file *files = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) != 0 || trust_is_intruder(found.gl_pathv[i]))
            continue;
        struct recording_file file = {NULL, (uint64_t)status.st_size,
                                      clock_timespec_ns(status.st_mtim)};
        if (S_ISREG(status.st_mode) || set_measure(found.gl_pathv[i], &file)) {
            file.name = memory_copy_string(found.gl_pathv[i]);
            arrput(files, file);
        }
    }
    globfree(&found);
    array_sort(files, compare_files);
    return files;
}

void recording_list_free(struct recording_file **files)
{
    array_each (file, *files)
        free(file->name);
    arrfree(*files);
}

static bool has_intruder(void)
{
    glob_t found = {0};
    glob("*.dogfish", 0, NULL, &found);
    bool is_found = false;
    for (size_t i = 0; i < found.gl_pathc; i++)
        is_found |= trust_is_intruder(found.gl_pathv[i]);
    globfree(&found);
    return is_found;
}

static struct error *find_newest(char **path)
{
    CLEANUP(recording_list_free) struct recording_file *files = recording_list();
    if (!files)
        return error_advise(error_new("there is no *.dogfish file in this folder%s",
                                      has_intruder() ? " but other users'" : ""),
                            "Name a recording, or make one with `dogfish record -- COMMAND`.");
    *path = memory_copy_string(files->name);
    return NULL;
}

bool recording_is_local(const struct recording *recording)
{
    const char *recorded = recording->profile.run.boot_id;
    AUTO_FREE char *current = kernel_boot_id();
    return recorded && current && strcmp(recorded, current) == 0;
}

static struct error *read_profile(const char *path, const struct open_options *options,
                                  struct profile *profile)
{
    if (set_is_folder(path)) {
        TRY(set_read(&path, 1, options->progress, profile));
        merger_apply_heap_events(profile);
        return NULL;
    }
    AUTO_CLOSE int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                       : trust_open(path, O_RDONLY);
    if (descriptor < 0)
        return trust_explain("open", path,
                             errno == EACCES
                                 ? "Only its owner can read a recording: use sudo, or chown it."
                                 : "Check the path, or leave it out for the newest recording.");
    CLEANUP(input_deinit) struct input_stream input;
    input_init(&input, descriptor, strcmp(path, "-") == 0 ? "standard input" : path,
               options->progress);
    struct stat status;
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    struct open_options foreign = *options;
    foreign.is_wary &= !options->is_asked_for;
    return foreign_read(&input, is_file ? clock_timespec_ns(status.st_mtim) : 0, &foreign, profile);
}

struct error *recording_open(const char *path, const struct open_options *options,
                             struct recording *recording)
{
    *recording = (struct recording){.path = path ? memory_copy_string(path) : NULL};
    profile_init(&recording->profile);
    if (!path)
        TRY(find_newest(&recording->path));
    TRY(read_profile(recording->path, options, &recording->profile));
    if (!recording->profile.series)
        return error_advise(
            error_new("%s is cut off or damaged before its first event", recording->path),
            "Copy it again, or record again.");
    enum lookup lookup = options->redoes_names                                ? LOOKUP_ALL
                         : options->is_wary && !recording_is_local(recording) ? LOOKUP_NONE
                                                                              : LOOKUP_MISSING;
    if (!recording->profile.is_only_names)
        symbolize_profile(&recording->profile, options->debug_folders, lookup, options->progress);
    // It may have been measured since.
    struct run *run = &recording->profile.run;
    if (recording->profile.readings.events && !run->peak_bytes_per_second)
        run->peak_bytes_per_second = peak_cache_find(run);
    cluster_prepare(&recording->profile);
    zones_prepare(&recording->profile);
    spans_prepare(&recording->profile);
    operator_new_strip(&recording->profile);
    return index_init(&recording->index, &recording->profile);
}

void recording_close(struct recording *recording)
{
    index_deinit(&recording->index);
    profile_deinit(&recording->profile);
    memory_replace_string(&recording->path, NULL);
}
