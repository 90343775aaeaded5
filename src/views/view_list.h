// The views of `dogfish report`, in the order of its help. A row holds the members of a
// `struct view`, and also declares the builder. Whoever includes this defines VIEW first.

VIEW("summary", "how the run went, and its hottest functions", view_summary, 10, .is_summary = true,
     .advises = true)
VIEW("advice", "why it is slow, what to do, and the most that could gain", view_advice, 20,
     .advises = true, .takes_function = true)
VIEW("heavy", "functions by their own time; --depth opens their callers", view_heavy, 30)
VIEW("tree", "calls from the roots down, heaviest first", view_tree, 60)
VIEW("callers", "who calls --function", view_callers, 30, .takes_function = true)
VIEW("callees", "what --function calls", view_callees, 30, .takes_function = true)
VIEW("branches", "each function as a root, with everything it calls", view_branches, 12,
     .takes_function = true, .nests = true)
VIEW("lines", "source lines by their own time", view_lines, 30, .takes_function = true)
VIEW("layout", "the structs behind hot loads and stores, and the heat of each field", view_layout,
     5, .shows_code = true, .takes_function = true)
VIEW("calls", "how often each function was called; --depth 2 opens its callers", view_calls, 30,
     .takes_function = true)
VIEW("flat", "gprof's table: own time, calls, and time for each call", view_flat, 30)
VIEW("runs", "each run of --repeat, their mean and spread, and how noisy they were", view_runs, 30,
     .is_of_totals = true)
VIEW("libraries", "time in each executable and library", view_libraries, 30)
VIEW("processes", "time in each process", view_processes, 30)
VIEW("threads", "time in each thread", view_threads, 30)
VIEW("cpus", "time on each CPU core that was used", view_cpus, 0)
VIEW("ranks", "each MPI rank's compute, MPI, I/O and OpenMP waiting; the straggler", view_ranks, 32)
VIEW("rank-time", "that split over time, in up to --limit steps", view_rank_time, 25)
VIEW("rank-lines", "that split for each line of your code", view_rank_lines, 30,
     .takes_function = true)
VIEW("rank-functions", "the min, mean and max of each function over the ranks", view_rank_functions,
     30)
VIEW("mpi-calls", "each rank's stretches in MPI calls, in order of time", view_mpi_calls, 40,
     .ignores_stacks = true)
VIEW("time", "in a trace: user code, system calls, faults, interrupts, waiting", view_time, 0,
     .ignores_stacks = true, .takes_all_kinds = true)
VIEW("waits", "what threads waited for, and on which line", view_waits, 30)
VIEW("scheduler", "each thread's runs, waits, priority and reasons to stop", view_scheduler, 30,
     .ignores_stacks = true, .takes_all_kinds = true)
VIEW("syscalls", "system calls by name", view_syscalls, 30, .ignores_stacks = true,
     .takes_focus = true)
VIEW("faults", "page faults by kind", view_faults, 0, .ignores_stacks = true, .takes_focus = true)
VIEW("trace", "every event; see --type, --search and --sort", view_trace, 100,
     .ignores_stacks = true, .takes_focus = true, .takes_events = true)
VIEW("timeline", "when each thread ran; see --by", view_timeline, 40, .ignores_stacks = true,
     .takes_by = true)
VIEW("sizes", "in a malloc trace: a histogram of the blocks' sizes", view_sizes, 0,
     .ignores_stacks = true, .takes_focus = true)
VIEW("lifetimes", "a histogram of how long blocks lived", view_lifetimes, 0, .ignores_stacks = true,
     .takes_focus = true)
VIEW("heaps", "peak, leaks and churn of malloc, mappings and each pool", view_heaps, 30,
     .ignores_stacks = true, .takes_focus = true)
VIEW("zones", "the zones of dogfish.h: count, total, self, mean and spread", view_zones, 30,
     .ignores_stacks = true, .is_of_marks = true)
VIEW("frames", "frame times, and the spikes among them", view_frames, 10, .ignores_stacks = true,
     .is_of_marks = true)
VIEW("spike", "why --frame, or the slowest frame, was slow", view_spike, 10, .ignores_stacks = true,
     .is_of_marks = true)
VIEW("counters", "the counter spreadsheet: events and formulas over time; see --by", view_counters,
     40, .ignores_stacks = true, .takes_by = true, .takes_formulas = true)
VIEW("values", "the program's own counters", view_values, 30, .ignores_stacks = true,
     .is_of_marks = true)
