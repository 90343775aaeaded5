// Finds the functions that a SYMBOL or a LIB of the user's stands for.
#include "base/array.h"
#include "base/suggest.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "query/index.h"

enum { MOST_CANDIDATES = 8, CANDIDATE_WIDTH = 72 };

// "libm" and "libm.so" name libm.so.6, and "kernel" names [kernel].
static bool is_called(const struct module *module, const char *library)
{
    const char *name = module_name(module);
    size_t size = strlen(library);
    if (strcmp(module->path, library) == 0)
        return true;
    if (*name == '[' && strncmp(name + 1, library, size) == 0 && strcmp(name + 1 + size, "]") == 0)
        return true;
    if (strncmp(name, library, size) != 0)
        return false;
    return !name[size] || strncmp(name + size, ".so", 3) == 0 ||
           (name[size] == '.' && strstr(library, ".so"));
}

struct error *index_match_library(const struct profile_index *index, const char *library,
                                  bool **flags)
{
    *flags = ALLOCATE(bool, index->by_function.count);
    bool is_found = false;
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++) {
        (*flags)[id] = is_called(index_module_of(index, id), library);
        is_found |= (*flags)[id];
    }
    if (is_found)
        return NULL;
    struct suggestion suggestion = {.typed = library};
    array_each (module, index->profile->modules)
        suggestion_offer(&suggestion, module_name(module));
    return suggestion_advise(&suggestion, error_new("no stack holds a library '%s'", library),
                             "`dogfish report --view libraries` lists them.");
}

// The functions that some stack holds, as an array. With a `place`, only those of that source file
// or library.
static function_id *list_functions(const struct profile_index *index, const char *place)
{
    const struct names *names = &index->profile->names;
    AUTO_FREE bool *is_held = ALLOCATE(bool, index->by_function.count);
    array_each (id, index->by_function.of_site)
        is_held[*id] = true;
    AUTO_FREE char *path_end = memory_format("/%s", place ? place : "");
    function_id *functions = NULL;
    for (function_id id = 0; id < index->by_function.count; id++) {
        const char *file = names_text(names, names->functions[id].file);
        if (is_held[id] &&
            (!place || strcmp(file, place) == 0 || text_ends_with(file, path_end) ||
             (id >= FIRST_STORED_FUNCTION && is_called(index_module_of(index, id), place))))
            arrput(functions, id);
    }
    return functions;
}

static bool is_equal(const char *name, const char *typed)
{
    return strcmp(name, typed) == 0;
}

// As reports and pages print a name with control bytes or invalid UTF-8.
static bool is_spelled(const char *name, const char *typed)
{
    if (!strstr(typed, "\\x"))
        return false;
    AUTO_BUFFER struct buffer spelled = {0};
    text_append_printable(&spelled, name);
    return is_equal(buffer_text(&spelled), typed);
}

// Whether the text, as it is or as reports print it, can be read as `typed`.
static bool is_read_as(bool (*reading)(const char *name, const char *typed), const char *text,
                       const char *typed)
{
    if (reading(text, typed))
        return true;
    AUTO_FREE char *readable = symbol_make_readable(text);
    return !is_equal(readable, text) && reading(readable, typed);
}

// The first of these ways to read `typed` that fits any function is the one that counts.
static function_id *find_matches(const struct profile_index *index, const char *place,
                                 const char *typed)
{
    static bool (*const readings[])(const char *name, const char *typed) = {
        is_equal, is_spelled, symbol_fits_pattern, symbol_is_short_for, symbol_is_short_for_end};
    const struct names *names = &index->profile->names;
    AUTO_ARRAY function_id *functions = list_functions(index, place);
    function_id *matches = NULL;
    for (size_t i = 0; *typed && !matches && i < COUNT_OF(readings); i++) {
        array_each (id, functions) {
            string_id signature = names->functions[*id].signature;
            if (is_read_as(readings[i], index->function_names[*id], typed) ||
                (signature && is_read_as(readings[i], names_text(names, signature), typed)))
                arrput(matches, *id);
        }
    }
    return matches;
}

