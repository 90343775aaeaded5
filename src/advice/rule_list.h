// The rules of advice, in the order that they run. A row holds the members of a
// `struct advice_rule`, and also declares its function. Whoever includes this defines RULE first.

// From the hot machine code. The first silences all others where it speaks.
RULE("unoptimised-build", "Unoptimised build", check_unoptimised_build)
RULE("fp-division", "Division or square root", check_fp_division)
RULE("int-division", "Integer division", check_int_division)
RULE("precision-mix", "Float and double mixed", check_precision_mix)
RULE("math-call-in-loop", "Call of the math library", check_math_call)
RULE("unpredictable-branch", "Unpredictable branch", check_unpredictable_branch)
RULE("short-vector-loop", "Loop too short for its vectors", check_short_vector_loop)
RULE("scalar-loop", "Loop without full vectors", check_scalar_loop)
RULE("unroll", "Loop to unroll", check_unroll)

// From its accesses to memory.
RULE("cache-line-split", "Access across cache lines", check_cache_line_split)
RULE("strided-access", "Strided access", check_strided_access)
RULE("pointer-chasing", "Pointer chasing", check_pointer_chasing)
RULE("indirect-access", "Indirect access", check_indirect_access)
RULE("contended-atomic", "Contended atomic", check_contended_atomic)

// From the whole recording. Later ones pass over what the others have explained.
RULE("short-lived-threads", "Short-lived threads", check_short_lived_threads)
RULE("allocation-churn", "Allocation churn", check_allocation_churn)
RULE("small-io", "Small reads or writes", check_small_io)
RULE("lock-contention", "Contended lock", check_lock_contention)
RULE("tiny-hot-call", "Tiny function", check_tiny_hot_call)
RULE("kernel-time", "Time in the kernel", check_kernel_time)
RULE("imbalance", "Uneven threads", check_imbalance)
RULE("rank-imbalance", "Uneven ranks", check_rank_imbalance)
RULE("idle-cores", "Idle cores", check_idle_cores)
