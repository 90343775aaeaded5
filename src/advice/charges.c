#include "advice/charges.h"

#include "base/map.h"

// A call of the user's that is further up than this has little to do with the cost.
enum { MOST_LIBRARY_DEPTH = 48 };

// What holds at a call, from those above it.
struct level {
    call_id call;
    call_id payer;
    function_id entry;
    function_id function;
    enum purpose purpose;
    unsigned traits; // of all calls since the payer
};

static struct level descend(struct level above, call_id call, function_id function,
                            struct role role)
{

    struct level level = above;
    level.call = call;
    level.entry = above.entry ? above.entry : function;
    level.traits |= role.traits;
    // A team's runtime lies above all that its threads do, also before they reach the user's code.
    bool yields = !above.purpose || (above.purpose == PURPOSE_IDLE &&
                                     (role.traits & TRAIT_OPENMP || role.purpose == PURPOSE_MPI));
    if (role.purpose && (yields || role.purpose == PURPOSE_TRACING)) {
        level.purpose = role.purpose;
        level.function = function;
    }
    return level;
}

static struct charge charge_of(const struct level *level, struct role role, uint64_t weight)
{
    unsigned traits = level->traits;
    return (struct charge){
        level->purpose,
        level->function,
        level->function == level->entry,
        traits & TRAIT_OPENMP,
        level->payer,
        level->entry,
        .heaviest = weight,
        .weight = weight,
        .kernel = traits & TRAIT_KERNEL ? weight : 0,
        .gate = traits & TRAIT_GATE && !(role.traits & TRAIT_KERNEL) ? weight : 0,
        .copying = traits & TRAIT_COPIES ? weight : 0,
        .contended = traits & (TRAIT_CONTENDS | TRAIT_KERNEL | TRAIT_BLOCKED) ? weight : 0,
        .growing = traits & TRAIT_GROWS ? weight : 0,
        .flushing = traits & TRAIT_FLUSHES ? weight : 0,
        .blocked = traits & TRAIT_BLOCKED ? weight : 0,
        .file_pages = traits & TRAIT_FILE_PAGE ? weight : 0,
    };
}

void charge_add(struct charge *sum, const struct charge *more)
{
    if (more->heaviest > sum->heaviest) {
        sum->function = more->function;
        sum->is_direct = more->is_direct;
        sum->is_openmp = more->is_openmp;
        sum->payer = more->payer;
        sum->entry = more->entry;
        sum->heaviest = more->heaviest;
    }
    sum->weight += more->weight;
    sum->kernel += more->kernel;
    sum->gate += more->gate;
    sum->copying += more->copying;
    sum->contended += more->contended;
    sum->growing += more->growing;
    sum->flushing += more->flushing;
    sum->blocked += more->blocked;
    sum->file_pages += more->file_pages;
}

// Returns 1 + its row.
static uint32_t add_under_key(struct charge **list, struct map *rows, uint64_t key,
                              const struct charge *charge)
{
    uint64_t *number = map_slot(rows, key);
    if (!*number || !*list) {
        arrput(*list, (struct charge){charge->purpose});
        *number = arrlenu(*list);
    }
    charge_add(&(*list)[*number - 1], charge);
    return (uint32_t)*number;
}

// What holds at a call that has no purpose, from the nearest call of the user's on.
static struct level climb(const struct role *roles, const struct analysis *analysis, call_id call)
{
    struct level level = {call};
    for (int depth = 0; call && depth < MOST_LIBRARY_DEPTH; depth++) {
        struct role role = roles[analysis->calls->site[call]];
        if (role.traits & TRAIT_USERS) {
            level.payer = call;
            break;
        }
        level.entry = analysis_function(analysis, call);
        level.traits |= role.traits;
        call = analysis->calls->parent[call];
    }
    return level;
}

// Most calls have no purpose and lie under none, and cost just a look at their role.
void charges_init(struct charges *charges, const struct role *roles,
                  const struct analysis *analysis)
{
    const struct call_table *calls = analysis->calls;
    *charges = (struct charges){analysis, .of_call = ALLOCATE(uint32_t, calls->count)};
    CLEANUP(map_deinit) struct map rows = {0};
    AUTO_ARRAY struct level *path = NULL; // the calls above this one that are under a purpose
    const site_id *sites = calls->site;
    for (call_id call = 1, count = (call_id)calls->count, path_end = 0; call < count; call++) {
        struct role role = roles[sites[call]];
        if (!role.purpose && (call >= path_end || role.traits & TRAIT_USERS))
            continue;
        if (!analysis_total(analysis, call)) {
            call = calls->end[call] - 1;
            continue;
        }
        while (arrlenu(path) && calls->end[arrlast(path).call] <= call)
            arrsetlen(path, arrlenu(path) - 1);
        bool is_under = arrlenu(path) && arrlast(path).call == calls->parent[call];
        if (!is_under && !role.purpose)
            continue;
        struct level above = is_under ? arrlast(path) : climb(roles, analysis, calls->parent[call]);
        struct level level = descend(above, call, analysis_function(analysis, call), role);
        arrput(path, level);
        path_end = MAXIMUM(path_end, calls->end[call]);
        if (!analysis_self(analysis, call))
            continue;
        struct charge charge = charge_of(&level, role, analysis_self(analysis, call));
        uint64_t key = map_pair(charges_line(analysis, level.payer), level.function);
        charges->of_call[call] = add_under_key(&charges->list, &rows, key, &charge);
    }
}

void charges_deinit(struct charges *charges)
{
    arrfree(charges->list);
    free(charges->of_call);
}

struct charge charges_sum(const struct charges *charges, enum purpose purpose)
{
    struct charge sum = {purpose};
    array_each (charge, charges->list) {
        struct charge whole = *charge;
        whole.heaviest = whole.weight;
        if (charge->purpose == purpose)
            charge_add(&sum, &whole);
    }
    return sum;
}

static int compare_charges(const void *left, const void *right)
{
    const struct charge *a = left;
    const struct charge *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->payer, b->payer);
}

struct charge *charges_by_line(const struct charges *charges, enum purpose purpose)
{
    struct charge *list = NULL;
    CLEANUP(map_deinit) struct map rows = {0};
    array_each (charge, charges->list)
        if (charge->purpose == purpose)
            add_under_key(&list, &rows, charges_line(charges->analysis, charge->payer), charge);
    array_sort(list, compare_charges);
    return list;
}

call_id charges_find_payer(const struct role *roles, const struct analysis *analysis, call_id call)
{
    while (call && !(roles[analysis->calls->site[call]].traits & TRAIT_USERS))
        call = analysis->calls->parent[call];
    return call;
}
