// Time that goes to allocating and freeing. Memory that is given back to the kernel costs again
// when it is next touched, so those page faults are part of it, wherever they happen.
#include "advice/churn.h"

#include <math.h>

#include "base/buffer.h"
#include "base/map.h"
#include "query/tally.h"

enum { MOST_PIECES = 3, MOST_OWNERS = 32, LEAST_BURSTS = 4 };
// Faulting pages in takes up to so many times as long as unmapping them.
#define MOST_FAULTS_PER_UNMAP 12.0
#define LEAST_SCATTERED_SHARE 0.1
#define KEEP_MEMORY \
    "have malloc keep its memory: with mallopt, set M_MMAP_MAX to 0 and raise M_TRIM_THRESHOLD."

// The allocations and frees of one function. The payers are owners, as in churn_find_owner().
struct owner {
    struct charge requests;
    struct charge releases;
    unsigned bursts; // times that the kernel was seen to map or unmap for it
};

struct churn {
    struct owner *owners; // an array
    double refaults;      // the time of faults, or of the hidden kernel, that unmapping may explain
    double mapping;       // what that is shared out by
};

// The sign that an owner's blocks come from the kernel, and go back to it.
static double mapping_of(const struct review *review, const struct owner *owner)
{
    if (owner->bursts < (review->profile->run.sees_kernel ? LEAST_BURSTS : LEAST_BURSTS / 2))
        return 0;
    return (double)(review->profile->run.sees_kernel ? owner->releases.kernel + owner->releases.gate
                                                     : owner->requests.gate + owner->releases.gate);
}

// One large block takes long to unmap too, but all of that in one stretch.
static void count_bursts(const struct charges *charges, const uint32_t *owner_of, bool sees_kernel,
                         struct owner *owners)
{
    const struct sample_filter *filter = &charges->analysis->filter;
    AUTO_FREE uint32_t *last =
        ALLOCATE(uint32_t, arrlenu(charges->analysis->index->profile->threads));
    size_t stride = whole_stride(filter->end - filter->first);
    for (size_t row = filter->first; row < filter->end; row += stride) {
        const struct charge *charge =
            filter_weight(filter, row) ? charges_of_row(charges, row) : NULL;
        bool maps = charge && (sees_kernel ? charge->purpose == PURPOSE_FREE && charge->kernel
                                           : charge->gate > 0);
        uint32_t number = maps ? owner_of[charge - charges->list] : 0;
        uint32_t *own = &last[filter->series->thread[row]];
        if (number && number != *own)
            owners[number - 1].bursts++;
        // A run of frees, as at the end, is one burst whatever lies between them.
        if (number || !sees_kernel ||
            (charge && (charge->purpose == PURPOSE_FAULT || charge->purpose == PURPOSE_ALLOCATE)))
            *own = number;
    }
}

static int compare_owners(const void *left, const void *right)
{
    const struct owner *a = left;
    const struct owner *b = right;
    int order =
        COMPARE(b->requests.weight + b->releases.weight, a->requests.weight + a->releases.weight);
    return order ? order : COMPARE(a->requests.payer, b->requests.payer);
}

static struct owner *find_owners(struct review *review)
{
    const struct charges *charges = &review->whole_run->charges;
    struct owner *owners = NULL;
    CLEANUP(map_deinit) struct map numbers = {0};
    AUTO_FREE uint32_t *owner_of = ALLOCATE(uint32_t, arrlenu(charges->list));
    array_each (charge, charges->list) {
        if (!charge->payer ||
            (charge->purpose != PURPOSE_ALLOCATE && charge->purpose != PURPOSE_FREE))
            continue;
        struct charge owned = *charge;
        owned.payer = churn_find_owner(review, review->time, charge->payer);
        owned.heaviest = owned.weight;
        uint64_t *number = map_slot(&numbers, analysis_function(review->time, owned.payer));
        if (!*number) {
            arrput(owners, (struct owner){0});
            *number = arrlenu(owners);
        }
        struct owner *owner = &owners[*number - 1];
        charge_add(charge->purpose == PURPOSE_FREE ? &owner->releases : &owner->requests, &owned);
        owner_of[charge - charges->list] = (uint32_t)*number;
    }
    if (owners)
        count_bursts(charges, owner_of, review->profile->run.sees_kernel, owners);
    array_sort(owners, compare_owners);
    return owners;
}

