// Long loops on one thread. Threads could share the rounds of `shade` alone.
//   serial_loops NAME
#include <string.h>

#include "spin.h"

enum { SIDE = 512, RUN_US = 260000 };

static float grid[SIDE][SIDE], column[SIDE];
static int neighbours[SIDE * SIDE];
static volatile int side = SIDE;
static volatile float sink;

FRAME static void shade(int count)
{
    for (int y = 0; y < count; y++) // line: rows
        for (int x = 0; x < count; x++)
            grid[y][x] = grid[y][x] * 0.5F + (float)(x ^ y);
}

FRAME static void search(int count)
{
    for (int y = 0; y < count; y++)
        for (int x = 0; x < count; x++)
            if (grid[y][x] < 0) {
                sink = (float)y;
                return;
            }
}

FRAME static void relax(int count)
{
    float *cells = &grid[0][0];
    KEEP(cells);
    for (int y = 0; y < count; y++) {
        float sum = 1;
        for (int x = 0; x < count; x++)
            sum += cells[neighbours[y * SIDE + x]];
        cells[y] = sum / SIDE / 2;
    }
}

FRAME static void gather_columns(int count)
{
    for (int y = 0; y < count; y++)
        for (int x = 0; x < count; x++)
            column[x] += grid[y][x];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int count);
    } loops[] = {
        {"shade", shade}, {"search", search}, {"relax", relax}, {"gather_columns", gather_columns}};
    CHECK(argc == 2);
    for (int i = 0; i < SIDE * SIDE; i++)
        neighbours[i] = i * 7 % SIDE;
    KEEP(grid);
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, argv[1]) == 0)
            for (CPU_TIME_US(RUN_US))
                loops[i].run(side);
    KEEP(column);
}
