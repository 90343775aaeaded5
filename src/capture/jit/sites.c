#include "capture/jit/sites.h"

#include <xxhash.h>

struct matcher {
    struct jit_sites *sites;
    const struct jit_output *output;
    struct jit_lineage *lineage;
};

static void add_rename(const struct jit_sites *sites, const struct jit_output *output,
                       frame_id frame, frame_id meant, uint64_t since_ns)
{
    since_ns = MAXIMUM(since_ns, sites->taken_over_ns);
    since_ns -= MINIMUM(since_ns, output->origin_ns);
    arrput(output->builder->profile->renames,
           ((struct rename){sites->pid, frame, meant, since_ns}));
}

void jit_sites_see(struct jit_sites *sites, const struct jit_output *output, frame_id frame,
                   uint64_t time_ns, uint64_t last_ns)
{
    uint64_t *slot = map_slot(&sites->by_frame, frame);
    if (!*slot) {
        arrput(sites->all, (struct jit_site){frame});
        *slot = arrlenu(sites->all);
        if (sites->taken_over_ns)
            add_rename(sites, output, frame, frame, 0);
    }
    struct jit_site *site = &sites->all[*slot - 1];
    if (!site->is_open) {
        arrput(sites->open, (uint32_t)*slot - 1);
        site->from_ns = time_ns;
    }
    site->is_open = site->is_seen_anew = true;
    site->last_ns = MAXIMUM(site->last_ns, last_ns);
}

static void name_site(const struct matcher *matcher, const struct jit_site *site,
                      struct generated_piece *piece, uint64_t since_ns)
{
    const struct jit_output *output = matcher->output;
    uint64_t address = generated_place(output->generated, piece,
                                       output->builder->profile->frames[site->frame].address);
    module_id module = known_module_row(output->module, output->builder->profile, output->images);
    frame_id meant = address ? stack_builder_frame(output->builder, module, address) : site->frame;
    add_rename(matcher->sites, output, site->frame, meant, since_ns);
}

// `older` is NULL for several.
static struct generated_piece *find_doubt(const struct matcher *matcher,
                                          const struct generated_piece *older,
                                          const struct generated_piece *newer)
{
    AUTO_FREE char *name =
        memory_format("%s or %s", older ? older->name : "earlier code", newer->name);
    uint64_t key = XXH3_64bits(name, strlen(name));
    struct generated_piece *piece = map_get_pointer(&matcher->sites->doubts, key);
    if (piece)
        return piece;
    piece = generated_add(matcher->output->generated,
                          (struct generated_piece){memory_copy_string(name), .is_doubtful = true});
    map_put_pointer(&matcher->sites->doubts, key, piece);
    return piece;
}

// While it is not known whether the code had come yet, the name says what else it may have been.
static void follow_code(const struct matcher *matcher, struct jit_site *site, uint32_t number)
{
    struct generated *generated = matcher->output->generated;
    const struct jit_code *code = &matcher->lineage->log.history.codes[number - 1];
    struct generated_piece *piece = jit_lineage_piece(matcher->lineage, number, generated);
    const struct generated_piece *older =
        site->code              ? jit_lineage_piece(matcher->lineage, site->code, generated)
        : site->surely_inherits ? site->inherited
                                : piece;
    bool is_in_doubt = code->earliest_ns < site->doubt_until_ns;
    uint64_t since_ns = is_in_doubt ? site->doubt_until_ns : code->earliest_ns;
    if (strcmp(older->name, piece->name) != 0 && code->earliest_ns < code->latest_ns) {
        name_site(matcher, site, find_doubt(matcher, is_in_doubt ? NULL : older, piece),
                  code->earliest_ns);
        since_ns = site->doubt_until_ns = code->latest_ns;
    }
    name_site(matcher, site, piece, since_ns);
    site->code = number;
}

// Its rename replaces all earlier ones, so the process's own codes are then followed again.
static void follow_legacy(const struct matcher *matcher, struct jit_site *site, uint64_t address)
{
    struct jit_legacy legacy =
        jit_lineage_legacy(matcher->lineage, address, matcher->output->generated);
    struct generated_piece *piece =
        legacy.older
            ? find_doubt(matcher, legacy.has_several_older ? NULL : legacy.older, legacy.piece)
            : legacy.piece;
    if (!piece || piece == site->inherited)
        return;
    name_site(matcher, site, piece, 0);
    site->inherited = piece;
    site->surely_inherits = legacy.is_sure;
    site->doubt_until_ns = site->code = 0;
}

static void match_site(const struct matcher *matcher, struct jit_site *site)
{
    const struct jit_history *history = &matcher->lineage->log.history;
    uint64_t address = matcher->output->builder->profile->frames[site->frame].address;
    follow_legacy(matcher, site, address);
    AUTO_ARRAY uint32_t *numbers = jit_history_find(history, address, site->code, site->from_ns);
    array_each (number, numbers)
        if (history->codes[*number - 1].earliest_ns <= site->last_ns)
            follow_code(matcher, site, *number);
}

void jit_sites_match(struct jit_sites *sites, const struct jit_output *output,
                     struct jit_lineage *lineage)
{
    size_t code_count = jit_lineage_count_codes(lineage);
    bool has_new_codes = code_count != sites->known_codes;
    sites->known_codes = code_count;
    uint64_t horizon_ns = jit_lineage_awaits_legacy(lineage) ? 0 : lineage->log.horizon_ns;
    size_t kept = 0;
    array_each (index, sites->open) {
        struct jit_site *site = &sites->all[*index];
        if (has_new_codes || site->is_seen_anew)
            match_site(&(struct matcher){sites, output, lineage}, site);
        site->is_seen_anew = false;
        site->is_open = site->last_ns >= horizon_ns;
        if (site->is_open)
            sites->open[kept++] = *index;
    }
    arrsetlen(sites->open, kept);
}

void jit_sites_forget_codes(struct jit_sites *sites)
{
    array_each (site, sites->all)
        site->doubt_until_ns = site->code = 0;
    sites->known_codes = 0;
}

void jit_sites_deinit(struct jit_sites *sites)
{
    arrfree(sites->all);
    arrfree(sites->open);
    map_deinit(&sites->by_frame);
    map_deinit(&sites->doubts);
}
