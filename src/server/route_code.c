// The routes of the code browser.
#include <ctype.h>

#include "base/text.h"
#include "server/editor.h"
#include "server/routes.h"
#include "views/listing.h"

enum { LONGEST_INSTRUCTION = 15 };

static struct error *read_syntax(const struct request *request, enum syntax *syntax)
{
    const char *name = request_word(request, "syntax");
    return listing_choose_syntax(name ? name : "intel", syntax);
}

struct error *route_code(const struct request *request)
{
    struct listing_options options = {.source_map = request->workspace->options->source_map};
    function_id function;
    TRY(request_function(request, &function));
    TRY(read_syntax(request, &options.syntax));
    options.advice = document_advice(request->document);
    CLEANUP(listing_deinit) struct listing listing;
    listing_init(&listing, request->analysis, function, &options);
    request_write_scale(request);
    json_open(request->json, "function", '{');
    listing_write_json(&listing, request->json);
    json_close(request->json, '}');
    return NULL;
}

static bool parse_hex(const char *text, struct buffer *bytes)
{
    for (; isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1]); text += 2) {
        uint8_t byte = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
        buffer_append(bytes, &byte, 1);
    }
    return !*text && bytes->size <= LONGEST_INSTRUCTION;
}

struct error *route_instruction(const struct request *request)
{
    enum syntax syntax;
    TRY(read_syntax(request, &syntax));
    const char *hex = request_word(request, "bytes");
    const char *address = request_word(request, "address");
    AUTO_BUFFER struct buffer bytes = {0};
    CLEANUP(explanation_deinit) struct explanation explanation = {0};
    if (!hex || !parse_hex(hex, &bytes) ||
        !disassembly_explain(buffer_bytes(&bytes), address ? strtoull(address, NULL, 0) : 0, syntax,
                             &explanation))
        return error_usage("`bytes` is not an instruction in hexadecimal");
    struct json *json = request->json;
    json_text(json, "mnemonic", explanation.mnemonic);
    json_text(json, "summary", explanation.summary);
    json_text(json, "flags", explanation.flags);
    json_text(json, "extension", explanation.extension);
    json_open(json, "operands", '[');
    array_each (operand, explanation.operands) {
        json_open(json, NULL, '{');
        json_text(json, "text", operand->text);
        json_text(json, "role", operand->role);
        json_close(json, '}');
    }
    json_close(json, ']');
    return NULL;
}

static bool is_source_file(const struct names *names, string_id file)
{
    array_each (location, names->locations)
        if (location->file == file)
            return true;
    array_each (function, names->functions)
        if (function->file == file)
            return true;
    return false;
}

// A stranger's recording may name any path, so it must lead into a folder that the user chose.
static struct error *find_editable(const struct request *request, const char *name, char **path)
{
    if ((*path = source_map_find(request->workspace->options->source_map, name)))
        return NULL;
    AUTO_FREE char *here = realpath(".", NULL);
    AUTO_FREE char *inside = memory_format("%s/", here ? here : "");
    bool is_local = recording_is_local(&request->document->recording);
    struct stat status;
    *path = realpath(name, NULL);
    if (*path && (is_local || (here && text_starts_with(*path, inside))) &&
        stat(*path, &status) == 0 && S_ISREG(status.st_mode))
        return NULL;
    return error_advise(is_local ? error_new("%s is not on this machine", name)
                                 : error_new("%s is not in the viewer's folder, and the recording "
                                             "is from another machine or an earlier boot",
                                             name),
                        "Say where its tree is: `dogfish view --source-map OLD=NEW`.");
}

struct error *route_edit(const struct request *request)
{
    const struct names *names = &request->index->profile->names;
    uint64_t file = 0;
    uint64_t line = 1;
    TRY(request_number(request, "source", 1, UINT32_MAX, &file));
    TRY(request_number(request, "line", 1, UINT32_MAX, &line));
    if (!file || !is_source_file(names, (string_id)file))
        return error_usage("`source` is not the id of a source file");
    AUTO_FREE char *path = NULL;
    TRY(find_editable(request, names_text(names, (string_id)file), &path));
    struct edit_outcome outcome;
    TRY(editor_open(request->workspace->options->editor, path, (uint32_t)line, &outcome));
    json_text(request->json, "path", path);
    json_text(request->json, "url", outcome.url);
    json_flag(request->json, "in_terminal", outcome.is_in_terminal);
    free(outcome.url);
    return NULL;
}
