// Makes a call graph of the records of a gmon.out.
#pragma once

#include "formats/callgrind/graph.h"
#include "formats/gmon/program.h"

// The events of the graph, in this order.
enum { GMON_CPU_NS, GMON_SAMPLES };

// Fills an empty graph. Its calls have counts, and no costs. False if the costs are too large.
bool gmon_make_graph(const struct gmon_records *records, struct gmon_program *program,
                     struct call_graph *graph);
