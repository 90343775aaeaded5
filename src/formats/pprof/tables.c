#include "formats/pprof/tables.h"

#include <ctype.h>
#include <strings.h>

enum {
    MAX_ROWS = 20000000, // of all tables together
    MAX_SAMPLE_TYPES = 256,
    FIELDS_TO_RECOGNIZE = 8,
};

#define FIELD(number) (1U << (number))

// Those of the profile's fields that are messages.
static const unsigned message_fields = FIELD(PPROF_SAMPLE_TYPE) | FIELD(PPROF_SAMPLE) |
                                       FIELD(PPROF_MAPPING) | FIELD(PPROF_LOCATION) |
                                       FIELD(PPROF_FUNCTION) | FIELD(PPROF_PERIOD_TYPE);

static bool is_message(const struct wire_field *field)
{
    return field->number < PPROF_FIELD_END && message_fields & FIELD(field->number);
}

static bool has_right_type(const struct wire_field *field)
{
    if (field->number == PPROF_COMMENT)
        return field->type == WIRE_VARINT || field->type == WIRE_SIZED;
    return field->type ==
           (is_message(field) || field->number == PPROF_STRING ? WIRE_SIZED : WIRE_VARINT);
}

// Whether it can be taken apart, into fields whose numbers are at most `highest`.
static bool is_well_formed(struct bytes bytes, uint64_t highest)
{
    struct reader message = reader_of(bytes);
    for (struct wire_field field; wire_next(&message, &field);)
        if (field.number > highest)
            return false;
    return !message.failed;
}

// The key of an id or a value is one.
static bool has_control_byte(struct bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] < ' ' && !isspace(bytes.data[i]))
            return true;
    return false;
}

// Text can pass for a run of fields, but hardly for messages within them, or for an empty string.
bool pprof_recognizes(struct bytes head)
{
    struct reader profile = reader_of(head);
    bool has_string = false;
    size_t signs = 0;
    size_t count = 0;
    for (struct wire_field field; count < FIELDS_TO_RECOGNIZE && wire_next(&profile, &field);
         count++) {
        if (field.number >= PPROF_FIELD_END || !has_right_type(&field))
            return false;
        if (is_message(&field) && !is_well_formed(field.bytes, PPROF_MAPPING_HAS_INLINES))
            return false;
        bool is_first_string = field.number == PPROF_STRING && !has_string;
        if (is_first_string && field.bytes.size)
            return false;
        has_string |= is_first_string;
        signs += is_first_string || (is_message(&field) && has_control_byte(field.bytes));
    }
    return signs && count > 1;
}

struct error *pprof_damaged(const char *path, const char *why)
{
    return error_advise(error_new("%s is a damaged pprof file: %s", path, why),
                        "Copy it again. A Go program must stop its profile before it exits.");
}

struct pprof_numbers pprof_numbers(struct bytes bytes)
{
    struct pprof_numbers numbers = {0};
    struct reader message = reader_of(bytes);
    for (struct wire_field field; wire_next(&message, &field);)
        if (field.number < COUNT_OF(numbers.of))
            numbers.of[field.number] = field.value;
    return numbers;
}

bool pprof_append_numbers(const struct wire_field *field, uint64_t **numbers)
{
    if (field->type != WIRE_SIZED) {
        arrput(*numbers, field->value);
        return true;
    }
    struct reader packed = reader_of(field->bytes);
    while (packed.left)
        arrput(*numbers, reader_varint(&packed));
    return !packed.failed;
}

// These two return NULL, or what is wrong.
static const char *add_row(struct pprof_table *table, struct bytes message)
{
    uint64_t id = pprof_numbers(message).of[1];
    if (!id || map_get(&table->by_id, id))
        return "an id is missing or used twice, as when two profiles are joined end to end";
    arrput(table->rows, message);
    map_put(&table->by_id, id, arrlenu(table->rows));
    return NULL;
}

static const char *add_field(struct pprof_tables *tables, const struct wire_field *field)
{
    if (!has_right_type(field) || (is_message(field) && field->number != PPROF_SAMPLE &&
                                   !is_well_formed(field->bytes, UINT64_MAX)))
        return "a field is malformed";
    switch (field->number) {
    case PPROF_SAMPLE:
        tables->sample_count++;
        return NULL;
    case PPROF_MAPPING:
        return add_row(&tables->mappings, field->bytes);
    case PPROF_LOCATION:
        return add_row(&tables->locations, field->bytes);
    case PPROF_FUNCTION:
        return add_row(&tables->functions, field->bytes);
    case PPROF_COMMENT:
        return pprof_append_numbers(field, &tables->comments) ? NULL : "a field is malformed";
    case PPROF_STRING:
        arrput(tables->strings, field->bytes);
        return NULL;
    case PPROF_SAMPLE_TYPE:
        arrput(tables->sample_types, field->bytes);
        return NULL;
    case PPROF_PERIOD_TYPE:
        tables->period_type = field->bytes;
        return NULL;
    default:
        tables->numbers.of[field->number] = field->value;
        return NULL;
    }
}

static struct error *check_size(const struct pprof_tables *tables, const char *path)
{
    size_t rows = arrlenu(tables->strings) + arrlenu(tables->comments) +
                  arrlenu(tables->mappings.rows) + arrlenu(tables->functions.rows) +
                  arrlenu(tables->locations.rows);
    if (rows > MAX_ROWS)
        return error_advise(
            error_new("%s holds over 20 million strings, functions and locations", path),
            "Profile for a shorter time.");
    if (arrlenu(tables->sample_types) > MAX_SAMPLE_TYPES)
        return error_advise(error_new("%s holds over 256 sample types", path),
                            "Write it again with fewer.");
    return NULL;
}

struct error *pprof_tables_init(struct pprof_tables *tables, struct bytes file, const char *path)
{
    *tables = (struct pprof_tables){file};
    struct reader profile = reader_of(file);
    for (struct wire_field field; wire_next(&profile, &field);) {
        // A later version may have more fields.
        const char *problem = field.number < PPROF_FIELD_END ? add_field(tables, &field) : NULL;
        if (problem)
            return pprof_damaged(path, problem);
        TRY(check_size(tables, path));
    }
    if (profile.failed)
        return pprof_damaged(path, "it is cut off, or a field is malformed");
    if (!tables->strings || tables->strings->size)
        return pprof_damaged(path, "its table of strings is missing");
    return NULL;
}

static void table_deinit(struct pprof_table *table)
{
    arrfree(table->rows);
    map_deinit(&table->by_id);
}

void pprof_tables_deinit(struct pprof_tables *tables)
{
    arrfree(tables->strings);
    arrfree(tables->sample_types);
    arrfree(tables->comments);
    table_deinit(&tables->mappings);
    table_deinit(&tables->functions);
    table_deinit(&tables->locations);
}

struct bytes pprof_string(struct pprof_tables *tables, uint64_t index)
{
    if (index < arrlenu(tables->strings))
        return tables->strings[index];
    tables->lacks_strings = true;
    return (struct bytes){tables->file.data, 0};
}

char *pprof_copy_string(struct pprof_tables *tables, uint64_t index)
{
    struct bytes text = pprof_string(tables, index);
    return memory_copy_text(text.data, text.size);
}

bool pprof_string_is(struct pprof_tables *tables, uint64_t index, const char *text)
{
    struct bytes bytes = pprof_string(tables, index);
    return bytes.size == strlen(text) &&
           strncasecmp((const char *)bytes.data, text, bytes.size) == 0;
}
