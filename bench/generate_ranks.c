// Writes the set of a made-up MPI job:
//
//     bench_generate_ranks FOLDER RANKS SAMPLES [RANKS_PER_HOST]
//
// Each rank is sampled every millisecond, in steps of computing, writing and MPI_Allreduce. The
// middle rank computes for longer, so that the others wait. Every host has the same pids.
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "model/stack_builder.h"
#include "store/writer.h"

enum { APP = 1, MPI, LIBC };
enum {
    FUNCTIONS = 500,
    LINES_IN_FUNCTION = 10,
    STACKS = 20000, // of the whole job; a rank meets some of them
    MOST_DEPTH = 12,
    STEP_SAMPLES = 100,
    USUAL_WORK = 65, // samples of a step
    STRAGGLER_WORK = 92,
    WRITING = 3,
    SAMPLES_IN_FLUSH = 400,
    USUAL_RANKS_PER_HOST = 50,
};

struct job {
    const char *folder;
    unsigned long ranks;
    unsigned long samples;
    unsigned long ranks_per_host;
};

static uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 32) * limit >> 32;
}

// Low numbers come up much more often.
static uint64_t skewed_below(uint64_t *state, uint64_t limit)
{
    double even = (double)random_below(state, 1 << 30) / (1 << 30);
    return (uint64_t)(pow(even, 6) * (double)limit);
}

// `number` tells the function from all others.
static node_id add_call(struct stack_builder *builder, node_id caller, module_id module,
                        const char *name, uint32_t number, uint32_t line)
{
    struct names *names = &builder->profile->names;
    frame_id frame = stack_builder_frame(builder, module, 0x1000 + number * 256 + line * 8);
    if (frame == arrlenu(names->frame_locations)) {
        AUTO_FREE char *text = name ? memory_copy_string(name) : memory_format("kernel_%u", number);
        struct function function = {intern_string(&names->strings, text), .module = module};
        if (module == APP) {
            function.file = intern_string(&names->strings, "/made-up/solver.c");
            function.line = 1 + number * LINES_IN_FUNCTION;
            function.flags = FUNCTION_HAS_LINES;
        }
        struct location location = {names_intern_function(names, function), function.file,
                                    function.line ? function.line + line : 0};
        arrput(names->frame_locations, names_intern_location(names, location));
    }
    return stack_builder_node(builder, caller, frame);
}

static node_id add_step(struct stack_builder *builder, uint32_t line)
{
    node_id outermost = add_call(builder, 0, APP, "main", FUNCTIONS, 1);
    return add_call(builder, outermost, APP, "step", FUNCTIONS + 1, line);
}

static stack_id add_work(struct stack_builder *builder, uint64_t seed)
{
    node_id node = add_step(builder, 1);
    for (uint64_t depth = 1 + random_below(&seed, MOST_DEPTH); depth > 0; depth--) {
        uint32_t function = (uint32_t)skewed_below(&seed, FUNCTIONS);
        node = add_call(builder, node, APP, NULL, function,
                        (uint32_t)random_below(&seed, LINES_IN_FUNCTION));
    }
    return stack_builder_stack(builder, node);
}

static void describe(const struct job *job, unsigned long rank, struct profile *profile)
{
    static const char *const paths[] = {"/made-up/solver", "/made-up/libmpi.so.40",
                                        "/made-up/libc.so.6"};
    unsigned long host = rank / job->ranks_per_host, local = rank % job->ranks_per_host;
    uint64_t start_ns = rank * 7919 % 5000 * 1000;
    profile->run = (struct run){.title = memory_copy_string("solver"),
                                .command = memory_copy_string("./solver"),
                                .preset = memory_copy_string("time"),
                                .host = memory_format("node%lu", host),
                                .boot_id = memory_format("made-up-%lu", host),
                                .job_id = memory_copy_string("made-up"),
                                .started_unix_ns = 1700000000 * NS_PER_SECOND + start_ns,
                                .knows_clock_error = true,
                                .clock_error_ns = NS_PER_MS / 2,
                                .started_monotonic_ns = (1 + host) * NS_PER_SECOND + start_ns,
                                .has_rank = true,
                                .rank = rank,
                                .job_size = job->ranks,
                                .cpu_count = job->ranks_per_host,
                                .frequency_hz = 1000,
                                .sees_kernel = true,
                                .is_whole_run = true};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        arrput(profile->modules, ((struct module){MODULE_FILE, memory_copy_string(paths[i])}));
    uint32_t pid = 1000 + (uint32_t)local;
    arrput(profile->processes, ((struct process){pid, memory_copy_string("solver")}));
    arrput(profile->threads, ((struct thread){1, pid, memory_copy_string("solver")}));
}

