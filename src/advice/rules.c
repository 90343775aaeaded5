#include "advice/access_rules.h"
#include "advice/arithmetic.h"
#include "advice/rule.h"
#include "advice/vector_rules.h"
#include "advice/whole_run.h"

const struct advice_rule advice_rules[] = {
    // From the hot machine code. The first silences all others where it speaks.
    {"unoptimised-build", "Unoptimised build", check_unoptimised_build},
    {"fp-division", "Division or square root", check_fp_division},
    {"int-division", "Integer division", check_int_division},
    {"precision-mix", "Float and double mixed", check_precision_mix},
    {"math-call-in-loop", "Call of the math library", check_math_call},
    {"unpredictable-branch", "Unpredictable branch", check_unpredictable_branch},
    {"short-vector-loop", "Loop too short for its vectors", check_short_vector_loop},
    {"scalar-loop", "Loop without full vectors", check_scalar_loop},
    {"unroll", "Loop to unroll", check_unroll},

    // From its accesses to memory.
    {"cache-line-split", "Access across cache lines", check_cache_line_split},
    {"strided-access", "Strided access", check_strided_access},
    {"pointer-chasing", "Pointer chasing", check_pointer_chasing},
    {"indirect-access", "Indirect access", check_indirect_access},
    {"contended-atomic", "Contended atomic", check_contended_atomic},

    // From the whole recording. Later ones pass over what the others have explained.
    {"short-lived-threads", "Short-lived threads", check_short_lived_threads},
    {"allocation-churn", "Allocation churn", check_allocation_churn},
    {"small-io", "Small reads or writes", check_small_io},
    {"lock-contention", "Contended lock", check_lock_contention},
    {"tiny-hot-call", "Tiny function", check_tiny_hot_call},
    {"kernel-time", "Time in the kernel", check_kernel_time},
    {"imbalance", "Uneven threads", check_imbalance},
    {"rank-imbalance", "Uneven ranks", check_rank_imbalance},
    {"idle-cores", "Idle cores", check_idle_cores},
};

const size_t advice_rule_count = COUNT_OF(advice_rules);
