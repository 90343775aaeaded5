// What the time of each stack goes to: computing, MPI, I/O or waiting for an OpenMP team. It is
// read from the stacks as they were recorded, so no data mining changes it. It borrows the index.
// Once made, any number of threads may read it.
#pragma once

#include "query/index.h"

enum effort {
    EFFORT_COMPUTE,
    EFFORT_MPI, // running or blocked in a call, and the CPU time of the library's own threads
    EFFORT_IO,  // that of MPI_File_ calls too
    EFFORT_OPENMP,
    EFFORT_OTHER, // in a trace, outside all those: blocked, waiting for a CPU, or not sampled
    EFFORT_COUNT,
    EFFORT_NONE = EFFORT_COUNT, // a thread of the MPI library's own sleeps: no time of the rank's
};

// Rows of `mpi_calls` that are always there.
enum {
    MPI_CALL_NONE,
    MPI_CALL_UNKNOWN,  // in an MPI library, but the stack does not show through which call
    MPI_CALL_PROGRESS, // a thread that the library started
};

struct stack_effort {
    uint8_t effort;
    // Compute or other time whose stack is cut, or OpenMP waiting that rests on no function's name.
    bool is_unsure;
    uint16_t mpi_call; // the outermost; also of I/O that goes through MPI
};

struct efforts {
    struct stack_effort *of_stack;
    struct intern_table mpi_calls;
    bool *is_users; // by function: the user's own, or a script's
};

void efforts_init(struct efforts *efforts, const struct profile_index *index);
void efforts_deinit(struct efforts *efforts);

// As C spells it, "MPI_Allreduce", or words in brackets; NULL for MPI_CALL_NONE.
const char *efforts_call_name(const struct efforts *efforts, uint16_t mpi_call);
// In JSON: "compute", "mpi", "io", "openmp", "other".
const char *effort_key(enum effort effort);
// For people: "compute", "MPI", "I/O", "OpenMP wait", "other".
const char *effort_title(enum effort effort);
