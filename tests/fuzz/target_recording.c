// The rows of every kind of chunk, in each version of the format, and the reports on them.
#include "examine.h"
#include "loose_recording.h"

static void run(struct bytes input)
{
    AUTO_BUFFER struct buffer file = loose_to_file(input);
    CLEANUP(recording_close) struct recording recording;
    if (examine_open(buffer_bytes(&file), &examine_warily, &recording))
        examine(&recording, input);
}

static void add_seed(struct bytes file)
{
    AUTO_BUFFER struct buffer loose = loose_from_file(file);
    fuzz_add_seed(buffer_bytes(&loose));
}

static void make_seeds(void)
{
    loose_each_example(add_seed);
}

const struct fuzz_target fuzz_recording = {run,      make_seeds, loose_words,
                                           24 << 10, 200,        loose_mutate};
