// The rules that rest on the addresses which samples showed.
#pragma once

#include "advice/rule.h"

void check_strided_access(struct review *review);
void check_cache_line_split(struct review *review);
void check_pointer_chasing(struct review *review);
void check_indirect_access(struct review *review);
void check_contended_atomic(struct review *review);
