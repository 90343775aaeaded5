#include "views/listing.h"

#include "base/array.h"
#include "base/quantity.h"
#include "base/suggest.h"
#include "query/python_calls.h"

enum { LEAST_CALLEE_PERCENT = 10, LEAST_LOOP_PERCENT = 75, FEW_SAMPLES = 100 };

// What one pass over the function's calls needs.
struct pass {
    struct listing *listing;
    const uint32_t *instruction_of_site;
    const uint32_t *line_of_site;
    struct listing_tally placed; // on any instruction
    struct listing_tally lined;  // on any line
};

static void add_call(const struct analysis *analysis, call_id call, struct listing_tally *tally)
{
    analysis_add_call(analysis, call, &tally->cost, &tally->counted_until);
}

static bool is_inlined(const struct analysis *analysis, call_id call)
{
    site_id site = analysis->calls->site[call];
    site_id outer = analysis->calls->site[analysis->calls->parent[call]];
    return site < outer &&
           analysis->index->site_frames[site] == analysis->index->site_frames[outer];
}

static void add_callee(const struct analysis *analysis, call_id call, struct listing_tally *tally)
{
    struct listing_callee called = {analysis_function(analysis, call), is_inlined(analysis, call),
                                    analysis_total(analysis, call)};
    uint64_t key = map_pair(called.function, called.is_inlined);
    uint64_t row = map_get(&tally->callee_rows, key);
    if (row) {
        tally->callees[row - 1].total += called.total;
    } else if (called.total) {
        arrput(tally->callees, called);
        map_put(&tally->callee_rows, key, arrlenu(tally->callees));
    }
}

static void add_to_line(const struct analysis *analysis, call_id call, struct listing_tally *tally)
{
    const call_id *end = analysis->calls->end;
    for (call_id child = call + 1; call >= tally->counted_until && child < end[call];
         child = end[child])
        add_callee(analysis, child, tally);
    add_call(analysis, call, tally);
}

// An instruction is the same whatever was inlined into it, so this looks through those calls.
static void add_to_instruction(const struct listing *listing, call_id call,
                               struct listing_tally *tally)
{
    const struct analysis *analysis = listing->analysis;
    const call_id *end = analysis->calls->end;
    bool is_outermost = call >= tally->counted_until;
    bool is_counted_later = false;
    add_call(analysis, call, tally);
    for (call_id child = call + 1; child < end[call];) {
        if (!is_inlined(analysis, child)) {
            if (is_outermost)
                add_callee(analysis, child, tally);
            child = end[child];
            continue;
        }
        is_counted_later |= analysis_function(analysis, child) == listing->function;
        tally->cost.self += is_counted_later ? 0 : analysis_self(analysis, child);
        child++;
    }
}

static void tally_call(struct pass *pass, call_id call)
{
    struct listing *listing = pass->listing;
    const struct analysis *analysis = listing->analysis;
    uint32_t line = pass->line_of_site[analysis->calls->site[call]];
    uint32_t instruction = pass->instruction_of_site[analysis->calls->site[call]];
    add_call(analysis, call, &listing->tally);
    if (line) {
        add_to_line(analysis, call, &listing->lines[line - 1].tally);
        add_call(analysis, call, &pass->lined);
    }
    if (!instruction)
        return;
    struct listing_instruction *row = &listing->instructions[instruction - 1];
    add_to_instruction(listing, call, &row->tally);
    add_call(analysis, call, &pass->placed);
    for (uint32_t loop = row->loop; loop; loop = listing->loops[loop - 1].parent)
        add_call(analysis, call, &listing->loops[loop - 1].tally);
}

static int compare_callees(const void *left, const void *right)
{
    const struct listing_callee *a = left;
    const struct listing_callee *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->function, b->function);
}

// An interrupt can land anywhere, and would pass for a callee of every busy row.
static void rank_callees(struct listing_tally *tally)
{
    map_deinit(&tally->callee_rows);
    array_sort(tally->callees, compare_callees);
    while (arrlenu(tally->callees) && (double)arrlast(tally->callees).total * 100 <
                                          (double)tally->cost.total * LEAST_CALLEE_PERCENT)
        arrsetlen(tally->callees, arrlenu(tally->callees) - 1);
    if (!arrlenu(tally->callees))
        arrfree(tally->callees);
}

