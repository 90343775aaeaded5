// The formats of other tools. A row names a `struct foreign_format`, and also declares it. Whoever
// includes this defines FOREIGN first.
//
// The first that recognizes a file reads it, so those with the vaguest signs come last.

// Binary.
FOREIGN(perf_data_format)
FOREIGN(gmon_format)
FOREIGN(pprof_format)
// Text.
FOREIGN(trace_event_format)
FOREIGN(callgrind_format)
FOREIGN(perf_script_format)
FOREIGN(folded_format)
