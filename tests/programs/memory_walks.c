// Walks memory well and badly. Each function that is named as an argument runs for the same time.
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))

enum { ORDER = 1024, TILE = 16, RECORD_COUNT = 65536, VECTOR_COUNT = 1024, RUN_MS = 40 };

static double grid[ORDER][ORDER], turned[ORDER][ORDER], sums[ORDER];
static volatile size_t unknown_order = ORDER;

struct record {
    long weight;
    char name[248];
};

KEPT static void down_columns(void)
{
    for (int column = 0; column < ORDER; column++) { // line: columns
        for (int row = 0; row < ORDER; row++)
            sums[row] += grid[row][column]; // line: down
        __asm__ volatile("" ::: "memory");  // or the compiler may swap the loops itself
    }
}

KEPT static void along_rows(void)
{
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column < ORDER; column++)
            sums[column] += grid[row][column];
}

// Only the registers tell these two apart.
#define SCALE(name, row_step, column_step)                      \
    KEPT static void name(void)                                 \
    {                                                           \
        double *cells = (double *)grid;                         \
        size_t order = unknown_order, one = order / ORDER;      \
        for (size_t i = 0; i < order; i++)                      \
            for (size_t j = 0; j < order; j++)                  \
                cells[i * (row_step) + j * (column_step)] += 1; \
    }
SCALE(by_long_steps, one, order)
SCALE(by_short_steps, order, one)

static double *rows_of_grid[ORDER];

KEPT static void across_pointers(void)
{
    size_t order = unknown_order;
    for (size_t column = 0; column < order; column++)
        for (size_t row = 0; row < order; row++)
            rows_of_grid[row][column] += 1;
}

KEPT static void transpose(void)
{
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            turned[i][j] = grid[j][i];
}

KEPT static void transpose_tiles(void)
{
    int tile = (int)unknown_order / (ORDER / TILE);
    for (int top = 0; top < ORDER; top += tile)
        for (int left = 0; left < ORDER; left += tile)
            for (int i = top; i < top + tile; i++)
                for (int j = left; j < left + tile; j++)
                    turned[i][j] = grid[j][i];
}

static struct record records[RECORD_COUNT];
static long weights[RECORD_COUNT];
static volatile long total;

KEPT static void weigh_records(void)
{
    long sum = 0;
    for (int i = 0; i < RECORD_COUNT; i++)
        sum += records[i].weight;
    total = sum;
}

KEPT static void weigh_array(void)
{
    long sum = 0;
    for (int i = 0; i < RECORD_COUNT; i++)
        sum += weights[i];
    total = sum;
}

static _Alignas(64) float from[VECTOR_COUNT + 32], to[VECTOR_COUNT + 32];

// `other` is where a second vector is read.
#define ADD(name, start, other)                                                               \
    KEPT __attribute__((target("avx"))) static void name(void)                                \
    {                                                                                         \
        for (int round = 0; round < 1000; round++)                                            \
            for (size_t i = (start), end = i + unknown_order; i < end; i += 8)                \
                _mm256_storeu_ps(to + i, _mm256_loadu_ps(from + i) + _mm256_loadu_ps(other)); \
    }
ADD(add_misaligned, 4, to + i)
ADD(add_aligned, 0, to + i)
ADD(add_neighbours, 0, from + i + 1)

int main(int argc, char **argv)
{
#define ROW(function)       \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } rows[] = {ROW(down_columns),    ROW(along_rows),      ROW(by_long_steps),
                ROW(by_short_steps),  ROW(across_pointers), ROW(transpose),
                ROW(transpose_tiles), ROW(weigh_records),   ROW(weigh_array),
                ROW(add_misaligned),  ROW(add_aligned),     ROW(add_neighbours)};
    for (size_t row = 0; row < ORDER; row++)
        rows_of_grid[row] = grid[row];
    // Untouched pages would all be the one page of zeros.
    void *const arrays[] = {grid, turned, records, weights, sums, from, to};
    const size_t sizes[] = {sizeof grid, sizeof turned, sizeof records, sizeof weights};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (size_t offset = 0; offset < sizes[i]; offset += 4096)
            ((volatile char *)arrays[i])[offset] = 0;
    __asm__ volatile("" ::"r"(arrays) : "memory");
    for (int argument = 1; argument < argc; argument++)
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
            for (clock_t end = clock() + RUN_MS * CLOCKS_PER_SEC / 1000;
                 strcmp(rows[i].name, argv[argument]) == 0 && clock() < end;)
                rows[i].run();
    return 0;
}
