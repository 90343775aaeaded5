// Allocates at the end of seeded random chains of calls, through frames of each kind. A block's
// size spells its chain: a digit in base 5 for each of `frame_1` to `frame_4`, the outermost first.
#include "allocate.h"

#include <stdint.h>

typedef void frame(unsigned rest, size_t spelled);
static frame frame_1, frame_2, frame_3, frame_4;

static uint64_t bits;

static unsigned draw(unsigned count)
{
    bits = bits * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(bits >> 33) % count;
}

// `rest` holds the digits that are still to come, the next one lowest.
#define GO_ON(digit)                                                         \
    do {                                                                     \
        static frame *const frames[] = {frame_1, frame_2, frame_3, frame_4}; \
        spelled = spelled * 5 + (digit);                                     \
        if (rest % 5)                                                        \
            frames[rest % 5 - 1](rest / 5, spelled);                         \
        else                                                                 \
            CHURN(spelled);                                                  \
        NO_TAIL_CALL();                                                      \
    } while (0)

FRAME static void frame_1(unsigned rest, size_t spelled)
{
    GO_ON(1);
}

// It keeps data in the register of the frame pointer.
FRAME static void frame_2(unsigned rest, size_t spelled)
{
    register uint64_t data __asm__("rbp") = bits;
    __asm__ volatile("" : "+r"(data));
    GO_ON(2);
    __asm__ volatile("" : : "r"(data));
}

// Its size varies, and leaves the return addresses of earlier chains lying in it.
FRAME static void frame_3(unsigned rest, size_t spelled)
{
    char array[1 + 16 * draw(4)];
    KEEP(array);
    GO_ON(3);
}

FRAME static void frame_4(unsigned rest, size_t spelled)
{
    _Alignas(64) char aligned[8];
    char array[1 + 16 * draw(4)];
    KEEP(aligned);
    KEEP(array);
    GO_ON(4);
}

FRAME static void wander(char **arguments)
{
    bits = strtoull(arguments[0], NULL, 10);
    unsigned digits[5] = {0};
    for (int i = 0; i < 200000; i++) {
        digits[draw(5)] = draw(5);
        unsigned rest = 0;
        for (int place = 0; place < 5; place++)
            rest = rest * 5 + digits[place];
        frame_1(rest, 0);
    }
}

SCENES(SCENE(wander))