static void link_lines_to_loops(struct listing *listing)
{
    const struct location *locations = listing->analysis->index->profile->names.locations;
    struct map hottest = {0};
    array_each (row, listing->instructions) {
        uint64_t key = map_pair(locations[row->own].file, locations[row->own].line);
        const struct listing_instruction *best = map_get_pointer(&hottest, key);
        if (row->tally.cost.total > (best ? best->tally.cost.total : 0))
            map_put_pointer(&hottest, key, row);
    }
    array_each (line, listing->lines) {
        const struct listing_instruction *best =
            map_get_pointer(&hottest, map_pair(listing->files[line->file].name, line->number));
        line->loop = best ? best->loop : 0;
        // A line with copies in several loops is given one around most of them.
        while (line->loop && (double)listing->loops[line->loop - 1].tally.cost.total * 100 <
                                 (double)line->tally.cost.total * LEAST_LOOP_PERCENT)
            line->loop = listing->loops[line->loop - 1].parent;
    }
    map_deinit(&hottest);
}

static const char *explain_missing_code(const struct listing *listing)
{
    const struct run *run = &listing->analysis->index->profile->run;
    if (listing->analysis->index->profile->is_only_names)
        return "The file holds only names, but `dogfish record` keeps the code too.";
    switch (index_module_of(listing->analysis->index, listing->function)->kind) {
    case MODULE_NONE:
        return "It stands for frames that are not known.";
    case MODULE_MARKERS:
        return "It is no code, but says what a thread was doing: look at its callers.";
    case MODULE_KERNEL:
        return run->no_kernel_code ? run->no_kernel_code
                                   : "The kernel did not show it, or not where it begins and ends.";
    case MODULE_ANONYMOUS:
        return "It was generated at run time, and no jitdump had it, or it is over 512 KiB.";
    case MODULE_DESCRIBED:
        return "A callgrind file has none, but `dogfish record --simulate` keeps that of binaries.";
    case MODULE_UNREADABLE:
        return listing->analysis->index->profile->foreign_format
                   ? "The file that was recorded is not on this machine."
                   : "Its file could not be read while recording.";
    default:
        return run->samples_32_bit ? "32-bit code is not kept."
               : !run->complete    ? "The recorder ended before it had saved it."
                                   : "It is larger than 512 KiB, or nothing says where it ends.";
    }
}

static void note_gaps(struct listing *listing, const struct pass *pass)
{
    uint64_t total = listing->tally.cost.total;
    uint64_t unplaced = total - pass->placed.cost.total;
    uint64_t lineless = total - pass->lined.cost.total;
    const struct module *module = index_module_of(listing->analysis->index, listing->function);
    if (!listing->instructions)
        notices_add(&listing->notices, "no-code",
                    memory_format("The recording does not hold this function's machine code. %s",
                                  explain_missing_code(listing)),
                    NULL);
    else if (unplaced)
        notices_add(&listing->notices, "more-code",
                    memory_format("%s of this function's cost is in copies of it that the assembly "
                                  "leaves out.",
                                  quantity_share(unplaced, total).text),
                    NULL);
    if (module->kind == MODULE_MARKERS)
        return;
    if (!listing->lines && module->kind == MODULE_FILE)
        notices_add(&listing->notices, "no-source",
                    memory_format("%s has no source lines for this function.", module_name(module)),
                    index_is_stub(listing->analysis->index, listing->function)
                        ? NULL
                        : notices_debug_remedy(listing->analysis->index->profile, module));
    else if (!listing->lines)
        notices_add(&listing->notices, "no-source",
                    memory_format("There are no source lines for %s code.",
                                  module->kind == MODULE_KERNEL ? "kernel" : "this"),
                    NULL);
    else if (lineless)
        notices_add(
            &listing->notices, "more-source",
            memory_format("%s of this function's cost is in code that %s gave no line.",
                          quantity_share(lineless, total).text,
                          module->kind == MODULE_ANONYMOUS ? "its runtime" : "the compiler"),
            NULL);
}

static void note_python(struct listing *listing, const struct pass *pass)
{
    notices_add(&listing->notices, "python-lines",
                memory_format("Python does not tell which line runs, so %s.",
                              pass->lined.cost.total
                                  ? "the cost of the whole function stands at its first line"
                                  : "no line has a cost"),
                NULL);
    if (listing->lines)
        return;
    const struct names *names = &listing->analysis->index->profile->names;
    notices_add(&listing->notices, "no-source",
                memory_format("It is defined in %s, but no `def` of that name was found there.",
                              names_text(names, names->functions[listing->function].file)),
                NULL);
}

