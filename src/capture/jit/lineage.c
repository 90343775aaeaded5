#include "capture/jit/lineage.h"

struct jit_lineage *jit_lineage_create(struct jit_lineage *parent, struct jit_fork_time forked)
{
    struct jit_lineage *lineage = ALLOCATE(struct jit_lineage, 1);
    *lineage = (struct jit_lineage){
        {.descriptor = -1}, .parent = parent, .forked = forked, .references = 1};
    if (parent) {
        parent->references++;
        lineage->roots = parent->roots;
    }
    return lineage;
}

void jit_lineage_release(struct jit_lineage *lineage)
{
    while (lineage && --lineage->references == 0) {
        struct jit_lineage *parent = lineage->parent;
        jit_log_deinit(&lineage->log);
        map_deinit(&lineage->pieces);
        free(lineage);
        lineage = parent;
    }
}

void jit_lineage_shorten(struct jit_lineage *lineage)
{
    struct jit_lineage *parent = lineage->parent;
    if (!parent || !parent->has_ended || parent->log.history.codes)
        return;
    lineage->parent = parent->parent;
    lineage->forked = parent->forked;
    if (lineage->parent)
        lineage->parent->references++;
    jit_lineage_release(parent);
}

size_t jit_lineage_count_codes(const struct jit_lineage *lineage)
{
    size_t count = 0;
    for (; lineage; lineage = lineage->parent)
        count += arrlenu(lineage->log.history.codes);
    return count;
}

bool jit_lineage_awaits_legacy(const struct jit_lineage *lineage)
{
    for (; lineage->parent; lineage = lineage->parent)
        if (!lineage->parent->has_ended &&
            lineage->parent->log.horizon_ns <= lineage->forked.latest_ns)
            return true;
    return false;
}

struct generated_piece *jit_lineage_piece(struct jit_lineage *lineage, uint32_t number,
                                          struct generated *generated)
{
    struct generated_piece *known = map_get_pointer(&lineage->pieces, number);
    if (known)
        return known;
    const struct jit_log *log = &lineage->log;
    const struct jit_code *code = &log->history.codes[number - 1];
    struct generated_piece piece = {
        memory_copy_string(intern_text(&log->history.names, code->name)), .start = code->start,
        .size = code->size, .roots = root_set_share(lineage->roots)};
    piece.may_have_source = fstat(log->descriptor, &piece.told_by) == 0;
    jitdump_describe(log, code, &piece);
    known = generated_add(generated, piece);
    map_put_pointer(&lineage->pieces, number, known);
    return known;
}

// They come newest first.
static void add_candidate(struct jit_legacy *legacy, struct generated_piece *piece)
{
    if (!legacy->piece)
        legacy->piece = piece;
    else if (strcmp(piece->name, legacy->piece->name) == 0)
        return;
    else if (!legacy->older)
        legacy->older = piece;
    else
        legacy->has_several_older |= strcmp(piece->name, legacy->older->name) != 0;
}

// After a fork both sides go on to fill the same free addresses. So what a forebear may have made
// after the fork counts only if no nearer one speaks of that address.
struct jit_legacy jit_lineage_legacy(const struct jit_lineage *lineage, uint64_t address,
                                     struct generated *generated)
{
    struct jit_legacy legacy = {0};
    for (; lineage->parent && !legacy.is_sure; lineage = lineage->parent) {
        const struct jit_history *history = &lineage->parent->log.history;
        struct jit_fork_time forked = lineage->forked;
        AUTO_ARRAY uint32_t *numbers = jit_history_find(history, address, 0, forked.earliest_ns);
        legacy.is_sure = numbers && history->codes[*numbers - 1].latest_ns <= forked.earliest_ns;
        if (legacy.piece && !legacy.is_sure)
            continue;
        for (size_t i = arrlenu(numbers); i-- > 0;)
            if (history->codes[numbers[i] - 1].earliest_ns <= forked.latest_ns)
                add_candidate(&legacy, jit_lineage_piece(lineage->parent, numbers[i], generated));
    }
    return legacy;
}
