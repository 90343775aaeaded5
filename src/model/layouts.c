#include "model/layouts.h"

#include "base/array.h"
#include "base/buffer.h"
#include "model/accesses.h"

void layouts_init(struct layouts *layouts)
{
    *layouts = (struct layouts){0};
    arrput(layouts->types, (struct type){.alignment = 1});
}

void layouts_deinit(struct layouts *layouts)
{
    array_each (type, layouts->types)
        arrfree(type->members);
    arrfree(layouts->types);
    arrfree(layouts->uses);
    intern_deinit(&layouts->type_keys);
    map_deinit(&layouts->use_rows);
}

type_id layouts_intern_type(struct layouts *layouts, struct type type)
{
    AUTO_BUFFER struct buffer key = {0};
    uint64_t head[] = {map_pair(type.kind, type.name), type.size,
                       map_pair(type.alignment, type.element), map_pair(type.file, type.line)};
    buffer_append(&key, head, sizeof head);
    array_each (member, type.members) {
        uint64_t row[] = {member->offset_bits, member->size_bits,
                          map_pair(member->name, member->type),
                          map_pair(member->type_name, member->alignment), member->kind};
        buffer_append(&key, row, sizeof row);
    }
    type_id id = intern_bytes(&layouts->type_keys, key.data, key.size);
    if (id == arrlenu(layouts->types))
        arrput(layouts->types, type);
    else
        arrfree(type.members);
    return id;
}

void layouts_add_use(struct layouts *layouts, struct data_use use)
{
    arrput(layouts->uses, use);
    map_put(&layouts->use_rows, access_key(use.module, use.address), arrlenu(layouts->uses));
}

const struct data_use *layouts_find_use(const struct layouts *layouts, module_id module,
                                        uint64_t address)
{
    uint64_t row = map_get(&layouts->use_rows, access_key(module, address));
    const struct data_use *use = row ? &layouts->uses[row - 1] : NULL;
    return use && use->module == module && use->address == address ? use : NULL;
}
