// The functions that compilers cut out of OpenMP constructs, by their symbols. Any thread may call.
#pragma once

#include <stdbool.h>

// Whether gcc or clang made the symbol for a parallel region, a task or the like.
bool openmp_is_region(const char *symbol);
// One of clang's, whose number says nothing, and which may not name its function either.
bool openmp_is_unnumbered(const char *symbol);
// gcc's symbol for a function's region. `number` counts from 1. For free().
char *openmp_make_symbol(const char *function, unsigned number);

struct openmp_label {
    char text[32]; // " [omp region 2]", to follow the function's name; or empty
};

// Cuts the symbol of a region down to that of its function, which may leave nothing.
struct openmp_label openmp_cut_label(char *symbol);
