#include "formats/foreign.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "binary/guarded_map.h"
#include "formats/callgrind/import.h"
#include "formats/perf_data/reader.h"

// A file is mapped, whatever its size, but a pipe has to be held in memory.
#define MAX_PIPE_BYTES (UINT64_C(8) << 30)

enum { PIPE_STEP_BYTES = 1 << 20 };

static const struct foreign_format *const formats[] = {
    &perf_data_format,
    &callgrind_format,
    NULL,
};

static const struct foreign_format *find_format(struct bytes head)
{
    for (const struct foreign_format *const *format = formats; *format; format++)
        if ((*format)->recognizes(head))
            return *format;
    return NULL;
}

static struct error *refuse(const char *path, bool is_empty)
{
    AUTO_BUFFER struct buffer names = {0};
    for (const struct foreign_format *const *format = formats; *format; format++)
        buffer_format(&names, "%s%s", format == formats ? "" : ", ", (*format)->name);
    return error_advise(error_new("%s is %s", path, is_empty ? "empty" : "not a dogfish recording"),
                        "Make one with `dogfish record -- COMMAND`. These formats open too: %s.",
                        buffer_text(&names));
}

// Returns how many bytes came, or -1 with errno set.
static ssize_t read_more(int descriptor, size_t size, struct buffer *content)
{
    ssize_t count = file_read_fully(descriptor, buffer_reserve(content, size), size);
    content->size += count > 0 ? (size_t)count : 0;
    return count;
}

static struct error *read_rest(int descriptor, const struct foreign_file *file,
                               struct buffer *content)
{
    ssize_t count;
    while ((count = read_more(descriptor, PIPE_STEP_BYTES, content)) > 0) {
        progress_update(file->options->progress, "Reading", content->size, 0);
        if (content->size > MAX_PIPE_BYTES)
            return error_advise(error_new("%s holds over 8 GiB", file->path),
                                "Save it to a file, and open that.");
    }
    return count < 0 ? error_from_errno(errno, "cannot read %s", file->path) : NULL;
}

struct error *foreign_read(int descriptor, struct bytes taken, const char *path,
                           const struct open_options *options, struct profile *profile)
{
    AUTO_BUFFER struct buffer content = {0};
    buffer_append(&content, taken.data, taken.size);
    if (read_more(descriptor, FOREIGN_HEAD_BYTES - taken.size, &content) < 0)
        return error_advise(error_from_errno(errno, "cannot read %s", path),
                            "Give the path of a .dogfish file.");
    const struct foreign_format *format = find_format(buffer_bytes(&content));
    if (!format)
        return refuse(path, !content.size);

    struct foreign_file file = {path, .options = options};
    struct stat status;
    void *mapping = NULL;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        file.modified_unix_ns = clock_timespec_ns(status.st_mtim);
        if (lseek(descriptor, 0, SEEK_CUR) == (off_t)content.size)
            mapping = guarded_map_create(descriptor, (size_t)status.st_size);
    }
    if (!mapping)
        TRY(read_rest(descriptor, &file, &content));
    file.bytes = mapping ? (struct bytes){mapping, (size_t)status.st_size} : buffer_bytes(&content);
    profile->foreign_format = format->name;
    profile->file_bytes = file.bytes.size;
    struct error *error = format->read(&file, profile);
    if (mapping)
        guarded_map_destroy(mapping, file.bytes.size);
    return error;
}
