#include "binary/go_table.h"

#include "base/array.h"
#include "base/text.h"
#include "binary/go_module.h"

enum { FLAG_WRITES_SP = 2, INLINED_CALL_COLUMN = 2, INLINED_CALLS_DATA = 3 };
// Words of the runtime's record. The base of the functions' data has moved between versions.
enum { RECORD_TEXT = 22, RECORD_FIRST_DATA_BASE = 38, RECORD_LAST_DATA_BASE = 48 };

struct go_table {
    const struct image *image;
    enum go_format format;
    size_t count;
    size_t field_size;  // of the starts and offsets in `functions`
    uint64_t text;      // what starts count from
    uint64_t data_base; // what the functions' data counts from, since Go 1.18; 0 if unknown
    struct bytes names;
    struct bytes file_offsets;
    struct bytes files;
    struct bytes runs;
    struct bytes functions; // pairs of start and offset, a last end, and then the descriptions
};

static struct reader reader_from(struct bytes bytes, uint64_t offset)
{
    return reader_of(bytes_slice(bytes, offset, UINT64_MAX));
}

// The strings of `bytes` all end within it, so none needs measuring.
static const char *string_at(struct bytes bytes, uint64_t offset)
{
    bool is_start = offset < bytes.size && (!offset || !bytes.data[offset - 1]);
    return is_start && bytes.data[offset] ? (const char *)bytes.data + offset : NULL;
}

static struct bytes whole_strings(struct bytes bytes)
{
    while (bytes.size && bytes.data[bytes.size - 1])
        bytes.size--;
    return bytes;
}

static uint64_t field_at(const struct go_table *table, size_t index)
{
    struct reader reader = reader_from(table->functions, index * table->field_size);
    return reader_unsigned(&reader, table->field_size);
}

static uint64_t start_of(const struct go_table *table, size_t index)
{
    return table->text + field_at(table, 2 * index);
}

size_t go_table_count(const struct go_table *table)
{
    return table ? table->count : 0;
}

// `reader` is at the function's list of data.
static uint64_t read_inlined_calls(const struct go_table *table, struct reader *reader)
{
    if (table->format == GO_1_16)
        reader_bytes(reader, (table->functions.size - reader->left) % table->field_size);
    reader_bytes(reader, INLINED_CALLS_DATA * table->field_size);
    uint64_t value = reader_unsigned(reader, table->field_size);
    if (table->format == GO_1_16)
        return value;
    return table->data_base && value != UINT32_MAX ? table->data_base + value : 0;
}

bool go_table_function(const struct go_table *table, size_t index, struct go_function *function)
{
    *function = (struct go_function){start_of(table, index), start_of(table, index + 1)};
    struct reader reader = reader_from(table->functions, field_at(table, 2 * index + 1));
    bool is_same = table->text + reader_unsigned(&reader, table->field_size) == function->start;
    function->name_id = reader_u32(&reader);
    function->name = string_at(table->names, function->name_id);
    reader_bytes(&reader, 8); // the size of its arguments, and where deferred calls return
    for (size_t column = GO_FRAME_SIZE; column <= GO_LINE; column++)
        function->columns[column] = reader_u32(&reader);
    uint64_t column_count = reader_u32(&reader);
    function->first_file = reader_u32(&reader);
    function->line = table->format >= GO_1_20 ? reader_u32(&reader) : 0;
    reader_u8(&reader); // its role in the runtime, numbered anew by each version
    uint16_t flags = reader_u16(&reader);
    uint8_t data_count = reader_u8(&reader);
    struct bytes columns = reader_bytes(&reader, 4 * column_count);
    struct reader inlined = reader_from(columns, sizeof(uint32_t) * INLINED_CALL_COLUMN);
    function->columns[GO_INLINED_CALL] = reader_u32(&inlined);
    if (data_count > INLINED_CALLS_DATA)
        function->inlined_calls = read_inlined_calls(table, &reader);
    if (reader.failed || !is_same || !function->name)
        return false;
    // Go 1.16 has no flags yet.
    function->may_switch_stack =
        flags & FLAG_WRITES_SP ||
        (table->format == GO_1_16 && text_starts_with(function->name, "runtime."));
    return function->columns[GO_FRAME_SIZE];
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function)
{
    if (!table || address < start_of(table, 0) || address >= start_of(table, table->count))
        return false;
    size_t low = 0;
    for (size_t high = table->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(start_of(table, middle) <= address ? &low : &high) = middle;
    }
    return go_table_function(table, low, function);
}

