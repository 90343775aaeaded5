#include "symbolize/layout_archive.h"

#include "base/array.h"
#include "binary/data_uses.h"

enum {
    // A function is hot with the fewest samples and its share of all, or with ample samples.
    FEWEST_SAMPLES = 3,
    SHARE_OF_ALL = 500,
    AMPLE_SAMPLES = 100,
    SAMPLES_OF_SUMS = 2000,
    MAX_FUNCTION_BYTES = 256 << 10,
};

struct function_heat {
    double samples;
    bool is_done;
};

double layout_archive_weigh_sum(uint64_t sum, uint64_t total)
{
    return total ? (double)sum * SAMPLES_OF_SUMS / (double)total : 0;
}

struct frame_heat *layout_archive_list_heat(const struct profile *profile)
{
    struct frame_heat *list = NULL;
    CLEANUP(map_deinit) struct map rows = {0};
    array_each (series, profile->series) {
        bool has_sums = series->type == SERIES_COUNTED && counting_has_sums(&series->counting);
        bool names_instructions = !series_has_spans(series) || series->type == SERIES_FAULTS;
        for (size_t i = 0; names_instructions && i < series_count(series); i++) {
            frame_id leaf = profile->nodes[profile->stacks[series->stack[i]]].frame;
            uint64_t *row = map_slot(&rows, leaf);
            if (!*row || !list) {
                arrput(list, ((struct frame_heat){profile->frames[leaf]}));
                *row = arrlenu(list);
            }
            list[*row - 1].samples +=
                has_sums ? layout_archive_weigh_sum(series->value[i], series->weight) : 1;
        }
    }
    return list;
}

struct copier {
    struct debug_types *types;
    uint64_t user; // an address of the code that uses them
    struct names *names;
    struct buffer text;
};

static string_id take_text(struct copier *copier)
{
    string_id id = intern_string(&copier->names->strings, buffer_text(&copier->text));
    copier->text.size = 0;
    return id;
}

static type_id copy_type(struct copier *copier, struct debug_type *from)
{
    if (from->kept_as)
        return from->kept_as;
    struct intern_table *strings = &copier->names->strings;
    struct type type = {from->kind, .size = from->size, .alignment = from->alignment};
    debug_type_name(copier->types, from, &copier->text);
    type.name = take_text(copier);
    type.element = from->element ? copy_type(copier, from->element) : 0;
    if (debug_type_has_members(from))
        type.file =
            intern_string(strings, debug_info_declared_at(copier->types->catalog.info, copier->user,
                                                          &from->die, &type.line));
    array_each (source, from->members) {
        struct member member = {source->offset_bits, source->size_bits,
                                .alignment = source->alignment, .kind = source->kind};
        if (source->kind != MEMBER_VTABLE_POINTER) {
            member.name = intern_string(strings, source->name);
            debug_type_name_of(copier->types, &source->die, &copier->text);
            member.type_name = take_text(copier);
        }
        member.type = copy_type(copier, source->type);
        arrput(type.members, member);
    }
    return from->kept_as = layouts_intern_type(&copier->names->layouts, type);
}

static string_id copy_source(struct copier *copier, struct pointer_source source)
{
    if (source.name && source.owner) {
        debug_type_name(copier->types, source.owner, &copier->text);
        buffer_append_string(&copier->text, "::");
    }
    buffer_append_string(&copier->text, source.name ? source.name : "");
    return take_text(copier);
}

static void look_into(struct module_names *module, struct extent extent, struct names *names)
{
    struct bytes bytes = bytes_slice(image_at(module->image, extent.start), 0, extent.size);
    if (!bytes.size || bytes.size > MAX_FUNCTION_BYTES)
        return;
    if (!module->types) {
        module->types = ALLOCATE(struct debug_types, 1);
        module->types->catalog.info = module->debug_info;
    }
    struct code code = {module->id, extent.start, (uint8_t *)bytes.data, bytes.size};
    arrput(code.lines, (struct code_line){0});
    CLEANUP(routine_deinit) struct routine routine;
    routine_init(&routine, &(struct module_code){names, .labels = module->label_names}, &code);
    AUTO_ARRAY struct found_use *uses = data_uses_find(
        &(struct data_sources){module->types, module->cfi, &module->symbols}, &routine);
    struct copier copier = {module->types, extent.start, names};
    array_each (found, uses) {
        struct data_use use = {found->address, module->id, found->kind, .offset = found->offset,
                               .size = found->size};
        use.type = found->type ? copy_type(&copier, found->type) : 0;
        use.through = copy_source(&copier, found->source);
        layouts_add_use(&names->layouts, use);
    }
    buffer_deinit(&copier.text);
    arrfree(code.lines);
}

void layout_archive_expect(struct layout_archive *archive, const struct frame_heat *batch)
{
    array_each (heat, batch)
        archive->samples += heat->samples;
}

void layout_archive_add(struct layout_archive *archive, struct module_names *module,
                        struct frame_heat heat, struct names *names)
{
    if (!module->debug_info || !module->image || module->image->word_size != sizeof(uint64_t))
        return;
    struct extent extent = module_names_extent(module, heat.frame.address);
    uint64_t *row = map_slot(&archive->rows, map_pair(module->id, (uint32_t)extent.start));
    if (!*row) {
        arrput(archive->functions, (struct function_heat){0});
        *row = arrlenu(archive->functions);
    }
    struct function_heat *function = &archive->functions[*row - 1];
    function->samples += heat.samples;
    if (function->is_done || function->samples < FEWEST_SAMPLES ||
        function->samples < MINIMUM(archive->samples / SHARE_OF_ALL, (double)AMPLE_SAMPLES))
        return;
    function->is_done = true;
    look_into(module, extent, names);
}

void layout_archive_deinit(struct layout_archive *archive)
{
    map_deinit(&archive->rows);
    arrfree(archive->functions);
}
