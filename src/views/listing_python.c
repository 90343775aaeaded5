// Finds a Python function in its source, as no line of it is known to have code.
#include "base/array.h"
#include "symbolize/python_definitions.h"
#include "views/listing.h"

struct search {
    const char *name;
    struct bytes text;
    const size_t *starts; // of its lines, as an array
    uint64_t *found;
};

static void see_definition(void *context, const char *name, uint32_t line)
{
    struct search *search = context;
    if (strcmp(name, search->name) != 0 || line > arrlenu(search->starts))
        return;
    uint32_t count =
        python_measure_definition(bytes_slice(search->text, search->starts[line - 1], UINT64_MAX));
    arrput(search->found, map_pair(line, MINIMUM(line + count - 1, arrlenu(search->starts))));
}

uint64_t *listing_find_definitions(const struct listing *listing, char **lines)
{
    AUTO_BUFFER struct buffer text = {0};
    AUTO_ARRAY size_t *starts = NULL;
    array_each (line, lines) {
        arrput(starts, text.size);
        buffer_format(&text, "%s\n", *line);
    }
    struct search search = {listing->analysis->index->function_names[listing->function],
                            buffer_bytes(&text), starts};
    if (text.size)
        python_list_definitions(search.text, see_definition, &search);
    return search.found;
}
