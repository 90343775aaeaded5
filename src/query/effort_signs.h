// What a function by itself says of the stacks that hold it. For efforts.c.
#pragma once

#include "query/efforts.h"

enum sign {
    SIGN_CODE,  // of a library, and nothing more
    SIGN_USERS, // the user's, or a script's
    SIGN_INERT, // the kernel and the C library, which serve whoever calls them
    SIGN_CUT,
    SIGN_MPI_CALL,
    SIGN_MPI_FILE_CALL,
    SIGN_MPI_INSIDE,
    SIGN_IO,
    SIGN_OPENMP,      // its name does not tell whether it waits
    SIGN_OPENMP_WAIT, // at a barrier or a lock
    SIGN_OPENMP_WORK, // it deals out rounds or tasks
    SIGN_WAIT,        // a marker: off the CPU
    SIGN_WAIT_FOR_IO,
    SIGN_UNSAMPLED,
};

struct function_sign {
    uint8_t sign;
    uint16_t mpi_call;
};

// By function, for free(). It adds the names of MPI calls to `mpi_calls`.
struct function_sign *effort_find_signs(const struct profile_index *index,
                                        struct intern_table *mpi_calls);
