// The targets under libFuzzer, which passes over options with two dashes. scripts/fuzz runs this.
//
//     dogfish-fuzz --list
//     dogfish-fuzz --target=NAME --prepare=FOLDER     writes seeds/*, words and max_bytes there
//     dogfish-fuzz --target=NAME [--cpu-seconds=N] [LIBFUZZER OPTION...] FOLDER... | FILE...
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "harness.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const struct fuzz_target *target;
static long cpu_seconds; // 0 for no limit

static void write_into(const char *folder, const char *name, struct bytes content)
{
    AUTO_FREE char *path = memory_format("%s/%s", folder, name);
    harness_write(path, content);
}

static void prepare(const char *folder)
{
    AUTO_FREE char *seed_folder = memory_format("%s/seeds", folder);
    mkdir(seed_folder, 0700);
    if (target->make_seeds)
        target->make_seeds();
    struct buffer *seeds = harness_seeds();
    array_each (seed, seeds) {
        AUTO_FREE char *name = memory_format("%td", seed - seeds);
        write_into(seed_folder, name, buffer_bytes(seed));
    }
    // libFuzzer refuses an empty dictionary.
    AUTO_BUFFER struct buffer words = {0};
    buffer_append_string(&words, "\"\\x00\"\n");
    for (const char *const *word = target->words; word && *word; word++) {
        buffer_append_string(&words, "\"");
        for (const char *at = *word; *at; at++)
            buffer_format(&words, "\\x%02x", (uint8_t)*at);
        buffer_append_string(&words, "\"\n");
    }
    write_into(folder, "words", buffer_bytes(&words));
    AUTO_FREE char *max_bytes = memory_format("%zu\n", harness_max_bytes(target));
    write_into(folder, "max_bytes", bytes_of_string(max_bytes));
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    if (harness_option(*arguments, "--list")) {
        for (const struct fuzz_row *row = fuzz_rows; row->name; row++)
            puts(row->name);
        exit(0);
    }
    const char *name = harness_option(*arguments, "--target=");
    if (!name)
        errx(2, "give --target=NAME, or --list");
    target = harness_find(name)->target;
    harness_init(*arguments);
    const char *folder = harness_option(*arguments, "--prepare=");
    if (folder) {
        prepare(folder);
        exit(0);
    }
    struct stat last;
    harness_set_replay(stat((*arguments)[*count - 1], &last) == 0 && S_ISREG(last.st_mode));
    const char *limit = harness_option(*arguments, "--cpu-seconds=");
    cpu_seconds = limit ? strtol(limit, NULL, 10) : 0;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_run(target, (struct bytes){data, size});
    // libFuzzer's own limit is of elapsed time. At this signal it prints its figures and ends.
    if (cpu_seconds && clock() / CLOCKS_PER_SEC >= cpu_seconds) {
        cpu_seconds = 0;
        raise(SIGUSR1);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t random = seed;
    if (!target->mutate || random_below(&random, 2))
        return LLVMFuzzerMutate(data, size, max_size);
    AUTO_BUFFER struct buffer input = {0};
    buffer_append(&input, data, size);
    target->mutate(&random, &input);
    if (!input.size || input.size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, input.data, input.size);
    return input.size;
}
