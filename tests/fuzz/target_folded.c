#include "examine.h"
#include "formats/foreign.h"
#include "mutate.h"

static void run(struct bytes input)
{
    examine_as(&folded_format, input, &examine_warily);
}

static void make_seeds(void)
{
    fuzz_add_text("main;solve;dot 40\nmain;solve 2\nmain;read_[k] 1\n[truncated];a_[i];b_[j] 7\n");
    fuzz_add_text("# comment\nrun (app/main.py:3);solve (app/solver.py:12) 0.25\nrun 1.5e-05\n");
    fuzz_add_text("libc.so.6`qsort;std::vector<int>::at(int) const 3 5\n[unknown];_Z1fv 1 0\n");
}

static const char *const words[] = {"_[k]", "_[j]", "_[i]", "// ", "e+18", "9223372036854775807",
                                    NULL};

const struct fuzz_target fuzz_folded = {run, make_seeds, words, 1024, 200, mutate_text};
