// Finds and parses the entries of .eh_frame and .debug_frame.
#include "binary/cfi.h"

#include <dwarf.h>

#include "base/array.h"
#include "base/sort.h"

struct indexed_entry {
    uint64_t start;
    uint64_t offset;
};

struct table {
    struct bytes bytes;
    uint64_t address; // of `bytes`
    unsigned word_size;
    bool is_eh_frame;
    struct bytes search; // the linker's sorted index from .eh_frame_hdr
    uint64_t search_base;
    struct indexed_entry *index; // our own, where there is none
    struct buffer storage;
    bool is_loaded;
};

struct cfi {
    const struct image *image;
    struct table eh_frame;
    struct table debug_frame;
};

// A CIE or an FDE.
struct record {
    struct reader body;
    uint64_t end;
    bool is_common;
    uint64_t common_offset;
};

static uint64_t offset_of(const struct table *table, const struct reader *reader)
{
    return (uint64_t)(reader->next - table->bytes.data);
}

static uint64_t read_pointer(const struct table *table, struct reader *reader, uint8_t encoding)
{
    bool is_relative = (encoding & 0x70) == DW_EH_PE_pcrel;
    uint64_t base = is_relative && reader->left ? table->address + offset_of(table, reader) : 0;
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
        return base + reader_unsigned(reader, table->word_size);
    case DW_EH_PE_uleb128:
        return base + reader_varint(reader);
    case DW_EH_PE_sleb128:
        return base + (uint64_t)reader_signed_varint(reader);
    case DW_EH_PE_udata2:
    case DW_EH_PE_udata4:
    case DW_EH_PE_udata8:
        return base + reader_unsigned(reader, 1U << ((encoding & 7) - 1));
    case DW_EH_PE_sdata2:
    case DW_EH_PE_sdata4:
    case DW_EH_PE_sdata8:
        return base + (uint64_t)reader_signed(reader, 1U << ((encoding & 7) - 1));
    default:
        reader_fail(reader);
        return 0;
    }
}

static bool read_record(const struct table *table, uint64_t offset, struct record *record)
{
    struct reader reader = reader_of(bytes_slice(table->bytes, offset, UINT64_MAX));
    uint64_t length = reader_u32(&reader);
    bool is_wide = length == UINT32_MAX;
    record->body = reader_of(reader_bytes(&reader, is_wide ? reader_u64(&reader) : length));
    if (reader.failed || !record->body.left)
        return false;
    record->end = offset_of(table, &reader);
    uint64_t id_offset = offset_of(table, &record->body);
    uint64_t id = reader_unsigned(&record->body, is_wide && !table->is_eh_frame ? 8 : 4);
    record->is_common = id == (table->is_eh_frame ? 0 : is_wide ? UINT64_MAX : UINT32_MAX);
    record->common_offset = table->is_eh_frame ? id_offset - id : id;
    return !record->body.failed;
}

// How a CIE says that its FDEs are laid out.
struct layout {
    uint8_t pointer_encoding;
    bool has_augmentation;
};

static bool parse_common(const struct table *table, uint64_t offset, struct cfi_entry *entry,
                         struct layout *layout)
{
    struct record record;
    if (!read_record(table, offset, &record) || !record.is_common)
        return false;
    struct reader *body = &record.body;
    uint8_t version = reader_u8(body);
    const char *augmentation = reader_string(body);
    if (version >= 4)
        reader_bytes(body, 2); // address and segment size
    *entry = (struct cfi_entry){.code_alignment = reader_varint(body)};
    entry->data_alignment = reader_signed_varint(body);
    entry->return_register = version == 1 ? reader_u8(body) : (uint32_t)reader_varint(body);

    *layout = (struct layout){DW_EH_PE_absptr, augmentation[0] == 'z'};
    struct reader data =
        reader_of(layout->has_augmentation ? reader_sized(body) : (struct bytes){0});
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R')
            layout->pointer_encoding = reader_u8(&data);
        else if (*letter == 'P')
            read_pointer(table, &data, reader_u8(&data));
        else if (*letter == 'L')
            reader_u8(&data);
        else if (*letter == 'S')
            entry->is_signal_frame = true;
    }
    entry->common_instructions = reader_bytes(body, body->left);
    return !body->failed && !data.failed && entry->return_register < CFI_REGISTER_COUNT;
}

