#include "advice/serial_time.h"

// Another busy thread has a sample within so many periods, even if its timer is a little late.
#define NEAR_PERIODS 1.5
// Rows to look at on each side. So many threads that spin make company enough.
enum { MOST_NEIGHBOURS = 64 };

static bool is_idle(const struct charges *charges, size_t row)
{
    const struct charge *charge = charges_of_row(charges, row);
    return charge && charge->purpose == PURPOSE_IDLE;
}

// Filters do not hide company. `step` is 1 or SIZE_MAX, which wraps around to go back.
static bool has_company(const struct charges *charges, size_t row, size_t step, uint64_t near_ns)
{
    const struct series *samples = charges->analysis->filter.series;
    size_t other = row + step;
    for (int i = 0; i < MOST_NEIGHBOURS && other < series_count(samples); i++, other += step) {
        uint64_t first_ns = samples->time_ns[MINIMUM(row, other)];
        if (samples->time_ns[MAXIMUM(row, other)] - first_ns > near_ns)
            return false;
        if (samples->thread[other] != samples->thread[row] && !is_idle(charges, other))
            return true;
    }
    return false;
}

static int compare_samples(const void *left, const void *right)
{
    return COMPARE(((const struct serial_sample *)left)->call,
                   ((const struct serial_sample *)right)->call);
}

void serial_time_init(struct serial_time *serial, struct review *review)
{
    const struct whole_run *whole = review->whole_run;
    const struct analysis *time = review->time;
    const struct sample_filter *filter = &time->filter;
    *serial = (struct serial_time){time};
    size_t thread_count = arrlenu(review->profile->threads);
    AUTO_FREE double *by_thread = ALLOCATE(double, thread_count);
    size_t stride = whole_stride(filter->end - filter->first);
    uint64_t near_ns = (uint64_t)(NEAR_PERIODS * whole->sample * whole->ns_per_unit);
    for (size_t row = filter->first; row < filter->end; row += stride) {
        double row_ns = (double)(analysis_weight(time, row) * stride) * whole->ns_per_unit;
        if (!row_ns || is_idle(&whole->charges, row))
            continue;
        serial->working_ns += row_ns;
        if (has_company(&whole->charges, row, 1, near_ns) ||
            has_company(&whole->charges, row, SIZE_MAX, near_ns))
            continue;
        arrput(serial->samples,
               ((struct serial_sample){time->calls->leaf[filter->series->stack[row]], row_ns}));
        by_thread[filter->series->thread[row]] += row_ns;
    }
    array_sort(serial->samples, compare_samples);
    array_each (sample, serial->samples)
        sample->through_ns = serial->total_ns += sample->through_ns;
    for (size_t thread = 0; thread < thread_count; thread++)
        serial->threads += by_thread[thread] > serial->total_ns / 20 / (double)whole->runs;
    serial->threads = (serial->threads + whole->runs / 2) / whole->runs;
}

void serial_time_deinit(struct serial_time *serial)
{
    arrfree(serial->samples);
}

static double time_through(const struct serial_time *serial, call_id last)
{
    size_t count = array_count_up_to(serial->samples, call, last);
    return count ? serial->samples[count - 1].through_ns : 0;
}

double serial_time_of(const struct serial_time *serial, call_id call)
{
    return time_through(serial, serial->analysis->calls->end[call] - 1) -
           time_through(serial, call - 1);
}

double serial_time_self(const struct serial_time *serial, call_id call)
{
    return time_through(serial, call) - time_through(serial, call - 1);
}
