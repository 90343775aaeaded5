#include "capture/bandwidth.h"

#include "base/quantity.h"
#include "capture/machine.h"
#include "cli/command.h"
#include "cli/console.h"
#include "store/peak_cache.h"

static uint64_t peak_of(const struct bandwidth *bandwidth)
{
    return MAXIMUM(bandwidth->read_bytes_per_second, bandwidth->copy_bytes_per_second);
}

// `path` is NULL if it was not kept.
static void write_text(const struct bandwidth *bandwidth, const char *path)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text,
                  "This machine's memory peaks at %s/s: %s/s reading and %s/s copying, with %s "
                  "over %s.",
                  quantity_bytes(peak_of(bandwidth)).text,
                  quantity_bytes(bandwidth->read_bytes_per_second).text,
                  quantity_bytes(bandwidth->copy_bytes_per_second).text,
                  quantity_of(bandwidth->thread_count, "thread").text,
                  quantity_bytes(bandwidth->buffer_bytes).text);
    if (path)
        buffer_format(
            &text,
            " That is kept in %s, and the counter spreadsheet sets memory traffic against "
            "it. If the machine was busy, measure again.",
            path);
    render_paragraph(buffer_text(&text), 0, 0, console_terminal(stdout), stdout);
}

static void write_json(const struct bandwidth *bandwidth, const char *path)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_number(&json, "peak_bytes_per_second", peak_of(bandwidth));
    json_number(&json, "read_bytes_per_second", bandwidth->read_bytes_per_second);
    json_number(&json, "copy_bytes_per_second", bandwidth->copy_bytes_per_second);
    json_number(&json, "threads", bandwidth->thread_count);
    json_number(&json, "buffer_bytes", bandwidth->buffer_bytes);
    json_text(&json, "file", path);
    printf("%s}\n", buffer_text(&text));
}

static struct error *measure(char **arguments)
{
    bool wants_json = false;
    TRY(command_parse_one(&bandwidth_command, arguments, &wants_json, NULL));
    CLEANUP(run_deinit) struct run machine = {0};
    machine_describe(&machine);
    struct bandwidth bandwidth;
    TRY(bandwidth_measure(&machine, &bandwidth));
    // A few CPUs cannot load the memory of a large machine, so theirs is not its peak.
    bool is_whole = bandwidth.thread_count >= machine.cpu_count;
    AUTO_FREE char *path = NULL;
    struct error *error =
        is_whole ? peak_cache_save(&machine, peak_of(&bandwidth), &path)
                 : error_advise(error_new("only %s of the %s may be used here, so that is not kept "
                                          "as the machine's peak",
                                          quantity_count(bandwidth.thread_count).text,
                                          quantity_of(machine.cpu_count, "CPU").text),
                                "Run it outside taskset, or the container's CPU set.");
    (wants_json ? write_json : write_text)(&bandwidth, error ? NULL : path);
    fflush(stdout);
    return error;
}

static int run(char **arguments)
{
    return console_finish(measure(arguments));
}

const struct command bandwidth_command = {
    .name = "bandwidth",
    .summary = "Measure this machine's peak memory bandwidth, and remember it",
    .usage = "[--format json]",
    .groups = {{"Options", text_or_json_options}},
    .examples = "  dogfish bandwidth\n",
    .run = run,
};
