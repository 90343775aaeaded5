// Two builds of one program. With -DLATER its functions move, `solve` takes four times as long and
// allocates twice as often, and `prepare` gives way to `polish`. The compiler clones `scale`.
#include <dogfish.h>

#include "spin.h"

#ifdef LATER
#define FACTOR 2LL
#define EXTRA polish
#else
#define FACTOR 1LL
#define EXTRA prepare
#endif

FRAME static void EXTRA(void)
{
    SPIN_US(FACTOR * 8000);
    void *block = malloc(10);
    KEEP(block);
    free(block);
}

__attribute__((noinline)) static void scale(long duration_us)
{
    SPIN_US(duration_us);
}

FRAME static void solve(void)
{
    DOGFISH_FUNCTION();
    SPIN_US(FACTOR * FACTOR * 2500);
    void *block = malloc(100);
    KEEP(block);
    free(block);
#ifdef LATER
    block = malloc(100);
    KEEP(block);
    free(block);
#endif
}

int main(void)
{
    EXTRA();
    scale(20000);
    for (int frame = 0; frame < 8; frame++) {
        solve();
        DOGFISH_FRAME();
    }
}
