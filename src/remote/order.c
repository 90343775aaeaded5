#include "remote/order.h"

#include "base/array.h"
#include "store/format.h"

void order_encode(const struct order *order, struct buffer *out)
{
    const char *const texts[] = {order->preset_name, order->preset_path, order->preset_text,
                                 order->desk_id,     order->host_label,  order->job_id,
                                 order->job_hosts};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        store_encode_text(out, texts[i]);
    buffer_varint(out, order->is_flight);
    buffer_signed_varint(out, order->desk_offset_ns);
    buffer_varint(out, order->desk_error_ns);
    buffer_varint(out, arrlenu(order->arguments));
    array_each (argument, order->arguments)
        store_encode_text(out, *argument);
}

static char *read_text(struct reader *reader)
{
    struct bytes text = reader_sized(reader);
    return text.size ? store_copy_text(text) : memory_copy_string("");
}

bool order_decode(struct bytes bytes, struct order *order)
{
    struct reader reader = reader_of(bytes);
    *order = (struct order){0};
    char **const texts[] = {&order->preset_name, &order->preset_path, &order->preset_text,
                            &order->desk_id,     &order->host_label,  &order->job_id,
                            &order->job_hosts};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = read_text(&reader);
    order->is_flight = reader_varint(&reader);
    order->desk_offset_ns = reader_signed_varint(&reader);
    order->desk_error_ns = reader_varint(&reader);
    for (uint64_t left = reader_varint(&reader); left && !reader.failed; left--)
        arrput(order->arguments, read_text(&reader));
    return !reader.failed;
}

void order_deinit(struct order *order)
{
    array_free_strings(&order->arguments);
    free(order->preset_name);
    free(order->preset_path);
    free(order->preset_text);
    free(order->desk_id);
    free(order->host_label);
    free(order->job_id);
    free(order->job_hosts);
    *order = (struct order){0};
}
