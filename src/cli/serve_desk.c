#include "cli/serve_desk.h"

#include "base/array.h"
#include "base/parse.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/console.h"
#include "remote/wire.h"

const struct served_desk *served_desk;

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

void serve_desk_complete(struct record_settings *settings)
{
    const struct order *order = served_desk->order;
    preset_file_parse(
        order->preset_name, unless_empty(order->preset_path),
        (struct bytes){(const uint8_t *)order->preset_text, strlen(order->preset_text)},
        &settings->preset);
    settings->options.output_path = served_desk->output_path;
    settings->options.desk = (struct desk_facts){
        unless_empty(order->desk_id),   order->host_label,     unless_empty(order->job_id),
        unless_empty(order->job_hosts), order->desk_offset_ns, order->desk_error_ns};
}

void serve_desk_post(struct recorder_status status)
{
    if (!served_desk)
        return;
    served_desk->post->status = status;
    served_desk->post->has_begun = true;
}

// An agent_recorder.
static int record(const struct order *order, const char *output_path, struct agent_post *post)
{
    static struct served_desk desk;
    desk = (struct served_desk){order, output_path, post};
    served_desk = &desk;
    AUTO_ARRAY char **arguments = NULL;
    array_each (argument, order->arguments)
        arrput(arguments, *argument);
    arrput(arguments, NULL);
    return record_command.run(arguments);
}

int serve_desk(char **arguments)
{
    if (!arguments[0]) {
        printf(WIRE_VERSION_FORMAT "\n", dogfish_version);
        return console_finish(NULL);
    }
    uint64_t silence_ns;
    if (!arguments[1] || !parse_unsigned(arguments[1], UINT64_MAX, &silence_ns))
        return console_finish(error_usage(BOOTSTRAP_FLAG " is for `dogfish record --host` to run"));
    return console_finish(agent_serve(arguments[0], silence_ns, record));
}
