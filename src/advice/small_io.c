// Reads and writes of a few bytes each. A system trace has their sizes. Samples have none, but show
// that the time goes to entering the kernel, and not to moving data.
#include <math.h>

#include "advice/user_code.h"
#include "advice/whole_run.h"
#include "base/text.h"
#include "model/syscalls.h"

enum {
    MOST_PIECES = 3,
    SMALL_BYTES = 512,
    LEAST_CALLS = 200,
    BUFFER_BYTES = 65536,
    SIZE_ARGUMENT = 2
};
// Of a small call, at least so much is the way into the kernel and back.
#define LEAST_GATE_SHARE 0.05
#define LEAST_GATE_SHARE_UNSEEN 0.2

struct transfers {
    double count;
    double bytes;
    double room; // what reads asked for, where they say
    bool is_estimate;
};

// The system calls of one line in the query's range, from a part of the rows of a long trace.
static struct transfers count_transfers(struct review *review, const struct charge *charge)
{
    const struct analysis *time = review->time;
    struct transfers found = {0};
    CLEANUP(filter_deinit) struct sample_filter filter;
    const struct series *calls = profile_find_series(review->profile, SERIES_SYSCALLS);
    error_free(filter_init(&filter, review->profile, calls, review->query));
    bool is_of_purpose[SYSCALL_LIMIT];
    for (unsigned number = 0; number < SYSCALL_LIMIT; number++)
        is_of_purpose[number] = purpose_of_name(syscall_find(number)->name) == charge->purpose;
    // Most traces are counted exactly.
    size_t stride = whole_stride((filter.end - filter.first) / 10);
    found.is_estimate = stride > 1;
    for (size_t start = filter.first; start < filter.end; start += stride) {
        size_t row = MINIMUM(whole_draw(start, stride), filter.end - 1);
        call_id leaf = time->calls->leaf[calls->stack[row]];
        if (leaf == CALL_DROPPED || !filter_passes(&filter, row) ||
            calls->kind[row] >= SYSCALL_LIMIT || syscall_has_failed(calls->value[row]))
            continue;
        const struct role *roles = review->whole_run->roles;
        if (!is_of_purpose[calls->kind[row]] ||
            charges_line(time, charges_find_payer(roles, time, leaf)) !=
                charges_line(time, charge->payer))
            continue;
        found.count += (double)stride;
        found.bytes += (double)stride * (double)calls->value[row];
        found.room +=
            (double)stride *
            (double)syscall_kept_size(intern_get(&review->profile->details, calls->detail[row]));
    }
    return found;
}

static const char *describe_fix(struct review *review, const struct charge *charge)
{
    enum language language =
        review_language(review, analysis_function(review->time, charge->payer));
    if (charge->purpose == PURPOSE_READ)
        return language == LANGUAGE_RUST
                   ? "Wrap the file in a BufReader."
                   : "Read 64 KiB at a time into a buffer, as fread does, and take the pieces from "
                     "there; or map the file.";
    if (language == LANGUAGE_RUST)
        return "Wrap the file in a BufWriter, and flush it once.";
    if (charge->flushing > charge->weight / 2)
        return language == LANGUAGE_CPP
                   ? "Flush once, at the end: write '\\n' in place of std::endl, which flushes."
                   : "Flush once at the end, and not after each piece.";
    if (!charge->is_direct)
        return "The stream has no buffer, as stderr, or is flushed at each line, as on a terminal. "
               "Give it one with setvbuf, or collect the text and write it once.";
    return "Collect the pieces in a buffer, as fwrite does, and write 64 KiB at a time.";
}

static void advise(struct review *review, const struct charge *charge, double weight,
                   struct advice advice)
{
    advice.place = whole_place(review, review->time, charge->payer);
    advice.fix = memory_copy_string(describe_fix(review, charge));
    review->whole_run->explained +=
        weight - (double)charge->weight + whole_kernel_of(review->whole_run, charge);
    review_weigh(review, weight - (double)charge->copying, &advice);
    review_advise(review, advice);
}

static const char *noun_of(const struct charge *charge)
{
    return charge->purpose == PURPOSE_READ ? "read" : "write";
}

