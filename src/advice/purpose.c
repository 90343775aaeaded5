#include "advice/purpose.h"

#include <fnmatch.h>

#include "advice/user_code.h"
#include "base/text.h"
#include "model/markers.h"
#include "model/syscalls.h"
#include "query/mpi_name.h"
#include "query/wrappers.h"

// Patterns stand between bars, and are for names without leading underscores. The first row that
// fits decides.
struct name_row {
    const char *patterns;
    struct role role;
};

static const struct name_row library_rows[] = {
    {"realloc|libc_realloc|je_realloc|rust_realloc", {PURPOSE_ALLOCATE, TRAIT_GROWS}},
    {"malloc|calloc|libc_[mc]alloc|aligned_alloc|posix_memalign|memalign|operator new*|int_malloc|"
     "rust_alloc*|mi_malloc|je_malloc|tc_malloc",
     {PURPOSE_ALLOCATE}},
    {"free|cfree|libc_free|operator delete*|int_free|rust_dealloc|mi_free|je_free|tc_free",
     {PURPOSE_FREE}},
    {"*::_M_realloc_insert*|*::_M_realloc_append*|*::__push_back_slow_path*|*::_M_mutate|"
     "*::grow_one|*::finish_grow",
     {PURPOSE_NONE, TRAIT_GROWS}},
    {"fflush*|IO_fflush|std::*::flush|std::endl*|std::flush*", {PURPOSE_NONE, TRAIT_FLUSHES}},
    {"mmap|mmap64|brk|mremap", {PURPOSE_ALLOCATE, TRAIT_GATE}},
    {"munmap", {PURPOSE_FREE, TRAIT_GATE}},
    {"pthread_create*|pthread_join|pthread_clockjoin_ex|thrd_create|thrd_join|advise_stack_range|"
     "nptl_free_tcb|nptl_deallocate_*|std::thread::_M_start_thread|std::thread::join",
     {PURPOSE_THREAD}},
    {"lll_lock_wait*|pthread_spin_lock|*::lock_contended|*::write_contended|*::read_contended",
     {PURPOSE_LOCK, TRAIT_CONTENDS}},
    {"lll_lock_wake*", {PURPOSE_UNLOCK, TRAIT_CONTENDS}},
    {"pthread_mutex_lock*|pthread_mutex_timedlock|pthread_rwlock_??lock*|mtx_lock|omp_set_lock|"
     "GOMP_critical*_start|GOMP_atomic_start|kmpc_critical*",
     {PURPOSE_LOCK}},
    {"pthread_mutex_unlock*|pthread_rwlock_unlock|mtx_unlock|omp_unset_lock|GOMP_critical*_end|"
     "GOMP_atomic_end|kmpc_end_critical",
     {PURPOSE_UNLOCK}},
    {"pthread_barrier_wait", {PURPOSE_IDLE}},
    {"read|libc_read|read_nocancel|pread|pread64|libc_pread64|readv|recv|libc_recv|recvfrom",
     {PURPOSE_READ, TRAIT_GATE}},
    {"write|libc_write|write_nocancel|pwrite|pwrite64|libc_pwrite64|writev|send|libc_send|sendto",
     {PURPOSE_WRITE, TRAIT_GATE}},
};

static const struct name_row kernel_rows[] = {
    {"asm_exc_page_fault|exc_page_fault|page_fault|do_page_fault|do_mem_abort", {PURPOSE_FAULT}},
    {"*_sys_exit|ret_from_fork*", {PURPOSE_THREAD}},
    {"x64_sys_call|ia32_sys_call"},
    {"x64_sys_*|se_sys_*|do_sys_*|arm64_sys_*", {PURPOSE_SYSTEM_CALL}},
    {"rep_movs_alternative|rep_stos_alternative|copy_user_*|copy_to_iter|copy_from_iter|"
     "copy_page_*_iter*|copy_folio_*_iter*|copyout|copyin|*clear_user*|iov_iter_zero|read_zero|"
     "get_random_bytes_user",
     {PURPOSE_NONE, TRAIT_COPIES}},
    {"schedule", {PURPOSE_NONE, TRAIT_BLOCKED}},
    {"filemap_*|do_read_fault|do_shared_fault|do_fault|do_swap_page|do_wp_page",
     {PURPOSE_NONE, TRAIT_FILE_PAGE}},
};

