// OpenMP regions of one function, the third of them a task. It is also built as C++.
#include "spin.h"

#define SHARE_US 15000

#ifdef __cplusplus
namespace geo
{
#endif

FRAME static void first(void)
{
    SPIN_US(SHARE_US);
}

FRAME static void second(void)
{
    SPIN_US(SHARE_US);
}

FRAME static void third(void)
{
    SPIN_US(SHARE_US);
}

#ifdef INLINED
#define SOLVER __attribute__((always_inline)) static inline
#else
#define SOLVER FRAME
#endif

SOLVER void solve(__attribute__((unused)) int threads)
{
#pragma omp parallel num_threads(threads)
    {
        first();
        NO_TAIL_CALL();
    }
#pragma omp parallel num_threads(threads) // line: second
    {
        second();
#pragma omp task
        {
            third();
            NO_TAIL_CALL();
        }
    }
    NO_TAIL_CALL();
}

#ifdef __cplusplus
}
using geo::solve;
#endif

int main(int argc, char **argv)
{
    solve((int)number_argument(argc, argv, 1, 1));
    return 0;
}