// A part of a fault's cost, as under a hypervisor, lands on the instruction that caused it.
static double weigh_fresh_faults(struct review *review)
{
    const struct analysis *time = review->time;
    const struct whole_run *whole = review->whole_run;
    struct charge faults = charges_sum(&whole->charges, PURPOSE_FAULT);
    double weight = (double)(faults.weight - faults.file_pages);
    array_each (charge, whole->charges.list)
        if (charge->purpose == PURPOSE_FAULT && charge->is_direct)
            weight += (double)MINIMUM(time->site_self[time->calls->site[charge->payer]],
                                      charge->weight - charge->file_pages);
    return weight;
}

static void weigh_refaults(struct review *review, struct churn *churn)
{
    array_each (owner, churn->owners)
        churn->mapping += mapping_of(review, owner);
    churn->refaults = review->profile->run.sees_kernel
                          ? fmin(weigh_fresh_faults(review), MOST_FAULTS_PER_UNMAP * churn->mapping)
                          : whole_hidden_behind(review, (uint64_t)churn->mapping);
}

static double refaults_of(const struct review *review, const struct churn *churn,
                          const struct owner *owner)
{
    return churn->mapping ? churn->refaults * mapping_of(review, owner) / churn->mapping : 0;
}

static void append_counts(struct review *review, struct buffer *text)
{
    AUTO_FREE struct kind_tally *faults = NULL;
    if (!profile_find_series(review->profile, SERIES_FAULTS))
        return;
    error_free(tally_kinds(review->time, SERIES_FAULTS, &faults));
    if (faults && faults[FAULT_ZERO_FILL].spans.count)
        buffer_format(text, " The trace has %s.",
                      quantity_of(faults[FAULT_ZERO_FILL].spans.count, "zero-fill fault").text);
}

static void describe_mapping(struct review *review, const char *name, double own, double refaults,
                             struct advice *advice)
{
    advice->is_likely = true;
    advice->finding =
        memory_format("%s frees memory and allocates it again, and the kernel maps, "
                      "zero-fills and unmaps it each time: likely %s of the CPU time.",
                      name, whole_share(review, own + refaults).text);
    struct buffer text = {0};
    buffer_format(&text,
                  review->profile->run.sees_kernel
                      ? "Allocating and freeing take %s, and page faults where it is touched %s."
                      : "Allocating and freeing take %s, and the kernel, which this user may not "
                        "sample, %s.",
                  whole_share(review, own).text, whole_share(review, refaults).text);
    append_counts(review, &text);
    advice->evidence = buffer_take_text(&text);
    advice->command = whole_trace_command(review);
}

// Blocks that are kept need ever new pages, which the allocator faults in. Next to none go back.
static bool keeps_blocks(const struct owner *owner, double refaults)
{
    return owner->requests.kernel > owner->requests.weight / 4 &&
           refaults < (double)owner->requests.kernel / 4 &&
           owner->releases.kernel < owner->requests.kernel / 4;
}

