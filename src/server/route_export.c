// The routes of the Export menu.
#include "server/routes.h"
#include "views/notices.h"

struct error *route_formats(const struct request *request)
{
    const struct server_options *options = request->workspace->options;
    json_open(request->json, "rows", '[');
    for (size_t i = 0; i < options->format_count; i++) {
        const struct export_format *format = options->formats[i];
        json_open(request->json, NULL, '{');
        json_text(request->json, "name", format->name);
        json_text(request->json, "help", format->help);
        json_text(request->json, "suffix", format->suffix ? format->suffix : format->name);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
    return NULL;
}

static struct error *find_format(const struct request *request, const struct export_format **format)
{
    const struct server_options *options = request->workspace->options;
    const char *name = request_word(request, "format");
    AUTO_ARRAY const char **names = NULL;
    for (size_t i = 0; i < options->format_count; i++)
        arrput(names, options->formats[i]->name);
    size_t choice = 0;
    TRY(name ? request_choice(request, "format", names, arrlenu(names), &choice)
             : error_usage("this needs `format`"));
    *format = options->formats[choice];
    return NULL;
}

static ssize_t append_to_buffer(void *buffer, const char *data, size_t size)
{
    buffer_append(buffer, data, size);
    return (ssize_t)size;
}

struct error *route_export(const struct request *request)
{
    const struct export_format *format = NULL;
    TRY(find_format(request, &format));
    CLEANUP(notices_free) struct notice *notices = notices_make(request->analysis);
    notices_add_symbols(request->analysis, NULL, &notices);
    AUTO_ARRAY char **remarks = NULL;
    array_each (notice, notices)
        arrput(remarks, notice->message);
    struct export_options options = {
        .shows_processes = request_flag(request, "process-frames"),
        .shows_threads = request_flag(request, "thread-frames"),
        .remarks = remarks,
        .omits_source = request_flag(request, "no-source"),
        .source_map = request->workspace->options->source_map,
    };
    TRY(format->check ? format->check(&options) : NULL);
    FILE *out = memory_require(
        fopencookie(request->json->out, "w", (cookie_io_functions_t){.write = append_to_buffer}));
    struct error *error = format->write(request->analysis, &options, out);
    fclose(out);
    return error;
}
