// Has the kernel name one of its addresses. It is attached to nothing: the recorder runs it with
// the address as its argument.
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "abi/kernel_reader.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

char description[KERNEL_DESCRIPTION_BYTES];

// Returns 0 for success.
SEC("raw_tp")
int describe(struct bpf_raw_tracepoint_args *context)
{
    static const char format[] = "%pS";
    __u64 address = context->args[0];
    return bpf_snprintf(description, sizeof description, format, &address, sizeof address) < 0;
}
