#include "unwind/known_module.h"

#include "base/clock.h"

struct known_module *known_module_create(struct module module, struct image *image,
                                         char *const *debug_folders)
{
    struct known_module *known = ALLOCATE(struct known_module, 1);
    known->module = module;
    known->rules = (struct rule_source){&known->module, image, debug_folders};
    if (image) {
        known->module.build_id = image->build_id;
        known->module.size = image->size;
        known->module.modified_unix_ns = clock_timespec_ns(image->status.st_mtim);
    }
    return known;
}

void known_module_destroy(struct known_module *known)
{
    rule_source_deinit(&known->rules);
    image_destroy(known->rules.image);
    free(known->module.path);
    free(known);
}

module_id known_module_row(struct known_module *known, struct profile *profile,
                           const struct image ***images)
{
    if (!known->id) {
        struct module row = known->module;
        row.path = memory_copy_string(row.path);
        known->id = (module_id)arrlenu(profile->modules);
        arrput(profile->modules, row);
        arrput(*images, known->rules.image);
    }
    return known->id;
}
