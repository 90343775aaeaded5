#include "query/operator_new.h"

#include "base/text.h"

enum stripping { STRIP_NOTHING, STRIP_INLINED, STRIP_FRAME };

static bool is_operator(const struct names *names, location_id location)
{
    const char *name =
        names_text(names, names->functions[names->locations[location].function].name);
    return text_starts_with(name, "operator new") || text_starts_with(name, "operator delete");
}

// Where a program's own operator was inlined, the frame stays, and moves to the operator's caller.
static enum stripping strip_frame(struct names *names, frame_id frame)
{
    location_id outermost = 0;
    for (location_id at = names->frame_locations[frame]; at; at = names->locations[at].inlined_at)
        outermost = is_operator(names, at) ? at : outermost;
    if (!outermost)
        return STRIP_NOTHING;
    if (!names->locations[outermost].inlined_at)
        return STRIP_FRAME;
    names->frame_locations[frame] = names->locations[outermost].inlined_at;
    return STRIP_INLINED;
}

// By frame, for free(). A frame that calls on into other code is left as it is.
static uint8_t *strip_leaves(struct profile *profile)
{
    uint8_t *strippings = ALLOCATE(uint8_t, arrlenu(profile->frames));
    AUTO_FREE bool *is_seen = ALLOCATE(bool, arrlenu(profile->frames));
    is_seen[FRAME_TRUNCATED] = true;
    array_each (leaf, profile->stacks) {
        for (node_id node = *leaf; node; node = profile->nodes[node].parent) {
            frame_id frame = profile->nodes[node].frame;
            if (!is_seen[frame])
                strippings[frame] = (uint8_t)strip_frame(&profile->names, frame);
            is_seen[frame] = true;
            if (strippings[frame] != STRIP_FRAME)
                break;
        }
    }
    return strippings;
}

void operator_new_strip(struct profile *profile)
{
    if (!profile->heaps)
        return;
    AUTO_FREE uint8_t *strippings = strip_leaves(profile);
    array_each (origin, profile->origins)
        if (origin->kind < ORIGIN_NEW &&
            strippings[profile->nodes[profile->stacks[origin->stack]].frame])
            origin->kind = ORIGIN_NEW;
    array_each (leaf, profile->stacks)
        while (strippings[profile->nodes[*leaf].frame] == STRIP_FRAME &&
               profile->nodes[*leaf].parent)
            *leaf = profile->nodes[*leaf].parent;
}
