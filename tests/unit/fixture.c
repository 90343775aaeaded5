#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/exports/export.h"
#include "query/operator_new.h"
#include "query/spans.h"

// The paths do not exist, so nothing on the machine can lend them names.
static module_id find_module(struct profile *profile, const char *name)
{
    for (module_id id = 1; id < arrlenu(profile->modules); id++)
        if (strcmp(module_name(&profile->modules[id]), name) == 0)
            return id;
    bool is_kernel = strcmp(name, "[kernel]") == 0;
    struct module module = {is_kernel      ? MODULE_KERNEL
                            : *name == '[' ? MODULE_MARKERS
                                           : MODULE_FILE,
                            memory_format("%s%s", *name == '[' ? "" : "/nonexistent/", name)};
    arrput(profile->modules, module);
    return (module_id)arrlenu(profile->modules) - 1;
}

static location_id add_location(struct profile *profile, char *text, location_id inlined_at)
{
    struct names *names = &profile->names;
    const char *library = strchr(text, '!') ? strsep(&text, "!") : NULL;
    const char *name = strsep(&text, ":");
    struct function function = {
        .name = intern_string(&names->strings, name),
        .module = find_module(profile, library ? library : "app"),
        .file = library ? 0 : intern_string(&names->strings, "/nonexistent/app.c"),
        .line = !library,
        .flags = strstr(name, "+0x") ? FUNCTION_UNNAMED
                 : library           ? 0
                                     : FUNCTION_HAS_LINES,
    };
    uint32_t line = text ? (uint32_t)strtoul(text, NULL, 10) : function.line;
    return names_intern_location(names, (struct location){names_intern_function(names, function),
                                                          function.file, line, inlined_at});
}

static frame_id add_frame(struct fixture *fixture, char *text)
{
    if (strcmp(text, "[truncated]") == 0)
        return FRAME_TRUNCATED;
    struct names *names = &fixture->profile.names;
    location_id location = 0;
    while (text)
        location = add_location(&fixture->profile, strsep(&text, ">"), location);
    module_id module = names->functions[names->locations[location].function].module;
    frame_id frame = stack_builder_frame(&fixture->builder, module, 0x1000 + 16 * location);
    if (frame == arrlenu(names->frame_locations))
        arrput(names->frame_locations, location);
    return frame;
}

unsigned long number_after(const char *text, const char *key, unsigned long fallback)
{
    const char *found = strstr(text, key);
    return found ? strtoul(found + strlen(key), NULL, 10) : fallback;
}

stack_id fixture_stack(struct fixture *fixture, const char *text)
{
    AUTO_FREE char *copy = memory_copy_string(text);
    node_id node = 0;
    for (char *frames = copy; frames;)
        node =
            stack_builder_node(&fixture->builder, node, add_frame(fixture, strsep(&frames, ";")));
    return stack_builder_stack(&fixture->builder, node);
}

static void add_line(struct fixture *fixture, char *line)
{
    stack_id stack = fixture_stack(fixture, strsep(&line, " "));
    assert_non_null(line);
    for (unsigned long left = strtoul(line, NULL, 10); left > 0; left--)
        series_add(fixture->profile.series, fixture->sample_count++ * FIXTURE_PERIOD_NS, stack,
                   (thread_id)number_after(line, "thread=", 1),
                   (uint16_t)number_after(line, "cpu=", 0));
}

void fixture_add(struct fixture *fixture, const char *stacks)
{
    AUTO_FREE char *copy = memory_copy_string(stacks);
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        add_line(fixture, line);
    struct run *run = &fixture->profile.run;
    run->elapsed_ns = run->recorded_ns = run->cpu_ns = fixture->sample_count * FIXTURE_PERIOD_NS;
}

void fixture_init(struct fixture *fixture, const char *stacks)
{
    struct profile *profile = &fixture->profile;
    *fixture = (struct fixture){.builder.profile = profile};
    profile_init(profile);
    profile->run = (struct run){.title = memory_copy_string("app"),
                                .engine = memory_copy_string("perf"),
                                .cpu_count = 4,
                                .frequency_hz = 1000,
                                .sees_kernel = true,
                                .per_cpu_timers = true,
                                .stack_copy_bytes = 65528,
                                .is_whole_run = true,
                                .complete = true};
    arrput(profile->processes, ((struct process){101, memory_copy_string("app")}));
    arrput(profile->processes, ((struct process){103, memory_copy_string("tool")}));
    arrput(profile->threads, ((struct thread){1, 101, memory_copy_string("main")}));
    arrput(profile->threads, ((struct thread){1, 102, memory_copy_string("worker")}));
    arrput(profile->threads, ((struct thread){2, 103, memory_copy_string("helper")}));
    profile_add_series(profile, "cpu-clock", FIXTURE_PERIOD_NS);
    fixture_add(fixture, stacks);
}

void fixture_deinit(struct fixture *fixture)
{
    free(fixture->text);
    table_deinit(&fixture->table);
    analysis_deinit(&fixture->analysis);
    query_deinit(&fixture->query);
    index_deinit(&fixture->index);
    stack_builder_deinit(&fixture->builder);
    profile_deinit(&fixture->profile);
}