// Returns false if the owner's blocks are not its own to reuse.
static bool advise_on_owner(struct review *review, const struct owner *owner, double refaults)
{
    const struct analysis *time = review->time;
    double own = (double)(owner->requests.weight + owner->releases.weight);
    bool maps = refaults > own / 4;
    bool grows = owner->requests.growing > owner->requests.weight / 2;
    // A mapping may be too quick to get a sample.
    bool is_paired = (maps && !owner->requests.weight) ||
                     (maps && !review->profile->run.sees_kernel) ||
                     (owner->releases.weight >= owner->requests.weight / 10 &&
                      (maps || owner->requests.weight > owner->releases.weight / 10) &&
                      churn_is_paired(review, time, owner->requests.payer, owner->releases.payer));
    if ((!is_paired || keeps_blocks(owner, refaults)) && !grows)
        return false;
    call_id call = owner->requests.payer ? owner->requests.payer : owner->releases.payer;
    const char *name = whole_name(review, time, call);
    struct advice advice = {
        .place = whole_place(review, time, call),
        .fix = churn_describe_fix(review, time, call, grows ? CHURN_GROWING : CHURN_PAIRED),
    };
    if (maps) {
        describe_mapping(review, name, own, refaults, &advice);
        memory_replace_string(&advice.fix, memory_format("%s Or %s", advice.fix, KEEP_MEMORY));
    } else {
        advice.finding =
            memory_format(grows ? "%s grows a block again and again, which takes %s of "
                                  "the CPU time."
                                : "%s allocates and frees again and again, which takes "
                                  "%s of the CPU time.",
                          name, whole_share(review, own + refaults).text);
        advice.evidence = memory_format(
            "Allocating takes %s and freeing %s. A malloc trace has the counts and the sizes.",
            whole_share(review, (double)owner->requests.weight).text,
            whole_share(review, (double)owner->releases.weight).text);
        advice.command = whole_command(review, "malloc");
    }
    review->whole_run->explained +=
        refaults + (double)(owner->requests.kernel + owner->releases.kernel);
    review_weigh(review, own + refaults, &advice);
    review_advise(review, advice);
    return true;
}

// Blocks that are allocated in one place and freed in another make one piece together.
static void advise_on_rest(struct review *review, const struct owner *rest, double refaults)
{
    struct whole_run *whole = review->whole_run;
    double own = (double)(rest->requests.weight + rest->releases.weight);
    double weight = own + refaults;
    // Without frees, the heap only grows.
    if (!rest->requests.payer || !rest->releases.payer || !whole_matters(review, weight) ||
        weight < LEAST_SCATTERED_SHARE * (double)review->total ||
        (double)rest->releases.weight < own / 10)
        return;
    const struct analysis *time = review->time;
    const char *name = whole_name(review, time, rest->requests.payer);
    struct advice advice = {.place = whole_place(review, time, rest->requests.payer)};
    double in_library = own - (double)(rest->requests.kernel + rest->releases.kernel);
    if (in_library < weight / 2) {
        if (keeps_blocks(rest, refaults))
            return;
        describe_mapping(review, "The program", own, refaults, &advice);
        advice.fix = memory_copy_string("Keep the blocks and reuse them, or " KEEP_MEMORY);
    } else {
        advice.finding = memory_format("Allocating and freeing many blocks takes %s of the CPU "
                                       "time; %s asks for the largest part.",
                                       whole_share(review, weight).text, name);
        advice.evidence = memory_format(
            "Allocating takes %s, and freeing %s, above all in %s. A malloc trace has the counts "
            "and the sizes.",
            whole_share(review, (double)rest->requests.weight).text,
            whole_share(review, (double)rest->releases.weight).text,
            whole_name(review, time, rest->releases.payer));
        advice.fix = churn_describe_fix(review, time, rest->requests.payer, CHURN_SCATTERED);
        advice.command = whole_command(review, "malloc");
    }
    whole->explained += weight - in_library;
    review_weigh(review, weight, &advice);
    review_advise(review, advice);
}

void check_allocation_churn(struct review *review)
{
    if (review->profile->heaps) {
        churn_check_blocks(review);
        return;
    }
    if (!review->time)
        return;
    struct churn churn = {find_owners(review)};
    weigh_refaults(review, &churn);
    struct owner rest = {0};
    double rest_refaults = 0;
    size_t pieces = 0;
    array_each (owner, churn.owners) {
        double refaults = refaults_of(review, &churn, owner);
        if (pieces < MOST_PIECES && owner - churn.owners < MOST_OWNERS &&
            whole_matters(review,
                          (double)(owner->requests.weight + owner->releases.weight) + refaults) &&
            advise_on_owner(review, owner, refaults)) {
            pieces++;
            continue;
        }
        owner->requests.heaviest = owner->requests.weight;
        owner->releases.heaviest = owner->releases.weight;
        charge_add(&rest.requests, &owner->requests);
        charge_add(&rest.releases, &owner->releases);
        rest_refaults += refaults;
    }
    advise_on_rest(review, &rest, rest_refaults);
    arrfree(churn.owners);
}
