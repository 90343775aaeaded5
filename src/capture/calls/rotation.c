#include "capture/calls/rotation.h"

#include <math.h>
#include <pthread.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/calls/architecture.h"
#include "capture/calls/code_memory.h"
#include "capture/latency.h"

enum {
    LONGEST_TURN_NS = 1000000,
    SUSPENDED_NS = 30000000, // after such a turn, the target has most likely stood still as well
    TURN_PER_WORK = 4,       // so that with many switches, it takes no more of a CPU
};

struct rotor {
    struct rotor_place place;
    int *memories;        // an array
    uint64_t *lane_calls; // an array: as last read
    struct estimator estimator;
    struct estimate untaken;
    unsigned turn; // in its round
    unsigned watched_turn;
    struct round round; // its times so far
    bool is_on;
};

struct rotation {
    pthread_t thread;
    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    struct rotor **rotors; // an array
    uint64_t turn_count;
    bool is_ending;
    unsigned short seed[3];
    uint64_t cpu_count;
};

static bool write_switch(const struct rotor *rotor, int memory)
{
    uint8_t byte = rotor->is_on ? SWITCH_ON : rotor->place.off;
    return code_memory_write(memory, rotor->place.address, (struct bytes){&byte, 1});
}

static void set_switch(struct rotor *rotor, bool is_on)
{
    rotor->is_on = is_on;
    for (size_t i = arrlenu(rotor->memories); i-- > 0;)
        if (!write_switch(rotor, rotor->memories[i]))
            arrdelswap(rotor->memories, i);
}

static void end_round(struct rotation *rotation, struct rotor *rotor)
{
    struct round round = rotor->round;
    while (arrlenu(rotor->lane_calls) < board_lane_count(rotor->place.board))
        arrput(rotor->lane_calls, 0);
    array_each (before, rotor->lane_calls) {
        uint64_t now = board_count(rotor->place.board, (size_t)(before - rotor->lane_calls),
                                   rotor->place.counter);
        uint64_t calls = now - MINIMUM(now, *before);
        *before += calls;
        round.calls += calls;
        round.busiest_calls = MAXIMUM(round.busiest_calls, calls);
    }
    round.busiest_calls = MAXIMUM(round.busiest_calls, round.calls / rotation->cpu_count);
    estimator_add(&rotor->estimator, round, &rotor->untaken);
    rotor->turn = 0;
    rotor->round = (struct round){0};
    rotor->watched_turn = (unsigned)(erand48(rotation->seed) * rotor->estimator.round_turns);
}

// The switches are always visited in one order. So the turns of each fill its time with no gap,
// however long a visit takes or this thread has to wait.
static void begin_turn(struct rotation *rotation, uint64_t last_turn_ns, uint64_t planned_ns)
{
    if (last_turn_ns > SUSPENDED_NS)
        last_turn_ns = planned_ns;
    uint64_t overrun_ns = last_turn_ns > 2 * planned_ns ? last_turn_ns - planned_ns : 0;
    array_each (each, rotation->rotors) {
        struct rotor *rotor = *each;
        rotor->round.duration_ns += last_turn_ns;
        if (rotor->is_on)
            rotor->round.watched_ns = last_turn_ns;
        else
            rotor->round.overrun_ns += overrun_ns;
        if (++rotor->turn == rotor->estimator.round_turns)
            end_round(rotation, rotor);
        // A turn's first write is slow. On a busy machine that is the target's time, so it must not
        // fall on watched turns alone.
        bool is_on = rotor->turn == rotor->watched_turn;
        if (is_on != rotor->is_on || each == rotation->rotors)
            set_switch(rotor, is_on);
    }
    rotation->turn_count++;
    pthread_cond_broadcast(&rotation->changed);
}

// The longer a run, the less a single turn matters, and the less often this thread need wake.
static uint64_t choose_turn_ns(uint64_t turn_count, uint64_t work_ns)
{
    enum { SHORT_TURNS = 10000 };
    double turn_ns = SHORTEST_TURN_NS * fmax(sqrt((double)turn_count / SHORT_TURNS), 1);
    return MAXIMUM((uint64_t)fmin(turn_ns, LONGEST_TURN_NS), work_ns * TURN_PER_WORK);
}

