#include "base/array.h"
#include "base/quantity.h"
#include "cli/command.h"
#include "cli/console.h"
#include "remote/discovery.h"

struct settings {
    bool wants_json;
    uint64_t timeout_ns;
};

struct row {
    struct row_head head;
    const char *target;
    const char *services;
    const char *address;
    const char *name;
};

static const struct column columns[] = {
    COLUMN(NULL, "--host", COLUMN_PICTURE, struct row, target),
    COLUMN(NULL, "announces", COLUMN_LABEL, struct row, services),
    SPARE_COLUMN(NULL, "address", COLUMN_TEXT, struct row, address),
    COLUMN(NULL, "name", COLUMN_TEXT, struct row, name),
    {0},
};

static void write_table(const struct discovery *discovery, struct terminal terminal)
{
    CLEANUP(table_deinit) struct table table = {.columns = columns, .row_size = sizeof(struct row)};
    array_each (host, discovery->hosts) {
        const char *services = !host->has_dogfish ? "ssh"
                               : host->has_ssh    ? "dogfish, ssh"
                                                  : "dogfish";
        table_add(&table,
                  &(struct row){{0}, host->target, services, host->addresses[0], host->name});
    }
    render_table_text(&table, terminal, stdout);
    puts("");
}

static void write_text(const struct discovery *discovery, uint64_t timeout_ns)
{
    struct terminal terminal = console_terminal(stdout);
    AUTO_BUFFER struct buffer text = {0};
    if (discovery->hosts) {
        write_table(discovery, terminal);
        buffer_append_string(&text, "Anyone can announce any name, and ssh decides who gets in. "
                                    "Record on one: `dogfish record --host HOST -- COMMAND`");
    } else {
        buffer_format(&text,
                      "No machine announced ssh or dogfish within %s. `dogfish hosts --help` says "
                      "how to announce one, and --host works without that.",
                      quantity_duration(timeout_ns).text);
    }
    render_paragraph(buffer_text(&text), 0, 0, terminal, stdout);
    if (discovery->unresolved) {
        AUTO_FREE char *gap = memory_format(
            "Left out: %s whose address did not come in time. Try a longer --timeout.",
            quantity_of(discovery->unresolved, "announcement").text);
        render_paragraph(gap, 0, 0, terminal, stdout);
    }
}

static void write_json(const struct discovery *discovery)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    discovery_write_json(discovery, &json);
    json_close(&json, '}');
    puts(buffer_text(&text));
}

static int run(char **arguments)
{
    struct settings settings = {.timeout_ns = DISCOVERY_DEFAULT_NS};
    CLEANUP(discovery_deinit) struct discovery discovery = {0};
    struct error *error = command_parse_one(&hosts_command, arguments, &settings, NULL);
    error = error ? error : discovery_run(settings.timeout_ns, &discovery);
    if (!error && settings.wants_json)
        write_json(&discovery);
    else if (!error)
        write_text(&discovery, settings.timeout_ns);
    return console_finish(error);
}

static struct error *set_timeout(void *timeout_ns, const char *value)
{
    return option_seconds(value, timeout_ns);
}

static const struct option_row listening_options[] = {
    {"timeout", 0, "SECONDS", "how long to listen (default 2)", set_timeout},
    {0},
};

const struct command hosts_command = {
    .name = "hosts",
    .summary = "List the machines that announce ssh or dogfish on the local network",
    .usage = "[--timeout SECONDS] [--format json]",
    .groups = {{"Listening", listening_options, offsetof(struct settings, timeout_ns)},
               {"Output", text_or_json_options, offsetof(struct settings, wants_json)}},
    .note = "To announce a machine, install avahi-daemon there, and copy this file of dogfish's\n"
            "to its /etc/avahi/services/:\n"
            "  share/dogfish/avahi/dogfish.service (in the sources, share/avahi/)",
    .examples = "  dogfish hosts\n"
                "  dogfish hosts --timeout 5 --format json\n",
    .run = run,
};
