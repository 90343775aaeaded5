// Hides a pulse in noise, and lets one stage of search() find it.
//   build/examples/search-1 [WINDOWS]
#include "search.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 2048, USUAL_WINDOWS = 60000, MOST_WINDOWS = 100000000, HIDDEN_PULSE = 2 };

void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        err(1, "cannot allocate %zu bytes", size);
    return block;
}

// A tone that rises, the faster the higher its number.
static struct pulse make_pulse(int number)
{
    struct pulse pulse = {allocate(LENGTH * sizeof(float)), allocate(LENGTH * sizeof(float))};
    for (int n = 0; n < LENGTH; n++) {
        double phase = 0.25 * (number + 1) * n * n / LENGTH;
        pulse.i[n] = (float)cos(phase);
        pulse.q[n] = (float)sin(phase);
    }
    return pulse;
}

static int16_t next_noise(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return (int16_t)((int)(*state >> 20) - 2048);
}

// The pulse has a sixth of the power of the noise.
static struct sample *make_signal(size_t count, struct pulse pulse, size_t offset)
{
    struct sample *signal = allocate(count * sizeof *signal);
    uint32_t state = 1;
    for (size_t n = 0; n < count; n++) {
        signal[n].i = next_noise(&state);
        signal[n].q = next_noise(&state);
        if (n >= offset && n < offset + LENGTH) {
            signal[n].i = (int16_t)(signal[n].i + lrintf(680 * pulse.i[n - offset]));
            signal[n].q = (int16_t)(signal[n].q + lrintf(680 * pulse.q[n - offset]));
        }
    }
    return signal;
}

static int power_of(struct sample sample)
{
    return sample.i * sample.i + sample.q * sample.q;
}

// The root mean square of each window.
static float *measure_levels(const struct sample *signal, size_t window_count)
{
    float *levels = allocate(window_count * sizeof *levels);
    int64_t energy = 0;
    for (size_t n = 0; n < LENGTH; n++)
        energy += power_of(signal[n]);
    for (size_t offset = 0; offset < window_count; offset++) {
        levels[offset] = sqrtf((float)energy / LENGTH);
        energy += power_of(signal[offset + LENGTH]) - power_of(signal[offset]);
    }
    return levels;
}

int main(int argc, char **argv)
{
    char *rest = "";
    long windows = argc > 1 ? strtol(argv[1], &rest, 10) : USUAL_WINDOWS;
    if (argc > 2 || *rest || windows < 1 || windows > MOST_WINDOWS)
        errx(2, "the one argument is the number of windows, from 1 to %d", MOST_WINDOWS);

    struct problem problem = {.window_count = (size_t)windows, .length = LENGTH};
    for (int number = 0; number < PULSE_COUNT; number++)
        problem.pulses[number] = make_pulse(number);
    problem.signal = make_signal(problem.window_count + LENGTH, problem.pulses[HIDDEN_PULSE],
                                 problem.window_count * 2 / 3);
    problem.levels = measure_levels(problem.signal, problem.window_count);

    struct match best = search(&problem);
    printf("pulse %d at offset %zu, distance %.2f\n", best.pulse, best.offset,
           best.distance / LENGTH);
    return 0;
}
