#include "diff_fixture.h"

static void add_run(struct fixture *fixture, const char *stacks)
{
    struct profile *profile = &fixture->profile;
    uint64_t first = fixture->sample_count;
    thread_id thread = (thread_id)arrlenu(profile->threads);
    arrput(profile->threads, ((struct thread){1, 200 + thread, memory_copy_string("main")}));
    fixture_add(fixture, stacks);
    for (uint64_t row = first; row < fixture->sample_count; row++)
        profile->series->thread[row] = thread;
    uint64_t start_ns = first * FIXTURE_PERIOD_NS, end_ns = profile->run.elapsed_ns;
    arrput(profile->repeats,
           ((struct repeat){start_ns, end_ns, thread, thread + 1, .elapsed_ns = end_ns - start_ns,
                            .is_timed = true, .cpu_ns = end_ns - start_ns}));
}

struct fixture *diff_fixture_add(struct diff_fixture *diff, const char *stacks)
{
    assert_true(diff->count < DIFF_FIXTURE_SIDES);
    struct fixture *fixture = &diff->sides[diff->count++];
    bool has_runs = strstr(stacks, "--\n");
    fixture_init(fixture, has_runs ? "" : stacks);
    for (const char *at = stacks; has_runs && *at;) {
        const char *end = strstr(at, "--\n");
        AUTO_FREE char *run = memory_copy_text(at, end ? (size_t)(end - at) : strlen(at));
        add_run(fixture, run);
        at += strlen(run) + (end ? strlen("--\n") : 0);
    }
    return fixture;
}

const struct comparison *diff_fixture_compare(struct diff_fixture *diff, const char *options)
{
    static const char *const labels[DIFF_FIXTURE_SIDES] = {"a", "b", "c", "d", "e", "f"};
    const struct analysis *analyses[DIFF_FIXTURE_SIDES];
    comparison_deinit(&diff->comparison);
    for (size_t i = 0; i < diff->count; i++) {
        assert_ok(fixture_query(&diff->sides[i], options));
        analyses[i] = &diff->sides[i].analysis;
    }
    assert_ok(comparison_init(&diff->comparison, analyses, diff->count, 0));
    diff->request = (struct diff_request){
        &diff->comparison, labels,
        gate_choose_subject(&diff->comparison, diff->sides->query.metric, false)};
    return &diff->comparison;
}

const struct comparison *diff_fixture_pair(struct diff_fixture *diff, const char *before,
                                           const char *after)
{
    diff_fixture_add(diff, before);
    diff_fixture_add(diff, after);
    return diff_fixture_compare(diff, "");
}

const struct compared_function *diff_fixture_row(const struct diff_fixture *diff, const char *label)
{
    array_each (row, diff->comparison.functions)
        if (strcmp(row->function->label, label) == 0)
            return row;
    return NULL;
}

enum gate_outcome diff_fixture_gate(struct diff_fixture *diff, double percent)
{
    diff->gate = gate_judge(&diff->comparison, diff->request.subject, percent / 100);
    diff->request.gate = &diff->gate;
    return diff->gate.outcome;
}

const char *diff_fixture_write(struct diff_fixture *diff, const char *view, const char *format)
{
    const struct diff_view *chosen = diff_views;
    const struct diff_format *writer = diff_formats;
    while (strcmp(chosen->name, view) != 0)
        chosen++;
    while (strcmp(writer->name, format) != 0)
        writer++;
    diff->request.is_for_people = writer->is_for_people;
    CLEANUP(table_deinit) struct table table = {0};
    assert_ok(chosen->build(&diff->request, &table));
    CLEANUP(notices_free) struct notice *notices = diff_notices(&diff->request);
    size_t size;
    free(diff->text);
    FILE *out = open_memstream(&diff->text, &size);
    writer->write(&(struct diff_report){&diff->request, chosen, &table, notices},
                  (struct terminal){0}, out);
    assert_int_equal(fclose(out), 0);
    return diff->text;
}

void diff_fixture_deinit(struct diff_fixture *diff)
{
    free(diff->text);
    comparison_deinit(&diff->comparison);
    for (size_t i = 0; i < diff->count; i++)
        fixture_deinit(&diff->sides[i]);
}
