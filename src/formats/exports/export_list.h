// The exports, in the order of the help and of the viewer's menu. A row names a
// `struct export_format`, and also declares it. Whoever includes this defines EXPORT first.

EXPORT(folded_export)
EXPORT(pprof_export)
EXPORT(callgrind_export)
EXPORT(chrome_export)
EXPORT(speedscope_export)
EXPORT(firefox_export)