// A read that asks for much and gets little cannot be helped by its caller.
static void check_sizes(struct review *review, const struct charge *charge)
{
    struct transfers calls = count_transfers(review, charge);
    if (calls.count < LEAST_CALLS || fmax(calls.bytes, calls.room) > SMALL_BYTES * calls.count)
        return;
    struct advice advice = {
        .finding = memory_format(
            "%s makes %s%s of %s on average, which take %s of the CPU time.",
            whole_name(review, review->time, charge->payer), calls.is_estimate ? "about " : "",
            quantity_of(calls.is_estimate ? quantity_round((uint64_t)calls.count)
                                          : (uint64_t)calls.count,
                        noun_of(charge))
                .text,
            quantity_of((uint64_t)round(calls.bytes / calls.count), "byte").text,
            whole_share(review, (double)charge->weight).text),
        .evidence =
            memory_format("They move %s, for which %s of 64 KiB would do.",
                          quantity_bytes((uint64_t)calls.bytes).text,
                          quantity_of((uint64_t)(calls.bytes / BUFFER_BYTES) + 1, "call").text),
    };
    advise(review, charge, (double)charge->weight, advice);
}

// The size that a direct call passes, if it is a constant; else 0.
static int64_t find_fixed_size(struct review *review, const struct charge *charge)
{
    const char *entry = review->index->function_names[charge->entry];
    site_id site = review->time->calls->site[charge->payer];
    uint32_t call;
    const struct hot_function *function =
        review_function_at(review, review->index->site_frames[site], &call);
    // readv and writev pass a number of pieces there.
    if (!function || call == NO_STEP || !charge->is_direct || text_ends_with(entry, "v"))
        return 0;
    const struct routine *routine = &function->routine;
    for (uint32_t step = call; step-- > 0 && routine->flow[step].flow == FLOW_NEXT;) {
        int64_t size = 0;
        if (routine->steps[step].operation.writes & REGISTER_BIT(register_arguments[SIZE_ARGUMENT]))
            return dataflow_constant(function->flow, dataflow_result(function->flow, step), &size)
                       ? size
                       : 0;
    }
    return 0;
}

static void check_samples(struct review *review, const struct charge *charge, double weight)
{
    const struct whole_run *whole = review->whole_run;
    bool sees_kernel = review->profile->run.sees_kernel;
    double least_share = sees_kernel ? LEAST_GATE_SHARE : LEAST_GATE_SHARE_UNSEEN;
    // What a stream reads, it reads a buffer at a time.
    if (charge->purpose == PURPOSE_READ && !charge->is_direct)
        return;
    int64_t size = find_fixed_size(review, charge);
    bool looks_small = (double)charge->gate >= least_share * weight &&
                       (double)charge->gate >= 4 * whole->sample &&
                       charge->gate >= 2 * charge->copying && (sees_kernel || whole->hidden);
    if (size > SMALL_BYTES || size < 0 || (!size && !looks_small))
        return;
    AUTO_FREE char *how = size ? memory_format("%ss %s at a time", noun_of(charge),
                                               quantity_of((uint64_t)size, "byte").text)
                               : memory_format("likely %ss in small pieces", noun_of(charge));
    struct advice advice = {
        .finding = memory_format("%s %s, and its system calls take %s%s of the CPU time.",
                                 whole_name(review, review->time, charge->payer), how,
                                 whole->hidden ? "about " : "", whole_share(review, weight).text),
        .evidence =
            whole->in_callers
                ? memory_copy_string("A system trace has the count and the sizes.")
                : memory_format("%.0f%% of that is just the way into the kernel and back. A "
                                "system trace has the count and the sizes.",
                                100 * (double)charge->gate / weight),
        .command = whole_trace_command(review),
        .is_likely = !size,
    };
    advise(review, charge, weight, advice);
}

// A function that sleeps for each piece that it reads is in a conversation, and has nothing to
// collect in either direction.
static bool converses(struct review *review, const struct charge *charge)
{
    array_each (read, review->whole_run->charges.list)
        if (read->purpose == PURPOSE_READ && read->blocked > read->weight / 10 &&
            read->weight >= charge->weight / 10 &&
            analysis_function(review->time, read->payer) ==
                analysis_function(review->time, charge->payer))
            return true;
    return false;
}

static void check_direction(struct review *review, enum purpose purpose)
{
    AUTO_ARRAY struct charge *lines = charges_by_line(&review->whole_run->charges, purpose);
    for (size_t i = 0; i < MINIMUM(arrlenu(lines), (size_t)MOST_PIECES); i++) {
        double weight = (double)lines[i].weight + whole_hidden_behind(review, lines[i].gate);
        if (!lines[i].payer || !whole_matters(review, weight) || converses(review, &lines[i]))
            continue;
        if (whole_is_system_trace(review))
            check_sizes(review, &lines[i]);
        else
            check_samples(review, &lines[i], weight);
    }
}

void check_small_io(struct review *review)
{
    check_direction(review, PURPOSE_READ);
    check_direction(review, PURPOSE_WRITE);
}
