#include "advice/data_heat.h"

#include "advice/user_code.h"
#include "base/array.h"

// A field is hot if the code that touches it has this part of its struct's weight.
enum { HOT_PART = 50 };

struct tally {
    struct review review;
    const bool *chosen;
    struct data_heat *heat;
    struct map structs;    // 1 + the row, by name and size, as units may differ in details
    struct field **fields; // an array: those of each row
    struct intern_table access_keys; // numbered as the rows are, from 1
};

static bool is_chosen(const struct tally *tally, location_id at)
{
    const struct location *locations = tally->review.profile->names.locations;
    for (; tally->chosen && at; at = locations[at].inlined_at)
        if (tally->chosen[locations[at].function])
            return true;
    return !tally->chosen;
}

static size_t struct_row(struct tally *tally, type_id id)
{
    const struct layouts *layouts = &tally->review.profile->names.layouts;
    const struct type *type = &layouts->types[id];
    uint64_t print = type->size * 31 + type->line + ((uint64_t)arrlenu(type->members) << 20);
    uint64_t *row = map_slot(&tally->structs, map_pair(type->name, (uint32_t)print));
    if (!*row) {
        struct struct_heat added = {id};
        arrput(tally->fields, fields_list(layouts, id));
        array_each (field, arrlast(tally->fields))
            arrput(added.fields, ((struct field_heat){*field}));
        arrput(tally->heat->structs, added);
        *row = arrlenu(tally->heat->structs);
    }
    return *row - 1;
}

// Returns a number for the field, or 0 if the access is to none.
static uint64_t add_to_field(struct tally *tally, const struct access_heat *access, uint64_t size,
                             uint64_t context)
{
    size_t row = struct_row(tally, access->use->type);
    struct struct_heat *whole = &tally->heat->structs[row];
    ptrdiff_t found = fields_find(tally->fields[row], access->use->offset, size);
    if (found < 0)
        return 0;
    struct field_heat *field = &whole->fields[found];
    whole->weight += access->weight;
    *(access->writes ? &field->stores : &field->loads) += access->weight;
    if (access->weight > field->heaviest || (!field->heaviest && context > field->context)) {
        field->heaviest = access->weight;
        field->place = access->place;
    }
    // A wide access takes in the fields after it, and one to a bit-field those beside it.
    uint64_t end_bits = (access->use->offset + size) * 8;
    for (struct field_heat *next = field;
         next <= &arrlast(whole->fields) &&
         (next == field || next->field.member.offset_bits < end_bits);
         next++)
        if (next == field || !next->field.is_shared)
            next->context = MAXIMUM(next->context, context);
    return map_pair((uint32_t)row + 1, (uint32_t)found);
}

static void add_access(struct tally *tally, struct access_heat added, uint64_t field)
{
    const struct location *line = &tally->review.profile->names.locations[added.place.location];
    uint64_t key[] = {map_pair(line->function, line->line), map_pair(line->file, added.class),
                      field ? field : map_pair(added.use->type, added.use->through)};
    uint32_t row = intern_bytes(&tally->access_keys, key, sizeof key);
    tally->heat->by_class[added.class] += added.weight;
    if (row > arrlenu(tally->heat->accesses)) {
        arrput(tally->heat->accesses, added);
        return;
    }
    struct access_heat *known = &tally->heat->accesses[row - 1];
    added.weight = known->weight += added.weight;
    added.reads = known->reads |= added.reads;
    added.writes = known->writes |= added.writes;
    if (added.heaviest > known->heaviest)
        *known = added;
}

static void add_step(struct tally *tally, const struct hot_function *function, uint32_t index,
                     uint64_t weight, uint64_t context)
{
    static const enum data_class classes[] = {[USE_UNKNOWN] = DATA_UNKNOWN,
                                              [USE_TYPED] = DATA_SCALAR,
                                              [USE_UNTYPED] = DATA_UNTYPED,
                                              [USE_STACK] = DATA_STACK,
                                              [USE_STATIC] = DATA_STATIC};
    const struct step *step = &function->routine.steps[index];
    const struct layouts *layouts = &tally->review.profile->names.layouts;
    if (!is_chosen(tally, step->location))
        return;
    tally->heat->chosen += weight;
    const struct data_use *use = layouts_find_use(layouts, function->module, step->address);
    if (!use)
        return;
    const struct access *operand = &step->operation.access;
    struct access_heat access = {classes[use->kind],
                                 use,
                                 review_place_of_step(&tally->review, function, index),
                                 weight,
                                 weight,
                                 operand->reads,
                                 operand->writes};
    uint64_t field = 0;
    if (type_has_members(&layouts->types[use->type])) {
        field = add_to_field(tally, &access, operand->size, context);
        access.class = field ? DATA_FIELD : DATA_UNKNOWN;
    }
    if (weight)
        add_access(tally, access, field);
}

static void add_function(struct tally *tally, const struct hot_function *function)
{
    const struct routine *routine = &function->routine;
    uint32_t count = (uint32_t)arrlenu(routine->steps);
    // A fault names the very instruction.
    const struct metric *metric = &tally->review.time->metric;
    bool is_exact = tally->review.profile->series[metric->series].type == SERIES_FAULTS;
    AUTO_FREE bool *is_target = ALLOCATE(bool, count + 1);
    AUTO_FREE uint64_t *weights = ALLOCATE(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        is_target[routine->flow[i].target] = true;
        weights[i] = is_exact ? function->weights[i].self : function->weights[i].blame;
    }
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint64_t context = 0;
        do
            context += weights[end++];
        while (end < count && !is_target[end + 1] && routine->flow[end - 1].flow <= FLOW_CALL);
        for (uint32_t i = first; context && i < end; i++)
            add_step(tally, function, i, weights[i], context);
    }
}

