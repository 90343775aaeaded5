#include "formats/perf_data/hot_frames.h"

#include "advice/user_code.h"
#include "base/array.h"

// Below the rules' own least share, as they add up the copies of an inlined function.
#define LEAST_SHARE (ADVICE_LEAST_SAVING / 4)

// By node, for free(): the shares of all series together, with what the node calls.
static double *weigh_nodes(const struct profile *profile)
{
    double *shares = ALLOCATE(double, arrlenu(profile->nodes));
    array_each (series, profile->series)
        for (size_t i = 0; i < series_count(series); i++)
            shares[profile->stacks[series->stack[i]]] += 1 / (double)series_count(series);
    for (size_t node = arrlenu(profile->nodes); node-- > 1;)
        shares[profile->nodes[node].parent] += shares[node];
    return shares;
}

bool *hot_frames_find(const struct profile *profile)
{
    const struct names *names = &profile->names;
    size_t count = arrlenu(profile->frames);
    AUTO_FREE double *of_node = weigh_nodes(profile);
    AUTO_FREE double *of_frame = ALLOCATE(double, count);
    for (size_t node = 1; node < arrlenu(profile->nodes); node++)
        of_frame[profile->nodes[node].frame] += of_node[node];
    AUTO_FREE double *of_function = ALLOCATE(double, arrlenu(names->functions));
    for (frame_id frame = 1; frame < count; frame++)
        of_function[names_outermost_function(names, frame)] += of_frame[frame];
    bool *is_hot = ALLOCATE(bool, count);
    for (frame_id frame = 1; frame < count; frame++)
        is_hot[frame] = of_function[names_outermost_function(names, frame)] >= LEAST_SHARE &&
                        module_is_users(&profile->modules[profile->frames[frame].module]);
    return is_hot;
}
