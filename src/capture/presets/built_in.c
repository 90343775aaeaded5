#include "capture/presets/built_in.h"

#include "base/embed.h"
#include "base/memory.h"

EMBED(time_ini, DOGFISH_PRESETS "/time.ini");
EMBED(wall_ini, DOGFISH_PRESETS "/wall.ini");
EMBED(system_ini, DOGFISH_PRESETS "/system.ini");
EMBED(malloc_ini, DOGFISH_PRESETS "/malloc.ini");
EMBED(calls_ini, DOGFISH_PRESETS "/calls.ini");
EMBED(counters_ini, DOGFISH_PRESETS "/counters.ini");

const struct built_in_preset built_in_presets[] = {
    {"time", time_ini_start, time_ini_end},
    {"wall", wall_ini_start, wall_ini_end},
    {"system", system_ini_start, system_ini_end},
    {"malloc", malloc_ini_start, malloc_ini_end},
    {"calls", calls_ini_start, calls_ini_end},
    {"counters", counters_ini_start, counters_ini_end},
};

const size_t built_in_preset_count = COUNT_OF(built_in_presets);
