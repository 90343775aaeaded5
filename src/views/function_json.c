#include "views/function_json.h"

#include "base/text.h"

void function_write_json(const struct profile_index *index, function_id function, struct json *json)
{
    const struct names *names = &index->profile->names;
    const struct function *definition = &names->functions[function];
    const struct module *module = index_module_of(index, function);
    json_number(json, "id", function);
    AUTO_BUFFER struct buffer name = {0};
    text_append_printable(&name, index->function_names[function]);
    json_text(json, "name", buffer_text(&name));
    json_text(json, "module", module_name(module));
    json_flag(json, "kernel", module->kind == MODULE_KERNEL);
    json_text(json, "file", definition->file ? names_text(names, definition->file) : NULL);
    json_number(json, "line", definition->line);
}

void cost_write_json(struct cost cost, struct json *json)
{
    json_number(json, "self", cost.self);
    json_number(json, "total", cost.total);
}
