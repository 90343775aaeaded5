// The calls of MPI, by the names that its C, Fortran and profiling interfaces give them. Any thread
// may call.
#pragma once

#include "query/index.h"

struct mpi_name {
    char text[64]; // as C spells it: "MPI_Allreduce". Empty for any other function
};

struct mpi_name mpi_name_of(const struct profile_index *index, function_id function);
