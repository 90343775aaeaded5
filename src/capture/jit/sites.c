#include "capture/jit/sites.h"

struct matcher {
    struct jit_sites *sites;
    const struct jit_output *output;
    const struct jit_log *log;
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
                   uint64_t time_ns)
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
    site->last_ns = MAXIMUM(site->last_ns, time_ns);
}

static void name_site(const struct matcher *matcher, const struct jit_site *site,
                      struct generated_piece *piece, uint64_t since_ns)
{
    const struct jit_output *output = matcher->output;
    uint64_t address = generated_place(output->generated, piece,
                                       output->builder->profile->frames[site->frame].address);
    module_id module = catalog_module_id(output->catalog, &output->catalog->generated->rules);
    frame_id meant = address ? stack_builder_frame(output->builder, module, address) : site->frame;
    add_rename(matcher->sites, output, site->frame, meant, since_ns);
}

static struct generated_piece *find_piece(const struct matcher *matcher, uint32_t number)
{
    struct generated_piece *known = map_get_pointer(&matcher->sites->pieces, number);
    if (known)
        return known;
    const struct jit_log *log = matcher->log;
    const struct jit_code *code = &log->history.codes[number - 1];
    struct generated_piece piece = {
        memory_copy_string(intern_text(&log->history.names, code->name)), .start = code->start,
        .size = code->size};
    piece.has_our_files =
        matcher->sites->has_our_files && fstat(log->descriptor, &piece.told_by) == 0;
    jitdump_describe(log, code, &piece);
    known = generated_add(matcher->output->generated, piece);
    map_put_pointer(&matcher->sites->pieces, number, known);
    return known;
}

// `older` is 0 for several.
static struct generated_piece *find_doubt(const struct matcher *matcher, uint32_t older,
                                          uint32_t newer)
{
    const struct intern_table *names = &matcher->log->history.names;
    uint64_t key = map_pair(newer, older);
    struct generated_piece *piece = map_get_pointer(&matcher->sites->pieces, key);
    if (piece)
        return piece;
    char *name = memory_format("%s or %s", older ? intern_text(names, older) : "earlier code",
                               intern_text(names, newer));
    piece = generated_add(matcher->output->generated,
                          (struct generated_piece){name, .is_doubtful = true});
    map_put_pointer(&matcher->sites->pieces, key, piece);
    return piece;
}

// While it is not known whether the code had come yet, the name says what else it may have been.
static void follow_code(const struct matcher *matcher, struct jit_site *site, uint32_t number)
{
    const struct jit_code *codes = matcher->log->history.codes;
    const struct jit_code *code = &codes[number - 1];
    uint32_t older = site->code ? codes[site->code - 1].name : code->name;
    bool is_in_doubt = code->earliest_ns < site->doubt_until_ns;
    uint64_t since_ns = is_in_doubt ? site->doubt_until_ns : code->earliest_ns;
    if (older != code->name && code->earliest_ns < code->latest_ns) {
        name_site(matcher, site, find_doubt(matcher, is_in_doubt ? 0 : older, code->name),
                  code->earliest_ns);
        since_ns = site->doubt_until_ns = code->latest_ns;
    }
    name_site(matcher, site, find_piece(matcher, number), since_ns);
    site->code = number;
}

static void match_site(const struct matcher *matcher, struct jit_site *site)
{
    const struct jit_history *history = &matcher->log->history;
    uint64_t address = matcher->output->builder->profile->frames[site->frame].address;
    AUTO_ARRAY uint32_t *numbers = jit_history_find(history, address, site->code, site->from_ns);
    array_each (number, numbers)
        if (history->codes[*number - 1].earliest_ns <= site->last_ns)
            follow_code(matcher, site, *number);
}

void jit_sites_match(struct jit_sites *sites, const struct jit_output *output,
                     const struct jit_log *log)
{
    bool has_new_codes = arrlenu(log->history.codes) != sites->known_codes;
    sites->known_codes = arrlenu(log->history.codes);
    size_t kept = 0;
    array_each (index, sites->open) {
        struct jit_site *site = &sites->all[*index];
        if (has_new_codes || site->is_seen_anew)
            match_site(&(struct matcher){sites, output, log}, site);
        site->is_seen_anew = false;
        site->is_open = site->last_ns >= log->horizon_ns;
        if (site->is_open)
            sites->open[kept++] = *index;
    }
    arrsetlen(sites->open, kept);
}

void jit_sites_forget_codes(struct jit_sites *sites)
{
    array_each (site, sites->all)
        site->doubt_until_ns = site->code = 0;
    map_deinit(&sites->pieces);
    sites->known_codes = 0;
}

void jit_sites_deinit(struct jit_sites *sites)
{
    arrfree(sites->all);
    arrfree(sites->open);
    map_deinit(&sites->by_frame);
    map_deinit(&sites->pieces);
}
