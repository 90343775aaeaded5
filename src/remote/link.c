#include "remote/link.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"

enum { LONGEST_LINE = 4096, PARTING_MS = 1000, PREPARING_PATIENCE = 8 };

struct error *link_init(struct link *link, const char *host, struct link_setting *setting,
                        const char *path, const char *title)
{
    *link = (struct link){host, setting, .ssh = {0, -1, -1, -1}, .file.output.descriptor = -1};
    uint64_t number = clock_now_ns();
    getentropy(&number, sizeof number);
    snprintf(link->token, sizeof link->token, "%016" PRIx64, number);
    TRY(arrival_open(path, title, &link->recording));
    link->copy_stem = memory_copy_string(link->recording.output.path);
    return NULL;
}

void link_deinit(struct link *link)
{
    ssh_end(&link->ssh, 0);
    struct queue *queues[] = {&link->to_host, &link->from_host, &link->ssh_errors, &link->words};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queue_deinit(queues[i]);
    for (size_t i = 0; i < LINK_STREAM_COUNT; i++)
        queue_deinit(&link->streams[i]);
    buffer_deinit(&link->login_errors);
    arrival_close(&link->file);
    arrival_close(&link->recording);
    free(link->copy_stem);
    free(link->far_copy);
    free(link->last_copy);
}

void link_tell(const struct link *link, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = memory_format_list(format, arguments);
    va_end(arguments);
    AUTO_FREE char *line = memory_format("[%s] %s", link->host, text);
    link->setting->tell(link->setting->context, line);
}

char *link_take_line(struct queue *queue, bool is_last)
{
    struct bytes bytes = queue_bytes(queue);
    const uint8_t *end = memchr(bytes.data, '\n', MINIMUM(bytes.size, 2 * (size_t)LONGEST_LINE));
    if (!end && bytes.size < (is_last ? 1 : 2 * (size_t)LONGEST_LINE))
        return NULL;
    // Half of an overlong line stays, so that a token at its end is not cut in two.
    size_t size = end ? (size_t)(end - bytes.data) : MINIMUM(bytes.size, (size_t)LONGEST_LINE);
    queue_drop(queue, size + (end != NULL));
    char *line = memory_copy_text(bytes.data, size - (size && bytes.data[size - 1] == '\r'));
    for (size_t i = 0; i + 1 < size; i++)
        if (!line[i])
            line[i] = ' ';
    return line;
}

static void hear_ssh(struct link *link, bool is_last)
{
    if (link->ssh.errors >= 0 && queue_read(&link->ssh_errors, link->ssh.errors) < 0)
        file_close(&link->ssh.errors);
    for (char *line; (line = link_take_line(&link->ssh_errors, is_last)); free(line)) {
        if (link->login_errors.size > LONGEST_LINE)
            link->login_errors.size = 0;
        buffer_format(&link->login_errors, "%s\n", line);
        link_tell(link, "%s", line);
    }
}

void link_end(struct link *link, struct error *error)
{
    hear_ssh(link, true);
    ssh_end(&link->ssh, error || !link->is_recorded ? 0 : PARTING_MS);
    link->stage = LINK_OVER;
    link->has_failed |= error != NULL;
    link->status.is_sampling = false;
    if (error)
        link->setting->report(link->setting->context, error);
}

void link_log_in(struct link *link)
{
    struct error *error = ssh_start(link->host, BOOTSTRAP_COMMAND, &link->ssh);
    AUTO_FREE char *script = bootstrap_first_script(link->token, link->setting->silence_ns);
    buffer_append_string(&link->to_host.buffer, script);
    link->stage = LINK_LOGGING_IN;
    if (error)
        link_end(link, error);
}

void link_ask_time(struct link *link)
{
    wire_put(&link->to_host, WIRE_CLOCK, (struct bytes){0});
    link->asked_ns = clock_now_ns();
    queue_write(&link->to_host, link->ssh.input, SIZE_MAX);
}

