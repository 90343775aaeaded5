// The counted events of a profile (model/counting.h), in words and as JSON.
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "model/profile.h"

// "1,204 page-faults", "about 3,100,000 cycles", "about 1.20 s of cpu-clock".
void counted_describe_sum(const struct series *series, struct buffer *text);
// "one sample in every 1,000, precise (IBS), user space only".
void counted_describe_method(const struct series *series, struct buffer *text);
// The list "counted".
void counted_write_json(const struct profile *profile, struct json *json);
