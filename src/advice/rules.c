#include "advice/rule.h"

const struct advice_rule advice_rules[] = {
    // From the hot machine code.

    // From its accesses to memory.

    // From the whole recording.
};

const size_t advice_rule_count = COUNT_OF(advice_rules);
