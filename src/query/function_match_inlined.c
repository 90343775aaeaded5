// Makes recordings comparable of which only some show inlined calls.
#include "query/function_match.h"

#define NOTABLE_SHARE 0.01

// The sites of a frame follow each other, from the innermost.
static bool is_inlined(const struct profile_index *index, size_t site)
{
    const frame_id *frames = index->site_frames;
    return frames[site] != FRAME_TRUNCATED && site + 1 < arrlenu(frames) &&
           frames[site + 1] == frames[site];
}

// A recording with debug info would show inlined calls, if there were any.
static bool may_hide_inlined(const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    for (size_t site = 0; site < arrlenu(index->site_frames); site++) {
        const struct function *function =
            &profile->names.functions[index->by_function.of_site[site]];
        if (is_inlined(index, site) ||
            (!profile->foreign_format && function->flags & FUNCTION_HAS_LINES))
            return false;
    }
    return true;
}

// By key, for free(): the share of each recording that is under inlined calls of it, summed.
static double *weigh_inlined(const struct function_match *match,
                             const struct analysis *const *analyses)
{
    double *shares = ALLOCATE(double, arrlenu(match->functions));
    for (size_t side = 0; side < arrlenu(match->sides); side++) {
        const struct analysis *analysis = analyses[side];
        for (call_id call = 1; analysis->total && call < analysis->calls->count; call++)
            if (is_inlined(analysis->index, analysis->calls->site[call]))
                shares[function_match_call(match, side, analysis, call)] +=
                    (double)analysis_total(analysis, call) / (double)analysis->total;
    }
    return shares;
}

// Some formats show inlined calls as plain ones, so it is the functions that tell.
static bool lacks_most(const struct match_side *side, const double *shares)
{
    double all = 0, lacked = 0;
    for (size_t key = 0; key < side->grouping.count; key++) {
        all += shares[key];
        lacked += side->function_of[key] == MATCH_ABSENT ? shares[key] : 0;
    }
    return all >= NOTABLE_SHARE && lacked > all / 2;
}

void function_match_level_inlined(struct function_match *match,
                                  const struct analysis *const *analyses)
{
    AUTO_FREE double *shares = NULL;
    bool is_lacked = false;
    for (size_t side = 0; side < arrlenu(match->sides); side++) {
        if (!may_hide_inlined(analyses[side]->index))
            continue;
        shares = shares ? shares : weigh_inlined(match, analyses);
        is_lacked |= match->sides[side].lacks_inlined = lacks_most(&match->sides[side], shares);
    }
    for (size_t side = 0; is_lacked && side < arrlenu(match->sides); side++) {
        uint32_t *keys = match->sides[side].grouping.of_site;
        for (size_t site = arrlenu(keys); site-- > 0;)
            if (is_inlined(analyses[side]->index, site))
                keys[site] = keys[site + 1];
    }
}