void go_table_runs(const struct go_table *table, const struct go_function *function,
                   enum go_column column, struct go_run **runs)
{
    array_clear(*runs);
    if (!function->columns[column])
        return;
    struct reader reader = reader_from(table->runs, function->columns[column]);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = function->start; end < function->end;) {
        uint32_t change = (uint32_t)reader_varint(&reader);
        uint64_t size = reader_varint(&reader);
        if ((!change && end > function->start) || !size)
            return;
        value += change & 1 ? ~(change >> 1) : change >> 1;
        end += MINIMUM(size, function->end - end);
        arrput(*runs, ((struct go_run){end, (int32_t)value}));
    }
}

int32_t go_runs_value(const struct go_run *runs, uint64_t address)
{
    size_t index = array_count_up_to(runs, end, address);
    return index < arrlenu(runs) ? runs[index].value : -1;
}

const char *go_table_file(const struct go_table *table, const struct go_function *function,
                          int32_t value)
{
    uint64_t index = (uint64_t)function->first_file + (uint32_t)value;
    struct reader reader = reader_from(table->file_offsets, 4 * index);
    uint32_t offset = reader_u32(&reader);
    return value < 0 || reader.failed ? NULL : string_at(table->files, offset);
}

bool go_table_inlined_call(const struct go_table *table, const struct go_function *function,
                           int32_t index, struct go_inlined_call *call)
{
    if (index < 0 || !function->inlined_calls)
        return false;
    bool is_short = table->format >= GO_1_20;
    struct reader reader = reader_from(image_at(table->image, function->inlined_calls),
                                       (uint64_t)index * (is_short ? 16 : 20));
    reader_bytes(&reader, is_short ? 4 : 12);
    call->name_id = reader_u32(&reader);
    call->name = string_at(table->names, call->name_id);
    call->call_site = function->start + reader_u32(&reader);
    call->line = is_short ? reader_u32(&reader) : 0;
    return !reader.failed && call->name && call->call_site < function->end;
}

// Whether the first functions with inlined calls have sound ones.
static bool has_sound_calls(const struct go_table *table)
{
    enum { PROBES = 32 };
    size_t probes = 0;
    for (size_t i = 0; i < table->count && probes < PROBES; i++) {
        struct go_function function;
        struct go_inlined_call call;
        if (!go_table_function(table, i, &function) || !function.inlined_calls)
            continue;
        if (!go_table_inlined_call(table, &function, 0, &call) || !call.name_id)
            return false;
        probes++;
    }
    return probes;
}

static void find_data_base(struct go_table *table, uint64_t record)
{
    for (uint64_t word = RECORD_FIRST_DATA_BASE; word <= RECORD_LAST_DATA_BASE; word++) {
        table->data_base = go_module_pointer(table->image, record + word * table->image->word_size);
        if (table->data_base && has_sound_calls(table))
            return;
    }
    table->data_base = 0;
}

static bool read_header(struct go_table *table, const struct go_module *module)
{
    const struct image *image = table->image;
    uint64_t word = image->word_size;
    struct bytes all = image_at(image, module->table);
    struct reader reader = reader_from(all, 8);
    table->count = reader_unsigned(&reader, word);
    reader_bytes(&reader, word); // the number of files
    table->field_size = module->format == GO_1_16 ? word : sizeof(uint32_t);
    if (module->format != GO_1_16) {
        // Since Go 1.26 only the record has it.
        reader_bytes(&reader, word);
        table->text = go_module_pointer(image, module->record ? module->record + RECORD_TEXT * word
                                                              : module->table + 8 + 2 * word);
    }
    struct bytes *parts[] = {&table->names, &table->file_offsets, &table->files, &table->runs};
    uint64_t offset = reader_unsigned(&reader, word);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        uint64_t next = reader_unsigned(&reader, word);
        if (next < offset)
            return false;
        *parts[i] = bytes_slice(all, offset, next - offset);
        offset = next;
    }
    table->functions = bytes_slice(all, offset, UINT64_MAX);
    table->names = whole_strings(table->names);
    table->files = whole_strings(table->files);
    return !reader.failed && table->count &&
           table->count < table->functions.size / (2 * table->field_size);
}

// The functions must be in order and within the file, which bounds all work on them by its size.
static bool is_ordered(const struct go_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (start_of(table, i) > start_of(table, i + 1))
            return false;
    uint64_t first = start_of(table, 0);
    return first && start_of(table, table->count) - first <= image_at(table->image, first).size;
}

struct go_table *go_table_open(const struct image *image)
{
    struct go_module module;
    if (!image || !go_module_find(image, &module))
        return NULL;
    struct go_table found = {image, module.format};
    if (!read_header(&found, &module) || !is_ordered(&found))
        return NULL;
    if (module.record && module.format != GO_1_16)
        find_data_base(&found, module.record);
    struct go_table *table = ALLOCATE(struct go_table, 1);
    *table = found;
    return table;
}

void go_table_close(struct go_table *table)
{
    free(table);
}
