#include "symbolize/openmp.h"

#include "base/array.h"
#include "base/openmp_name.h"
#include "base/symbol_text.h"
#include "binary/instruction.h"

enum { MOST_NESTED = 16, FURTHEST_START_BYTES = 65536 };

struct region {
    uint64_t address;
    struct symbol *symbol;
    struct mention mention;
    const struct symbol *starter; // holds the mention
    struct region *outer;         // the same, if it is a region too
    const char *function;         // a symbol; NULL while unknown
    const char *file;
    uint32_t line;
};

static struct region *region_at(struct region *regions, uint64_t address)
{
    size_t count = array_count_up_to(regions, address, address);
    return count && regions[count - 1].address == address ? &regions[count - 1] : NULL;
}

// A region's own code may start it again where a recursive function is inlined there, so any other
// starter is preferred.
static void find_starters(struct region *regions, const struct symbol_table *table,
                          const struct image *image, uint64_t address)
{
    struct mention mention;
    for (size_t offset = 0;
         instruction_find_mention(image_at(image, address), address, regions[0].address,
                                  arrlast(regions).address, &offset, &mention);) {
        struct region *region = region_at(regions, mention.target);
        const struct symbol *starter = region ? symbols_find(table, mention.next - 1) : NULL;
        if (!starter || !starter->is_code || starter == region->symbol)
            continue;
        struct region *outer = region_at(regions, starter->address);
        if (!region->starter || (region->outer && !outer)) {
            region->mention = mention;
            region->starter = starter;
            region->outer = outer;
        }
    }
}

// The starter may have the region's function inlined. The call into the runtime, which has the line
// of the pragma, is then in that function's scope.
static const char *ask_debug_info(const struct region *region, const struct image *image,
                                  struct debug_info *debug_info)
{
    struct debug_level levels[NAMES_MAX_INLINE_DEPTH];
    struct instruction step;
    for (uint64_t at = region->mention.next;
         at - region->starter->address < region->starter->size &&
         at - region->mention.next < FURTHEST_START_BYTES &&
         instruction_decode(image_at(image, at), at, image->word_size, &step);
         at += step.size) {
        if ((step.flow != FLOW_CALL && step.flow != FLOW_JUMP) ||
            !debug_info_lookup(debug_info, at, levels) || levels[0].line != region->line)
            continue;
        const struct debug_function *function = levels[0].function;
        const char *name = function->linkage_name ? function->linkage_name : function->name;
        return name && !openmp_is_region(name) ? name : NULL;
    }
    return NULL;
}

static void describe(struct region *region, struct symbol_table *table, const struct image *image,
                     struct debug_info *debug_info)
{
    struct debug_level levels[NAMES_MAX_INLINE_DEPTH];
    size_t count = debug_info_lookup(debug_info, region->address, levels);
    region->file = count ? levels[count - 1].function->file : NULL;
    region->line = count ? levels[count - 1].function->line : 0;
    // From clang 17 on, most regions have their function's symbol in their own.
    char *told = memory_copy_string(region->symbol->name);
    openmp_cut_label(told);
    if (!*told && region->starter) {
        const char *name = region->line ? ask_debug_info(region, image, debug_info) : NULL;
        name = name ? name : region->outer ? "" : region->starter->name;
        memory_replace_string(&told, memory_copy_string(name));
    }
    symbol_drop_clone_suffixes(told);
    region->function = *told ? told : NULL;
    symbols_own(table, told);
}

static void inherit_function(struct region *region)
{
    const struct region *outer = region->outer;
    for (int i = 0; !region->function && outer && i < MOST_NESTED; i++, outer = outer->outer)
        region->function = outer->function;
}

// With debug info, a region is a wrapper that calls a body.
static bool is_body(const struct region *region)
{
    return region->outer && region->mention.is_call && strstr(region->symbol->name, "_debug__");
}

static int compare_functions(const struct region *a, const struct region *b)
{
    int order = strcmp(a->function, b->function);
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

static int compare_places(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    int order = compare_functions(a, b);
    return order                ? order
           : a->line != b->line ? COMPARE(a->line, b->line)
                                : COMPARE(a->address, b->address);
}

static void number_regions(const struct region *regions, struct symbol_table *table)
{
    AUTO_ARRAY struct region *sorted = NULL;
    AUTO_ARRAY struct region *bodies = NULL;
    array_each (region, regions) {
        if (is_body(region))
            arrput(bodies, *region);
        else if (region->function)
            arrput(sorted, *region);
    }
    array_sort(sorted, compare_places);
    unsigned number = 0;
    array_each (region, sorted) {
        // Each unit that uses an inline function has its own copy of the regions.
        if (region == sorted || compare_functions(region - 1, region) != 0)
            number = 1;
        else if (!region->line || region->line != region[-1].line)
            number++;
        region->symbol->name = symbols_own(table, openmp_make_symbol(region->function, number));
    }
    array_each (body, bodies)
        body->symbol->name = body->outer->symbol->name;
}

void openmp_name_regions(struct symbol_table *table, const struct image *image,
                         struct debug_info *debug_info)
{
    AUTO_ARRAY struct region *regions = NULL;
    array_each (symbol, table->symbols)
        if (symbol->is_code && openmp_is_unnumbered(symbol->name))
            arrput(regions, ((struct region){symbol->address, symbol}));
    if (!regions)
        return;
    array_each (segment, image->segments)
        if (segment->is_code)
            find_starters(regions, table, image, segment->address);
    array_each (region, regions)
        describe(region, table, image, debug_info);
    array_each (region, regions)
        inherit_function(region);
    number_regions(regions, table);
}
