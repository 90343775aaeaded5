#include "base/random.h"

#include <stdio.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/memory.h"

uint64_t random_number(void)
{
    uint64_t number;
    return getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number ? number
                                                                             : clock_now_ns();
}

bool random_token(size_t digits, char *token)
{
    size_t size = digits / 2;
    AUTO_FREE uint8_t *bytes = ALLOCATE(uint8_t, size);
    if (getrandom(bytes, size, 0) != (ssize_t)size)
        return false;
    for (size_t i = 0; i < size; i++)
        snprintf(token + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return true;
}
