#include "model/count.h"

static uint64_t stretch(uint64_t value, uint64_t to_ns, uint64_t from_ns)
{
    unsigned __int128 result = ((unsigned __int128)value * to_ns + from_ns / 2) / from_ns;
    return result > UINT64_MAX ? UINT64_MAX : (uint64_t)result;
}

struct count count_scale(uint64_t raw_value, uint64_t wanted_ns, uint64_t counted_ns)
{
    if (counted_ns >= wanted_ns)
        return (struct count){raw_value, counted_ns, counted_ns};
    if (!counted_ns)
        return (struct count){.wanted_ns = wanted_ns, .is_unknown = true};
    return (struct count){stretch(raw_value, wanted_ns, counted_ns), wanted_ns, counted_ns};
}

void count_add(struct count *sum, struct count other)
{
    struct count total = {sum->value + other.value, sum->wanted_ns + other.wanted_ns,
                          sum->counted_ns + other.counted_ns};
    if (sum->is_unknown || other.is_unknown) {
        const struct count *known = sum->is_unknown ? &other : sum;
        const struct count *unknown = sum->is_unknown ? sum : &other;
        total.is_unknown = known->is_unknown || !known->wanted_ns || !unknown->wanted_ns;
        total.value =
            total.is_unknown ? 0 : stretch(known->value, total.wanted_ns, known->wanted_ns);
    }
    *sum = total;
}