struct error *fixture_query(struct fixture *fixture, const char *options)
{
    if (!fixture->index.profile) {
        cluster_prepare(&fixture->profile);
        spans_prepare(&fixture->profile);
        zones_prepare(&fixture->profile);
        operator_new_strip(&fixture->profile);
        TRY(index_init(&fixture->index, &fixture->profile));
    }
    analysis_deinit(&fixture->analysis);
    query_deinit(&fixture->query);
    AUTO_FREE char *copy = memory_copy_string(options);
    for (char *rest = copy, *word; (word = strtok_r(rest, " ", &rest));) {
        const char *name = strsep(&word, "=") + strlen("--");
        const struct option_row *row = query_options;
        while (row->name && strcmp(row->name, name) != 0)
            row++;
        assert_non_null(row->name);
        TRY(row->apply(&fixture->query, word));
    }
    TRY(zone_bind_query(&fixture->profile, &fixture->query));
    return analysis_init(&fixture->analysis, &fixture->index, &fixture->query);
}

function_id fixture_function(const struct fixture *fixture, const char *name)
{
    for (function_id id = 0; id < fixture->index.by_function.count; id++)
        if (strcmp(fixture->index.function_names[id], name) == 0)
            return id;
    fail_msg("there is no function %s", name);
    abort();
}

char *fixture_random_stacks(uint64_t seed)
{
    struct buffer text = {0};
    for (size_t left = 1 + random_below(&seed, 20); left > 0; left--) {
        for (size_t depth = 1 + random_below(&seed, 5); depth > 0; depth--) {
            buffer_format(&text, "%c", "abcd"[random_below(&seed, 4)]);
            buffer_format(&text, ":%zu", 1 + random_below(&seed, 2));
            buffer_append_string(&text, depth == 1 ? "" : random_below(&seed, 4) ? ";" : ">");
        }
        buffer_format(&text, " %zu", 1 + random_below(&seed, 5));
        buffer_format(&text, " thread=%zu", 1 + random_below(&seed, FIXTURE_THREADS));
        buffer_format(&text, " cpu=%zu\n", random_below(&seed, 2));
    }
    return buffer_take_text(&text);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *sort_lines(const char *text)
{
    AUTO_FREE char *copy = memory_copy_string(text);
    AUTO_ARRAY char **lines = NULL;
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        arrput(lines, line);
    array_sort(lines, compare_lines);
    struct buffer sorted = {0};
    array_each (line, lines)
        buffer_format(&sorted, "%s\n", *line);
    return buffer_take_text(&sorted);
}

const char *fixture_folded(struct fixture *fixture, const char *options)
{
    assert_ok(fixture_query(fixture, options));
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_ok(folded_export.write(&fixture->analysis, &(struct export_options){0}, out));
    assert_int_equal(fclose(out), 0);
    memory_replace_string(&fixture->text, sort_lines(text));
    return fixture->text;
}

struct error *fixture_view(struct fixture *fixture, const char *view, struct view_request request)
{
    request.analysis = &fixture->analysis;
    table_deinit(&fixture->table);
    fixture->table = (struct table){0};
    for (size_t i = 0; i < view_count; i++)
        if (strcmp(views[i].name, view) == 0)
            return view_build(&views[i], &request, &fixture->table);
    return error_new("there is no view %s", view);
}

void fixture_expect_notices(const struct fixture *fixture, const char *expected, const char *part)
{
    CLEANUP(notices_free) struct notice *notices = notices_make(&fixture->analysis);
    AUTO_BUFFER struct buffer ids = {0};
    AUTO_BUFFER struct buffer text = {0};
    array_each (notice, notices) {
        buffer_format(&ids, "%s%s", ids.size ? " " : "", notice->id);
        buffer_format(&text, "%s %s\n", notice->message, notice->remedy ? notice->remedy : "");
    }
    assert_string_equal(buffer_text(&ids), expected);
    assert_contains(buffer_text(&text), part);
}

const void *table_cell(const struct table *table, size_t row, const char *key)
{
    if (!table->columns)
        abort();
    column_each (column, table)
        if (column->key && strcmp(column->key, key) == 0)
            return (const char *)table_row(table, row) + column->offset;
    fail_msg("the table has no column %s", key);
    abort();
}

const char *fixture_rows(struct fixture *fixture, const char *view, struct view_request request)
{
    assert_ok(fixture_view(fixture, view, request));
    const struct table *table = &fixture->table;
    AUTO_BUFFER struct buffer text = {0};
    AUTO_ARRAY const char **path = NULL;
    for (size_t row = 0; row < table_row_count(table); row++) {
        size_t depth = table_row(table, row)->depth;
        assert_true(depth <= arrlenu(path));
        arrsetlen(path, depth);
        arrput(path, *(const char *const *)table_cell(table, row, "name"));
        array_each (name, path)
            buffer_format(&text, "%s%s", name == path ? "" : ";", *name);
        buffer_format(&text, " %" PRIu64 " %" PRIu64 "\n",
                      *(const uint64_t *)table_cell(table, row, "self"),
                      *(const uint64_t *)table_cell(table, row, "total"));
    }
    memory_replace_string(&fixture->text, sort_lines(buffer_text(&text)));
    return fixture->text;
}
