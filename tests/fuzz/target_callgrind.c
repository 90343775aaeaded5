#include "examine.h"
#include "formats/callgrind/import.h"
#include "mutate.h"

static void run(struct bytes input)
{
    examine_as(&callgrind_format, input, &examine_warily);
}

static void make_seeds(void)
{
    fuzz_add_text(
        "version: 1\ncreator: callgrind-3.19.0\npid: 7\ncmd: ./app x\npart: 1\nthread: 1\n"
        "desc: D1 cache: 32768 B\ndesc: Trigger: Program termination\n"
        "positions: instr line\nevent: Ir : Instructions\n"
        "event: Cost = Ir + 10 * Bcm + 2 Bim\nevents: Ir Bcm Bim\n\n"
        "ob=(1) /bin/app\nfl=(1) a.c\nfn=(1) main\n0x1000 10 5 1\n+4 +1 0x10\n"
        "jfi=(2) a.h\njfn=(2) area(int)\njcnd=1/2 +80 -3\n* *\nfi=(2)\n+4 90 3 0 1\n"
        "cob=(2) /lib/libx.so\ncfi=(3) x.c\ncfn=(2)\ncalls=2 0x500 -60\n* * 30\n"
        "ob=(2)\nfl=(3)\nfn=(2)\n0x500 30 10\ncfn=(3) area(int)'2\ncalls=4 * *\n+1 +1 20\n"
        "fn=(3)\n-1 -1 20\ntotals: 54 1 1\n\n"
        "part: 2\nthread: 2\npositions: line\nevents: Bim Ir\nfn=(4) worker\n40 2 7\n");
    fuzz_add_text("# callgrind format\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n"
                  "fn=main\n1 1\ncfn=a\ncalls=1 1\n1 60 9\nfn=a\n2 20 4 3 1 2 1 1 1 1\n"
                  "cfn=b\ncalls=3 1\n2 70\nfn=b\n3 30 5\ncfn=a\ncalls=2 1\n3 30\n"
                  "cfn=c.cold\ncalls=9 1\n3 10\nfn=c.cold\n4 10\nsummary: 61\n");
}

static const char *const words[] = {"\nfn=",       "\ncfn=",
                                    "\ncalls=",    "\nfe=",
                                    "\ncfl=",      "\njump=",
                                    "\nfrfn=",     "\nrec=",
                                    "\ntotals:",   "\nevent:",
                                    "Time_(10ns)", "Memory_(bytes)",
                                    " bb",         "0x3fffffffffffffff",
                                    NULL};

const struct fuzz_target fuzz_callgrind = {run, make_seeds, words, 2048, 200, mutate_text};
