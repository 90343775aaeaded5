// One pass over the call table, in which each call takes its caller's state and changes it by its
// own sign.
#include "query/efforts.h"

#include "query/effort_signs.h"

struct state {
    struct stack_effort of;
    bool has_begun; // something other than the C library's start of a thread is on the stack
    bool is_cut;
    bool is_in_openmp;
    // Outside MPI, that of the user's innermost code. Inside, the one whose code is a callback: MPI
    // brings libraries of its own, which may pass for the user's. 0 for none.
    module_id users_module;
};

static struct state turn_to(struct state state, enum effort effort, uint16_t mpi_call)
{
    bool is_rest = effort == EFFORT_COMPUTE || effort == EFFORT_OTHER;
    state.of = (struct stack_effort){(uint8_t)effort, is_rest && state.is_cut, mpi_call};
    state.is_in_openmp = false;
    return state;
}

static struct state step_inside_mpi(struct state state, enum sign sign, module_id module)
{
    if (sign == SIGN_USERS && module == state.users_module)
        return turn_to(state, EFFORT_COMPUTE, MPI_CALL_NONE);
    if (state.of.mpi_call == MPI_CALL_PROGRESS && (sign == SIGN_WAIT || sign == SIGN_WAIT_FOR_IO))
        state.of.effort = EFFORT_NONE;
    return state;
}

static struct state enter_mpi(struct state state, struct function_sign sign, module_id module)
{
    bool is_io = sign.sign == SIGN_MPI_FILE_CALL || state.of.effort == EFFORT_IO;
    uint16_t call = sign.mpi_call     ? sign.mpi_call
                    : state.has_begun ? MPI_CALL_UNKNOWN
                                      : MPI_CALL_PROGRESS;
    // Where MPI is linked in, its functions cannot be told from callbacks.
    if (module == state.users_module)
        state.users_module = 0;
    return turn_to(state, is_io ? EFFORT_IO : EFFORT_MPI, call);
}

static struct state enter_openmp(struct state state, enum sign sign)
{
    if (sign == SIGN_OPENMP && state.is_in_openmp)
        return state;
    state = turn_to(state, sign == SIGN_OPENMP_WORK ? EFFORT_COMPUTE : EFFORT_OPENMP, 0);
    state.of.is_unsure = sign == SIGN_OPENMP;
    state.is_in_openmp = true;
    return state;
}

static struct state step_outside_mpi(struct state state, struct function_sign sign,
                                     module_id module)
{
    bool computes = state.of.effort == EFFORT_COMPUTE;
    switch ((enum sign)sign.sign) {
    case SIGN_USERS:
        state.users_module = module;
        return turn_to(state, EFFORT_COMPUTE, MPI_CALL_NONE);
    case SIGN_CUT:
        state.is_cut = true;
        return turn_to(state, EFFORT_COMPUTE, MPI_CALL_NONE);
    case SIGN_CODE:
        return state.is_in_openmp ? turn_to(state, EFFORT_COMPUTE, MPI_CALL_NONE) : state;
    case SIGN_MPI_CALL:
    case SIGN_MPI_FILE_CALL:
    case SIGN_MPI_INSIDE:
        return enter_mpi(state, sign, module);
    case SIGN_OPENMP:
    case SIGN_OPENMP_WAIT:
    case SIGN_OPENMP_WORK:
        return enter_openmp(state, sign.sign);
    case SIGN_IO:
        return turn_to(state, EFFORT_IO, MPI_CALL_NONE);
    case SIGN_WAIT_FOR_IO:
        return computes ? turn_to(state, EFFORT_IO, MPI_CALL_NONE) : state;
    case SIGN_WAIT:
    case SIGN_UNSAMPLED:
        return computes ? turn_to(state, EFFORT_OTHER, MPI_CALL_NONE) : state;
    case SIGN_INERT:
        break;
    }
    return state;
}

void efforts_init(struct efforts *efforts, const struct profile_index *index)
{
    const struct call_table *calls = &index->calls;
    *efforts = (struct efforts){ALLOCATE(struct stack_effort, calls->stack_count),
                                .is_users = ALLOCATE(bool, index->by_function.count)};
    intern_string(&efforts->mpi_calls, "[unknown MPI call]");
    intern_string(&efforts->mpi_calls, "[MPI progress thread]");
    AUTO_FREE struct function_sign *signs = effort_find_signs(index, &efforts->mpi_calls);
    for (function_id id = 0; id < index->by_function.count; id++)
        efforts->is_users[id] = signs[id].sign == SIGN_USERS;

    AUTO_FREE struct state *states = ALLOCATE(struct state, calls->count);
    for (call_id call = 1; call < calls->count; call++) {
        struct function_sign sign = signs[index->by_function.of_site[calls->site[call]]];
        module_id module = index->by_module.of_site[calls->site[call]];
        struct state above = states[calls->parent[call]];
        states[call] = above.of.mpi_call ? step_inside_mpi(above, sign.sign, module)
                                         : step_outside_mpi(above, sign, module);
        states[call].has_begun |= sign.sign != SIGN_INERT;
    }
    for (size_t stack = 0; stack < calls->stack_count; stack++)
        efforts->of_stack[stack] = states[calls->leaf[stack]].of;
}

void efforts_deinit(struct efforts *efforts)
{
    free(efforts->of_stack);
    free(efforts->is_users);
    intern_deinit(&efforts->mpi_calls);
    *efforts = (struct efforts){0};
}

const char *efforts_call_name(const struct efforts *efforts, uint16_t mpi_call)
{
    return mpi_call ? intern_text(&efforts->mpi_calls, mpi_call) : NULL;
}

const char *effort_key(enum effort effort)
{
    static const char *const keys[EFFORT_COUNT] = {"compute", "mpi", "io", "openmp", "other"};
    return keys[effort];
}

const char *effort_title(enum effort effort)
{
    static const char *const titles[EFFORT_COUNT] = {"compute", "MPI", "I/O", "OpenMP wait",
                                                     "other"};
    return titles[effort];
}
