#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"
#include "capture/events/catalog.h"
#include "cli/command.h"
#include "cli/console.h"

enum { STATE_WIDTH = 11, WIDEST_NAME = 36 };

static void write_entry(const struct event_entry *entry, size_t name_width,
                        struct terminal terminal)
{
    const char *state = entry->refusal ? "no" : entry->is_user_only ? "user only" : "yes";
    AUTO_BUFFER struct buffer name = {0};
    text_append_printable(&name, entry->name);
    printf("%s%-*s%s%s", render_colour(terminal, entry->refusal ? COLOUR_DIM : COLOUR_GOOD),
           STATE_WIDTH, state, render_colour(terminal, COLOUR_PLAIN), buffer_text(&name));
    size_t indent = STATE_WIDTH + name_width + 2;
    if (name.size > name_width && *entry->description)
        printf("\n%*s", (int)indent, "");
    else if (*entry->description)
        printf("%*s", (int)(name_width + 2 - name.size), "");
    render_paragraph(entry->description, indent, indent, terminal, stdout);
}

// Once for each reason, however many events share it.
static void write_reasons(const struct event_entry *entries, struct terminal terminal)
{
    AUTO_ARRAY const char **told = NULL;
    array_each (entry, entries) {
        bool is_new = entry->refusal;
        array_each (cause, told)
            is_new = is_new && strcmp(*cause, entry->refusal->cause) != 0;
        if (!is_new)
            continue;
        const struct error *refusal = entry->refusal;
        size_t count = 0;
        array_each (other, entries)
            count += other->refusal && strcmp(other->refusal->cause, refusal->cause) == 0;
        AUTO_FREE char *others = memory_format(" and %s more", quantity_count(count - 1).text);
        AUTO_FREE char *text =
            memory_format("%s%s: %s.%s%s", entry->name, count > 1 ? others : "", refusal->cause,
                          refusal->remedy ? " " : "", refusal->remedy ? refusal->remedy : "");
        printf("%s%-*s", told ? "" : "\n", STATE_WIDTH, told ? "" : "Why not");
        render_paragraph(text, STATE_WIDTH, STATE_WIDTH, terminal, stdout);
        arrput(told, refusal->cause);
    }
}

static void write_text(const struct event_entry *entries, const char *words,
                       const struct notice *notices)
{
    struct terminal terminal = console_terminal(stdout);
    size_t name_width = strlen("event"), hidden_count = 0;
    AUTO_ARRAY struct event_entry *shown = NULL;
    array_each (entry, entries) {
        if (!*words && (entry->source == SOURCE_TRACEPOINT || entry->source == SOURCE_LIBPFM)) {
            hidden_count++;
            continue;
        }
        arrput(shown, *entry);
        if (strlen(entry->name) <= WIDEST_NAME)
            name_width = MAXIMUM(name_width, strlen(entry->name));
    }
    if (shown)
        printf("%s%-*s%-*s  what it counts%s\n", render_colour(terminal, COLOUR_DIM), STATE_WIDTH,
               "works", (int)name_width, "event", render_colour(terminal, COLOUR_PLAIN));
    else
        puts("No event has that in its name or description.");
    array_each (entry, shown)
        if (!entry->refusal)
            write_entry(entry, name_width, terminal);
    array_each (entry, shown)
        if (entry->refusal)
            write_entry(entry, name_width, terminal);
    write_reasons(shown, terminal);
    if (hidden_count)
        printf("\n%s more: `dogfish events libpfm4`, `dogfish events tracepoint`, or any word.\n",
               quantity_count(hidden_count).text);
    render_notices_text(notices, terminal, stdout);
}

static void write_json(const struct event_entry *entries, const struct notice *notices)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_open(&json, "rows", '[');
    array_each (entry, entries) {
        json_open(&json, NULL, '{');
        json_text(&json, "name", entry->name);
        json_text(&json, "description", entry->description);
        json_text(&json, "source", event_source_name(entry->source));
        json_flag(&json, "available", !entry->refusal);
        json_flag(&json, "user_only", entry->is_user_only);
        json_text(&json, "reason", entry->refusal ? entry->refusal->cause : NULL);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    render_notices_json(notices, &json);
    json_close(&json, '}');
    puts(buffer_text(&text));
}

static struct notice *find_gaps(struct event_catalog *catalog)
{
    struct notice *notices = NULL;
    if (!event_catalog_has_tracepoints(catalog))
        notices_add(&notices, "no-tracepoints",
                    memory_copy_string("Tracepoints were not searched: tracefs cannot be read."),
                    memory_copy_string("Run dogfish with sudo."));
    const char *gap = event_catalog_libpfm_gap();
    if (gap)
        notices_add(&notices, "no-libpfm",
                    memory_format("The processor's own names were not searched: %s.", gap),
                    memory_copy_string("Codes from its manual work, as in cpu/event=0xc0/."));
    return notices;
}

// No list can hold them, as each is named by its address.
static void note_watchpoints(const char *words, struct notice **notices)
{
    if (!*words || strcasestr(words, "watch") || strcasestr(words, "break") ||
        strcasestr(words, "mem:"))
        notices_add(
            notices, "watchpoints",
            memory_copy_string("Watchpoints and breakpoints are not listed: they are written "
                               "mem:ADDRESS[/LENGTH][:w|rw|x]."),
            memory_copy_string(
                "`dogfish record -e mem:NAME:w` also finds a global variable by its name."));
}

static int run(char **arguments)
{
    bool wants_json = false;
    AUTO_ARRAY char **words = NULL;
    struct error *error = command_parse(&events_command, arguments, &wants_json, &words);
    if (error)
        return console_finish(error);
    AUTO_BUFFER struct buffer joined = {0};
    for (char **word = words; *word; word++)
        buffer_format(&joined, "%s%s", joined.size ? " " : "", *word);

    CLEANUP(event_catalog_release) struct event_catalog *catalog = event_catalog_open(NULL);
    CLEANUP(event_entries_free)
    struct event_entry *entries = event_catalog_search(catalog, buffer_text(&joined));
    event_catalog_try(catalog, entries);
    CLEANUP(notices_free) struct notice *notices = find_gaps(catalog);
    note_watchpoints(buffer_text(&joined), &notices);
    if (wants_json)
        write_json(entries, notices);
    else
        write_text(entries, buffer_text(&joined), notices);
    return console_finish(NULL);
}

const struct command events_command = {
    .name = "events",
    .summary = "Search the events that can be counted, and show which work here",
    .usage = "[WORD...] [--format json]",
    .groups = {{"Options", text_or_json_options}},
    .examples = "  dogfish events\n"
                "  dogfish events tlb miss\n"
                "  sudo dogfish events sched: --format json\n",
    .run = run,
};
