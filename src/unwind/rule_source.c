#include "unwind/rule_source.h"

#include "base/array.h"
#include "base/text.h"
#include "binary/debug_file.h"
#include "binary/entry_routine.h"
#include "unwind/architecture.h"

_Static_assert(sizeof(struct unwind_rule) == sizeof(uint64_t), "a rule is kept as a map's value");

void rule_source_deinit(struct rule_source *source)
{
    map_deinit(&source->rules);
    symbols_deinit(&source->symbols);
    cfi_destroy(source->cfi);
    go_table_close(source->go);
    cfi_destroy(source->debug_cfi);
    image_destroy(source->debug_image);
}

static void load_fallbacks(struct rule_source *source)
{
    source->has_fallbacks = true;
    source->debug_image = debug_file_find(source->module, source->image, source->debug_folders);
    if (source->debug_image)
        source->debug_cfi = cfi_create(source->debug_image);
}

// Most code without unwind data is a stub or an entry routine, which need no symbols.
static const struct symbol *find_symbol(struct rule_source *source, uint64_t address)
{
    if (!source->has_symbols) {
        source->has_symbols = true;
        symbols_add_image(&source->symbols, source->image);
        symbols_add_image(&source->symbols, source->debug_image);
        symbols_finish(&source->symbols);
    }
    return symbols_find(&source->symbols, address);
}

static void load(struct rule_source *source)
{
    if (source->cfi)
        return;
    image_detach(source->image);
    source->cfi = cfi_create(source->image);
    source->go = go_table_open(source->image);
}

static bool find_entry(struct rule_source *source, uint64_t address, struct cfi_entry *entry)
{
    if (cfi_find(source->cfi, address, entry))
        return true;
    if (!source->has_fallbacks)
        load_fallbacks(source);
    return cfi_find(source->debug_cfi, address, entry);
}

bool rule_source_row(struct rule_source *source, uint64_t address, struct cfi_entry *entry,
                     struct cfi_row *row)
{
    if (!source->image)
        return false;
    load(source);
    struct go_function function;
    if (source->image->word_size == 8 && go_table_find(source->go, address, &function))
        return false;
    return find_entry(source, address, entry) && cfi_row_at(entry, address, row);
}

// musl has no unwind data, and what calls main or a thread's function has no symbol and never
// returns. It is known by passing the result to exit or pthread_exit.
static bool is_start_of_musl(struct rule_source *source, uint64_t pc)
{
    if (!strstr(source->module->path, "ld-musl-") && !strstr(source->module->path, "musl/libc.so"))
        return false;
    uint64_t taker = architecture_taker_of_result(source->image, pc);
    const struct symbol *symbol = taker ? find_symbol(source, taker) : NULL;
    return symbol && symbol->address == taker &&
           (strcmp(symbol->name, "exit") == 0 || strstr(symbol->name, "pthread_exit"));
}

static struct unwind_rule infer_rule(struct rule_source *source, uint64_t pc, uint64_t address)
{
    const struct image *image = source->image;
    if (pc - image->entry < entry_routine_size(image) || is_start_of_musl(source, pc))
        return (struct unwind_rule){.kind = UNWIND_ROOT};
    const struct image_section *stubs = stubs_section_at(image, address);
    if (stubs)
        return architecture_rule_of_stub(image, stubs, address);
    const struct symbol *symbol = find_symbol(source, address);
    // V8's built-in code has a frame pointer at each call, and often no plain way to its return.
    if (pc != address && symbol && text_starts_with(symbol->name, "Builtins_")) {
        struct unwind_rule rule = UNWIND_FRAME_POINTER_RULE;
        rule.is_inferred = true;
        return rule;
    }
    // The cold part of a function has a symbol, but is entered with the frame already built.
    bool is_whole = symbol && !symbol->is_size_guessed && !strstr(symbol->name, ".cold");
    return architecture_infer_rule(image, is_whole ? symbol->address : 0, pc);
}

static struct unwind_rule compute_rule(struct rule_source *source, uint64_t pc, uint64_t address)
{
    load(source);
    struct unwind_rule rule;
    if (architecture_rule_of_go(source->image, source->go, pc, &rule))
        return rule;
    struct cfi_entry entry;
    bool has_entry = find_entry(source, address, &entry);
    struct cfi_entry next;
    if (pc != address && (!has_entry || entry.end == pc) && find_entry(source, pc, &next) &&
        next.start == pc && !architecture_follows_call(source->image, pc))
        return (struct unwind_rule){.kind = UNWIND_PLANTED_ROOT};
    if (!has_entry)
        return infer_rule(source, pc, address);
    struct cfi_row row;
    if (!cfi_row_at(&entry, address, &row))
        return (struct unwind_rule){.kind = UNWIND_UNKNOWN};
    if (architecture_is_jumping(source->image, &entry, &row, pc))
        return (struct unwind_rule){.kind = UNWIND_JUMPING};
    return architecture_rule_of_row(&entry, &row);
}

static struct unwind_rule recall_rule(struct rule_source *source, uint64_t pc,
                                      bool is_return_address)
{
    struct unwind_rule rule = {.kind = UNWIND_UNKNOWN};
    if (!source->image)
        return rule;
    uint64_t key = pc << 1 | is_return_address;
    uint64_t packed = map_get(&source->rules, key);
    if (packed) {
        memcpy(&rule, &packed, sizeof rule);
    } else {
        rule = compute_rule(source, pc, pc - is_return_address);
        memcpy(&packed, &rule, sizeof rule);
        map_put(&source->rules, key, packed);
    }
    return rule;
}

const struct detour *rule_source_detour(const struct rule_source *source, uint64_t offset)
{
    return &source->detours[array_count_up_to(source->detours, offset, offset) - 1];
}

struct unwind_rule rule_source_get(struct rule_source *source, uint64_t pc, bool is_return_address)
{
    if (!source->original)
        return recall_rule(source, pc, is_return_address);
    uint64_t original = rule_source_detour(source, pc)->original;
    return original ? recall_rule(source->original, original, false)
                    : (struct unwind_rule){UNWIND_FROM_SP, .cfa_offset = sizeof(uint64_t)};
}
