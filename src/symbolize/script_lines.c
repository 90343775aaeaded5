#include "symbolize/script_lines.h"

#include "symbolize/archive.h"
#include "symbolize/python_definitions.h"

#define SEVERAL_LINES UINT64_MAX

enum { FILE_UNDERSTOOD = 1, FILE_USELESS };

struct listing {
    struct script_lines *table;
    string_id file;
};

static void add_definition(void *context, const char *name, uint32_t line)
{
    const struct listing *listing = context;
    struct script_lines *table = listing->table;
    uint64_t *slot =
        map_slot(&table->lines, map_pair(listing->file, intern_string(&table->names, name)));
    *slot = *slot ? SEVERAL_LINES : line;
}

static bool list_file(struct script_lines *table, const struct module_names *module, string_id file,
                      const struct names *names)
{
    struct source source;
    if (!archive_read_source(module, file, names, &source))
        return false;
    AUTO_FREE char *text = source.text;
    return !source.is_newer_than_build &&
           python_list_definitions((struct bytes){(const uint8_t *)text, source.size},
                                   add_definition, &(struct listing){table, file});
}

uint32_t script_lines_find(struct script_lines *table, const struct module_names *module,
                           string_id file, const char *name, const struct names *names)
{
    if (!map_get(&table->files, file))
        map_put(&table->files, file,
                list_file(table, module, file, names) ? FILE_UNDERSTOOD : FILE_USELESS);
    uint64_t line = map_get(&table->lines, map_pair(file, intern_string(&table->names, name)));
    return map_get(&table->files, file) == FILE_UNDERSTOOD && line != SEVERAL_LINES ? (uint32_t)line
                                                                                    : 0;
}

void script_lines_deinit(struct script_lines *table)
{
    intern_deinit(&table->names);
    map_deinit(&table->lines);
    map_deinit(&table->files);
}
