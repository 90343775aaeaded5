#include "capture/calls/entries.h"

#include <elf.h>

#include "base/array.h"
#include "base/text.h"
#include "binary/debug_file.h"
#include "unwind/architecture.h"

enum mark {
    MARK_REACHED = 1, // an instruction or a symbol names it
    MARK_CALLED = 2,  // or has its address taken
    MARK_IN_DATA = 4, // a word of data could be a pointer to it
};

struct survey {
    const struct image *image;
    struct cfi *cfi;
    struct symbol_table symbols;
    uint64_t start; // of the code
    uint64_t size;
    uint8_t *marks; // by byte of that
};

static bool has_text_relocations(const struct image *image)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes tags = image_section_bytes(image, image_section(image, ".dynamic"), &storage);
    for (struct reader reader = reader_of(tags); reader.left >= sizeof(Elf64_Dyn);) {
        uint64_t tag = reader_u64(&reader);
        uint64_t value = reader_u64(&reader);
        if (tag == DT_TEXTREL || (tag == DT_FLAGS && value & DF_TEXTREL))
            return true;
    }
    return false;
}

const char *entries_refusal(const struct image *image)
{
    if (!image)
        return "its file cannot be read";
    if (image->word_size != 8)
        return "it is 32-bit code";
    if (image_section(image, ".gopclntab") || image_section(image, ".go.buildinfo"))
        return "Go's runtime must know all code that runs";
    return has_text_relocations(image) ? "the loader rewrites its code" : NULL;
}

static void mark(struct survey *survey, uint64_t address, unsigned marks)
{
    if (address - survey->start < survey->size)
        survey->marks[address - survey->start] |= (uint8_t)marks;
}

// The distance to the next byte with one of these marks.
static uint8_t measure_straight(const struct survey *survey, uint64_t entry, unsigned marks)
{
    enum { ENOUGH_BYTES = 64 };
    uint64_t start = entry - survey->start;
    uint8_t size = 1;
    while (size < ENOUGH_BYTES && start + size < survey->size &&
           !(survey->marks[start + size] & marks))
        size++;
    return size;
}

static bool is_code(const struct image_section *section)
{
    return section->flags & SHF_EXECINSTR && section->type == SHT_PROGBITS;
}

// Goes by the segments, which the kernel has mapped: sections could claim any size.
static void measure_code(struct survey *survey)
{
    uint64_t end = 0;
    survey->start = UINT64_MAX;
    array_each (segment, survey->image->segments) {
        if (segment->is_code) {
            survey->start = MINIMUM(survey->start, segment->address);
            end = MAXIMUM(end, segment->address + segment->file_size);
        }
    }
    survey->size =
        end > survey->start && end - survey->start < PATCH_REACH_BYTES ? end - survey->start : 0;
    survey->marks = ALLOCATE(uint8_t, survey->size + 1);
}

// Takes what lies at `table` for a switch's offsets, for as long as they lead into the code.
static void mark_jump_table(struct survey *survey, uint64_t table)
{
    for (struct reader reader = reader_of(image_at(survey->image, table)); reader.left >= 4;) {
        uint64_t target = table + (uint64_t)(int32_t)reader_u32(&reader);
        if (target - survey->start >= survey->size)
            return;
        mark(survey, target, MARK_IN_DATA);
    }
}

struct findings {
    bool has_computed_jump;
    bool jumps_to_start;
};

// Marks all that a stretch of code refers to.
static struct findings sweep(struct survey *survey, uint64_t start, uint64_t size)
{
    struct findings findings = {0};
    struct bytes code = image_at(survey->image, start);
    AUTO_ARRAY uint64_t *tables = NULL;
    for (uint64_t offset = 0; offset < MINIMUM(size, code.size);) {
        struct reference reference = {.size = 1};
        reference_decode((struct bytes){code.data + offset, code.size - offset}, start + offset,
                         &reference);
        offset += reference.size;
        if (reference.target)
            mark(survey, reference.target, MARK_REACHED | (reference.is_call ? MARK_CALLED : 0));
        if (reference.memory) {
            mark(survey, reference.memory, MARK_REACHED | MARK_CALLED);
            arrput(tables, reference.memory);
        }
        findings.has_computed_jump |= reference.is_computed_jump;
        findings.jumps_to_start |= reference.target == start && !reference.is_call;
    }
    for (size_t i = 0; findings.has_computed_jump && i < arrlenu(tables); i++)
        mark_jump_table(survey, tables[i]);
    return findings;
}

