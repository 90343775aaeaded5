// Calls `chosen` 1,000 times, which the loader has bound to `variant`.
#include "spin.h"

FRAME static int variant(int value)
{
    KEEP(&value);
    return value + 1;
}

__attribute__((used)) static int (*choose(void))(int)
{
    return variant;
}

int chosen(int value) __attribute__((ifunc("choose")));

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 1000; i++)
        sum = chosen(sum);
    return sum != 1000;
}