static struct error *write_samples(const struct job *job, unsigned long rank,
                                   struct store_writer *writer, struct stack_builder *builder)
{
    struct profile *profile = builder->profile;
    struct series *series = profile_add_series(profile, "cpu-clock", NS_PER_MS);
    node_id reduce = add_call(builder, add_step(builder, 3), MPI, "MPI_Allreduce", 0, 0);
    stack_id waiting =
        stack_builder_stack(builder, add_call(builder, reduce, MPI, "opal_progress", 1, 0));
    stack_id writing =
        stack_builder_stack(builder, add_call(builder, add_step(builder, 2), LIBC, "write", 0, 0));
    AUTO_FREE stack_id *stacks = ALLOCATE(stack_id, STACKS);
    uint64_t seed = rank, work = rank == job->ranks / 2 ? STRAGGLER_WORK : USUAL_WORK;
    for (uint64_t i = 0; i < job->samples; i++) {
        stack_id stack = i % STEP_SAMPLES < work + WRITING ? writing : waiting;
        if (i % STEP_SAMPLES < work) {
            uint64_t number = skewed_below(&seed, STACKS);
            stack = stacks[number] = stacks[number] ? stacks[number] : add_work(builder, number);
        }
        series_add(series, i * NS_PER_MS + random_below(&seed, NS_PER_MS / 50), stack, 1,
                   (uint16_t)(rank % job->ranks_per_host));
        profile->run.elapsed_ns = profile->run.recorded_ns = profile->run.cpu_ns =
            (i + 1) * NS_PER_MS;
        if (i % SAMPLES_IN_FLUSH == 0) {
            TRY(store_write_profile(writer, profile));
            TRY(store_write_names(writer, &profile->names));
        }
    }
    TRY(store_write_profile(writer, profile));
    TRY(store_write_names(writer, &profile->names));
    profile->run.complete = true;
    return store_write_profile(writer, profile);
}

static struct error *write_rank(const struct job *job, unsigned long rank)
{
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    describe(job, rank, &profile);
    CLEANUP(stack_builder_deinit) struct stack_builder builder = {&profile};
    AUTO_FREE char *path = memory_format("%s/rank-%lu.dogfish", job->folder, rank);
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct store_writer *writer;
    TRY(store_writer_create(descriptor, path, &writer));
    struct error *error = write_samples(job, rank, writer, &builder);
    store_writer_destroy(writer);
    return error;
}

int main(int count, char **arguments)
{
    if (count != 4 && count != 5) {
        fputs("usage: bench_generate_ranks FOLDER RANKS SAMPLES [RANKS_PER_HOST]\n", stderr);
        return 2;
    }
    struct job job = {arguments[1], strtoul(arguments[2], NULL, 10),
                      strtoul(arguments[3], NULL, 10),
                      count == 5 ? strtoul(arguments[4], NULL, 10) : USUAL_RANKS_PER_HOST};
    job.ranks_per_host = MAXIMUM(job.ranks_per_host, 1U);
    mkdir(job.folder, 0700);
    struct error *error = NULL;
    for (unsigned long rank = 0; !error && rank < job.ranks; rank++)
        error = write_rank(&job, rank);
    if (error)
        fprintf(stderr, "%s\n", error->cause);
    error_free(error);
    return error != NULL;
}
