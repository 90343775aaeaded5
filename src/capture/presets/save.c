#include "capture/presets/save.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/private_file.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

enum { LONGEST_NAME = 64, NEW_FILE_MODE = 0644 };

struct preset_revision preset_revision_of(const struct preset_file *file)
{
    struct preset_revision revision;
    const char *text = file->text ? file->text : "";
    snprintf(revision.text, sizeof revision.text, "%016" PRIx64,
             (uint64_t)XXH3_64bits(text, strlen(text)));
    return revision;
}

struct error *preset_check_new_name(const char *name)
{
    size_t size = strspn(name, NAME_CHARACTERS);
    if (!size || name[size] || size > LONGEST_NAME || *name == '-')
        return error_advise(*name ? error_usage("'%s' cannot be a preset's name", name)
                                  : error_usage("the preset needs a name"),
                            "Use up to %d letters, digits, - and _, and no - at the start.",
                            LONGEST_NAME);
    AUTO_PRESET_FILE struct preset_file other = {0};
    error_free(preset_open_named(name, &other));
    if (other.name)
        return error_advise(error_usage("there is already a preset '%s'", other.name),
                            "Choose another name.");
    return NULL;
}

// Not every file system can rename without replacing.
static bool move_to_new_name(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    return errno == EINVAL && link(from, to) == 0 && unlink(from) == 0;
}

// Returns false with errno set.
static bool write_whole(const char *path, const char *text, mode_t mode, bool replaces)
{
    AUTO_FREE char *draft = memory_format("%s.XXXXXX", path);
    AUTO_CLOSE int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (file_write_fully(descriptor, text, strlen(text)) && fchmod(descriptor, mode) == 0 &&
        fsync(descriptor) == 0 &&
        (replaces ? rename(draft, path) == 0 : move_to_new_name(draft, path)))
        return true;
    int number = errno;
    unlink(draft);
    errno = number;
    return false;
}

static struct error *refuse_write(const char *path)
{
    return error_advise(error_from_errno(errno, "cannot save %s", path),
                        "Check its folder, or set $XDG_CONFIG_HOME to one that you can write to.");
}

static struct error *create(const char *name, const char *text)
{
    TRY(preset_check_new_name(name));
    AUTO_FREE char *folder = preset_folder();
    if (!folder)
        return error_advise(error_new("this user has no home folder"), "Set $XDG_CONFIG_HOME.");
    AUTO_FREE char *path = memory_format("%s/%s" PRESET_SUFFIX, folder, name);
    if (!private_folder_prepare(folder, &(const struct user_account *){NULL}))
        return refuse_write(path);
    return write_whole(path, text, NEW_FILE_MODE, false) ? NULL : refuse_write(path);
}

static struct error *replace(const char *name, const char *text, const char *revision)
{
    AUTO_PRESET_FILE struct preset_file old = {0};
    error_free(preset_open_named(name, &old));
    if (!old.path || !old.text || strcmp(preset_revision_of(&old).text, revision) != 0)
        return error_advise(error_new("the preset '%s' has changed since it was opened", name),
                            "Save yours under another name, or discard your changes.");
    AUTO_FREE char *folder = preset_folder();
    if (!private_folder_prepare(folder, &(const struct user_account *){NULL}))
        return refuse_write(old.path);
    // A link into someone's collection of dotfiles stays a link.
    AUTO_FREE char *path = realpath(old.path, NULL);
    struct stat status;
    return path && stat(path, &status) == 0 && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 &&
                   write_whole(path, text, status.st_mode & ACCESSPERMS, true)
               ? NULL
               : refuse_write(old.path);
}

struct error *preset_save(const char *name, const char *text, const char *revision)
{
    AUTO_PRESET_FILE struct preset_file file;
    preset_file_parse(name, NULL, (struct bytes){(const uint8_t *)text, strlen(text)}, &file);
    TRY(preset_file_error(&file));
    // The files become the caller's, and no link in the caller's folder can lead root elsewhere.
    AUTO_GUISE struct user_guise guise = user_guise_wear(user_sudo_caller());
    return revision ? replace(name, text, revision) : create(name, text);
}