// By piece of code, whether the recording tells of its data. For free().
static bool *find_described(const struct names *names, struct module_code *modules)
{
    bool *is_described = ALLOCATE(bool, arrlenu(names->codes));
    array_each (use, names->layouts.uses) {
        if (!modules[use->module].names)
            module_code_init(&modules[use->module], names, use->module);
        const struct code *code = module_code_find(&modules[use->module], use->address);
        if (code)
            is_described[code - names->codes] = true;
    }
    return is_described;
}

static void add_sites(struct tally *tally)
{
    const struct profile *profile = tally->review.profile;
    const struct names *names = &profile->names;
    const struct profile_index *index = tally->review.index;
    AUTO_FREE struct module_code *modules = ALLOCATE(struct module_code, arrlenu(profile->modules));
    AUTO_FREE bool *is_described = find_described(names, modules);
    AUTO_FREE bool *is_added = ALLOCATE(bool, arrlenu(names->codes));
    for (site_id site = 0; site < arrlenu(index->site_frames); site++) {
        uint64_t weight = tally->review.time->site_self[site];
        if (!weight)
            continue;
        frame_id id = index->site_frames[site];
        const struct frame *frame = &profile->frames[id];
        if (profile->modules[frame->module].kind == MODULE_MARKERS)
            continue; // a wait, and no code
        const struct code *code = module_code_find(&modules[frame->module], frame->address);
        uint32_t step;
        const struct hot_function *function = code && is_described[code - names->codes]
                                                  ? review_function_at(&tally->review, id, &step)
                                                  : NULL;
        location_id location = names->frame_locations[id];
        if (function && !is_added[code - names->codes]) {
            is_added[code - names->codes] = true;
            add_function(tally, function);
        } else if (!function && is_chosen(tally, location)) {
            bool has_lines =
                names->functions[names->locations[location].function].flags & FUNCTION_HAS_LINES;
            tally->heat->by_class[has_lines ? DATA_NOT_LOOKED_INTO : DATA_NO_DEBUG_INFO] += weight;
            tally->heat->chosen += weight;
        }
    }
    for (size_t i = 0; i < arrlenu(profile->modules); i++)
        module_code_deinit(&modules[i]);
}

static int compare_structs(const void *left, const void *right)
{
    const struct struct_heat *a = left;
    const struct struct_heat *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->type, b->type);
}

static int compare_accesses(const void *left, const void *right)
{
    const struct access_heat *a = left;
    const struct access_heat *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->use, b->use);
}

// A few samples, as of the loop that fills an array once, can pass that part by chance.
static bool is_hot(uint64_t weight, uint64_t whole, uint64_t sample_weight)
{
    enum { FEWEST_SAMPLES = 6, SURE_PART = 10 };
    return weight > whole / HOT_PART &&
           (weight / sample_weight >= FEWEST_SAMPLES || weight > whole / SURE_PART);
}

static void rank(struct data_heat *heat, uint64_t sample_weight)
{
    array_sort(heat->accesses, compare_accesses);
    array_sort(heat->structs, compare_structs);
    while (arrlenu(heat->structs) && !arrlast(heat->structs).weight) {
        struct field_heat *fields = arrpop(heat->structs).fields;
        arrfree(fields);
    }
    array_each (whole, heat->structs)
        array_each (field, whole->fields)
            field->is_hot = is_hot(MAXIMUM(field->context, field->loads + field->stores),
                                   whole->weight, sample_weight);
}

static bool names_instructions(const struct analysis *analysis)
{
    if (analysis->heap)
        return false;
    enum series_type type = analysis->index->profile->series[analysis->metric.series].type;
    return type == SERIES_SAMPLES || type == SERIES_COUNTED || type == SERIES_WALL ||
           type == SERIES_FAULTS;
}

struct error *data_heat_init(struct data_heat *heat, const struct analysis *analysis,
                             const bool *chosen)
{
    *heat = (struct data_heat){0};
    struct tally tally = {.chosen = chosen, .heat = heat};
    struct query query;
    review_init(&tally.review, analysis, &query);
    tally.review.time = names_instructions(analysis)
                            ? review_by_metric(&tally.review, analysis->metric.name)
                            : NULL;
    bool is_weighed = tally.review.time;
    if (is_weighed) {
        heat->total = tally.review.total = tally.review.time->total;
        add_sites(&tally);
        rank(heat, analysis_sample_weight(tally.review.time));
    }
    array_each (fields, tally.fields)
        arrfree(*fields);
    arrfree(tally.fields);
    map_deinit(&tally.structs);
    intern_deinit(&tally.access_keys);
    review_deinit(&tally.review, &query);
    return is_weighed ? NULL
                      : error_advise(error_usage("the metric %s does not fall on loads and stores",
                                                 analysis->metric.name),
                                     "Data layout needs time samples, faults or a sampled event: "
                                     "choose one with --metric, or record with --preset time.");
}

void data_heat_deinit(struct data_heat *heat)
{
    array_each (whole, heat->structs)
        arrfree(whole->fields);
    arrfree(heat->structs);
    arrfree(heat->accesses);
}
