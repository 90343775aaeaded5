#include "formats/foreign.h"

#include "formats/input/scan.h"
#include "store/reader.h"

enum { SIGN_BYTES = 4096 };

static const struct foreign_format *const formats[] = {
#define FOREIGN(format) &(format),
#include "formats/foreign_list.h"
#undef FOREIGN
    NULL,
};

static const struct foreign_format *find_among(struct input_stream *input, bool is_text)
{
    struct bytes head = bytes_slice(input_peek(input, FOREIGN_HEAD_BYTES), 0, FOREIGN_HEAD_BYTES);
    for (const struct foreign_format *const *format = formats; head.size && *format; format++)
        if ((*format)->is_text == is_text && (*format)->recognizes(head))
            return *format;
    return NULL;
}

static const struct foreign_format *find_format(struct input_stream *input)
{
    const struct foreign_format *format = find_among(input, false);
    if (format)
        return format;
    input_decode_text(input);
    return find_among(input, true);
}

// What dogfish writes for other programs to show.
static const struct {
    const char *start;
    const char *sign; // within the first SIGN_BYTES
    const char *name;
    const char *viewer;
} unread_formats[] = {
    {"{", "speedscope.app/file-format-schema", "a speedscope profile", "speedscope"},
    {"{", "\"preprocessedProfileVersion\"", "a Firefox profile", "the Firefox Profiler"},
    {"<!doctype html>", "dogfish", "an HTML page", "a browser"},
    {"<?xml", "<svg", "an SVG picture", "a browser"},
};

static struct error *refuse_unread_format(const struct input_stream *input)
{
    struct bytes head = bytes_slice(input->unread, 0, SIGN_BYTES);
    for (size_t i = 0; head.data && i < COUNT_OF(unread_formats); i++) {
        const char *sign = unread_formats[i].sign;
        if (scan_starts_with(reader_of(head), unread_formats[i].start) &&
            memmem(head.data, head.size, sign, strlen(sign)))
            return error_advise(error_new("%s is %s, which dogfish writes but does not read",
                                          input->path, unread_formats[i].name),
                                "Open it in %s. Give dogfish the recording, or its export as "
                                "pprof, chrome, callgrind or folded.",
                                unread_formats[i].viewer);
    }
    return NULL;
}

static struct error *refuse(const struct input_stream *input)
{
    TRY(refuse_unread_format(input));
    AUTO_BUFFER struct buffer names = {0};
    for (const struct foreign_format *const *format = formats; *format; format++)
        buffer_format(&names, "%s%s", format == formats ? "" : ", ", (*format)->name);
    return error_advise(error_new("%s is %s", input->path,
                                  input->unread.size ? "not a dogfish recording" : "empty"),
                        "Make one with `dogfish record -- COMMAND`. These formats open too: %s.",
                        buffer_text(&names));
}

static ssize_t read_for_store(void *input, void *data, size_t size)
{
    return (ssize_t)input_read(input, data, size);
}

static struct error *read_any(struct foreign_file *file, struct profile *profile)
{
    struct input_stream *input = file->input;
    input_undo_gzip(input);
    if (store_recognizes(input_peek(input, STORE_HEAD_BYTES)))
        return store_read_from((struct store_source){read_for_store, input}, input->path, profile);
    const struct foreign_format *format = find_format(input);
    if (!format)
        return refuse(input);
    profile->foreign_format = format->name;
    if (!format->is_text)
        file->bytes = input_all(input);
    return input->error ? NULL : format->read(file, profile);
}

// What went wrong with the input explains whatever the reader made of it.
static struct error *explain(struct input_stream *input, struct error *error)
{
    if (input->error) {
        error_free(error);
        return input_take_error(input);
    }
    if (error && input->damage)
        error_advise(error, "%s Copy or make it again.", input->damage);
    return error;
}

struct error *foreign_read(struct input_stream *input, uint64_t modified_unix_ns,
                           const struct open_options *options, struct profile *profile)
{
    struct foreign_file file = {input->path, {0}, options, modified_unix_ns, input};
    TRY(explain(input, read_any(&file, profile)));
    if (profile->foreign_format || input->is_compressed)
        profile->file_bytes = input_stored_bytes(input);
    if (input->damage) {
        memory_replace_string(&profile->damage, memory_copy_string(input->damage));
        profile->run.complete = false;
    }
    AUTO_FREE char *rejects = input_describe_rejects(input);
    if (rejects)
        arrins(profile->remarks, 0, ((struct remark){"unreadable", memory_format("%s.", rejects)}));
    return NULL;
}

struct error *foreign_read_bytes(struct bytes bytes, const char *path, struct profile *profile)
{
    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, bytes, path);
    return foreign_read(&input, 0, &(struct open_options){.is_wary = true}, profile);
}