void link_time(struct link *link)
{
    link->stage = LINK_TIMING;
    link->timing_since_ns = clock_now_ns();
    link_ask_time(link);
}

void link_order(struct link *link, struct order order)
{
    order.host_label = (char *)link->host;
    order.desk_offset_ns = link->clock_offset_ns;
    order.desk_error_ns = link->shortest_trip_ns / 2 + 1;
    AUTO_BUFFER struct buffer payload = {0};
    order_encode(&order, &payload);
    wire_put(&link->to_host, WIRE_ORDER, buffer_bytes(&payload));
    queue_write(&link->to_host, link->ssh.input, SIZE_MAX);
    link->is_flight = order.is_flight;
    link->stage = LINK_RUNNING;
}

void link_list_waits(const struct link *link, struct pollfd waits[LINK_WAIT_COUNT])
{
    waits[0] = wire_wait_for(link->ssh.input, POLLOUT, queue_bytes(&link->to_host).size);
    waits[1] = (struct pollfd){link->ssh.output, POLLIN};
    waits[2] = (struct pollfd){link->ssh.errors, POLLIN};
}

static struct error *explain_drop(const struct link *link, const char *why)
{
    struct error *error = error_new("the link to %s dropped: %s", link->host, why);
    if (link->stage < LINK_RUNNING)
        return error_advise(error, "Nothing was started there. Check the network, and try again.");
    return error_advise(error, "%s What dogfish started there ends by itself.",
                        link->is_recorded                   ? "The recording is whole."
                        : arrival_is_kept(&link->recording) ? "The recording is cut short."
                                                            : "Nothing has arrived.");
}

static struct error *explain_end(struct link *link)
{
    // Its last words may follow the end of its output.
    poll(&(struct pollfd){link->ssh.errors, POLLIN}, 1, link->ssh.errors < 0 ? 0 : PARTING_MS / 10);
    hear_ssh(link, true);
    int status = ssh_end(&link->ssh, PARTING_MS);
    if (link->stage == LINK_LOGGING_IN)
        return ssh_explain(link->host, status, buffer_text(&link->login_errors));
    return explain_drop(link, WIFSIGNALED(status) ? "ssh was killed" : "ssh ended");
}

static struct error *exchange(struct link *link)
{
    hear_ssh(link, false);
    ssize_t count = queue_read(&link->from_host, link->ssh.output);
    uint64_t now_ns = clock_now_ns();
    if (count > 0)
        link->heard_ns = now_ns;
    TRY(link->stage < LINK_SERVED ? link_hear_greeting(link) : NULL);
    TRY(link->stage >= LINK_SERVED ? link_hear_frames(link) : NULL);
    if (link->stage == LINK_OVER)
        return NULL;
    if (count < 0)
        return explain_end(link);
    if (link->stage >= LINK_SERVED && now_ns - link->beaten_ns >= WIRE_BEAT_NS) {
        wire_put(&link->to_host, WIRE_BEAT, (struct bytes){0});
        link->beaten_ns = now_ns;
    }
    count = queue_write(&link->to_host, link->ssh.input, SIZE_MAX);
    // What it has sent is still to be read.
    if (count < 0)
        queue_deinit(&link->to_host);
    // While the recorder is on its way, the host says nothing.
    bool is_preparing = link->stage == LINK_PREPARING;
    if (is_preparing && count > 0)
        link->heard_ns = now_ns;
    uint64_t patience_ns = link->setting->silence_ns * (is_preparing ? PREPARING_PATIENCE : 1);
    if (link->stage == LINK_LOGGING_IN || now_ns - link->heard_ns <= patience_ns)
        return NULL;
    AUTO_FREE char *why = memory_format("nothing came for %s", quantity_duration(patience_ns).text);
    return explain_drop(link, why);
}

void link_step(struct link *link)
{
    struct error *error =
        link->stage == LINK_IDLE || link->stage == LINK_OVER ? NULL : exchange(link);
    if (error)
        link_end(link, error);
}
