#include "views/counted.h"

#include "base/quantity.h"
#include "query/metric.h"

void counted_describe_sum(const struct series *series, struct buffer *text)
{
    uint64_t sum = series->weight;
    const struct counting *counting = &series->counting;
    if (counting->unit == COUNTING_SAMPLES) {
        buffer_append_string(text, quantity_of(sum, "sample").text);
        if (counting_lacks_periods(counting, series->name))
            buffer_format(text, " of %s", series->name);
        return;
    }
    bool is_estimate = sum && counting->basis == COUNTING_SAMPLED;
    buffer_append_string(text, is_estimate ? "about " : "");
    if (counting->is_time)
        buffer_format(text, "%s of %s", quantity_duration(sum).text, series->name);
    else if (counting->unit == COUNTING_BYTES)
        buffer_format(text, "%s of %s", quantity_bytes(sum).text, series->name);
    else if (counting->unit == COUNTING_UNTOLD)
        buffer_format(text, "a weight of %s", quantity_count(sum).text);
    else
        buffer_format(text, "%s %s", quantity_count(is_estimate ? quantity_round(sum) : sum).text,
                      series->name);
}

void counted_describe_method(const struct series *series, struct buffer *text)
{
    const struct counting *counting = &series->counting;
    if (counting_has_sums(counting)) {
        buffer_append_string(text, counting_basis_name(counting->basis));
        return;
    }
    if (counting->is_of_spans) {
        buffer_append_string(text, "timed from start to end");
        return;
    }
    buffer_append_string(text, quantity_of(series_count(series), "sample").text);
    if (counting->basis == COUNTING_EXACT)
        buffer_append_string(text, ", one for each event");
    else if (counting->period)
        buffer_format(
            text, ", one in every %s",
            (counting->is_time ? quantity_duration : quantity_count)(counting->period).text);
    else if (counting->frequency_hz)
        buffer_format(text, " at %s Hz", quantity_count(counting->frequency_hz).text);
    if (counting_is_of_perf_event(counting))
        buffer_format(text, ", %s%s", counting_describe_precision(counting->precision),
                      counting->is_user_only ? ", user space only" : "");
}

void counted_write_json(const struct profile *profile, struct json *json)
{
    json_open(json, "counted", '[');
    counted_each (series, profile) {
        const struct counting *counting = &series->counting;
        json_open(json, NULL, '{');
        json_text(json, "name", series->name);
        json_text(json, "unit", metric_unit_name(metric_of_counted(profile, series).unit));
        json_text(json, "basis", counting_basis_name(counting->basis));
        json_text(json, "precision", counting_precision_name(counting->precision));
        json_flag(json, "user_only", counting->is_user_only);
        json_number(json, "samples", series_event_count(series));
        json_number(json, "weight", series->weight);
        const struct {
            const char *key;
            uint64_t value;
        } optional[] = {
            {"period", counting->period},         {"frequency_hz", counting->frequency_hz},
            {"total", counting->total},           {"enabled_ns", counting->enabled_ns},
            {"running_ns", counting->running_ns},
        };
        for (size_t i = 0; i < COUNT_OF(optional); i++)
            if (optional[i].value)
                json_number(json, optional[i].key, optional[i].value);
            else
                json_text(json, optional[i].key, NULL);
        json_number(json, "lost", counting->lost);
        json_number(json, "throttles", counting->throttles);
        json_close(json, '}');
    }
    json_close(json, ']');
}
