// Prints the milliseconds that all rules of advice take on a recording:  bench_advice FILE
#include "advice/advice.h"

#include <stdio.h>

#include "base/clock.h"
#include "formats/recording.h"

static struct error *run(const char *path)
{
    CLEANUP(recording_close) struct recording recording = {0};
    TRY(recording_open(path, &(struct open_options){0}, &recording));
    struct query query = {0};
    CLEANUP(analysis_deinit) struct analysis analysis = {0};
    TRY(analysis_init(&analysis, &recording.index, &query));
    // Only the first time is what a report pays.
    uint64_t start_ns = clock_now_ns();
    struct advice *list = advice_make(&analysis);
    printf("%.1f\n", (double)(clock_now_ns() - start_ns) / 1e6);
    advice_free(&list);
    return NULL;
}

int main(int count, char **arguments)
{
    struct error *error = count == 2 ? run(arguments[1]) : error_usage("usage: bench_advice FILE");
    if (error)
        fprintf(stderr, "%s\n", error->cause);
    error_free(error);
    return error != NULL;
}
