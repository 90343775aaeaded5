#include "symbolize/generated.h"

#include <pthread.h>

#include "base/array.h"
#include "symbolize/demangle.h"
#include "symbolize/java_names.h"
#include "symbolize/script_lines.h"

enum { GRANULE_BYTES = 16, MOST_LAYERS = (1 << (64 - GENERATED_ADDRESS_BITS)) - 1 };

struct generated {
    struct generated_piece **pieces;  // an array
    struct map layer_counts;          // by granule of runtime addresses
    struct map top_pieces;            // by the same, where a piece without bytes was the last
    struct map first_lines;           // by name and file: plus 1. For the thread that names
    struct map root_numbers;          // by set of roots. The same
    struct source_names *files;       // borrowed. The same
    struct script_lines script_lines; // the same

    pthread_mutex_t lock; // guards what follows
    struct map by_address;
};

struct generated *generated_create(void)
{
    struct generated *generated = ALLOCATE(struct generated, 1);
    pthread_mutex_init(&generated->lock, NULL);
    return generated;
}

void generated_piece_deinit(struct generated_piece *piece)
{
    free(piece->name);
    free(piece->bytes);
    script_name_deinit(&piece->script);
    arrfree(piece->lines);
    array_each (method, piece->methods)
        free(method->name);
    arrfree(piece->methods);
    array_free_strings(&piece->files);
    root_set_release(piece->roots);
}

void generated_destroy(struct generated *generated)
{
    if (!generated)
        return;
    array_each (piece, generated->pieces) {
        generated_piece_deinit(*piece);
        free(*piece);
    }
    arrfree(generated->pieces);
    map_deinit(&generated->layer_counts);
    map_deinit(&generated->top_pieces);
    map_deinit(&generated->first_lines);
    map_deinit(&generated->root_numbers);
    script_lines_deinit(&generated->script_lines);
    map_deinit(&generated->by_address);
    pthread_mutex_destroy(&generated->lock);
    free(generated);
}

static void read_script_name(struct generated_piece *piece)
{
    piece->script = script_name_read(piece->name);
    if (piece->script.name)
        memory_replace_string(&piece->name, memory_copy_string(piece->script.name));
    if (!piece->script.file)
        return;
    array_each (file, piece->files)
        memory_replace_string(file, script_path(*file));
    arrput(piece->files, memory_copy_string(piece->script.file));
}

struct generated_piece *generated_add(struct generated *generated, struct generated_piece piece)
{
    struct generated_piece *added = ALLOCATE(struct generated_piece, 1);
    *added = piece;
    if (!piece.is_doubtful)
        read_script_name(added);
    arrput(generated->pieces, added);
    return added;
}

// Returns the number of the first layer, from 1, that lies above all that is in a range.
static uint64_t claim(struct generated *generated, uint64_t start, uint64_t size)
{
    uint64_t first = start / GRANULE_BYTES, last = (start + size - 1) / GRANULE_BYTES;
    uint64_t layer = 1;
    for (uint64_t granule = first; granule <= last; granule++) {
        uint64_t count = map_get(&generated->layer_counts, granule);
        layer = MAXIMUM(layer, count + 1);
    }
    for (uint64_t granule = first; granule <= last; granule++) {
        map_put(&generated->layer_counts, granule, layer);
        map_take(&generated->top_pieces, granule);
    }
    return layer;
}

// A piece without bytes may be huge, and need not be contiguous, so it takes only what it uses.
static uint64_t find_layer(struct generated *generated, struct generated_piece *piece,
                           uint64_t runtime_address)
{
    if (piece->bytes && !piece->layer)
        piece->layer = claim(generated, piece->start, piece->size);
    if (piece->bytes)
        return piece->layer;
    uint64_t granule = runtime_address / GRANULE_BYTES;
    if (map_get_pointer(&generated->top_pieces, granule) != piece)
        claim(generated, runtime_address, 1);
    map_put_pointer(&generated->top_pieces, granule, piece);
    return map_get(&generated->layer_counts, granule);
}

uint64_t generated_place(struct generated *generated, struct generated_piece *piece,
                         uint64_t runtime_address)
{
    uint64_t layer = find_layer(generated, piece, runtime_address);
    if (layer > MOST_LAYERS)
        return 0;
    uint64_t address = (layer - 1) << GENERATED_ADDRESS_BITS | runtime_address;
    pthread_mutex_lock(&generated->lock);
    map_put_pointer(&generated->by_address, address, piece);
    pthread_mutex_unlock(&generated->lock);
    return address;
}

// Paths are told apart by module, so each root stands for one that no profile has.
static string_id name_file(struct generated *generated, const struct generated_piece *piece,
                           uint32_t file, struct names *names)
{
    uint64_t number = map_get(&generated->root_numbers, (uintptr_t)piece->roots);
    if (!number)
        map_put(&generated->root_numbers, (uintptr_t)piece->roots,
                number = generated->root_numbers.count + 1);
    return source_names_add(generated->files, (module_id)(UINT32_MAX - number),
                            &(struct image){.roots = piece->roots}, piece->files[file], names);
}

static function_id add_method(struct generated *generated, const struct generated_piece *piece,
                              uint32_t index, module_id module, struct names *names)
{
    struct generated_method *method = &piece->methods[index];
    if (method->function)
        return method->function;
    CLEANUP(demangled_deinit) struct demangled read = java_name_read(method->name);
    struct function function = {
        intern_string(&names->strings, read.name ? read.name : method->name),
        intern_string(&names->strings, read.signature), module};
    if (method->first_line) {
        function.flags = FUNCTION_HAS_LINES;
        function.file = name_file(generated, piece, index, names);
        function.line = method->first_line;
    }
    return method->function = names_intern_function(names, function);
}

