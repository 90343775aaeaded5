// Slow arithmetic, each kernel with a twin that has had the advised fix. All get the same time.
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "spin.h"

enum { COUNT = 1024, NODE_COUNT = 1 << 18 };

struct node {
    struct node *next;
    double value;
    char rest[48];
};

static double reals[COUNT], results[COUNT];
static float singles[COUNT];
static uint64_t keys[COUNT];
static struct node *cursor;
static volatile double real_sink;
static volatile uint64_t sink;

FRAME static void divide_by_same(double divisor)
{
    double value = 1;
    for (int i = 0; i < COUNT; i++)
        value = (value + reals[i]) / divisor; // line: same
    real_sink = value;
}

FRAME static void divide_by_same_fixed(double divisor)
{
    double value = 1;
    double reciprocal = 1 / divisor;
    for (int i = 0; i < COUNT; i++)
        value = (value + reals[i]) * reciprocal;
    real_sink = value;
}

FRAME static void divide_thrice(double bias)
{
    for (int i = 0; i < COUNT; i++) {
        double mass = reals[i] + bias;
        real_sink = bias / mass;
        real_sink = reals[i] / mass;
        real_sink = results[i] / mass;
    }
}

FRAME static void divide_twice(double bias)
{
    double value = 1;
    for (int i = 0; i < COUNT; i++)
        value = bias + value / reals[i] / (value + bias);
    real_sink = value;
}

FRAME static void fetch(int index, double *value)
{
    *value = reals[index];
}

// Nothing in its own code changes the divisor.
FRAME static void divide_by_fetched(double bias)
{
    double value = 1;
    for (int i = 0; i < COUNT; i++) {
        double divisor;
        fetch(i, &divisor);
        value = (value + bias) / divisor;
    }
    real_sink = value;
}

FRAME static void compare_root(double radius)
{
    for (int i = 0; i < COUNT; i++)
        if (sqrt(reals[i]) < radius) // line: root
            sink = i;
}

FRAME static void compare_root_fixed(double radius)
{
    for (int i = 0; i < COUNT; i++)
        if (reals[i] < radius * radius)
            sink = i;
}

FRAME static void take_remainder(double size)
{
    uint64_t buckets = (uint64_t)size * 1024;
    uint64_t hash = 0;
    for (int i = 0; i < COUNT; i++)
        hash = (hash + keys[i]) % buckets; // line: remainder
    sink = hash;
}

FRAME static void take_remainder_fixed(double size)
{
    uint64_t buckets = (uint64_t)size * 1024;
    uint64_t hash = 0;
    for (int i = 0; i < COUNT; i++)
        hash = (hash + keys[i]) & (buckets - 1);
    sink = hash;
}

FRAME static void take_counter_remainder(double size)
{
    uint32_t width = (uint32_t)size;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        sum += i % width;
    sink = sum;
}

FRAME static void mix_precisions(double start)
{
    float level = (float)start;
    for (int i = 0; i < COUNT; i++)
        // NOLINTNEXTLINE(bugprone-narrowing-conversions): the fault that is to be found
        level = level * 0.9 + singles[i]; // line: mix
    real_sink = level;
}

FRAME static void mix_precisions_fixed(double start)
{
    float level = (float)start;
    for (int i = 0; i < COUNT; i++)
        level = level * 0.9F + singles[i];
    real_sink = level;
}

FRAME static void call_with_same(double angle)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = reals[i] * log(angle); // line: invariant call
}

FRAME static void call_with_same_fixed(double angle)
{
    double factor = log(angle);
    for (int i = 0; i < COUNT; i++)
        results[i] = reals[i] * factor;
}

FRAME static void call_power(double bias)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = pow(reals[i] + bias, 3); // line: power
}

FRAME static void call_power_fixed(double bias)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = (reals[i] + bias) * (reals[i] + bias) * (reals[i] + bias);
}

FRAME static void call_in_double(double bias)
{
    for (int i = 0; i < COUNT; i++)
        // NOLINTNEXTLINE(performance-type-promotion-in-math-fn): the fault that is to be found
        singles[i] = (float)sin(singles[i] + (float)bias);
}

FRAME static void call_with_byte(double gamma)
{
    const uint8_t *bytes = (const uint8_t *)keys;
    for (int i = 0; i < COUNT; i++)
        results[i] = pow((float)bytes[i] / 255.0F, gamma);
}

FRAME static void call_again(double width)
{
    for (int row = 0; row < (int)width; row++)
        for (int i = 0; i < COUNT; i++)
            results[i] = row + tanh(i * 0.001);
}

FRAME static void call_for_modulo(double period)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = remainder(reals[i], period);
}

FRAME static void call_with_steps(double step)
{
    for (int i = 0; i < COUNT; i++)
        results[i] = cos(step * i);
}

// The division costs nothing here: the processor does it while it waits for the next node.
FRAME static void divide_in_chase(double divisor)
{
    struct node *node = cursor;
    double sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += node->value / divisor;
        node = node->next;
    }
    cursor = node;
    real_sink = sum;
}

// One cycle through all the nodes, in an order that no prefetcher guesses.
static void link_nodes(void)
{
    static struct node nodes[NODE_COUNT];
    for (size_t i = 0; i < NODE_COUNT; i++)
        nodes[i] = (struct node){.next = &nodes[(i * 1664525 + 1013904223) % NODE_COUNT], 1.5};
    cursor = nodes;
}

#define KERNEL(name) \
    {                \
#name, name  \
    }

static const struct {
    const char *name;
    void (*run)(double argument);
} kernels[] = {
    KERNEL(divide_by_same),       KERNEL(divide_by_same_fixed), KERNEL(divide_thrice),
    KERNEL(divide_twice),         KERNEL(divide_by_fetched),    KERNEL(take_counter_remainder),
    KERNEL(call_with_byte),       KERNEL(compare_root),         KERNEL(compare_root_fixed),
    KERNEL(take_remainder),       KERNEL(take_remainder_fixed), KERNEL(mix_precisions),
    KERNEL(mix_precisions_fixed), KERNEL(call_with_same),       KERNEL(call_with_same_fixed),
    KERNEL(call_power),           KERNEL(call_power_fixed),     KERNEL(call_in_double),
    KERNEL(call_with_steps),      KERNEL(call_again),           KERNEL(call_for_modulo),
    KERNEL(divide_in_chase),
};

// The arguments are the microseconds for each kernel, and the start of the names of those to run.
int main(int argc, char **argv)
{
    const char *chosen = argc > 2 ? argv[2] : "";
    for (int i = 0; i < COUNT; i++) {
        singles[i] = (float)(reals[i] = 10 + i / 7.0);
        keys[i] = (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    }
    link_nodes();
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (strncmp(kernels[i].name, chosen, strlen(chosen)) != 0)
            continue;
        for (CPU_TIME_US(number_argument(argc, argv, 1, 20000)))
            for (int round = 0; round < 16; round++)
                kernels[i].run(3.1);
        KEEP(results);
    }
}