static bool fits(const char *patterns, const char *name)
{
    size_t length = strlen(name);
    for (size_t size; *patterns; patterns += size + (patterns[size] == '|')) {
        size = strcspn(patterns, "|");
        // Few names get past the pattern's first plain part, and so to the slow match.
        const char *plain = patterns + (*patterns == '*');
        if (plain == patterns ? *plain != *name
                              : !memmem(name, length, plain, strcspn(plain, "*?[|")))
            continue;
        AUTO_FREE char *pattern = memory_copy_text(patterns, size);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

static struct role look_up(const struct name_row *rows, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fits(rows[i].patterns, name))
            return rows[i].role;
    return (struct role){0};
}

static struct role of_marker(const char *name)
{
    AUTO_FREE char *tracing = marker_name(MARKER_TRACING);
    AUTO_FREE char *counting = marker_name(MARKER_COUNTING);
    bool is_ours = strcmp(name, tracing) == 0 || strcmp(name, counting) == 0;
    return (struct role){is_ours ? PURPOSE_TRACING : PURPOSE_NONE,
                         text_starts_with(name, "[blocked") ? TRAIT_BLOCKED : 0};
}

// What is not named otherwise in an OpenMP runtime waits, unless it deals out work.
static struct role of_openmp(struct role role, const char *name)
{
    bool deals =
        fits("GOMP_loop_*_next|GOMP_loop_*_start|GOMP_task*|kmpc_dispatch_*|kmpc_omp_task*|"
             "kmpc_for_static_*|kmpc_atomic_*|omp_get_*",
             name);
    return (struct role){role.purpose ? role.purpose
                         : deals      ? PURPOSE_DEAL
                                      : PURPOSE_IDLE,
                         TRAIT_OPENMP};
}

static struct role work_out(const struct review *review, const struct intern_table *system_calls,
                            function_id function)
{
    const struct profile_index *index = review->index;
    const struct names *names = &index->profile->names;
    const struct module *module = index_module_of(index, function);
    const char *whole = names_text(names, names->functions[function].name);
    if (module->kind == MODULE_MARKERS)
        return of_marker(whole);
    if ((!review->is_users_module[names->functions[function].module] && module_is_mpi(module)) ||
        *mpi_name_of(index, function).text)
        return (struct role){PURPOSE_MPI};
    if (review_is_users(review, function) && strcmp(whole, "_start") != 0)
        return (struct role){PURPOSE_NONE, TRAIT_USERS};
    whole += strspn(whole, "_");
    AUTO_FREE char *name = memory_copy_text(whole, strcspn(whole, "@"));
    if (module->kind == MODULE_KERNEL) {
        struct role role = look_up(kernel_rows, COUNT_OF(kernel_rows), name);
        return (struct role){role.purpose, role.traits | TRAIT_KERNEL};
    }
    struct role role = look_up(library_rows, COUNT_OF(library_rows), name);
    if (module_is_openmp(module))
        return of_openmp(role, name);
    // The vDSO answers these, so they are seldom system calls.
    if (!role.purpose && wrappers_is_runtime(module) &&
        !fits("clock_get*|gettimeofday|time|getcpu|clone*|exit", name) &&
        (intern_find(system_calls, name) || fits("syscall|open64|open64_nocancel|fstatat64", name)))
        return (struct role){PURPOSE_SYSTEM_CALL, TRAIT_GATE};
    return role;
}

struct role *purpose_find_roles(const struct review *review)
{
    const struct grouping *functions = &review->index->by_function;
    CLEANUP(intern_deinit) struct intern_table system_calls = {0};
    for (unsigned number = 0; number < SYSCALL_LIMIT; number++)
        intern_string(&system_calls, syscall_find(number)->name);
    AUTO_FREE struct role *of_function = ALLOCATE(struct role, functions->count);
    for (function_id id = FIRST_STORED_FUNCTION; id < functions->count; id++)
        of_function[id] = work_out(review, &system_calls, id);
    struct role *of_site = ALLOCATE(struct role, arrlenu(functions->of_site));
    for (site_id site = 0; site < arrlenu(functions->of_site); site++)
        of_site[site] = of_function[functions->of_site[site]];
    return of_site;
}

const char *purpose_plain_name(const char *name)
{
    const char *mark = text_starts_with(name, "__") ? strstr(name, "_sys_") : NULL;
    return mark ? mark + strlen("_sys_") : name;
}

enum purpose purpose_of_name(const char *name)
{
    name = name ? name + strspn(name, "_") : "";
    AUTO_FREE char *plain = memory_copy_text(name, strcspn(name, "@"));
    return look_up(library_rows, COUNT_OF(library_rows), plain).purpose;
}
