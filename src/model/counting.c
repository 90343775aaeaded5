#include "model/counting.h"

#include <string.h>

static const struct {
    const char *name;
    const char *words;
} precisions[PRECISION_COUNT] = {
    [PRECISION_ANY_SKID] = {"skid", "not precise (precise_ip 0)"},
    [PRECISION_CONSTANT_SKID] = {"constant-skid", "precise with a constant skid (precise_ip 1)"},
    [PRECISION_NO_SKID_ASKED] = {"little-skid", "precise where the CPU can (precise_ip 2)"},
    [PRECISION_NO_SKID] = {"no-skid", "precise (precise_ip 3)"},
    [PRECISION_IBS] = {"ibs", "precise (IBS)"},
    [PRECISION_AT_EVENT] = {"at-event", "taken where it happens"},
    [PRECISION_AFTER_EVENT] = {"after-event", "taken just after the access"},
};

bool counting_lacks_periods(const struct counting *counting, const char *name)
{
    return counting->unit == COUNTING_SAMPLES && strcmp(name, "samples") != 0;
}

const char *counting_basis_name(enum counting_basis basis)
{
    static const char *const names[COUNTING_BASIS_COUNT] = {"sampled", "exact", "simulated",
                                                            "summed"};
    return names[basis];
}

const char *counting_precision_name(enum counting_precision precision)
{
    return precisions[precision].name;
}

const char *counting_describe_precision(enum counting_precision precision)
{
    return precisions[precision].words;
}

enum counting_unit counting_unit_of_time(const char *name)
{
    bool is_of_cpu = strncmp(name, "cpu", 3) == 0 || strncmp(name, "task-clock", 10) == 0;
    return is_of_cpu ? COUNTING_CPU_NS : COUNTING_OTHER_NS;
}
