// The targets in the test suite: each runs its seeds, its cases, and mutations of those that are
// the same every time.
//
//     dogfish-fuzz [--tests=FOLDER] [--target=NAME]
//     dogfish-fuzz --target=NAME FILE...              runs just those
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "harness.h"

// Shared with the process that runs the target, so that it outlasts a crash.
static struct current_input {
    size_t size;
    uint8_t data[1 << 20];
} * current;

static void run_input(const struct fuzz_target *target, struct bytes input)
{
    current->size = MINIMUM(input.size, sizeof current->data);
    if (input.size)
        memcpy(current->data, input.data, current->size);
    harness_run(target, input);
}

static struct bytes random_piece(uint64_t *random, const struct fuzz_target *target)
{
    size_t word_count = 0;
    while (target->words && target->words[word_count])
        word_count++;
    if (word_count && random_below(random, 2))
        return bytes_of_string(target->words[random_below(random, word_count)]);
    struct buffer *seeds = harness_seeds();
    struct buffer *donor = &seeds[random_below(random, arrlenu(seeds))];
    size_t from = random_below(random, donor->size + 1);
    size_t size = random_below(random, 32);
    return (struct bytes){donor->data + from, MINIMUM(size, donor->size - from)};
}

// Most keep their length, as few binary formats survive a shift.
static struct buffer mutate(uint64_t *random, const struct fuzz_target *target, struct bytes seed)
{
    struct buffer result = {0};
    if (target->mutate && random_below(random, 2)) {
        buffer_append(&result, seed.data, seed.size);
        for (size_t left = 1 + random_below(random, 3); left > 0; left--)
            target->mutate(random, &result);
        return result;
    }
    size_t kind = random_below(random, 8);
    size_t cut = kind < 3 ? random_below(random, seed.size + 1) : seed.size;
    buffer_append(&result, seed.data, cut);
    if (kind == 1 || kind == 2) {
        struct bytes piece = random_piece(random, target);
        buffer_append(&result, piece.data, piece.size);
        size_t rest = kind == 1 ? cut : MINIMUM(cut + piece.size, seed.size);
        buffer_append(&result, seed.data + rest, seed.size - rest);
    }
    if (kind > 2 || random_below(random, 2))
        random_mutate(random, result.data, result.size);
    return result;
}

static void add_cases(const char *name)
{
    AUTO_FREE char *folder = memory_format("%s/fuzz/cases/%s", fuzz_tests_folder(), name);
    CLEANUP(array_free_strings) char **files = file_list_names("%s", folder);
    array_each (file, files) {
        AUTO_FREE char *path = memory_format("%s/%s", folder, *file);
        AUTO_BUFFER struct buffer content = fuzz_read_file(path);
        fuzz_add_seed(buffer_bytes(&content));
    }
}

static void run_target(const struct fuzz_row *row, char **arguments)
{
    harness_init(arguments);
    if (row->target->make_seeds)
        row->target->make_seeds();
    size_t made_count = arrlenu(harness_seeds());
    add_cases(row->name);
    struct buffer *seeds = harness_seeds();
    if (arrlenu(seeds) == 0)
        errx(1, "%s has no seeds", row->name);
    run_input(row->target, bytes_of_string(""));
    for (size_t i = 0; i < arrlenu(seeds); i++) {
        harness_set_replay(i >= made_count);
        run_input(row->target, buffer_bytes(&seeds[i]));
    }
    harness_set_replay(false);
    for (uint64_t round = 0; round < row->target->seeded_mutations; round++) {
        uint64_t random = round;
        AUTO_BUFFER struct buffer input =
            mutate(&random, row->target, buffer_bytes(&seeds[round % arrlenu(seeds)]));
        run_input(row->target, buffer_bytes(&input));
    }
}

// In a process of its own, so that a fault or a leak is laid to the right target.
static bool test_target(const struct fuzz_row *row, char **arguments)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run_target(row, arguments);
        exit(0);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child)
        err(2, "cannot run %s", row->name);
    if (status == 0) {
        struct timeval time;
        timeradd(&usage.ru_utime, &usage.ru_stime, &time);
        printf("%s ... ok (%u mutations, %ld ms of CPU)\n", row->name,
               row->target->seeded_mutations, time.tv_sec * 1000 + time.tv_usec / 1000);
        return true;
    }
    AUTO_FREE char *path = memory_format("fuzz-%s.input", row->name);
    harness_write(path, (struct bytes){current->data, current->size});
    printf("%s ... FAILED. Its last input is in %s\n", row->name, path);
    return false;
}

static int run_files(const struct fuzz_row *row, char **arguments)
{
    harness_init(arguments);
    harness_set_replay(true);
    for (; *arguments; arguments++) {
        if (**arguments == '-')
            continue;
        AUTO_BUFFER struct buffer input = fuzz_read_file(*arguments);
        harness_run(row->target, buffer_bytes(&input));
    }
    return 0;
}

int main(int count, char **arguments)
{
    const char *name = harness_option(arguments, "--target=");
    const struct fuzz_row *only = name ? harness_find(name) : NULL;
    if (only && *arguments[count - 1] != '-')
        return run_files(only, arguments + 1);
    current =
        mmap(NULL, sizeof *current, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (current == MAP_FAILED)
        err(2, "cannot map memory");
    unsigned tested = 0;
    bool passes = true;
    for (const struct fuzz_row *row = fuzz_rows; row->name; row++) {
        if (only && row != only)
            continue;
        passes &= test_target(row, arguments);
        tested++;
    }
    printf("Ran %u tests\n", tested);
    return !passes;
}
