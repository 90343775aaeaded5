#include "capture/presets/library.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/trust.h"
#include "capture/presets/built_in.h"

char *preset_folder(void)
{
    const char *config = getenv("XDG_CONFIG_HOME");
    if (config && *config == '/')
        return memory_format("%s/dogfish/presets", config);
    const char *home = getenv("HOME");
    // sudo sets $HOME to root's.
    const struct user_account *user =
        user_sudo_caller() || !home || !*home ? user_of_uid(user_caller_uid()) : NULL;
    home = user && user->home ? user->home : home;
    return home && *home ? memory_format("%s/.config/dogfish/presets", home) : NULL;
}

// The length without the suffix.
static size_t stem_size(const char *name)
{
    size_t size = strlen(name), suffix = strlen(PRESET_SUFFIX);
    return size > suffix && strcasecmp(name + size - suffix, PRESET_SUFFIX) == 0 ? size - suffix
                                                                                 : size;
}

// Closes `descriptor`, which is negative if `path` did not open.
static void read_file(const char *path, int descriptor, struct preset_file *file)
{
    int number = errno;
    const char *base = file_base_name(path);
    AUTO_FREE char *name = memory_copy_text(base, stem_size(base));
    AUTO_FREE uint8_t *text = ALLOCATE(uint8_t, PRESET_MOST_BYTES + 1);
    ssize_t size = descriptor < 0 ? -1 : file_read_fully(descriptor, text, PRESET_MOST_BYTES + 1);
    if (size >= 0)
        preset_file_parse(name, path, (struct bytes){text, (size_t)size}, file);
    else if (descriptor < 0 && (number == EPERM || number == TRUST_PLANTED))
        preset_file_refuse(name, path,
                           error_advise(error_new("it is another user's, or behind their link"),
                                        "If you trust it, give its real path to --preset."),
                           file);
    else
        preset_file_refuse(
            name, path,
            error_advise(error_from_errno(descriptor < 0 ? number : errno, "cannot read it"),
                         "`dogfish presets` lists the presets that have names."),
            file);
    file_close(&descriptor);
}

static void read_own(const char *folder, const char *file_name, struct preset_file *file)
{
    AUTO_FREE char *path = memory_format("%s/%s", folder, file_name);
    read_file(path, trust_open_believed(path, &(struct stat){0}), file);
}

static void read_built_in(const struct built_in_preset *row, struct preset_file *file)
{
    preset_file_parse(row->name, NULL, (struct bytes){row->start, (size_t)(row->end - row->start)},
                      file);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

// An array of file names, in order.
static char **list_own(const char *folder)
{
    char **names = NULL;
    DIR *listing = folder ? opendir(folder) : NULL;
    if (!listing)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && entry->d_name[stem_size(entry->d_name)])
            arrput(names, memory_copy_string(entry->d_name));
    closedir(listing);
    array_sort(names, compare_names);
    return names;
}

// One that matches exactly comes before those in other letter case.
static const char *find_own(char **file_names, const char *name)
{
    const char *found = NULL;
    size_t size = strlen(name);
    array_each (file_name, file_names) {
        if (stem_size(*file_name) != size || strncasecmp(*file_name, name, size) != 0)
            continue;
        if (!found || strncmp(*file_name, name, size) == 0)
            found = *file_name;
    }
    return found;
}

const char *preset_built_in_name(const char *name)
{
    for (size_t i = 0; i < built_in_preset_count; i++)
        if (strcasecmp(built_in_presets[i].name, name) == 0)
            return built_in_presets[i].name;
    return NULL;
}

struct preset_file *preset_list(void)
{
    AUTO_FREE char *folder = preset_folder();
    CLEANUP(array_free_strings) char **own = list_own(folder);
    struct preset_file *files = NULL;
    for (size_t i = 0; i < built_in_preset_count; i++) {
        const char *file_name = find_own(own, built_in_presets[i].name);
        if (file_name)
            read_own(folder, file_name, arraddnptr(files, 1));
        else
            read_built_in(&built_in_presets[i], arraddnptr(files, 1));
    }
    array_each (file_name, own) {
        AUTO_FREE char *name = memory_copy_text(*file_name, stem_size(*file_name));
        const char *built_in = preset_built_in_name(name);
        if (!built_in || find_own(own, built_in) != *file_name)
            read_own(folder, *file_name, arraddnptr(files, 1));
    }
    return files;
}

void preset_list_free(struct preset_file **files)
{
    array_each (file, *files)
        preset_file_deinit(file);
    arrfree(*files);
}

struct error *preset_open_built_in(const char *name, struct preset_file *file)
{
    size_t choice;
    TRY(suggest_choose("built-in preset", name, built_in_presets, built_in_preset_count,
                       sizeof *built_in_presets, &choice));
    read_built_in(&built_in_presets[choice], file);
    return NULL;
}

static struct error *refuse_name(const char *name, char **own)
{
    CLEANUP(array_free_strings) char **names = NULL;
    for (size_t i = 0; i < built_in_preset_count; i++)
        arrput(names, memory_copy_string(built_in_presets[i].name));
    array_each (file_name, own) {
        AUTO_FREE char *stem = memory_copy_text(*file_name, stem_size(*file_name));
        if (!preset_built_in_name(stem))
            arrput(names, memory_copy_string(stem));
    }
    return suggest_choose("preset", name, names, arrlenu(names), sizeof *names, &(size_t){0});
}

struct error *preset_open_named(const char *name, struct preset_file *file)
{
    AUTO_FREE char *folder = preset_folder();
    CLEANUP(array_free_strings) char **own = list_own(folder);
    const char *file_name = find_own(own, name);
    if (!file_name)
        return preset_built_in_name(name) ? preset_open_built_in(name, file)
                                          : refuse_name(name, own);
    read_own(folder, file_name, file);
    return NULL;
}

struct error *preset_open(const char *name_or_path, struct preset_file *file)
{
    if (!strchr(name_or_path, '/') && !name_or_path[stem_size(name_or_path)])
        return preset_open_named(name_or_path, file);
    // It may be a pipe, as from `<(...)`.
    read_file(name_or_path, trust_open(name_or_path, O_RDONLY), file);
    return NULL;
}