// Tables of absolute addresses, and the relocations that make them, are among these.
static void mark_pointers(struct survey *survey, const struct image_section *section)
{
    struct reader reader = reader_of(image_at(survey->image, section->address));
    for (uint64_t i = 0; i < section->size / sizeof(uint64_t) && !reader.failed; i++)
        mark(survey, reader_u64(&reader), MARK_IN_DATA);
}

// A trampoline uses what a call leaves free. A label inside a function has no such thing.
static bool is_entered_by_call(struct survey *survey, const struct symbol *symbol)
{
    struct cfi_entry described;
    struct cfi_row row;
    if (symbol->address == survey->image->entry)
        return false;
    if (!cfi_find(survey->cfi, symbol->address, &described))
        return !symbol->is_size_guessed;
    if (described.start != symbol->address || !cfi_row_at(&described, symbol->address, &row))
        return false;
    struct unwind_rule rule = architecture_rule_of_row(&described, &row);
    return rule.kind == UNWIND_FROM_SP && rule.cfa_offset == sizeof(uint64_t) && !rule.fp_offset;
}

// In a stripped file, unwind entries tell where functions start, but also where their cold parts
// do.
static void add_unnamed_functions(struct survey *survey)
{
    AUTO_ARRAY struct symbol *found = NULL;
    for (uint64_t address = survey->start; address - survey->start < survey->size; address++) {
        struct cfi_entry described;
        if (survey->marks[address - survey->start] & MARK_CALLED &&
            !stubs_section_at(survey->image, address) && !symbols_find(&survey->symbols, address) &&
            cfi_find(survey->cfi, address, &described) && described.start == address)
            arrput(found, ((struct symbol){address, described.end - address, "", .is_code = true}));
    }
    array_each (symbol, found)
        symbols_add(&survey->symbols, *symbol, symbol->address);
    symbols_finish(&survey->symbols);
}

// These bear the name of a function that also has an entry of its own, which they may call or be
// called by: what gcc has outlined, and the destructor that also deletes.
static bool is_part(const char *name)
{
    return strstr(name, ".part.") || (text_starts_with(name, "_Z") && text_ends_with(name, "D0Ev"));
}

static struct entry *judge_functions(struct survey *survey)
{
    struct entry *entries = NULL;
    AUTO_ARRAY bool *has_computed_jump = NULL;
    array_each (symbol, survey->symbols.symbols) {
        if (!symbol->is_code || symbol->address - survey->start >= survey->size)
            continue;
        mark(survey, symbol->address, MARK_REACHED);
        // Again from its own start, as data among the code can put a long sweep out of step.
        struct findings findings = sweep(survey, symbol->address, symbol->size);
        if (strstr(symbol->name, ".cold")) // entered by a jump, and so never called
            continue;
        enum entry_state state = symbol->is_chooser                    ? ENTRY_IS_CHOOSER
                                 : !is_entered_by_call(survey, symbol) ? ENTRY_NOT_CALLED
                                 : findings.jumps_to_start             ? ENTRY_IS_LOOP
                                 : is_part(symbol->name)               ? ENTRY_OF_PART
                                                                       : ENTRY_COUNTED;
        arrput(entries, ((struct entry){symbol->address, symbol->size, state}));
        arrput(has_computed_jump, findings.has_computed_jump);
    }
    for (size_t i = 0; i < arrlenu(entries); i++) {
        struct entry *entry = &entries[i];
        entry->straight_bytes = measure_straight(
            survey, entry->address, MARK_REACHED | (has_computed_jump[i] ? MARK_IN_DATA : 0));
        if (entry->state <= ENTRY_OF_PART && entry->straight_bytes < PATCH_BYTES)
            entry->state = entry->size < PATCH_BYTES ? ENTRY_TOO_SHORT : ENTRY_JUMPED_INTO;
    }
    return entries;
}

struct entry *entries_find(struct rule_source *source)
{
    image_detach(source->image);
    struct survey survey = {source->image, cfi_create(source->image)};
    struct image *debug_image =
        debug_file_find(source->module, source->image, source->debug_folders);
    symbols_add_image(&survey.symbols, source->image);
    symbols_add_image(&survey.symbols, debug_image);
    symbols_finish(&survey.symbols);
    measure_code(&survey);
    array_each (section, source->image->sections) {
        if (is_code(section))
            sweep(&survey, section->address, section->size);
        else if (section->flags & SHF_ALLOC && section->type != SHT_NOBITS)
            mark_pointers(&survey, section);
    }
    add_unnamed_functions(&survey);
    struct entry *entries = judge_functions(&survey);
    free(survey.marks);
    symbols_deinit(&survey.symbols);
    image_destroy(debug_image);
    cfi_destroy(survey.cfi);
    return entries;
}
