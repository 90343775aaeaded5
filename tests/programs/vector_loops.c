// Loops that could use vectors or unrolling, their fixed twins, and loops that only look alike.
// Each function that is named on the command line gets the same CPU time.
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "spin.h"

enum { LENGTH = 1024, TURN_US = 20000 };

#define WIDE __attribute__((target("avx2,fma")))

static float a[LENGTH + 64], b[LENGTH + 64], c[LENGTH + 64];
static uint8_t bytes[LENGTH], other_bytes[LENGTH];
static uint32_t table[256], words[LENGTH];
// The compiler must not know these.
static volatile int length = LENGTH, few = 3, distance = 3;
static volatile float result;

#define SPARE __attribute__((unused))
#define KERNEL(name) FRAME void name(SPARE float *x, SPARE float *y, SPARE float *z, int n)

KERNEL(dot)
{
    float sum = 0;
    for (int i = 0; i < n; i++) // line: dot
        sum += x[i] * y[i];
    result = sum;
}

WIDE KERNEL(dot_fixed)
{
    __m256 sums[4] = {0};
    for (int i = 0; i < n; i += 32)
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            sums[k] += _mm256_loadu_ps(x + i + 8L * k) * _mm256_loadu_ps(y + i + 8L * k);
    result = (sums[0] + sums[1] + sums[2] + sums[3])[0];
}

KERNEL(four_sums)
{
    float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (int i = 0; i < n; i += 4) {
        s0 += x[i] * y[i];
        s1 += x[i + 1] * y[i + 1];
        s2 += x[i + 2] * y[i + 2];
        s3 += x[i + 3] * y[i + 3];
    }
    result = (s0 + s1) + (s2 + s3);
}

// Scalar with GCC at -O2, and else as wide as the oldest CPUs allow.
KERNEL(blend)
{
    for (int i = 0; i < n; i++)
        z[i] = x[i] * 0.25F + y[i] * 0.75F;
}

WIDE KERNEL(blend_fixed)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        z[i] = x[i] * 0.25F + y[i] * 0.75F;
}

KERNEL(roots)
{
    for (int i = 0; i < n; i++)
        z[i] = sqrtf(x[i] * x[i] + y[i]);
}

FRAME float curve(float x)
{
    return x * x + 3;
}

KERNEL(calls)
{
    for (int i = 0; i < n; i++)
        z[i] = curve(x[i]) / y[i];
}

struct image {
    uint8_t *in, *out;
    int size;
};

FRAME void brighten(struct image *image)
{
    for (int i = 0; i < image->size; i++)
        image->out[i] = (uint8_t)(image->in[i] * 3 + 1);
}

KERNEL(reloads)
{
    brighten(&(struct image){bytes, other_bytes, n});
}

KERNEL(sum_in_memory)
{
    *z = 0;
    for (int i = 0; i < n; i++)
        *z += x[i] * y[i];
}

// Its arithmetic outweighs the cost of picking fields from structs.
KERNEL(pull)
{
    const struct {
        float x, y, z, mass, speed;
    } *bodies = (void *)x;
    for (int i = 0; i < n / 5; i++) {
        float square = bodies[i].x * bodies[i].x + bodies[i].y * bodies[i].y + 1;
        z[i] = sqrtf((square * 0.5F + 3) * square + 2) / square;
    }
}

FRAME void mix(float *out, const float *in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] * 0.5F + 1;
}

KERNEL(in_place)
{
    mix(z, y == x ? y : z, n);
}

// Each of these needs the round before.

KERNEL(prefix_sum)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        z[i] = sum += x[i];
}

KERNEL(borrows)
{
    int borrow = 0;
    for (int i = 0; i < n; i++) {
        int digit = bytes[i] - other_bytes[i] - borrow;
        borrow = 0;
        if (__builtin_expect(digit < 0, 0)) {
            digit += 10;
            borrow = 1;
        }
        words[i] = (uint32_t)digit;
    }
}

WIDE KERNEL(horner)
{
    float value = 0, at = y[0] / 4;
    for (int i = 0; i < n; i++)
        value = value * at + x[i];
    result = value;
}

KERNEL(iterates)
{
    float value = 0;
    for (int i = 0; i < n; i++)
        value = curve(x[i] / (value + 1));
    result = value;
}

KERNEL(best_place)
{
    int best = 0;
    for (int i = 1; i < n; i++)
        if (x[i] * y[i] > x[best] * y[best])
            best = i;
    result = (float)best;
}

KERNEL(search)
{
    int i = 0;
    while (i < n && x[i] * y[i] < 1e9F)
        i++;
    result = (float)i;
}

FRAME void unfilter(uint8_t *row, const uint8_t *raw, int back, int n)
{
    for (int i = back; i < n; i++)
        row[i] = (uint8_t)(raw[i] + row[i - back]);
}

KERNEL(unfilters)
{
    unfilter(bytes, other_bytes, distance, n);
}

KERNEL(echo)
{
    int back = distance;
    for (int i = back; i < n; i++)
        z[i] = (x[i] + z[i - back]) / 2;
}

KERNEL(hash)
{
    uint32_t value = 0;
    for (int i = 0; i < n; i++)
        value = value * 31 + bytes[i];
    result = (float)value;
}

KERNEL(look_up)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < (size_t)n; i++) {
        words[i] = table[bytes[i]];
        __asm__ volatile(""); // keeps vectors out
    }
}

KERNEL(look_up_fixed)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < (size_t)n; i++)
        words[i] = table[bytes[i]];
}

FRAME void scale_rows(float *restrict z, const float *restrict x, int rows, int width)
{
    for (int row = 0; row < rows; row++, z += width, x += width) {
#pragma omp simd
        for (int i = 0; i < width; i++) // line: short
            z[i] = x[i] * x[i] * 0.5F + 1;
    }
}

KERNEL(short_rows)
{
    scale_rows(z, x, n / few, few);
}

KERNEL(fixed_rows)
{
    for (int row = 0; row < n / 3; row++)
        for (int i = 0; i < 3; i++)
            z[3 * row + i] = x[3 * row + i] * x[3 * row + i] * 0.5F + 1;
}

KERNEL(long_rows)
{
    scale_rows(z, x, 2, n / 2 - 1);
}

int main(int argc, char **argv)
{
#define ROW(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(float *, float *, float *, int);
    } kernels[] = {
        ROW(dot),     ROW(dot_fixed), ROW(four_sums),     ROW(blend),         ROW(blend_fixed),
        ROW(roots),   ROW(calls),     ROW(reloads),       ROW(sum_in_memory), ROW(prefix_sum),
        ROW(horner),  ROW(search),    ROW(best_place),    ROW(unfilters),     ROW(hash),
        ROW(look_up), ROW(long_rows), ROW(look_up_fixed), ROW(short_rows),    ROW(iterates),
        ROW(pull),    ROW(in_place),  ROW(echo),          ROW(fixed_rows),    ROW(borrows),
    };
    for (int i = 0; i < LENGTH; i++) {
        a[i] = b[i] = (float)(i % 7 + 1);
        bytes[i] = (uint8_t)(i * 7);
    }
    KEEP(table);
    KEEP(words);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
            if (strcmp(argv[i], kernels[k].name) == 0)
                for (CPU_TIME_US(TURN_US))
                    for (int turn = 0; turn < 200; turn++)
                        kernels[k].run(a, b, c, length);
    return 0;
}
