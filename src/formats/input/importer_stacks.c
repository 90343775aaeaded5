// The importer's modules, functions, frames and stacks.
#include "formats/input/importer.h"

enum { MAX_NODES = 100000000, MAX_FRAMES = 20000000 };
enum { FREE_NAME_BYTES = 256 << 20, MAX_NAME_GROWTH = 1024 };

#define UNKNOWN "[unknown]"

static void refuse(struct importer *importer, const char *what)
{
    input_fail(importer->file->input,
               error_advise(error_new("%s holds over %s", importer->file->path, what),
                            "Profile for a shorter time, or at a lower rate."));
}

// Where names go by number, a small file could have one long name looked up without end.
static void count_name(struct importer *importer, size_t size)
{
    struct input_stream *input = importer->file->input;
    importer->name_bytes += size;
    if (importer->name_bytes > FREE_NAME_BYTES && !input->error &&
        importer->name_bytes / MAX_NAME_GROWTH > input_stored_bytes(input))
        input_fail(input,
                   error_advise(error_new("the names in %s come to over 1,024 times its size",
                                          importer->file->path),
                                "Write it again with shorter names and paths."));
}

// A NUL would end a name early, and make different ones look alike.
static string_id intern_text_of(struct importer *importer, struct bytes text)
{
    struct intern_table *strings = &importer->profile->names.strings;
    count_name(importer, text.size);
    if (!text.size || !memchr(text.data, 0, text.size))
        return intern_bytes(strings, text.data, text.size);
    AUTO_BUFFER struct buffer spelled = {0};
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i])
            buffer_append(&spelled, &text.data[i], 1);
        else
            buffer_append_string(&spelled, "\\x00");
    return intern_bytes(strings, spelled.data, spelled.size);
}

module_id importer_module(struct importer *importer, struct bytes path, bool is_kernel)
{
    struct profile *profile = importer->profile;
    string_id text = intern_text_of(
        importer, path.size ? path : bytes_of_string(is_kernel ? "[kernel]" : UNKNOWN));
    uint64_t *id = map_slot(&importer->modules, map_pair(is_kernel, text));
    if (!*id) {
        *id = arrlenu(profile->modules);
        arrput(profile->modules,
               ((struct module){is_kernel ? MODULE_KERNEL : MODULE_DESCRIBED,
                                memory_copy_string(names_text(&profile->names, text))}));
    }
    return (module_id)*id;
}

static string_id name_after_module(struct importer *importer, module_id module)
{
    const char *file = module_name(&importer->profile->modules[module]);
    AUTO_FREE char *name = memory_format(*file == '[' ? "%s" : "[%s]", file);
    return intern_string(&importer->profile->names.strings, name);
}

function_id importer_function(struct importer *importer, struct imported_function function)
{
    module_id module =
        function.module ? function.module : importer_module(importer, (struct bytes){0}, false);
    struct function row = {
        function.name.size ? intern_text_of(importer, function.name)
                           : name_after_module(importer, module),
        intern_text_of(importer, function.signature),
        module,
        intern_text_of(importer, function.file),
        function.line,
    };
    row.signature = row.signature == row.name ? 0 : row.signature;
    row.flags = (row.file ? FUNCTION_HAS_LINES : 0) | (function.name.size ? 0 : FUNCTION_UNNAMED);
    return names_intern_function(&importer->profile->names, row);
}

location_id importer_location(struct importer *importer, function_id function, struct bytes file,
                              uint32_t line, location_id inlined_at)
{
    struct names *names = &importer->profile->names;
    if (inlined_at && names_location_depth(names, inlined_at) >= NAMES_MAX_INLINE_DEPTH)
        inlined_at = names->locations[inlined_at].inlined_at;
    string_id path = intern_text_of(importer, file);
    return names_intern_location(names,
                                 (struct location){function, path, path ? line : 0, inlined_at});
}

void importer_infer_definition(struct importer *importer, location_id location)
{
    struct names *names = &importer->profile->names;
    struct location place = names->locations[location];
    struct function *function = &names->functions[place.function];
    if (!place.line || (function->file && function->file != place.file))
        return;
    function->file = place.file;
    function->line = function->line ? MINIMUM(function->line, place.line) : place.line;
    function->flags |= FUNCTION_HAS_LINES;
}

frame_id importer_frame(struct importer *importer, location_id location, uint64_t address)
{
    struct profile *profile = importer->profile;
    struct names *names = &profile->names;
    uint64_t key[] = {address, location};
    frame_id id = intern_bytes(&importer->frame_keys, key, sizeof key);
    if (id < arrlenu(profile->frames))
        return id;
    module_id module = names->functions[names->locations[location].function].module;
    arrput(profile->frames, ((struct frame){address, module}));
    arrput(names->frame_locations, location);
    if (id == MAX_FRAMES)
        refuse(importer, "20 million distinct frames");
    return id;
}

static frame_id frame_of_name(struct importer *importer, module_id module, struct bytes name)
{
    function_id function =
        importer_function(importer, (struct imported_function){name, .module = module});
    return importer_frame(importer, importer_location(importer, function, (struct bytes){0}, 0, 0),
                          0);
}

static struct bytes truncated_name(const struct importer *importer)
{
    const struct names *names = &importer->profile->names;
    return intern_get(&names->strings, names->functions[FUNCTION_TRUNCATED].name);
}

frame_id importer_named_frame(struct importer *importer, module_id module, struct bytes name)
{
    struct bytes marker = truncated_name(importer);
    if (name.size == marker.size && memcmp(name.data, marker.data, name.size) == 0)
        return FRAME_TRUNCATED;
    return frame_of_name(importer, module, name);
}

static void extend_last_stack(struct importer *importer, frame_id frame)
{
    size_t depth = arrlenu(importer->last_nodes);
    node_id parent = depth ? importer->last_nodes[depth - 1] : 0;
    arrput(importer->last_frames, frame);
    if (frame == FRAME_TRUNCATED && depth)
        frame = frame_of_name(importer, 0, truncated_name(importer));
    node_id node = stack_builder_node(&importer->stacks, parent, frame);
    arrput(importer->last_nodes, node);
}

stack_id importer_stack(struct importer *importer, const frame_id *frames, size_t count)
{
    frame_id unknown = count ? 0 : frame_of_name(importer, 0, (struct bytes){0});
    frames = count ? frames : &unknown;
    count = MAXIMUM(count, (size_t)1);
    size_t cut = count > PROFILE_MAX_STACK_DEPTH ? count - PROFILE_MAX_STACK_DEPTH : 0;
    size_t shared = 0;
    size_t most_shared = cut ? 0 : MINIMUM(count, arrlenu(importer->last_frames));
    while (shared < most_shared && importer->last_frames[shared] == frames[shared])
        shared++;
    arrsetlen(importer->last_frames, shared);
    arrsetlen(importer->last_nodes, shared);
    for (size_t i = cut + shared; i < count; i++)
        extend_last_stack(importer, cut && i == cut ? FRAME_TRUNCATED : frames[i]);
    if (arrlenu(importer->profile->nodes) > MAX_NODES)
        refuse(importer, "100 million distinct calls");
    return stack_builder_stack(&importer->stacks, arrlast(importer->last_nodes));
}
