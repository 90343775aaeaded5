#include "capture/job/placement.h"
#include "capture/perf/ring_plan.h"
#include "unit.h"

#define SLURM_JOB "SLURM_JOB_ID=41 SLURM_NTASKS=8 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0 "
#define SLURM_TASK                                                            \
    "SLURM_JOB_ID=41 SLURM_STEP_ID=3 SLURM_PROCID=6 SLURM_STEP_NUM_TASKS=11 " \
    "SLURM_STEP_TASKS_PER_NODE=2(x3),4,1 SLURM_NODEID=3 "

// Each variable is followed by a space.
static struct placement parse(const char *variables, size_t size)
{
    AUTO_FREE char *words = ALLOCATE(char, size + !size);
    for (size_t i = 0; i < size; i++)
        if (variables[i] != ' ')
            words[i] = variables[i];
    return placement_parse((struct bytes){(const uint8_t *)words, size});
}

static const struct {
    const char *variables;
    const char *expected; // launcher, job, rank, size and local size
} cases[] = {
    {"OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_SIZE=4 PMIX_RANK=3 "
     "PMIX_NAMESPACE=77 " SLURM_TASK,
     "Open MPI,77,3,8,4"},
    {"PMI_RANK=1 PMI_SIZE=2 MPI_LOCALNRANKS=2 " SLURM_TASK, "Hydra,,1,2,2"},
    {"PMI_RANK=1 PMI_SIZE=2 MPI_LOCALNRANKS=1 I_MPI_HYDRA_UUID=u ", "Intel MPI,u,1,2,1"},
    {"MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_SIZE=4 MV2_COMM_WORLD_LOCAL_SIZE=2 MPIRUN_ID=5 ",
     "MVAPICH,5,0,4,2"},
    {"PALS_RANKID=9 PALS_LOCAL_SIZE=4 PALS_APID=a PMIX_RANK=9 ", "PALS,a,9,0,4"},
    {SLURM_TASK, "Slurm,41.3,6,11,4"},
    {SLURM_TASK "PMI_RANK=6 PMI_SIZE=11 ", "Slurm,41.3,6,11,4"},
    {SLURM_TASK "PMIX_RANK=6 PMIX_NAMESPACE=slurm.pmix.41.3 ", "Slurm,41.3,6,11,4"},
    {SLURM_TASK "PMIX_RANK=20 PMIX_NAMESPACE=prte@2 ", "PMIx,prte@2,20,0,0"},
    {"PMI_RANK=1 PMI_SIZE=2 PMI_JOBID=j ", "PMI,j,1,2,0"},
    {"", NULL},
    {SLURM_JOB, NULL},
    {SLURM_JOB "SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=1 ", NULL},
    {SLURM_JOB "SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_PTY_PORT=1 ", NULL},
    {"PMI_RANK=2 PMI_SIZE=2 ", NULL},
    {"PMI_RANK=-1 ", NULL},
    {"PMI_RANK=../x ", NULL},
    {"PMI_RANK=99999999999 ", NULL},
    {"PMI_RANKS=1 XPMI_RANK=1 PMI_RANK=1", NULL},
};

TEST(test_launchers_are_told_apart)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct placement found = parse(cases[i].variables, strlen(cases[i].variables));
        AUTO_FREE char *text = found.launcher
                                   ? memory_format("%s,%s,%u,%u,%u", found.launcher, found.job,
                                                   found.rank, found.size, found.local_size)
                                   : NULL;
        assert_string_equal(text ? text : "none", cases[i].expected ? cases[i].expected : "none");
    }
}

TEST(test_mutated_variables_give_a_rank_within_the_job)
{
    static const char bytes[] = "09 =(x),-";
    uint64_t seed = 11;
    for (size_t i = 0; i < 5000; i++) {
        AUTO_FREE char *text = memory_copy_string(cases[i % 10].variables);
        size_t size = strlen(text);
        for (int changes = 0; changes < 3; changes++)
            text[random_below(&seed, size)] = bytes[random_below(&seed, strlen(bytes))];
        struct placement found = parse(text, size - i % 3);
        assert_true(!found.size || found.rank < found.size);
    }
}

TEST(test_the_rings_of_all_ranks_fit)
{
    const uint64_t limits[] = {0, 64 << 10, 8 << 20};
    for (uint32_t cpus = 2; cpus <= 256; cpus *= 2) {
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            uint64_t shared = (uint64_t)cpus * (516 << 10);
            struct ring_sizes sizes =
                ring_plan_fit(8 << 20, 1, cpus - 1, ring_plan_share(shared, limits[i], cpus));
            struct ring_sizes clocks = ring_plan_clocks(sizes);
            const uint64_t control_bytes = UINT64_C(2) * RING_PAGE_BYTES;
            uint64_t each = sizes.home_bytes + clocks.home_bytes + control_bytes;
            if (sizes.away_bytes)
                each += (cpus - 1) * (sizes.away_bytes + clocks.away_bytes + control_bytes);
            assert_true(each <= limits[i] || each * cpus <= shared);
            assert_true(sizes.home_bytes >= 128 << 10);
            assert_true(sizes.away_bytes || (cpus > 16 && limits[i] < 8 << 20));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_launchers_are_told_apart),
        cmocka_unit_test(test_mutated_variables_give_a_rank_within_the_job),
        cmocka_unit_test(test_the_rings_of_all_ranks_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
