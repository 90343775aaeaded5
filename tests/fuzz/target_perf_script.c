#include "examine.h"
#include "formats/foreign.h"
#include "mutate.h"

static void run(struct bytes input)
{
    examine_as(&perf_script_format, input, &examine_warily);
}

static void make_seeds(void)
{
    fuzz_add_text("# hostname : box\n# os release : 6.1\n# nrcpus online : 4\n# cpudesc : Zen\n"
                  "# cmdline : perf record -g -- ./app -x\n"
                  "Web Content 812/830 [003]  1592.002733:        100 cycles:upp: \n"
                  "\tffffffff823bdaba read_zero+0x2a ([kernel.kallsyms])\n"
                  "\t            124c inner+0x1c\n  p.c:8 (inlined)\n"
                  "\t            124c work+0x1c (/bin/app (deleted))\n  p.c:10 (discriminator 2)\n"
                  "\t           27304 start+0x84 (inlined)\n\n"
                  "dd 812/812 [001]  1592.003000: PERF_RECORD_LOST lost 9\n"
                  "dd 812/812 [001]  1592.004733: syscalls:sys_enter_read: fd: 0x3\n"
                  "\t             a10 Shape::area(int) const+0x1 (/tmp/perf-812.map)\n"
                  "\t               0 [unknown] ([unknown])\n\n");
    fuzz_add_text(
        "     app  7001  3.5:   250000 cpu-clock:     401000 f+0x1 (/a) ilen: 2 insn: 90\n"
        "     app  7002  3.6:   250000 cpu-clock:     401020 g@plt (/lib/x.ko.xz)\n");
    fuzz_add_text("app  7001 cycles: \n\t10 a (/a)\n\t20 b (/a)\n\napp \n\t10 a (/a)\n\n");
}

static const char *const words[] = {" (inlined)",
                                    "+0x",
                                    "[unknown]",
                                    "[vsyscall]",
                                    "PERF_RECORD_",
                                    "task-clock:",
                                    "cpu/cycles/upp:",
                                    " => ",
                                    "IPC: ",
                                    "mem:",
                                    "vmlinux",
                                    "-1/-1",
                                    "??:0",
                                    "18446744073709551615",
                                    NULL};

const struct fuzz_target fuzz_perf_script = {run, make_seeds, words, 2048, 200, mutate_text};
