#include "base/array.h"
#include "capture/jit/log.h"

void jitdump_add_tail(struct jit_log *dump, const struct jit_log *map, uint64_t now_ns)
{
    const struct jit_code *codes = map->history.codes;
    if (!dump->history.codes)
        return;
    struct jit_code last = arrlast(dump->history.codes);
    size_t next = arrlenu(codes);
    while (next && (codes[next - 1].start != last.start || codes[next - 1].size != last.size))
        next--;
    if (!next)
        return;
    for (const struct jit_code *code = codes + next; code < codes + arrlenu(codes); code++)
        jit_history_add(&dump->history,
                        (struct jit_code){code->start, code->size, dump->horizon_ns, now_ns},
                        intern_get(&map->history.names, code->name));
    dump->is_cut = map->is_cut;
    dump->has_tail = true;
}
