#include "query/effort_signs.h"

#include <fnmatch.h>

#include "base/text.h"
#include "query/mpi_name.h"
#include "query/ownership.h"
#include "query/wrappers.h"

// Patterns are for names without leading underscores, and each list ends in NULL.
static const char *const io_functions[] = {"read",
                                           "write",
                                           "pread*",
                                           "pwrite*",
                                           "readv",
                                           "writev",
                                           "libc_read",
                                           "libc_write",
                                           "libc_pread*",
                                           "libc_pwrite*",
                                           "open",
                                           "open64",
                                           "openat*",
                                           "libc_open*",
                                           "close",
                                           "fsync",
                                           "fdatasync",
                                           "msync",
                                           "ftruncate*",
                                           "sendfile*",
                                           "copy_file_range",
                                           "aio_*",
                                           "fopen*",
                                           "fclose",
                                           "fflush*",
                                           "fread*",
                                           "fwrite*",
                                           "fget[sc]*",
                                           "fput[sc]*",
                                           "puts",
                                           "getline",
                                           "getdelim",
                                           "printf*",
                                           "fprintf*",
                                           "vfprintf",
                                           "fscanf",
                                           "isoc*_fscanf",
                                           "IO_file_*",
                                           "IO_new_f*",
                                           "IO_f*",
                                           "IO_puts",
                                           "GI__IO_f*",
                                           "GI___libc_read",
                                           "GI___libc_write",
                                           "gfortran_st_*",
                                           "gfortran_transfer_*",
                                           "std::basic_filebuf*",
                                           "std::__basic_file*",
                                           NULL};
static const char *const io_libraries[] = {"libhdf5*", "libnetcdf*", "libpnetcdf*", "libadios*",
                                           NULL};
static const char *const openmp_waits[] = {
    "*barrier*",         "*wait*",       "*critical*", "*_lock*",     "*_join*",
    "*yield*",           "*suspend*",    "do_spin",    "GOMP_*_end*", "GOMP_ordered*",
    "GOMP_atomic_start", "kmpc_ordered", NULL};
static const char *const openmp_work[] = {
    "GOMP_loop_*_next", "GOMP_loop_*_start", "GOMP_task",     "GOMP_taskloop*", "kmpc_dispatch_*",
    "kmpc_omp_task*",   "kmpc_for_static_*", "kmpc_atomic_*", "omp_get_*",      NULL};
// The C library's own work, to which a parallel region may jump and so leave no frame.
static const char *const working_functions[] = {"mem*", "str*", "*alloc", "free", "qsort*", NULL};

static bool fits(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if ((**patterns == '*' || **patterns == *name) && fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

static enum sign sign_of_marker(const char *name)
{
    static const struct {
        const char *start;
        enum sign sign;
    } rows[] = {{"[blocked on I/O", SIGN_WAIT_FOR_IO},
                {"[blocked", SIGN_WAIT},
                {"[waiting", SIGN_WAIT},
                {"[stopped", SIGN_WAIT},
                {"[throttled", SIGN_WAIT},
                {"[running, not sampled", SIGN_UNSAMPLED},
                {"[tracing by", SIGN_UNSAMPLED}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (text_starts_with(name, rows[i].start))
            return rows[i].sign;
    return SIGN_INERT;
}

static enum sign sign_of_code(const struct profile_index *index, function_id id)
{
    const struct function *function = &index->profile->names.functions[id];
    const struct module *module = index_module_of(index, id);
    const char *whole = names_text(&index->profile->names, function->name);
    if (module->kind == MODULE_MARKERS)
        return sign_of_marker(whole);
    if (module->kind == MODULE_KERNEL || module->kind == MODULE_VDSO)
        return SIGN_INERT;
    if (module_is_mpi(module))
        return SIGN_MPI_INSIDE;
    if (function->flags & FUNCTION_OF_SCRIPT ||
        (function_is_users(index, id) && !fits(io_libraries, module_name(module))))
        return strcmp(whole, "_start") == 0 ? SIGN_CODE : SIGN_USERS;
    whole += strspn(whole, "_");
    AUTO_FREE char *name = memory_copy_text(whole, strcspn(whole, "@"));
    if (module_is_openmp(module))
        return fits(openmp_waits, name)  ? SIGN_OPENMP_WAIT
               : fits(openmp_work, name) ? SIGN_OPENMP_WORK
                                         : SIGN_OPENMP;
    if (fits(io_functions, name) || fits(io_libraries, module_name(module)))
        return SIGN_IO;
    return wrappers_is_runtime(module) && !fits(working_functions, name) ? SIGN_INERT : SIGN_CODE;
}

struct function_sign *effort_find_signs(const struct profile_index *index,
                                        struct intern_table *mpi_calls)
{
    struct function_sign *signs = ALLOCATE(struct function_sign, index->by_function.count);
    signs[FUNCTION_TRUNCATED].sign = SIGN_CUT;
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++) {
        struct mpi_name name = mpi_name_of(index, id);
        if (!*name.text) {
            signs[id].sign = (uint8_t)sign_of_code(index, id);
            continue;
        }
        uint32_t call = intern_string(mpi_calls, name.text);
        signs[id] = (struct function_sign){
            text_starts_with(name.text, "MPI_File_") ? SIGN_MPI_FILE_CALL : SIGN_MPI_CALL,
            call <= UINT16_MAX ? (uint16_t)call : MPI_CALL_UNKNOWN};
    }
    return signs;
}