static void *run(void *context)
{
    struct rotation *rotation = context;
    latency_ask_for_low();
    uint64_t start_ns = clock_now_ns();
    uint64_t worked_ns = 0;
    uint64_t turn_ns = SHORTEST_TURN_NS;
    pthread_mutex_lock(&rotation->lock);
    while (!rotation->is_ending) {
        uint64_t now_ns = clock_now_ns();
        begin_turn(rotation, now_ns - start_ns, turn_ns);
        start_ns = now_ns;
        if (rotation->turn_count % MOST_ROUND_TURNS == 0) {
            uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
            turn_ns = choose_turn_ns(rotation->turn_count, (cpu_ns - worked_ns) / MOST_ROUND_TURNS);
            worked_ns = cpu_ns;
        }
        pthread_mutex_unlock(&rotation->lock);
        uint64_t end_ns = MAXIMUM(start_ns + turn_ns, clock_now_ns() + turn_ns / 2);
        struct timespec end = {(time_t)(end_ns / NS_PER_SECOND), (long)(end_ns % NS_PER_SECOND)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
        pthread_mutex_lock(&rotation->lock);
    }
    pthread_mutex_unlock(&rotation->lock);
    return NULL;
}

struct rotation *rotation_start(void)
{
    struct rotation *rotation = ALLOCATE(struct rotation, 1);
    pthread_mutex_init(&rotation->lock, NULL);
    pthread_cond_init(&rotation->changed, NULL);
    uint64_t now_ns = clock_now_ns();
    memcpy(rotation->seed, &now_ns, sizeof rotation->seed);
    rotation->cpu_count = (uint64_t)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 1);
    if (pthread_create(&rotation->thread, NULL, run, rotation) == 0)
        return rotation;
    free(rotation);
    return NULL;
}

void rotation_destroy(struct rotation *rotation)
{
    if (!rotation)
        return;
    rotation_lock(rotation);
    rotation->is_ending = true;
    rotation_unlock(rotation);
    pthread_join(rotation->thread, NULL);
    array_each (rotor, rotation->rotors) {
        set_switch(*rotor, false);
        arrfree((*rotor)->memories);
        arrfree((*rotor)->lane_calls);
        free(*rotor);
    }
    arrfree(rotation->rotors);
    pthread_cond_destroy(&rotation->changed);
    pthread_mutex_destroy(&rotation->lock);
    free(rotation);
}

struct rotor *rotation_add(struct rotation *rotation, struct rotor_place place, uint64_t calls)
{
    struct rotor *rotor = ALLOCATE(struct rotor, 1);
    *rotor = (struct rotor){place, .estimator = {1, {(double)calls}}, .is_on = true};
    rotation_lock(rotation);
    arrput(rotation->rotors, rotor);
    rotation_unlock(rotation);
    return rotor;
}

void rotation_forget(struct rotation *rotation, int memory)
{
    rotation_lock(rotation);
    array_each (rotor, rotation->rotors)
        for (size_t i = arrlenu((*rotor)->memories); i-- > 0;)
            if ((*rotor)->memories[i] == memory)
                arrdelswap((*rotor)->memories, i);
    rotation_unlock(rotation);
}

void rotation_settle(struct rotation *rotation)
{
    rotation_lock(rotation);
    for (uint64_t end = rotation->turn_count + MOST_ROUND_TURNS; rotation->turn_count < end;)
        pthread_cond_wait(&rotation->changed, &rotation->lock);
    rotation_unlock(rotation);
}

struct estimate rotation_take(struct rotation *rotation, struct rotor *rotor)
{
    rotation_lock(rotation);
    struct estimate taken = rotor->untaken;
    taken.calls = floor(fmax(taken.calls, 0));
    rotor->untaken = (struct estimate){rotor->untaken.calls - taken.calls};
    rotation_unlock(rotation);
    return taken;
}

void rotation_lock(struct rotation *rotation)
{
    pthread_mutex_lock(&rotation->lock);
}

void rotation_unlock(struct rotation *rotation)
{
    pthread_mutex_unlock(&rotation->lock);
}

void rotor_include(struct rotor *rotor, int memory)
{
    if (write_switch(rotor, memory))
        arrput(rotor->memories, memory);
}
