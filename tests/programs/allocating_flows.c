// Allocates under threads, forks, signals, jumps and odd stacks.
#include "allocate.h"

#include <dlfcn.h>
#include <dogfish.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { SLOTS = 4, SWAPS = 100000 };

static void *_Atomic slots[SLOTS];
static atomic_bool is_done;

static pthread_t start(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

// Frees what another thread has just made, whose address is then given out again at once.
FRAME static void *swap_blocks(UNUSED void *argument)
{
    for (unsigned i = 0; i < SWAPS; i++) {
        void *old = atomic_exchange(&slots[i % SLOTS], LEAK(40));
        free(i % 2 && old ? kept(realloc(old, 400)) : old);
    }
    return NULL;
}

FRAME static void handover(UNUSED char **arguments)
{
    pthread_t threads[] = {start(swap_blocks), start(swap_blocks), start(swap_blocks)};
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static pthread_key_t key;

FRAME static void *be_brief(UNUSED void *argument)
{
    pthread_setspecific(key, LEAK(9));
    pthread_setname_np(pthread_self(), "brief");
    return NULL;
}

FRAME static void short_threads(UNUSED char **arguments)
{
    pthread_key_create(&key, free);
    for (int i = 0; i < 750; i++) {
        pthread_t threads[] = {start(be_brief), start(be_brief), start(be_brief), start(be_brief)};
        for (int j = 0; j < 4; j++)
            pthread_join(threads[j], NULL);
    }
}

FRAME static void *keep_busy(UNUSED void *argument)
{
    for (; !is_done; sched_yield())
        CHURN(32);
    return NULL;
}

FRAME static void *in_child(UNUSED void *argument)
{
    return LEAK(21);
}

static void wait_for(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

FRAME static void forks(UNUSED char **arguments)
{
    void *inherited = LEAK(500);
    pthread_t thread = start(keep_busy);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            free(inherited);
            pthread_join(start(in_child), NULL);
            in_child(NULL);
            _exit(0);
        }
        wait_for(child);
    }
    is_done = true;
    pthread_join(thread, NULL);
    // No handler of libc's hears of this one.
    pid_t child = (pid_t)syscall(SYS_fork);
    if (child == 0)
        _exit(!in_child(NULL));
    wait_for(child);
}

FRAME static void started(UNUSED char **arguments)
{
    LEAK(33);
}

// The first allocation since a fork is made by the child of a vfork, as a shell may do.
FRAME static void borrowed(char **arguments)
{
    pid_t child = fork();
    if (child == 0) {
        // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
        if ((child = vfork()) == 0)
            _exit(in_child(NULL) && execl(arguments[-2], arguments[-2], "started", NULL));
        // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
        wait_for(child);
        for (int i = 0; i < 100000; i++)
            CHURN(34);
        _exit(0);
    }
    wait_for(child);
}

// Each way starts this program again, with an empty environment where it can.
FRAME static void launches(char **arguments)
{
    char *words[] = {arguments[-2], "started", NULL}, *nothing[] = {NULL};
    char command[4200];
    pid_t child;
    CHECK(posix_spawn(&child, words[0], NULL, NULL, words, nothing) == 0);
    wait_for(child);
    if ((child = vfork()) == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(execve(words[0], words, nothing));
    wait_for(child);
    snprintf(command, sizeof command, "'%s' started", words[0]);
    CHECK(system(command) == 0);
    CHECK(execlp("no-such-program", "no-such-program", NULL) < 0);
    execle(words[0], words[0], "started", NULL, nothing);
    abort();
}

static sigjmp_buf escape;

FRAME static void on_signal(UNUSED int number)
{
    CHURN(51);
}

FRAME static void send_signal(void)
{
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

FRAME static void jump_from(int depth)
{
    CHURN(52);
    if (depth)
        jump_from(depth - 1);
    if (!is_done)
        siglongjmp(escape, 1);
}

FRAME static void in_coroutine(void)
{
    CHURN(53);
}

FRAME static void recurse(int depth, size_t size)
{
    if (depth)
        recurse(depth - 1, size);
    else
        CHURN(size);
    NO_TAIL_CALL();
}

enum { CROWD = 300 };

static pthread_barrier_t all_there;

// More than a small ring holds, in one stack and in all.
FRAME static void *in_crowd(UNUSED void *argument)
{
    recurse(9000, 62);
    pthread_barrier_wait(&all_there);
    for (int i = 0; i < 1500; i++)
        CHURN(63);
    return NULL;
}

FRAME static void crowd(UNUSED char **arguments)
{
    pthread_t threads[CROWD];
    pthread_barrier_init(&all_there, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        threads[i] = start(in_crowd);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

FRAME static void with_array(size_t length)
{
    _Alignas(64) char aligned[64];
    char array[length];
    KEEP(array);
    KEEP(aligned);
    CHURN(54);
}

FRAME static void shared_leaf(void)
{
    CHURN(55);
}

FRAME static void shared_middle(void)
{
    shared_leaf();
    NO_TAIL_CALL();
}

// These two leave the frames under them at the very same addresses.
FRAME static void left(void)
{
    shared_middle();
    NO_TAIL_CALL();
}

FRAME static void right(void)
{
    shared_middle();
    NO_TAIL_CALL();
}

FRAME static void stacks(UNUSED char **arguments)
{
    static char other_stacks[2][1 << 16];
    for (int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
        sigaltstack(&(stack_t){other_stacks[0], 0, sizeof other_stacks[0]}, NULL);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL);
        send_signal();
    }
    if (!sigsetjmp(escape, 0))
        jump_from(2);
    ucontext_t back, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){other_stacks[1], 0, sizeof other_stacks[1]};
    coroutine.uc_link = &back;
    makecontext(&coroutine, in_coroutine, 0);
    swapcontext(&back, &coroutine);
    for (size_t i = 1; i <= 100; i++) {
        with_array(i * 100 % 7000 + 1);
        (i % 4 ? left : right)();
    }
    recurse(5000, 56);
    recurse(30000, 57);
    recurse(1, 58);
    NO_TAIL_CALL();
}

static volatile sig_atomic_t ticks;

FRAME static void on_tick(UNUSED int number)
{
    static char blocks[2];
    DOGFISH_ALLOC("handler", blocks, 1);
    DOGFISH_FREE("handler", blocks);
    if (++ticks % 5 == 0)
        siglongjmp(escape, 1);
}

// A pool is used, since a handler must not interrupt malloc with malloc.
FRAME static void interruptions(UNUSED char **arguments)
{
    static char block;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
    if (!sigsetjmp(escape, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (ticks < 200) {
        DOGFISH_ALLOC("main", &block, 1);
        DOGFISH_FREE("main", &block);
    }
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    LEAK(59);
    printf("%d\n", ticks);
}

// The libraries take turns at one address.
FRAME static void plugins(char **paths)
{
    for (int round = 0; round < 3; round++) {
        for (char **path = paths; *path; path++) {
            void *library = kept(dlopen(*path, RTLD_NOW));
            void (*run)(void) = (void (*)(void))dlsym(library, "plugin_run");
            printf("%p\n", (void *)run);
            run();
            dlclose(library);
        }
    }
}

FRAME static void under_generated(void)
{
    CHURN(60);
}

FRAME static void generated(UNUSED char **arguments)
{
    static const unsigned char code[] = {
        0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3,             // with a frame pointer
        0x55, 0xbd, 0x08, 0x00, 0x00, 0x00, 0xff, 0xd7, 0x5d, 0xc3, // with 8 in its place
    };
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHURN(60);
    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    for (size_t i = 0; i < 4; i++)
        ((void (*)(void (*)(void)))(page + i % 2 * 8))(under_generated);
}

// Overwrites all that it shares with the recorder and may write, and then goes on.
FRAME static void scribbles(char **arguments)
{
    uint64_t bits = strtoull(arguments[0], NULL, 10);
    char line[512];
    for (int i = 0; i < 20000; i++)
        CHURN(61);
    FILE *maps = kept(fopen("/proc/self/maps", "r"));
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        uint64_t *word = (uint64_t *)strtoull(line, &rest, 16);
        uint64_t *end = (uint64_t *)strtoull(rest + 1, NULL, 16);
        for (; strstr(line, "dogfish-rings") && strstr(line, "rw-s") && word < end;
             word += 1 + bits % 16) {
            bits = bits * 6364136223846793005U + 1442695040888963407U;
            *word = bits >> bits % 64;
        }
    }
    usleep(50000);
    _exit(0);
}

SCENES(SCENE(handover), SCENE(short_threads), SCENE(forks), SCENE(started), SCENE(borrowed),
       SCENE(crowd), SCENE(launches), SCENE(stacks), SCENE(interruptions), SCENE(plugins),
       SCENE(generated), SCENE(scribbles))
