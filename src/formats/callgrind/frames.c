#include "formats/callgrind/frames.h"

#include "base/clock.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "binary/image.h"
#include "model/markers.h"

struct framer {
    const struct call_graph *graph;
    struct profile *profile;
    struct symbolizer *symbolizer; // or NULL
    struct image **images;         // an array
    struct map modules;            // by the object's name
    struct map files;              // by the graph's string: the profile's, plus 1
    struct map frames;             // by the low half of the address, and the location
    function_id *functions;        // by the graph's function; 0 until it is needed
};

// Valgrind writes this for what it does not know.
static const char *known_text(const struct call_graph *graph, string_id string)
{
    const char *text = graph_text(graph, string);
    return strcmp(text, "???") == 0 ? "" : text;
}

static string_id file_of(struct framer *framer, string_id file)
{
    uint64_t *id = map_slot(&framer->files, file);
    if (!*id)
        *id = 1 + (uint64_t)intern_string(&framer->profile->names.strings,
                                          known_text(framer->graph, file));
    return (string_id)(*id - 1);
}

static module_id add_module(struct framer *framer, enum module_kind kind, const char *path)
{
    struct module module = {kind, memory_copy_string(path)};
    struct image *image = framer->symbolizer && *path == '/' ? image_open(path) : NULL;
    if (image) {
        module = (struct module){MODULE_FILE, module.path, image->build_id, image->size,
                                 clock_timespec_ns(image->status.st_mtim)};
        arrput(framer->images, image);
    }
    arrput(framer->profile->modules, module);
    if (framer->symbolizer)
        symbolizer_add_module(framer->symbolizer, &module, image);
    return (module_id)arrlenu(framer->profile->modules) - 1;
}

static module_id module_of(struct framer *framer, string_id object)
{
    const char *path = known_text(framer->graph, object);
    uint64_t *id = map_slot(&framer->modules, *path ? object : 0);
    if (!*id)
        *id = add_module(framer, strcmp(path, "[kernel]") == 0 ? MODULE_KERNEL : MODULE_DESCRIBED,
                         *path ? path : "[unknown]");
    return (module_id)*id;
}

// Callgrind appends the level of a recursion, or callers, as in "f'2" and "f'g'main". Between
// brackets, a quote belongs to the name.
static size_t size_without_context(const char *name)
{
    size_t depth = 0;
    size_t size = 0;
    for (; name[size] && (depth || name[size] != '\''); size++) {
        if (text_starts_with(name + size, "operator"))
            size += strlen("operator") + strspn(name + size + strlen("operator"), "<->=") - 1;
        else if (strchr("(<[", name[size]))
            depth++;
        else if (strchr(")>]", name[size]) && depth)
            depth--;
    }
    return size;
}

static function_id add_function(struct framer *framer, struct graph_function source)
{
    const struct call_graph *graph = framer->graph;
    struct names *names = &framer->profile->names;
    const char *text = known_text(graph, source.name);
    bool has_context = text_starts_with(graph_text(graph, graph->creator), "callgrind");
    AUTO_FREE char *full =
        memory_copy_text(text, has_context ? size_without_context(text) : strlen(text));
    size_t size = symbol_size_without_parameters(full);
    struct function function = {.module = module_of(framer, source.object)};
    function.name = size ? intern_bytes(&names->strings, full, size)
                         : intern_string(&names->strings, "[unknown]");
    function.signature = full[size] ? intern_string(&names->strings, full) : 0;
    function.file = file_of(framer, source.file);
    function.flags = (function.file ? FUNCTION_HAS_LINES : 0) |
                     (!size || text_starts_with(full, "0x") ? FUNCTION_UNNAMED : 0);
    return names_intern_function(names, function);
}

static location_id locate_as_told(struct framer *framer, const struct graph_place *place)
{
    struct names *names = &framer->profile->names;
    function_id *id = &framer->functions[place->function];
    if (!*id)
        *id = add_function(framer, framer->graph->functions[place->function]);
    struct location location = {*id, file_of(framer, place->file)};
    location.line = location.file && place->line <= UINT32_MAX ? (uint32_t)place->line : 0;
    // The file does not say where a function is defined. Its first line with code comes nearest.
    struct function *function = &names->functions[*id];
    if (location.line && location.file == function->file &&
        (!function->line || location.line < function->line))
        function->line = location.line;
    return names_intern_location(names, location);
}

static frame_id add_frame(struct framer *framer, struct frame frame, location_id location)
{
    struct profile *profile = framer->profile;
    uint64_t *id = map_slot(&framer->frames, map_pair((uint32_t)frame.address, location));
    if (!*id || profile->frames[*id].address != frame.address) {
        *id = arrlenu(profile->frames);
        arrput(profile->frames, frame);
        arrput(profile->names.frame_locations, location);
    }
    return (frame_id)*id;
}

static frame_id frame_of(struct framer *framer, const struct graph_place *place)
{
    struct frame frame = {place->address,
                          module_of(framer, framer->graph->functions[place->function].object)};
    bool is_readable = framer->profile->modules[frame.module].kind == MODULE_FILE;
    return add_frame(framer, frame,
                     is_readable ? symbolizer_locate(framer->symbolizer, frame)
                                 : locate_as_told(framer, place));
}

static frame_id add_cycle_marker(struct framer *framer)
{
    struct names *names = &framer->profile->names;
    struct frame frame = {MARKER_CYCLE, add_module(framer, MODULE_MARKERS, MARKERS_MODULE)};
    AUTO_FREE char *name = marker_name(frame.address);
    struct function marker = {intern_string(&names->strings, name), .module = frame.module};
    struct location location = {names_intern_function(names, marker)};
    return add_frame(framer, frame, names_intern_location(names, location));
}

static void add_heat(const struct framer *framer, const frame_id *frames)
{
    const struct call_graph *graph = framer->graph;
    AUTO_ARRAY struct frame_heat *batch = NULL;
    for (size_t row = 1; row < arrlenu(graph->rows); row++) {
        if (graph->rows[row].target)
            continue;
        struct frame_heat heat = {framer->profile->frames[frames[graph->rows[row].place]]};
        array_each (event, graph->events)
            if (row < arrlenu(event->by_row))
                heat.samples += layout_archive_weigh_sum(event->by_row[row], event->total);
        arrput(batch, heat);
    }
    symbolizer_add_heat(framer->symbolizer, batch);
}

frame_id *graph_make_frames(const struct call_graph *graph, bool has_cycles,
                            const struct symbolize_options *naming, struct progress *progress,
                            struct profile *profile)
{
    struct framer framer = {graph, profile,
                            naming ? symbolizer_create(&profile->names, naming) : NULL,
                            .functions = ALLOCATE(function_id, arrlenu(graph->functions))};
    size_t count = arrlenu(graph->places);
    frame_id *frames = ALLOCATE(frame_id, count);
    for (size_t i = 1; i < count; i++) {
        progress_update(i % 1024 ? NULL : progress, "Looking up names", i, count);
        frames[i] = frame_of(&framer, &graph->places[i]);
    }
    if (has_cycles)
        frames[0] = add_cycle_marker(&framer);
    if (naming && naming->keeps_code)
        add_heat(&framer, frames);
    symbolizer_destroy(framer.symbolizer);
    array_each (image, framer.images)
        image_destroy(*image);
    arrfree(framer.images);
    map_deinit(&framer.modules);
    map_deinit(&framer.files);
    map_deinit(&framer.frames);
    free(framer.functions);
    return frames;
}
