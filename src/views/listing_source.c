// The source of a listing: the lines that have code, and enough around them to read them.
#include "base/array.h"
#include "base/sort.h"
#include "views/listing.h"

enum {
    CONTEXT = 3,      // lines before the first with code and after the last
    LONGEST_GAP = 60, // a longer run of lines without code is left out
};

static uint32_t want_file(struct listing *listing, string_id name)
{
    uint32_t file = 0;
    while (file < arrlenu(listing->files) && listing->files[file].name != name)
        file++;
    if (file == arrlenu(listing->files))
        arrput(listing->files, (struct listing_file){name});
    return file;
}

// Adds a line's key: its file's index, then its number.
static void want_line(struct listing *listing, string_id name, uint32_t number, uint64_t **keys)
{
    if (name && number)
        arrput(*keys, map_pair(want_file(listing, name), number));
}

static uint64_t *list_wanted(struct listing *listing)
{
    const struct profile_index *index = listing->analysis->index;
    const struct names *names = &index->profile->names;
    const struct function *function = &names->functions[listing->function];
    uint64_t *keys = NULL;
    want_line(listing, function->file, function->line, &keys);
    array_each (line, index->lines)
        if (line->function == listing->function)
            want_line(listing, line->file, line->line, &keys);
    array_each (row, listing->instructions)
        want_line(listing, names->locations[row->own].file, names->locations[row->own].line, &keys);
    sort_u64(keys, arrlenu(keys));
    return keys;
}

// Adds the lines from `first` to `last` that the file has.
static void add_context(struct listing *listing, uint32_t file, uint64_t first, uint64_t last)
{
    char **lines = listing->files[file].source.lines;
    for (uint64_t number = first; number <= last && number <= arrlenu(lines); number++)
        arrput(listing->lines, ((struct listing_line){file, (uint32_t)number, lines[number - 1]}));
}

static void add_lines(struct listing *listing, const uint64_t *keys, struct map *rows)
{
    for (size_t i = 0; i < arrlenu(keys); i++) {
        if (i + 1 < arrlenu(keys) && keys[i + 1] == keys[i])
            continue;
        uint32_t file = (uint32_t)(keys[i] >> 32);
        uint32_t number = (uint32_t)keys[i];
        char **lines = listing->files[file].source.lines;
        const struct listing_line *last = listing->lines ? &arrlast(listing->lines) : NULL;
        uint32_t shown = last && last->file == file ? last->number : 0;
        add_context(listing, file, MAXIMUM(shown + 1, number - MINIMUM(number, (uint32_t)CONTEXT)),
                    number - 1);
        arrput(listing->lines,
               ((struct listing_line){file, number,
                                      number <= arrlenu(lines) ? lines[number - 1] : NULL, true}));
        map_put(rows, map_pair(listing->files[file].name, number), arrlenu(listing->lines));
        uint64_t gap = i + 1 < arrlenu(keys) ? keys[i + 1] - keys[i] - 1 : UINT64_MAX;
        add_context(listing, file, (uint64_t)number + 1,
                    number + (gap <= LONGEST_GAP ? gap : CONTEXT));
    }
}

// A file's time may be older than the build although its text is another.
static void warn_of_short_files(struct listing *listing)
{
    array_each (line, listing->lines) {
        struct source_text *source = &listing->files[line->file].source;
        if (!line->text && !source->warning)
            source->warning = memory_format("This file ends before line %u, which has code. It is "
                                            "not the one that was built.",
                                            line->number);
    }
}

static struct source_text load_file(const struct listing *listing, string_id name,
                                    const struct listing_options *options)
{
    const struct profile_index *index = listing->analysis->index;
    if (options->omits_source)
        return (struct source_text){
            memory_copy_string(names_text(&index->profile->names, name)),
            .warning = memory_copy_string("Its text was left out, with --no-source.")};
    return source_load(index->profile, options->source_map, name,
                       index_module_of(index, listing->function));
}

// Adds whole definitions. Returns the row that stands for the function, if there is only one.
static uint32_t add_definitions(struct listing *listing, const struct listing_options *options)
{
    const struct function *function =
        &listing->analysis->index->profile->names.functions[listing->function];
    struct source_text source = load_file(listing, function->file, options);
    AUTO_ARRAY uint64_t *definitions = listing_find_definitions(listing, source.lines);
    if (!definitions) {
        source_text_deinit(&source);
        return 0;
    }
    arrput(listing->files, ((struct listing_file){function->file, source}));
    array_each (range, definitions) {
        size_t first = arrlenu(listing->lines);
        add_context(listing, 0, *range >> 32, (uint32_t)*range);
        listing->lines[first].has_code = true;
    }
    return arrlenu(definitions) == 1;
}

uint32_t *listing_add_source(struct listing *listing, const struct listing_options *options)
{
    const struct profile_index *index = listing->analysis->index;
    struct map rows = {0};
    if (listing->is_python && add_definitions(listing, options))
        map_put(&rows, map_pair(listing->files->name, 0), 1);
    if (!listing->lines) {
        AUTO_ARRAY uint64_t *keys = list_wanted(listing);
        array_each (file, listing->files)
            file->source = load_file(listing, file->name, options);
        add_lines(listing, keys, &rows);
        warn_of_short_files(listing);
    }
    uint32_t *of_site = ALLOCATE(uint32_t, arrlenu(index->site_frames));
    for (site_id site = 0; site < arrlenu(index->site_frames); site++) {
        if (index->by_function.of_site[site] != listing->function)
            continue;
        const struct location *line = &index->lines[index->by_line.of_site[site]];
        of_site[site] = (uint32_t)map_get(&rows, map_pair(line->file, line->line));
    }
    map_deinit(&rows);
    return of_site;
}
