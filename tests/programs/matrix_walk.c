// Sums a matrix of 16 MiB along its rows, or with the argument "columns" along its columns.
#include <stdio.h>
#include <string.h>

enum { SIZE = 2048 };

int matrix[SIZE][SIZE];

static __attribute__((noinline)) long by_rows(void)
{
    long sum = 0;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            sum += ((volatile int *)matrix[row])[column]; // line: rows
    return sum;
}

static __attribute__((noinline)) long by_columns(void)
{
    long sum = 0;
    for (int column = 0; column < SIZE; column++)
        for (int row = 0; row < SIZE; row++)
            sum += ((volatile int *)matrix[row])[column]; // line: columns
    return sum;
}

int main(int count, char **arguments)
{
    printf("%ld\n", count > 1 && strcmp(arguments[1], "columns") == 0 ? by_columns() : by_rows());
    return 0;
}
