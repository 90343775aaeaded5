#include "formats/pprof/mappings.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/debug_file.h"

// Empty unless it is hexadecimal.
static struct build_id parse_build_id(struct bytes text)
{
    struct build_id id = {0};
    if (text.size % 2 || text.size / 2 > sizeof id.bytes)
        return id;
    for (size_t i = 0; i < text.size; i++) {
        int digit = tolower(text.data[i]);
        if (!isxdigit(digit))
            return (struct build_id){0};
        id.bytes[i / 2] =
            (uint8_t)(id.bytes[i / 2] << 4 | (digit - (digit > '9' ? 'a' - 10 : '0')));
    }
    id.size = (uint8_t)(text.size / 2);
    return id;
}

static module_id add_module(struct pprof_tables *tables, const struct pprof_numbers *mapping,
                            struct importer *importer)
{
    AUTO_FREE char *path = pprof_copy_string(tables, mapping->of[PPROF_MAPPING_FILE]);
    bool is_kernel = text_starts_with(path, "[kernel");
    module_id id = importer_module(importer, bytes_of_string(is_kernel ? "" : path), is_kernel);
    struct module *module = &importer->profile->modules[id];
    if (!is_kernel && !module->build_id.size)
        module->build_id =
            parse_build_id(pprof_string(tables, mapping->of[PPROF_MAPPING_BUILD_ID]));
    return id;
}

static void attach(struct pprof_mappings *mappings, struct profile *profile, module_id id,
                   struct image *image)
{
    struct module *module = &profile->modules[id];
    char *path = realpath(image->path, NULL);
    if (path)
        memory_replace_string(&module->path, path);
    *module = (struct module){MODULE_FILE, module->path, image->build_id, image->size,
                              clock_timespec_ns(image->status.st_mtim)};
    map_put_pointer(&mappings->images, id, image);
}

// It is the module of that build, or else of that name, or else the first, which is the program.
static module_id match_binary(const struct pprof_mappings *mappings, const struct profile *profile,
                              const struct image *image)
{
    module_id namesake = 0;
    array_each (row, mappings->rows) {
        const struct module *module = &profile->modules[row->module];
        if (module->build_id.size && build_id_equal(&module->build_id, &image->build_id))
            return row->module;
        if (!namesake && strcmp(module_name(module), file_base_name(image->path)) == 0)
            namesake = row->module;
    }
    return namesake ? namesake : mappings->rows->module;
}

static struct error *attach_binary(struct pprof_mappings *mappings, struct importer *importer,
                                   const char *path)
{
    const struct foreign_file *file = importer->file;
    struct image *image = image_open(path);
    if (!image)
        return error_advise(error_new("%s is no ELF file", path), "Give --binary the program.");
    module_id id = match_binary(mappings, importer->profile, image);
    const struct module *module = &importer->profile->modules[id];
    if (module->build_id.size && !build_id_equal(&module->build_id, &image->build_id)) {
        image_destroy(image);
        return error_advise(
            error_new("%s is not the build that %s was made with", path, file->path),
            "That was %s, with the build id %s.", module->path,
            build_id_hex(&module->build_id).text);
    }
    if (module->kind != MODULE_DESCRIBED) { // it has its binary already
        image_destroy(image);
        return NULL;
    }
    if (!module->build_id.size)
        importer_remark(importer, "unverified-binary",
                        memory_format("The file has no build id for %s. If %s is another build, "
                                      "the names that come from it are wrong.",
                                      module->path, path),
                        NULL);
    attach(mappings, importer->profile, id, image);
    return NULL;
}

// Those that do not fit may be meant for another file.
static struct error *attach_binaries(struct pprof_mappings *mappings, struct importer *importer)
{
    struct error *error = NULL;
    array_each (path, importer->file->options->binaries) {
        error_free(error);
        error = attach_binary(mappings, importer, *path);
    }
    if (!mappings->images.count)
        return error;
    error_free(error);
    return NULL;
}

static void look_for_binary(struct pprof_mappings *mappings, struct importer *importer,
                            module_id id)
{
    const struct open_options *options = importer->file->options;
    struct module *module = &importer->profile->modules[id];
    if (module->kind != MODULE_DESCRIBED || *module->path == '[')
        return;
    struct image *image =
        options->is_wary || !module->build_id.size
            ? NULL
            : debug_file_find_build(module->path, &module->build_id, options->debug_folders);
    if (image)
        attach(mappings, importer->profile, id, image);
    else
        module->kind = MODULE_UNREADABLE;
}

struct error *pprof_mappings_init(struct pprof_mappings *mappings, struct pprof_tables *tables,
                                  const bool *lacks_names, struct importer *importer)
{
    *mappings = (struct pprof_mappings){0};
    array_each (row, tables->mappings.rows) {
        struct pprof_numbers mapping = pprof_numbers(*row);
        arrput(mappings->rows, (struct pprof_mapping){add_module(tables, &mapping, importer)});
        TRY(input_take_error(importer->file->input));
    }
    if (mappings->rows)
        TRY(attach_binaries(mappings, importer));
    for (size_t i = 0; i < arrlenu(mappings->rows); i++)
        if (lacks_names[i])
            look_for_binary(mappings, importer, mappings->rows[i].module);
    for (size_t i = 0; i < arrlenu(mappings->rows); i++) {
        struct pprof_mapping *row = &mappings->rows[i];
        struct pprof_numbers mapping = pprof_numbers(tables->mappings.rows[i]);
        uint64_t start = mapping.of[PPROF_MAPPING_START];
        if (importer->profile->modules[row->module].kind != MODULE_KERNEL)
            row->bias = image_bias(map_get_pointer(&mappings->images, row->module), start,
                                   mapping.of[PPROF_MAPPING_OFFSET],
                                   mapping.of[PPROF_MAPPING_LIMIT] - start);
    }
    return NULL;
}

void pprof_mappings_deinit(struct pprof_mappings *mappings)
{
    struct image *image;
    for (size_t cursor = 0; (image = map_next_pointer(&mappings->images, &cursor));)
        image_destroy(image);
    map_deinit(&mappings->images);
    arrfree(mappings->rows);
}
