// The part of absorb.h that joins modules, frames, and all that is known of addresses.
#include "base/buffer.h"
#include "model/absorb.h"

// By a part's own row, the row that it has become.
struct name_rows {
    const module_id *modules;
    const module_id *owners; // by module: that of its functions
    string_id *strings;
    location_id *locations;
};

// A build id tells a binary, however often it was copied or linked again.
static module_id add_module(struct absorber *absorber, struct module module)
{
    AUTO_BUFFER struct buffer key = {0};
    buffer_varint(&key, module.kind);
    buffer_sized(&key, module.build_id.bytes, module.build_id.size);
    buffer_varint(&key, module.build_id.size ? 0 : module.size);
    buffer_varint(&key, module.build_id.size ? 0 : module.modified_unix_ns);
    if (absorber->is_across_hosts && module.kind == MODULE_ANONYMOUS)
        buffer_varint(&key, arrlenu(absorber->profile->modules));
    buffer_append_string(&key, module.path);
    module_id id = intern_bytes(&absorber->module_keys, key.data, key.size);
    if (id == arrlenu(absorber->profile->modules)) {
        module.path = memory_copy_string(module.path);
        arrput(absorber->profile->modules, module);
    }
    return id;
}

// By the part's module, for free(). Each boot of a kernel is a module, and so is each build.
static module_id *find_owners(struct absorber *absorber, const struct profile *part,
                              const module_id *modules)
{
    module_id *owners = ALLOCATE(module_id, arrlenu(part->modules));
    for (module_id id = 1; id < arrlenu(part->modules); id++) {
        uint32_t path = intern_string(&absorber->paths, part->modules[id].path);
        uint64_t *first =
            map_slot(&absorber->first_modules, map_pair(path, part->modules[id].kind));
        *first = *first ? *first : modules[id];
        owners[id] = absorber->is_across_hosts ? (module_id)*first : modules[id];
    }
    return owners;
}

static struct frame_rows add_frames(struct absorber *absorber, const struct profile *part)
{
    struct profile *profile = absorber->profile;
    struct frame_rows rows = {ALLOCATE(module_id, arrlenu(part->modules)),
                              ALLOCATE(frame_id, arrlenu(part->frames))};
    for (module_id id = 1; id < arrlenu(part->modules); id++)
        rows.modules[id] = add_module(absorber, part->modules[id]);
    for (frame_id id = 1; id < arrlenu(part->frames); id++) {
        struct frame frame = part->frames[id];
        size_t fresh = arrlenu(profile->frames);
        frame_id row = rows.frames[id] =
            stack_builder_frame(&absorber->stacks, rows.modules[frame.module], frame.address);
        profile->frames[row].is_only_named =
            frame.is_only_named && (row == fresh || profile->frames[row].is_only_named);
    }
    return rows;
}

static void add_locations(struct names *names, const struct names *part, struct name_rows rows)
{
    for (string_id id = 1; id < intern_count(&part->strings); id++) {
        struct bytes text = intern_get(&part->strings, id);
        rows.strings[id] = intern_bytes(&names->strings, text.data, text.size);
    }
    AUTO_FREE function_id *functions = ALLOCATE(function_id, arrlenu(part->functions));
    for (function_id id = 1; id < arrlenu(part->functions); id++) {
        struct function function = part->functions[id];
        function.name = rows.strings[function.name];
        function.signature = rows.strings[function.signature];
        function.module = rows.owners[function.module];
        function.file = rows.strings[function.file];
        functions[id] = names_intern_function(names, function);
    }
    for (location_id id = 1; id < arrlenu(part->locations); id++) {
        struct location location = part->locations[id];
        rows.locations[id] = names_intern_location(
            names, (struct location){functions[location.function], rows.strings[location.file],
                                     location.line, rows.locations[location.inlined_at]});
    }
}

static void add_code(struct absorber *absorber, const struct code *code, struct name_rows rows)
{
    struct code copy = {rows.modules[code->module], code->address, .size = code->size};
    uint64_t *is_there = map_slot(&absorber->codes, access_key(copy.module, copy.address));
    if (*is_there)
        return;
    *is_there = true;
    copy.bytes = (uint8_t *)memory_copy_text(code->bytes, code->size);
    array_each (line, code->lines)
        arrput(copy.lines, ((struct code_line){line->offset, rows.locations[line->location]}));
    array_each (label, code->labels)
        arrput(copy.labels, ((struct code_label){label->address, rows.strings[label->name]}));
    arrput(absorber->profile->names.codes, copy);
}

static void add_source(struct absorber *absorber, struct source source, struct name_rows rows)
{
    source.file = rows.strings[source.file];
    uint64_t *is_there = map_slot(&absorber->sources, source.file);
    if (*is_there)
        return;
    *is_there = true;
    source.text = memory_copy_text(source.text, source.size);
    arrput(absorber->profile->names.sources, source);
}

static void add_layouts(struct layouts *layouts, const struct layouts *part, struct name_rows rows)
{
    AUTO_FREE type_id *types = ALLOCATE(type_id, arrlenu(part->types));
    for (type_id id = 1; id < arrlenu(part->types); id++) {
        struct type type = part->types[id];
        type.name = rows.strings[type.name];
        type.element = types[type.element];
        type.file = rows.strings[type.file];
        type.members = NULL;
        array_each (member, part->types[id].members) {
            struct member copy = *member;
            copy.name = rows.strings[copy.name];
            copy.type_name = rows.strings[copy.type_name];
            copy.type = types[copy.type];
            arrput(type.members, copy);
        }
        types[id] = layouts_intern_type(layouts, type);
    }
    array_each (use, part->uses) {
        struct data_use copy = *use;
        copy.module = rows.modules[copy.module];
        copy.type = types[copy.type];
        copy.through = rows.strings[copy.through];
        layouts_add_use(layouts, copy);
    }
}

void profile_absorb_names(struct absorber *absorber, const struct profile *part,
                          struct frame_rows *rows)
{
    struct names *names = &absorber->profile->names;
    *rows = add_frames(absorber, part);
    AUTO_FREE string_id *strings = ALLOCATE(string_id, intern_count(&part->names.strings));
    AUTO_FREE location_id *locations = ALLOCATE(location_id, arrlenu(part->names.locations));
    AUTO_FREE module_id *owners = find_owners(absorber, part, rows->modules);
    struct name_rows name_rows = {rows->modules, owners, strings, locations};
    add_locations(names, &part->names, name_rows);
    for (frame_id id = 1; id < arrlenu(part->names.frame_locations); id++) {
        frame_id frame = rows->frames[id];
        while (arrlenu(names->frame_locations) <= frame)
            arrput(names->frame_locations, 0);
        if (!names->frame_locations[frame])
            names->frame_locations[frame] = locations[part->names.frame_locations[id]];
    }
    array_each (code, part->names.codes)
        add_code(absorber, code, name_rows);
    array_each (source, part->names.sources)
        add_source(absorber, *source, name_rows);
    add_layouts(&names->layouts, &part->names.layouts, name_rows);
}

void frame_rows_deinit(struct frame_rows *rows)
{
    free(rows->modules);
    free(rows->frames);
}