// The recording's own notice is of all its samples, but a listing's shares are of the function's.
static void note_few_samples(struct listing *listing)
{
    const struct series *series = listing->analysis->filter.series;
    if (series_has_spans(series) || series->counting.basis != COUNTING_SAMPLED)
        return;
    uint64_t per_sample = analysis_sample_weight(listing->analysis);
    uint64_t count = listing->tally.cost.total / per_sample;
    if (count && count < FEW_SAMPLES && listing->analysis->total / per_sample >= FEW_SAMPLES)
        notices_add(&listing->notices, "few-samples",
                    memory_format("This function has only %s%s, so its shares are rough.",
                                  series->counting.frequency_hz ? "about " : "",
                                  quantity_of(count, "sample").text),
                    memory_copy_string(series->counting.period
                                           ? "Run it for longer, or with a smaller --period."
                                           : "Run it for longer, or sample faster with -F."));
}

// `calls` are the function's, in order.
static void note_recursion(struct listing *listing, const call_id *calls)
{
    for (size_t i = 1; i < arrlenu(calls); i++) {
        if (calls[i] < listing->analysis->calls->end[calls[i - 1]]) {
            notices_add(&listing->notices, "recursion",
                        memory_copy_string("This function is recursive. A line's total includes "
                                           "the inner calls, so totals add up to more than 100%."),
                        NULL);
            return;
        }
    }
}

void listing_init(struct listing *listing, const struct analysis *analysis, function_id function,
                  const struct listing_options *options)
{
    *listing = (struct listing){analysis, function, python_is_function(analysis->index, function)};
    const struct profile_index *index = analysis->index;
    AUTO_FREE uint64_t *weights = ALLOCATE(uint64_t, arrlenu(index->site_frames));
    for (site_id site = 0; site < arrlenu(index->site_frames); site++)
        weights[site] = index->by_function.of_site[site] == function;
    AUTO_FREE bool *chosen = ALLOCATE(bool, index->by_function.count);
    chosen[function] = true;
    AUTO_ARRAY call_id *calls = analysis_calls_of(analysis, chosen);
    array_each (call, calls)
        weights[analysis->calls->site[*call]] += analysis_total(analysis, *call);
    AUTO_FREE uint32_t *instruction_of_site = listing_add_code(listing, weights, options->syntax);
    AUTO_FREE uint32_t *line_of_site = listing_add_source(listing, options);
    struct pass pass = {listing, instruction_of_site, line_of_site};
    array_each (call, calls)
        tally_call(&pass, *call);
    array_each (row, listing->instructions)
        rank_callees(&row->tally);
    array_each (line, listing->lines)
        rank_callees(&line->tally);
    link_lines_to_loops(listing);
    listing_add_advice(listing, options->advice);
    if (listing->is_python) {
        note_python(listing, &pass);
        return;
    }
    note_gaps(listing, &pass);
    note_few_samples(listing);
    note_recursion(listing, calls);
}

static void tally_deinit(struct listing_tally *tally)
{
    arrfree(tally->callees);
    arrfree(tally->advice);
}

void listing_deinit(struct listing *listing)
{
    array_each (row, listing->instructions) {
        free(row->text);
        tally_deinit(&row->tally);
    }
    array_each (line, listing->lines)
        tally_deinit(&line->tally);
    array_each (file, listing->files)
        source_text_deinit(&file->source);
    arrfree(listing->blocks);
    arrfree(listing->instructions);
    arrfree(listing->loops);
    arrfree(listing->files);
    arrfree(listing->lines);
    notices_free(&listing->notices);
    table_deinit(&listing->advice);
}

const char *const listing_syntaxes[] = {[SYNTAX_INTEL] = "intel", [SYNTAX_ATT] = "att"};

struct error *listing_choose_syntax(const char *name, enum syntax *syntax)
{
    size_t choice;
    TRY(suggest_choose("syntax", name, listing_syntaxes, COUNT_OF(listing_syntaxes),
                       sizeof *listing_syntaxes, &choice));
    *syntax = (enum syntax)choice;
    return NULL;
}

uint32_t listing_loop_at(const struct listing *listing, uint32_t loop, uint32_t depth)
{
    while (loop && listing->loops[loop - 1].depth != depth)
        loop = listing->loops[loop - 1].parent;
    return loop;
}

char *listing_inline_chain(const struct listing *listing, const struct listing_instruction *row)
{
    const struct profile_index *index = listing->analysis->index;
    const struct location *locations = index->profile->names.locations;
    struct buffer text = {0};
    for (location_id at = row->location; row->own && at != row->own; at = locations[at].inlined_at)
        buffer_format(&text, "%s%s", text.size ? " ‹ " : "",
                      index->function_names[locations[at].function]);
    return text.size ? buffer_take_text(&text) : NULL;
}
