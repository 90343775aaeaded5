// Spends its time in C, called from Go.
package main

/*
#include <time.h>

__attribute__((noinline)) void in_c(void)
{
    while (clock() < CLOCKS_PER_SEC / 12)
        for (volatile int i = 0; i < 100000; i++) {}
}
*/
import "C"

func main() {
	C.in_c()
}