// Each printed name once, as an array.
static const char **list_names(const struct profile_index *index, const function_id *functions)
{
    struct map seen = {0};
    const char **list = NULL;
    array_each (id, functions) {
        const char *name = index->function_names[*id]; // interned, so equal names are one pointer
        if (!map_get(&seen, (uintptr_t)name))
            arrput(list, name);
        map_put(&seen, (uintptr_t)name, true);
    }
    map_deinit(&seen);
    return list;
}

static size_t count_fitting(const char *const *candidates, const char *pattern)
{
    size_t count = 0;
    array_each (candidate, candidates)
        count += is_read_as(symbol_fits_pattern, *candidate, pattern);
    return count;
}

// As short as still chooses this one of the candidates.
static void append_candidate(struct buffer *out, const char *const *candidates, const char *name)
{
    AUTO_FREE char *readable = symbol_make_readable(name);
    name = count_fitting(candidates, readable) == 1 ? readable : name;
    AUTO_BUFFER struct buffer text = {0};
    for (size_t width = CANDIDATE_WIDTH; !is_equal(name, buffer_text(&text)); width *= 2) {
        text.size = 0;
        symbol_append_fitted(&text, name, width);
        if (count_fitting(candidates, buffer_text(&text)) == 1)
            break;
    }
    buffer_format(out, "`%s`", buffer_text(&text));
}

static struct error *ask_which(const char *typed, const char *const *candidates)
{
    size_t count = arrlenu(candidates);
    AUTO_BUFFER struct buffer remedy = {0};
    for (size_t i = 0; i < count && i < MOST_CANDIDATES; i++) {
        buffer_append_string(&remedy, i ? ", " : "Choose from: ");
        append_candidate(&remedy, candidates, candidates[i]);
    }
    if (count > MOST_CANDIDATES)
        buffer_format(&remedy, ", and %zu more", count - MOST_CANDIDATES);
    return error_advise(error_new("'%s' may mean %zu functions", typed, count),
                        "%s. In a name, ... stands for any text and takes all that fit.",
                        buffer_text(&remedy));
}

static bool is_allocator(const char *name)
{
    static const char *const names[] = {
        "malloc",        "calloc",   "realloc", "reallocarray", "posix_memalign",
        "aligned_alloc", "memalign", "valloc",  "pvalloc",      "free",
        "new",           "delete",   "mmap",    "mremap",       "munmap",
        "brk",           "sbrk"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_equal(name, names[i]))
            return true;
    return text_starts_with(name, "operator new") || text_starts_with(name, "operator delete");
}

static struct error *suggest_function(const struct profile_index *index, const char *typed)
{
    if (index->profile->heaps && is_allocator(typed))
        return error_advise(
            error_new("stacks end at the allocator's caller, so none holds '%s'", typed),
            "`--view heavy` lists those callers. Narrow them with --kind (malloc, calloc, realloc, "
            "aligned, new), `--metric frees` or `--heap mappings`.");
    struct suggestion suggestion = {.typed = typed};
    AUTO_ARRAY function_id *functions = list_functions(index, NULL);
    array_each (id, functions)
        suggestion_offer(&suggestion, index->function_names[*id]);
    return suggestion_advise(&suggestion, error_new("no stack holds a function '%s'", typed),
                             "`dogfish report --view heavy --limit 0` lists them all.");
}

struct error *index_match_functions(const struct profile_index *index, const char *name,
                                    bool **flags)
{
    *flags = ALLOCATE(bool, index->by_function.count);
    AUTO_ARRAY function_id *matches = find_matches(index, NULL, name);
    const char *colon = strchr(name, ':');
    if (!matches && colon && colon > name && colon[1] != ':') {
        AUTO_FREE char *place = memory_copy_text(name, (size_t)(colon - name));
        matches = find_matches(index, place, colon + 1);
    }
    if (!matches)
        return suggest_function(index, name);
    AUTO_ARRAY const char **candidates = list_names(index, matches);
    if (arrlenu(candidates) > 1 && !symbol_has_ellipsis(name))
        return ask_which(name, candidates);
    array_each (id, matches)
        (*flags)[*id] = true;
    return NULL;
}
