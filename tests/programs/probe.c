// Builds wherever the compiler has a C library for its flags.
#include <errno.h>

int main(void)
{
    return errno;
}
