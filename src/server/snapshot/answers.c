#include "server/snapshot/answers.h"

#include <zlib.h>

#include "base/markup.h"
#include "server/short_names.h"

void snapshot_init(struct snapshot *snapshot, const struct analysis *analysis,
                   const struct export_options *options)
{
    const struct recording *recording = CONTAINER_OF(analysis->index, struct recording, index);
    *snapshot = (struct snapshot){
        options,
        query_list_options(analysis->query),
        {recording->path, .source_map = options->source_map},
        .has_code = ALLOCATE(bool, analysis->index->by_function.count),
    };
    workspace_init(&snapshot->workspace, &snapshot->server_options);
    snapshot->workspace.document = ALLOCATE(struct document, 1);
    document_borrow(snapshot->workspace.document, recording);
}

void snapshot_deinit(struct snapshot *snapshot)
{
    workspace_deinit(&snapshot->workspace);
    query_free_options(&snapshot->query);
    buffer_deinit(&snapshot->parts);
    part_deinit(&snapshot->instructions);
    intern_deinit(&snapshot->explained);
    free(snapshot->has_code);
    map_deinit(&snapshot->sources);
}

static struct error *answer(struct snapshot *snapshot, const struct question *question,
                            struct buffer *out)
{
    AUTO_ARRAY struct parameter *parameters = NULL;
    array_each (option, snapshot->query) {
        AUTO_FREE char *spaced = memory_format(" %s ", option->name);
        if (strstr(question->follows, spaced))
            arrput(parameters, ((struct parameter){option->name, option->value}));
    }
    for (const struct parameter *own = question->own; own->name; own++)
        arrput(parameters, *own);
    return routes_answer(routes_find(question->route), &snapshot->workspace, parameters, out);
}

static void write_question(struct part *part, const struct question *question)
{
    if (!part->text.size) {
        part->json = (struct json){&part->text};
        json_open(&part->json, NULL, '[');
    }
    json_open(&part->json, NULL, '{');
    json_text(&part->json, "route", question->route);
    json_open(&part->json, "parameters", '{');
    for (const struct parameter *own = question->own; own->name; own++)
        json_text(&part->json, own->name, own->value);
    json_close(&part->json, '}');
}

bool snapshot_ask(struct snapshot *snapshot, struct part *part, const struct question *question)
{
    AUTO_BUFFER struct buffer text = {0};
    struct error *error = answer(snapshot, question, &text);
    bool is_answered = !error;
    write_question(part, question);
    if (error) {
        json_text(&part->json, "error", error->cause);
        json_text(&part->json, "remedy", error->remedy);
        error_free(error);
    } else {
        buffer_append_string(&part->text, ",\"answer\":");
        buffer_append(&part->text, text.data, text.size);
    }
    json_close(&part->json, '}');
    return is_answered;
}

struct error *snapshot_analyse(struct snapshot *snapshot, const char *metric,
                               struct request *request)
{
    AUTO_BUFFER struct buffer unused = {0};
    TRY(answer(snapshot, &(struct question){"totals", FOLLOWS_STACKS, {{"metric", metric}}},
               &unused));
    struct document *document = snapshot->workspace.document;
    *request = (struct request){
        &snapshot->workspace,
        .document = document,
        .query = &document->query,
        .index = &document->recording.index,
        .analysis = &document->analysis,
    };
    return NULL;
}

void part_begin_answer(struct part *part, const struct question *question)
{
    write_question(part, question);
    json_open(&part->json, "answer", '{');
    part->answer_start = part->text.size;
}

void part_end_answer(struct part *part)
{
    short_names_add(&part->json, part->answer_start);
    json_close(&part->json, '}');
    json_close(&part->json, '}');
}

void part_pack(struct part *part, const char *name, struct buffer *out)
{
    buffer_append_string(&part->text, part->text.size ? "]" : "[]");
    uLongf size = compressBound(part->text.size);
    AUTO_FREE uint8_t *packed = ALLOCATE(uint8_t, size);
    // With that much room, only memory can run out.
    bool is_packed = compress(packed, &size, part->text.data, part->text.size) == Z_OK;
    memory_require(is_packed ? packed : NULL);
    buffer_append_string(out, "<script type=\"text/plain\" data-part=\"");
    markup_append_text(out, name);
    buffer_append_string(out, "\">");
    markup_append_base64(out, (struct bytes){packed, size});
    buffer_append_string(out, "</script>\n");
    part->text.size = 0;
}

void part_deinit(struct part *part)
{
    buffer_deinit(&part->text);
}
