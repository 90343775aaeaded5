// Finds a matrix's largest eigenvalue by multiplying a vector with it again and again. C stores a
// matrix row by row. docs/examples.md is the guide, and matrix.f90 the same in Fortran.
//   build/examples/matrix-c rows|columns [STEPS]
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 3000, USUAL_STEPS = 40 };

static double matrix[ORDER][ORDER], vector[ORDER], product[ORDER];

static void multiply_by_rows(void)
{
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column < ORDER; column++)
            product[row] += matrix[row][column] * vector[column];
}

static void multiply_by_columns(void)
{
    for (int column = 0; column < ORDER; column++)
        for (int row = 0; row < ORDER; row++)
            product[row] += matrix[row][column] * vector[column];
}

int main(int argc, char **argv)
{
    void (*multiply)(void) = NULL;
    if (argc > 1 && strcmp(argv[1], "rows") == 0)
        multiply = multiply_by_rows;
    if (argc > 1 && strcmp(argv[1], "columns") == 0)
        multiply = multiply_by_columns;
    char *rest = "";
    long steps = argc > 2 ? strtol(argv[2], &rest, 10) : USUAL_STEPS;
    if (!multiply || argc > 3 || *rest || steps < 1)
        errx(2, "the arguments are rows or columns, and then perhaps the number of steps");

    for (int row = 0; row < ORDER; row++) {
        vector[row] = 1;
        for (int column = 0; column < ORDER; column++)
            matrix[row][column] = 1 + (row + 2 * column) % 16;
    }
    double eigenvalue = 0;
    for (long step = 0; step < steps; step++) {
        memset(product, 0, sizeof product);
        multiply();
        eigenvalue = product[0];
        for (int row = 0; row < ORDER; row++)
            vector[row] = product[row] / eigenvalue;
    }
    printf("eigenvalue %.3f\n", eigenvalue);
    return 0;
}
