// crowd COUNT AT_ONCE: that many threads, in waves whose members all live at the same time. They
// take turns, to spare the machine. Each makes one zone, one block and one call of getppid, in
// `take_part`. With a third argument, the first wave prints a line and waits for its input to end.
// Prints how many took part.
#include "spin.h"

#include <dogfish.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

struct member {
    pthread_t thread;
    sem_t turn;
};

static sem_t is_here;
static long done;

FRAME void take_part(void)
{
    DOGFISH_ZONE("part");
    void *block = malloc(77);
    KEEP(block);
    free(block);
    getppid();
    BURN();
    done++;
}

static void await(sem_t *semaphore)
{
    CHECK(sem_wait(semaphore) == 0);
}

static void *live(void *turn)
{
    sem_post(&is_here);
    await(turn);
    take_part();
    return NULL;
}

int main(int argc, char **argv)
{
    long count = number_argument(argc, argv, 1, 1), at_once = number_argument(argc, argv, 2, 1);
    struct member *members = calloc(at_once, sizeof *members);
    pthread_attr_t small;
    CHECK(members && pthread_attr_init(&small) == 0 && sem_init(&is_here, 0, 0) == 0);
    CHECK(pthread_attr_setstacksize(&small, 128 << 10) == 0);
    while (done < count) {
        for (struct member *member = members; member < members + at_once; member++) {
            sem_init(&member->turn, 0, 0);
            CHECK(pthread_create(&member->thread, &small, live, &member->turn) == 0);
            await(&is_here);
        }
        if (argc > 3 && !done) {
            dprintf(STDOUT_FILENO, "ready\n");
            getchar();
        }
        for (struct member *member = members; member < members + at_once; member++) {
            sem_post(&member->turn);
            CHECK(pthread_join(member->thread, NULL) == 0);
        }
    }
    printf("%ld\n", done);
    free(members);
    return 0;
}