// `number` is that of a line, from 1.
static location_id locate_in_methods(struct generated *generated,
                                     const struct generated_piece *piece, size_t number,
                                     module_id module, struct names *names)
{
    const struct generated_line *chain[NAMES_MAX_INLINE_DEPTH];
    size_t depth = 0;
    for (; number && depth < COUNT_OF(chain); number = chain[depth++]->inlined_at)
        chain[depth] = &piece->lines[number - 1];
    location_id location = 0;
    while (depth-- > 0) {
        function_id function = add_method(generated, piece, chain[depth]->file, module, names);
        string_id file = chain[depth]->line ? names->functions[function].file : 0;
        location = names_intern_location(
            names, (struct location){function, file, chain[depth]->line, location});
    }
    return location;
}

static function_id add_function(struct generated *generated, const struct generated_piece *piece,
                                module_id module, struct names *names)
{
    if (piece->methods)
        return add_method(generated, piece, 0, module, names);
    struct function function = {.module = module,
                                .flags = piece->is_doubtful ? FUNCTION_DOUBTFUL : 0};
    if (!piece->is_doubtful && demangle_is_mangled(piece->name)) {
        CLEANUP(demangled_deinit) struct demangled demangled = demangle(piece->name);
        function.name = intern_string(&names->strings, demangled.name);
        function.signature = intern_string(&names->strings, demangled.signature);
    } else {
        function.name = intern_string(&names->strings, piece->name);
    }
    if (piece->lines) {
        function.flags |= FUNCTION_HAS_LINES;
        function.file = name_file(generated, piece, piece->lines->file, names);
        // It stays one function when it is compiled again and begins with another line.
        uint64_t *line = map_slot(&generated->first_lines, map_pair(function.name, function.file));
        *line = *line ? *line : (uint64_t)piece->lines->line + 1;
        function.line = (uint32_t)(*line - 1);
    }
    return names_intern_function(names, function);
}

// Its name tells where it is defined, so it is one function with and without lines.
static function_id add_script_function(struct generated *generated,
                                       const struct generated_piece *piece,
                                       const struct module_names *sources, module_id module,
                                       struct names *names)
{
    const struct script_name *script = &piece->script;
    struct function function = {
        intern_string(&names->strings, script->name), .module = module,
        .file = name_file(generated, piece, arrlenu(piece->files) - 1, names), .line = script->line,
        .flags = FUNCTION_HAS_LINES | FUNCTION_OF_SCRIPT};
    if (script->python_name && sources)
        function.line = script_lines_find(&generated->script_lines, sources, function.file,
                                          script->python_name, names);
    return names_intern_function(names, function);
}

// What comes before the first line is the prologue, and counts for that line.
static location_id locate(struct generated *generated, const struct generated_piece *piece,
                          function_id function, uint64_t offset, struct names *names)
{
    struct location location = {function, names->functions[function].file};
    if (piece->lines) {
        size_t count = array_count_up_to(piece->lines, offset, offset);
        if (piece->methods)
            return locate_in_methods(generated, piece, MAXIMUM(count, (size_t)1),
                                     names->functions[function].module, names);
        const struct generated_line *line = &piece->lines[count ? count - 1 : 0];
        location.file = name_file(generated, piece, line->file, names);
        location.line = line->line;
    }
    return names_intern_location(names, location);
}

static void keep_code(struct generated *generated, const struct generated_piece *piece,
                      function_id function, struct frame start, struct names *names)
{
    struct code code = {start.module, start.address,
                        (uint8_t *)memory_copy_text(piece->bytes, piece->size),
                        .size = piece->size};
    arrput(code.lines, ((struct code_line){0, locate(generated, piece, function, 0, names)}));
    array_each (line, piece->lines) {
        location_id location = locate(generated, piece, function, line->offset, names);
        if (location != arrlast(code.lines).location)
            arrput(code.lines, ((struct code_line){(uint32_t)line->offset, location}));
    }
    arrput(names->codes, code);
}

location_id generated_locate(struct generated *generated, struct generated_request request,
                             struct names *names)
{
    struct frame frame = request.frame;
    pthread_mutex_lock(&generated->lock);
    struct generated_piece *piece = map_get_pointer(&generated->by_address, frame.address);
    pthread_mutex_unlock(&generated->lock);
    if (!piece)
        return 0;
    generated->files = request.files;
    uint64_t offset = frame.address % (UINT64_C(1) << GENERATED_ADDRESS_BITS) - piece->start;
    // The file that chose the paths stands in for a binary.
    struct image binary = {.status = piece->told_by, .roots = piece->roots};
    struct module_names owner = {.image = &binary, .files = request.files};
    const struct module_names *sources = piece->may_have_source ? &owner : NULL;
    function_id function = piece->script.file
                               ? add_script_function(generated, piece, sources, frame.module, names)
                               : add_function(generated, piece, frame.module, names);
    location_id location = locate(generated, piece, function, offset, names);
    if (request.keeps_code && piece->bytes && !piece->is_archived) {
        keep_code(generated, piece, function, (struct frame){frame.address - offset, frame.module},
                  names);
        piece->is_archived = true;
    }
    if (request.keeps_source && sources)
        archive_sources(request.archive, sources, location, names);
    return location;
}
