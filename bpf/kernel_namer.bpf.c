// Has the kernel name one of its addresses, or find one of its names. These are attached to
// nothing: the recorder runs them.
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "abi/kernel_reader.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

char description[KERNEL_DESCRIPTION_BYTES];
char wanted_name[KERNEL_DESCRIPTION_BYTES];
__u64 found_address;

// Returns 0 for success.
SEC("raw_tp")
int describe(struct bpf_raw_tracepoint_args *context)
{
    static const char format[] = "%pS";
    __u64 address = context->args[0];
    return bpf_snprintf(description, sizeof description, format, &address, sizeof address) < 0;
}

// Returns 0 for success.
SEC("syscall")
int find(void)
{
    return bpf_kallsyms_lookup_name(wanted_name, sizeof wanted_name, 0, &found_address) != 0;
}
