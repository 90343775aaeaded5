#include "server/stack_json.h"

#include "query/event_text.h"
#include "views/function_json.h"

enum { MOST_FRAMES = 500 };

static void write_line(const struct profile_index *index, uint32_t line, struct json *json)
{
    const struct location *at = &index->lines[line];
    function_write_json(index, at->function, json);
    json_text(json, "at_file", at->file ? names_text(&index->profile->names, at->file) : NULL);
    json_number(json, "at_line", at->line);
    json_flag(json, "is_code",
              at->function >= FIRST_STORED_FUNCTION && !index_is_marker(index, at->function));
}

void call_site_write_json(const struct profile_index *index, struct allocation_site site,
                          struct json *json)
{
    write_line(index, site.line, json);
    json_text(json, "through", site.through ? index->function_names[site.through] : NULL);
    json_flag(json, "is_of_runtime", site.is_of_runtime);
}

void stack_write_json(const struct profile_index *index, const struct call_table *calls,
                      call_id leaf, struct json *json)
{
    call_id blamed = event_blame(index, calls, leaf);
    size_t depth = 0;
    json_open(json, "frames", '[');
    for (call_id call = leaf; call; call = calls->parent[call]) {
        if (++depth > MOST_FRAMES)
            continue;
        json_open(json, NULL, '{');
        write_line(index, index->by_line.of_site[calls->site[call]], json);
        json_flag(json, "blamed", call == blamed);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "depth", depth);
}
