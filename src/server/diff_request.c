#include "server/diff_request.h"

#include "base/symbol_text.h"

struct error *diff_open(const struct request *request, bool wants_fresh,
                        const struct recording ***result)
{
    AUTO_ARRAY const char **asked = NULL;
    array_each (parameter, request->parameters)
        if (strcmp(parameter->name, "compare") == 0)
            arrput(asked, parameter->value);
    const char **names = asked ? asked : request->workspace->options->compared;
    struct error *error = lineup_check_count(arrlenu(names));
    if (error)
        return error_advise(error, "Add `compare=NAME.dogfish` for each, the oldest first.");
    TRY(workspace_open_all(request->workspace, names, arrlenu(names), wants_fresh, NULL));
    array_each (name, names) // NOLINTNEXTLINE(bugprone-sizeof-expression)
        arrput(*result, workspace_recording(request->workspace, *name));
    return NULL;
}

struct error *diff_question_init(struct diff_question *question, const struct request *request)
{
    const struct comparison *comparison = &request->contrast->lineup.comparison;
    *question = (struct diff_question){0};
    array_each (recording, request->compared)
        arrput(question->labels, (*recording)->path);
    uint64_t element_bytes = 0;
    TRY(lineup_parse_sizes(request_word(request, "sizes"), request_word(request, "element-bytes"),
                           arrlenu(question->labels), &question->sizes, &element_bytes));
    enum gate_subject subject =
        gate_choose_subject(comparison, request->contrast->query.metric, question->sizes);
    question->request = (struct diff_request){comparison, question->labels, subject,
                                              question->sizes, element_bytes};
    return NULL;
}

void diff_question_deinit(struct diff_question *question)
{
    arrfree(question->labels);
    arrfree(question->sizes);
    arrfree(question->narrowed.functions);
}

static bool is_match(const struct request *request, const struct matched_function *function)
{
    const char *search = request_word(request, "search");
    return search && symbol_holds(function->name, search);
}

void diff_question_narrow(struct diff_question *question, const struct request *request)
{
    const struct comparison *whole = question->request.comparison;
    bool is_searching = request_word(request, "search");
    question->narrowed = *whole;
    question->narrowed.functions = NULL;
    question->narrowed.row_of_key = NULL;
    array_each (row, whole->functions)
        if (!is_searching || is_match(request, row->function))
            arrput(question->narrowed.functions, *row);
    question->request.comparison = &question->narrowed;
}

struct error *diff_question_write(const struct diff_question *question, diff_builder *build,
                                  const char *key, struct json *json)
{
    CLEANUP(table_deinit) struct table table = {0};
    TRY(build(&question->request, &table));
    render_rows_json(&table, key, json, NULL);
    return NULL;
}

void diff_write_function(const struct request *request, uint32_t key)
{
    const struct function_match *match = &request->contrast->lineup.comparison.match;
    const struct matched_function *function = &match->functions[key];
    struct json *json = request->json;
    json_open(json, NULL, '{');
    json_number(json, "id", key);
    json_text(json, "name", function->name);
    json_text(json, "module", function->module);
    json_flag(json, "kernel", function->is_kernel);
    json_text(json, "file", function->file);
    json_number(json, "line", function->line);
    json_flag(json, "match", is_match(request, function));
    json_close(json, '}');
}