static bool parse_entry(const struct table *table, uint64_t offset, struct cfi_entry *entry)
{
    struct record record;
    struct layout layout;
    if (!read_record(table, offset, &record) || record.is_common ||
        !parse_common(table, record.common_offset, entry, &layout))
        return false;
    entry->start = read_pointer(table, &record.body, layout.pointer_encoding);
    entry->end = entry->start + read_pointer(table, &record.body, layout.pointer_encoding & 0x0f);
    if (layout.has_augmentation)
        reader_sized(&record.body);
    entry->instructions = reader_bytes(&record.body, record.body.left);
    return !record.body.failed;
}

static void load_section(const struct image *image, const char *name, struct table *table)
{
    const struct image_section *section = image_section(image, name);
    table->bytes = image_section_bytes(image, section, &table->storage);
    table->address = section ? section->address : 0;
    struct record record;
    for (uint64_t offset = 0; read_record(table, offset, &record); offset = record.end) {
        struct cfi_entry entry;
        // The linker leaves the entries of functions that it dropped at address 0.
        if (parse_entry(table, offset, &entry) && entry.start && entry.end > entry.start)
            arrput(table->index, ((struct indexed_entry){entry.start, offset}));
    }
    array_sort_by(table->index, start);
}

static bool load_from_header(const struct image *image, struct table *table)
{
    struct table header = {image_at(image, image->eh_frame_header), image->eh_frame_header,
                           .word_size = image->word_size};
    struct reader reader = reader_of(header.bytes);
    uint8_t version = reader_u8(&reader);
    uint8_t pointer_encoding = reader_u8(&reader);
    uint8_t count_encoding = reader_u8(&reader);
    uint8_t table_encoding = reader_u8(&reader);
    uint64_t address = read_pointer(&header, &reader, pointer_encoding);
    uint64_t count = read_pointer(&header, &reader, count_encoding);
    if (!image->eh_frame_header || reader.failed || version != 1 || count > reader.left / 8 ||
        table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    table->search = reader_bytes(&reader, count * 8);
    table->search_base = header.address;
    table->address = address;
    table->bytes = image_at(image, address);
    return true;
}

// Field 0 of a row is a function's start, field 1 the address of its entry.
static uint64_t search_field(const struct table *table, size_t row, size_t field)
{
    struct reader reader = reader_of(bytes_slice(table->search, row * 8 + field * 4, 4));
    return table->search_base + (uint64_t)reader_signed(&reader, 4);
}

static bool find_offset(const struct table *table, uint64_t address, uint64_t *offset)
{
    size_t low = array_count_up_to(table->index, start, address);
    if (low) {
        *offset = table->index[low - 1].offset;
        return true;
    }
    for (size_t high = table->search.size / 8; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (search_field(table, middle, 0) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    *offset = low ? search_field(table, low - 1, 1) - table->address : 0;
    return low > 0;
}

static bool find_in(const struct image *image, struct table *table, uint64_t address,
                    struct cfi_entry *entry)
{
    if (!table->is_loaded && !(table->is_eh_frame && load_from_header(image, table)))
        load_section(image, table->is_eh_frame ? ".eh_frame" : ".debug_frame", table);
    table->is_loaded = true;
    uint64_t offset;
    return find_offset(table, address, &offset) && parse_entry(table, offset, entry) &&
           entry->start <= address && address < entry->end;
}

bool cfi_find(struct cfi *cfi, uint64_t address, struct cfi_entry *entry)
{
    return cfi && (find_in(cfi->image, &cfi->eh_frame, address, entry) ||
                   find_in(cfi->image, &cfi->debug_frame, address, entry));
}

struct cfi *cfi_create(const struct image *image)
{
    struct cfi *cfi = ALLOCATE(struct cfi, 1);
    cfi->image = image;
    cfi->eh_frame.is_eh_frame = true;
    cfi->eh_frame.word_size = cfi->debug_frame.word_size = image->word_size;
    return cfi;
}

static void table_deinit(struct table *table)
{
    arrfree(table->index);
    buffer_deinit(&table->storage);
}

void cfi_destroy(struct cfi *cfi)
{
    if (!cfi)
        return;
    table_deinit(&cfi->eh_frame);
    table_deinit(&cfi->debug_frame);
    free(cfi);
}
