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

const struct fuzz_target fuzz_recording = {run, loose_add_seeds, loose_words, 16 << 10,
                                           200, loose_mutate};
