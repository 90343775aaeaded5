#include "formats/pprof/locations.h"

#include "formats/pprof/mappings.h"
#include "formats/pprof/patterns.h"
#include "symbolize/demangle.h"
#include "symbolize/symbolizer.h"

enum { PROGRESS_LOCATIONS = 1024 };

struct line {
    uint32_t function; // its row, plus 1
    uint32_t number;
};

struct locator {
    struct pprof_tables *tables;
    struct importer *importer;
    struct pprof_mappings mappings;
    struct symbolizer *symbolizer; // NULL until a location needs it
    struct map functions;          // by row and module
    char **dropped;                // an array of patterns
    char **kept;                   // the same, for exceptions
    struct map verdicts;           // of those, by function: whether it is dropped, plus 1
    struct line *lines;            // an array: those of the current location, from the innermost
};

// Lines whose function is not there are left out.
static void read_lines(struct locator *locator, struct bytes location)
{
    array_clear(locator->lines);
    struct reader message = reader_of(location);
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number != PPROF_LOCATION_LINE)
            continue;
        struct pprof_numbers line = pprof_numbers(field.bytes);
        uint64_t row = map_get(&locator->tables->functions.by_id, line.of[PPROF_LINE_FUNCTION]);
        uint64_t number = line.of[PPROF_LINE_NUMBER];
        if (row)
            arrput(locator->lines,
                   ((struct line){(uint32_t)row, number <= UINT32_MAX ? (uint32_t)number : 0}));
    }
}

// Its row plus 1, or 0 for none.
static size_t mapping_of(const struct locator *locator, const struct pprof_numbers *location)
{
    return map_get(&locator->tables->mappings.by_id, location->of[PPROF_LOCATION_MAPPING]);
}

static struct error *add_mappings(struct locator *locator)
{
    struct pprof_tables *tables = locator->tables;
    AUTO_FREE bool *lacks_names = ALLOCATE(bool, arrlenu(tables->mappings.rows) + 1);
    array_each (row, tables->locations.rows) {
        struct pprof_numbers location = pprof_numbers(*row);
        read_lines(locator, *row);
        lacks_names[mapping_of(locator, &location)] |= !arrlenu(locator->lines);
    }
    return pprof_mappings_init(&locator->mappings, tables, lacks_names + 1, locator->importer);
}

static function_id add_function(struct locator *locator, uint32_t row, module_id module)
{
    struct pprof_tables *tables = locator->tables;
    struct pprof_numbers function = pprof_numbers(tables->functions.rows[row - 1]);
    uint64_t line = function.of[PPROF_FUNCTION_LINE];
    struct imported_function imported = {
        pprof_string(tables, function.of[PPROF_FUNCTION_NAME]), .module = module,
        .file = pprof_string(tables, function.of[PPROF_FUNCTION_FILE]),
        .line = line <= UINT32_MAX ? (uint32_t)line : 0};
    if (!imported.name.size)
        imported.name = pprof_string(tables, function.of[PPROF_FUNCTION_SYMBOL]);
    AUTO_FREE char *symbol = memory_copy_text(imported.name.data, imported.name.size);
    CLEANUP(demangled_deinit) struct demangled demangled = {0};
    if (demangle_is_mangled(symbol)) {
        demangled = demangle(symbol);
        imported.name = bytes_of_string(demangled.name);
        imported.signature = bytes_of_string(demangled.signature ? demangled.signature : "");
    }
    return importer_function(locator->importer, imported);
}

static location_id locate_as_told(struct locator *locator, module_id module)
{
    struct names *names = &locator->importer->profile->names;
    location_id location = 0;
    for (size_t i = arrlenu(locator->lines); i-- > 0 && !locator->importer->file->input->error;) {
        struct line line = locator->lines[i];
        uint64_t *function = map_slot(&locator->functions, map_pair(line.function, module));
        if (!*function)
            *function = add_function(locator, line.function, module);
        struct bytes file = intern_get(&names->strings, names->functions[*function].file);
        location = importer_location(locator->importer, (function_id)*function, file, line.number,
                                     location);
    }
    return location;
}

static location_id look_up(struct locator *locator, struct frame frame)
{
    struct profile *profile = locator->importer->profile;
    const struct open_options *options = locator->importer->file->options;
    if (!locator->symbolizer) {
        struct symbolize_options naming = {options->debug_folders, options->code != CODE_OF_NONE};
        locator->symbolizer = symbolizer_create(&profile->names, &naming);
        for (module_id id = 1; id < arrlenu(profile->modules); id++) {
            const struct image *image = map_get_pointer(&locator->mappings.images, id);
            // Without a binary there is just the module's name, whatever kernel runs here.
            struct module module = {MODULE_DESCRIBED, profile->modules[id].path};
            symbolizer_add_module(locator->symbolizer, image ? &profile->modules[id] : &module,
                                  image);
        }
    }
    return symbolizer_locate(locator->symbolizer, frame);
}

