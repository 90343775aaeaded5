// plugin_run;leaf leaks a block. -Dleaf=NAME and -DPADDING=BYTES give another plugin, whose calls
// lie at the same places but have frames of another size.
#include "allocate.h"

#ifndef PADDING
#define PADDING 200
#endif

FRAME static void leaf(void)
{
    char padding[PADDING];
    KEEP(padding);
    LEAK(PADDING);
}

__attribute__((constructor)) FRAME static void on_load(void)
{
    CHURN(5);
}

FRAME void plugin_run(void)
{
    leaf();
    NO_TAIL_CALL();
}
