#include "query/event_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "model/syscalls.h"

// The kernel's scale: lower comes first.
enum { FIRST_FAIR_PRIORITY = 100, NICE_0_PRIORITY = 120, PRIORITY_LIMIT = 140 };

struct kind_name event_name(enum series_type type, uint16_t kind)
{
    struct kind_name name = series_kind_name(type, kind);
    if (!*name.text)
        snprintf(name.text, sizeof name.text, "%s", event_types[type].name);
    return name;
}

struct quantity event_priority(uint64_t value)
{
    struct quantity text = {""};
    int priority = value && value <= PRIORITY_LIMIT ? (int)value - 1 : -1;
    if (priority >= FIRST_FAIR_PRIORITY)
        snprintf(text.text, sizeof text.text, "nice %d", priority - NICE_0_PRIORITY);
    else if (priority >= 0)
        snprintf(text.text, sizeof text.text, "real-time %d", FIRST_FAIR_PRIORITY - 1 - priority);
    return text;
}

static void append_peer(const struct profile *profile, const struct span_row *span,
                        const char *relation, struct buffer *text)
{
    const struct thread *peer = &profile->threads[span->peer];
    if (span->peer)
        buffer_format(text, "%s %s (%u)", relation, peer->name, peer->tid);
    else if (span->detail)
        buffer_format(text, "%s %s", relation, intern_text(&profile->details, span->detail));
}

// "blocked in read", from the marker that ends a stack.
static void append_state(const struct profile *profile, stack_id stack, struct buffer *text)
{
    const struct names *names = &profile->names;
    frame_id frame = profile->nodes[profile->stacks[stack]].frame;
    if (profile->modules[profile->frames[frame].module].kind != MODULE_MARKERS)
        return;
    function_id marker = names->locations[names->frame_locations[frame]].function;
    const char *inside = strstr(names_text(names, names->functions[marker].name), " in ");
    if (inside)
        buffer_format(text, "%.*s", (int)strcspn(inside + 1, "]"), inside + 1);
}

static void append_switch(const struct profile *profile, const struct span_row *span,
                          const char *relation, struct buffer *text)
{
    size_t start = text->size;
    append_state(profile, span->stack, text);
    if (text->size > start && (span->peer || span->detail))
        buffer_append_string(text, ", ");
    append_peer(profile, span, relation, text);
}

void event_append_details(const struct profile *profile, struct event_place place,
                          struct buffer *text)
{
    struct span_row span = series_row(place.series, place.row);
    switch (place.series->type) {
    case SERIES_SYSCALLS:
        syscall_append_arguments(intern_get(&profile->details, span.detail), text);
        buffer_append_string(text, syscall_signature(span.kind % SPAN_UNFINISHED) ? "" : "…");
        break;
    case SERIES_FAULTS:
        buffer_format(text, "at %#" PRIx64, span.value);
        break;
    case SERIES_RUNS:
        append_switch(profile, &span, "gave way to", text);
        break;
    case SERIES_WAITS:
        append_switch(profile, &span, span.kind == WAIT_UNBORN ? "started by" : "woken by", text);
        break;
    case SERIES_GAPS:
        buffer_format(text, "%s lost", quantity_of(span.value, "event").text);
        break;
    case SERIES_COUNTED:
        if (span.value != 1)
            buffer_format(
                text, "stands for %s",
                (place.series->counting.is_time ? quantity_duration : quantity_count)(span.value)
                    .text);
        break;
    default:
        buffer_append_string(text, intern_text(&profile->details, span.detail));
    }
}

void event_append_result(struct event_place place, struct buffer *text)
{
    const struct series *series = place.series;
    if (series->type == SERIES_SYSCALLS && !(series->kind[place.row] & SPAN_UNFINISHED))
        syscall_append_result(series->kind[place.row], series->value[place.row], text);
}

static bool is_plumbing(const struct module *module)
{
    static const char *const libraries[] = {"libc.so", "libc-", "libpthread", "libstdc++",
                                            "libc++"};
    for (size_t i = 0; module->kind == MODULE_FILE && i < COUNT_OF(libraries); i++)
        if (text_starts_with(module_name(module), libraries[i]))
            return true;
    return module->kind == MODULE_KERNEL || module->kind == MODULE_VDSO ||
           module->kind == MODULE_NONE;
}

call_id event_blame(const struct profile_index *index, const struct call_table *calls, call_id leaf)
{
    call_id innermost = 0;
    for (call_id call = leaf; call; call = calls->parent[call]) {
        const struct module *module =
            &index->profile->modules[index->by_module.of_site[calls->site[call]]];
        if (module->kind == MODULE_MARKERS && calls->parent[call])
            continue;
        if (!is_plumbing(module))
            return call;
        innermost = innermost ? innermost : call;
    }
    return innermost;
}

const char *event_function(const struct profile_index *index, stack_id stack)
{
    call_id call = event_blame(index, &index->calls, index->calls.leaf[stack]);
    return call ? index->function_names[index->by_function.of_site[index->calls.site[call]]] : NULL;
}
