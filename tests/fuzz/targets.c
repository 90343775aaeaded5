#include "harness.h"

#if DOGFISH_VIEWER
#define WITH_VIEWER(row) row
#else
#define WITH_VIEWER(row)
#endif

// clang-format off
#define TARGETS(ROW) \
    /* Files that the user opens. */ \
    ROW(recording) \
    WITH_VIEWER(ROW(viewer)) \
    ROW(container) \
    ROW(merge) \
    ROW(perf_data) \
    ROW(pprof) \
    ROW(folded) \
    ROW(perf_script) \
    ROW(trace_event) \
    ROW(callgrind) \
    ROW(gmon) \
    /* What comes from the profiled program, from the system and from the user's hand. */ \
    ROW(malloc_rings) \
    ROW(mark_rings) \
    ROW(call_counters) \
    ROW(cfi) \
    ROW(dwarf) \
    ROW(jit) \
    ROW(presets) \
    ROW(formulas) \
    ROW(queries) \
    ROW(wire) \
    ROW(names) \
    ROW(system) \
    /* The end. */
// clang-format on

#define DECLARE(name) extern const struct fuzz_target fuzz_##name;
TARGETS(DECLARE)

#define LIST(name) {#name, &fuzz_##name},
const struct fuzz_row fuzz_rows[] = {TARGETS(LIST){0}};
