// Names the generated code of a perf.data file from perf maps: those beside it, or else those in
// /tmp if it was recorded here. A map counts only if its owner and its time fit the run.
#pragma once

#include "formats/perf_data/processes.h"
#include "model/stack_builder.h"

// Once all samples are in, and before frames are named.
void maps_name_code(struct processes *processes, struct stack_builder *builder);
