// The native method of Solver.java. It needs nothing of jni.h.
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static __attribute__((noipa)) int64_t native_leaf(int64_t rounds)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < rounds; i += 200)
        sum += syscall(SYS_getppid);
    return sum;
}

int64_t Java_demo_Solver_spin(void *environment, void *type, int64_t rounds)
{
    (void)environment, (void)type;
    return native_leaf(rounds) + 1;
}
