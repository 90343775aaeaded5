#include "unwind/known_module.h"

#include "base/clock.h"
#include "base/text.h"

#define DELETED_SUFFIX " (deleted)"

struct known_module *known_modules_add(struct known_modules *modules, struct module module,
                                       struct image *image, char *const *debug_folders)
{
    struct known_module *known = ALLOCATE(struct known_module, 1);
    known->module = module;
    known->rules = (struct rule_source){&known->module, image, debug_folders};
    if (image) {
        known->module.build_id = image->build_id;
        known->module.size = image->size;
        known->module.modified_unix_ns = clock_timespec_ns(image->status.st_mtim);
    }
    arrput(modules->all, known);
    return known;
}

struct known_module *known_modules_recall(const struct known_modules *modules, const char *key)
{
    return map_get_pointer(&modules->by_key, intern_find(&modules->keys, key));
}

struct known_module *known_modules_remember(struct known_modules *modules, const char *key,
                                            struct known_module *known)
{
    map_put_pointer(&modules->by_key, intern_string(&modules->keys, key), known);
    return known;
}

void known_modules_deinit(struct known_modules *modules)
{
    array_each (known, modules->all) {
        rule_source_deinit(&(*known)->rules);
        image_destroy((*known)->rules.image);
        free((*known)->module.path);
        free(*known);
    }
    arrfree(modules->all);
    intern_deinit(&modules->keys);
    map_deinit(&modules->by_key);
}

char *known_module_path(const char *mapped_name)
{
    size_t suffix_size = text_ends_with(mapped_name, DELETED_SUFFIX) ? strlen(DELETED_SUFFIX) : 0;
    return memory_copy_text(mapped_name, strlen(mapped_name) - suffix_size);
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
