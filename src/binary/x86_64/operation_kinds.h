// What each x86 mnemonic does, and roughly how long it takes on a core of the last ten years.
#pragma once

#include "binary/operation.h"
#include "binary/x86_64/decode.h"

struct operation_class {
    enum operation_kind kind;
    uint8_t latency;
    uint8_t float_latency; // 0 where it is the same
};

struct operation_class operation_classify(const ZydisDecodedInstruction *zydis);
