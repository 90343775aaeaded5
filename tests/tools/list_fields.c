// Prints the data behind each load and store of a program's functions, as a recording would keep it
// if they were all hot. So tests need no samples to see each of them.
//
//     list_fields PROGRAM [PREFIX]   gives rows of function, address, kind, data, offset and
//     pointer
#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "model/fields.h"
#include "symbolize/archive.h"
#include "symbolize/layout_archive.h"

static void print_use(const struct names *names, const char *function, const struct data_use *use)
{
    static const char *const kinds[] = {[USE_UNKNOWN] = "unknown",
                                        [USE_TYPED] = "typed",
                                        [USE_UNTYPED] = "untyped",
                                        [USE_STACK] = "stack",
                                        [USE_STATIC] = "static"};
    struct named_field field = {.type_name = ""};
    field_behind(names, use->module, use->address, &field);
    printf("%s\t%" PRIx64 "\t%s\t%s\t%" PRIu64 "\t%s\n", function, use->address, kinds[use->kind],
           *field.name ? field.name : field.type_name, use->offset,
           names_text(names, use->through));
}

int main(int count, char **words)
{
    struct image *image = count > 1 ? image_open(words[1]) : NULL;
    if (!image)
        return 1;
    struct names names;
    names_init(&names);
    struct module_names module = {
        1, {MODULE_FILE, memory_copy_string(words[1]), image->build_id}, image};
    module_names_load(&module, NULL, &(struct debuginfod){0});
    struct archive archive = {0};
    struct layout_archive layouts = {0};
    array_each (symbol, module.symbols.symbols) {
        if (!symbol->is_code || (count > 2 && !text_starts_with(symbol->name, words[2])))
            continue;
        size_t first = arrlenu(names.layouts.uses);
        archive_code(&archive, &module, symbol->address, &names);
        layout_archive_add(&layouts, &module, (struct frame_heat){{symbol->address, 1}, 1000},
                           &names);
        for (size_t i = first; i < arrlenu(names.layouts.uses); i++)
            print_use(&names, symbol->name, &names.layouts.uses[i]);
    }
    layout_archive_deinit(&layouts);
    archive_deinit(&archive);
    module_names_deinit(&module);
    names_deinit(&names);
    image_destroy(image);
    return 0;
}
