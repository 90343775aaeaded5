// Tells the code that the user wrote from that of the system, a compiler or an MPI library. Any
// thread may call.
#pragma once

#include "query/index.h"

// A header or source of the system, a compiler or a package manager.
bool is_system_file(const char *path);
// Not the kernel, and no library of the system, of a language or of MPI.
bool module_is_users(const struct module *module);
// No stub, and not from a system header or a runtime that is linked in.
bool function_is_own_code(const struct profile_index *index, function_id function);
// Both of those.
bool function_is_users(const struct profile_index *index, function_id function);
// An implementation of MPI, or a transport or process manager that only those use.
bool module_is_mpi(const struct module *module);
bool module_is_openmp(const struct module *module);
