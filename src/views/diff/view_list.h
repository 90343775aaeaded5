// The views of `dogfish diff`, in the order of its help. A row holds the members of a
// `struct diff_view`, and also declares the builder. Whoever includes this defines DIFF_VIEW first.

DIFF_VIEW("summary", "the tables that fit the recordings", diff_summary, 10)
DIFF_VIEW("overall", "elapsed time, CPU time and the metric's total", diff_overall, 0)
DIFF_VIEW("functions", "functions by the change in their own cost", diff_functions, 30)
DIFF_VIEW("inclusive", "functions by the change in their total, callees included", diff_inclusive,
          30)
DIFF_VIEW("zones", "zones: self time, calls, and the time of a call", diff_zones, 30)
DIFF_VIEW("frames", "frames: their count, and mean, median and p99 time", diff_frames, 0)
DIFF_VIEW("calls", "the calls of each function, from the calls preset", diff_calls, 30)
DIFF_VIEW("counters", "the total of each event, from the counters preset", diff_counters, 0)
DIFF_VIEW("recordings", "each recording against the one before it", diff_recordings, 0)
DIFF_VIEW("trend", "the course of each function over all recordings", diff_trend, 30)
DIFF_VIEW("growth", "with --sizes: the law and the exponent of each function", diff_growth, 30,
          .needs_sizes = true)
DIFF_VIEW("points", "each function in each recording, per element too", diff_points, 5)
DIFF_VIEW("scaling", "speed-up and efficiency as ranks or threads grow", diff_strong_scaling, 15,
          .is_scaling = true)
DIFF_VIEW("weak-scaling", "the same, where the problem grows with them", diff_weak_scaling, 15,
          .is_scaling = true)
