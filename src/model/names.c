#include "model/names.h"

#include "base/array.h"

void names_init(struct names *names)
{
    *names = (struct names){0};
    arrput(names->functions,
           (struct function){.name = intern_string(&names->strings, "[truncated]")});
    names_intern_function(names,
                          (struct function){.name = intern_string(&names->strings, "[no caller]")});
    arrput(names->locations, (struct location){.function = FUNCTION_TRUNCATED});
    arrput(names->frame_locations, 0);
    layouts_init(&names->layouts);
}

void code_deinit(struct code *code)
{
    free(code->bytes);
    arrfree(code->lines);
    arrfree(code->labels);
    *code = (struct code){0};
}

void names_drop_code(struct names *names)
{
    array_each (code, names->codes)
        code_deinit(code);
    arrfree(names->codes);
    array_each (source, names->sources)
        free(source->text);
    arrfree(names->sources);
}

void names_deinit(struct names *names)
{
    intern_deinit(&names->strings);
    intern_deinit(&names->function_keys);
    intern_deinit(&names->location_keys);
    arrfree(names->functions);
    arrfree(names->locations);
    arrfree(names->frame_locations);
    layouts_deinit(&names->layouts);
    names_drop_code(names);
}

function_id names_intern_function(struct names *names, struct function function)
{
    function_id id = intern_bytes(&names->function_keys, &function, sizeof function);
    if (id == arrlenu(names->functions))
        arrput(names->functions, function);
    return id;
}

location_id names_intern_location(struct names *names, struct location location)
{
    location_id id = intern_bytes(&names->location_keys, &location, sizeof location);
    if (id == arrlenu(names->locations))
        arrput(names->locations, location);
    return id;
}

size_t names_location_depth(const struct names *names, location_id location)
{
    size_t depth = 1;
    while ((location = names->locations[location].inlined_at))
        depth++;
    return depth;
}

function_id names_outermost_function(const struct names *names, frame_id frame)
{
    const struct location *location = &names->locations[names->frame_locations[frame]];
    while (location->inlined_at)
        location = &names->locations[location->inlined_at];
    return location->function;
}
