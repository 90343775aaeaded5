#include <sys/ptrace.h>
#include <sys/user.h>

#include "capture/calls/code_memory.h"
#include "capture/ptrace/exemptions.h"

enum { CODE_SEGMENT_64 = 0x33 };

// One write does it all, so the program is whole whenever the recorder is killed.
bool exemption_plant_exec(uint32_t pid, int memory, uint64_t path_address)
{
    enum { PATH_OFFSET = 2 };
    char code[] = "\x48\xbf........"                  // mov rdi, the path
                  "\x58"                              // pop rax: argc
                  "\x48\x89\xe6"                      // mov rsi, rsp
                  "\x48\x8d\x54\xc4\x08"              // lea rdx, [rsp + rax * 8 + 8]
                  "\x6a\x3b\x58\x0f\x05"              // execve
                  "\x6a\x7e\x5f\x6a\x3c\x58\x0f\x05"; // exit with 126, as a shell would
    memcpy(code + PATH_OFFSET, &path_address, sizeof path_address);
    struct user_regs_struct registers;
    char before[sizeof code];
    return ptrace(PTRACE_GETREGS, (pid_t)pid, NULL, &registers) == 0 &&
           registers.cs == CODE_SEGMENT_64 &&
           code_memory_read(memory, registers.rip, sizeof before, before) &&
           code_memory_write(memory, registers.rip,
                             (struct bytes){(const uint8_t *)code, sizeof code - 1});
}