static bool is_dropped(struct locator *locator, function_id function)
{
    const struct names *names = &locator->importer->profile->names;
    uint64_t *verdict = map_slot(&locator->verdicts, function);
    if (!*verdict) {
        const char *name = names_text(names, names->functions[function].name);
        *verdict =
            1U + (patterns_match(locator->dropped, name) && !patterns_match(locator->kept, name));
    }
    return *verdict > 1;
}

// Takes `location` out to the caller of the outermost function that is dropped, if it has one.
static enum pprof_dropping drop_frames(struct locator *locator, location_id *location)
{
    const struct location *locations = locator->importer->profile->names.locations;
    location_id outermost = 0;
    for (location_id at = *location; locator->dropped && at; at = locations[at].inlined_at)
        outermost = is_dropped(locator, locations[at].function) ? at : outermost;
    if (!outermost || !locations[outermost].inlined_at)
        return outermost ? PPROF_DROPPED : PPROF_KEPT;
    *location = locations[outermost].inlined_at;
    return PPROF_ENDS_STACK;
}

static bool is_cut_marker(const struct names *names, location_id location)
{
    const struct function *function = &names->functions[names->locations[location].function];
    return function->name == names->functions[FUNCTION_TRUNCATED].name &&
           !names->locations[location].inlined_at;
}

static struct pprof_location read_location(struct locator *locator, struct bytes message,
                                           module_id unknown)
{
    struct pprof_numbers numbers = pprof_numbers(message);
    size_t row = mapping_of(locator, &numbers);
    struct pprof_mapping mapping =
        row ? locator->mappings.rows[row - 1] : (struct pprof_mapping){unknown};
    uint64_t address = numbers.of[PPROF_LOCATION_ADDRESS];
    struct frame frame = {address ? address - mapping.bias : 0, mapping.module};
    read_lines(locator, message);
    location_id location = locate_as_told(locator, frame.module);
    location = location ? location : look_up(locator, frame);
    if (is_cut_marker(&locator->importer->profile->names, location))
        return (struct pprof_location){FRAME_TRUNCATED};
    enum pprof_dropping dropping = drop_frames(locator, &location);
    return (struct pprof_location){importer_frame(locator->importer, location, frame.address),
                                   dropping};
}

static void compile_patterns(struct locator *locator)
{
    struct pprof_tables *tables = locator->tables;
    AUTO_FREE char *dropped = pprof_copy_string(tables, tables->numbers.of[PPROF_DROP_FRAMES]);
    AUTO_FREE char *kept = pprof_copy_string(tables, tables->numbers.of[PPROF_KEEP_FRAMES]);
    if (!*dropped ||
        (patterns_compile(dropped, &locator->dropped) && patterns_compile(kept, &locator->kept)))
        return;
    array_free_strings(&locator->dropped);
    importer_remark(locator->importer, "frames-not-dropped",
                    memory_copy_string("The file asks for some frames to be left out, by a pattern "
                                       "that is not understood here. So it shows frames that pprof "
                                       "hides."),
                    "`--charge SYMBOL` gives a function's cost to its callers.");
}

static void locator_deinit(struct locator *locator)
{
    symbolizer_destroy(locator->symbolizer);
    pprof_mappings_deinit(&locator->mappings);
    map_deinit(&locator->functions);
    array_free_strings(&locator->dropped);
    array_free_strings(&locator->kept);
    map_deinit(&locator->verdicts);
    arrfree(locator->lines);
}

struct error *pprof_read_locations(struct pprof_tables *tables, struct importer *importer,
                                   struct pprof_location **locations)
{
    CLEANUP(locator_deinit) struct locator locator = {tables, importer};
    TRY(add_mappings(&locator));
    module_id unknown = importer_module(importer, (struct bytes){0}, false);
    compile_patterns(&locator);
    size_t count = arrlenu(tables->locations.rows);
    for (size_t i = 0; i < count; i++) {
        progress_update(i % PROGRESS_LOCATIONS ? NULL : importer->file->options->progress,
                        "Looking up names", i, count);
        struct pprof_location location =
            read_location(&locator, tables->locations.rows[i], unknown);
        arrput(*locations, location);
        TRY(input_take_error(importer->file->input));
    }
    return NULL;
}
