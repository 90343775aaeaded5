// Runs that are folded into one profile, against the same runs kept apart; and files of parts.
#include "model/absorb.h"
#include "model/markers.h"
#include "random_fixture.h"
#include "store_fixture.h"

enum { MOST_PARTS = 4, ROUNDS = 12 };

// A fixture numbers addresses as it meets them, where a real frame has the same in every run.
static void settle_addresses(struct profile *profile)
{
    const struct names *names = &profile->names;
    for (frame_id id = 1; id < arrlenu(profile->frames); id++) {
        uint64_t address = 0;
        for (location_id at = names->frame_locations[id]; at;
             at = names->locations[at].inlined_at) {
            struct location place = names->locations[at];
            for (const char *c = names_text(names, names->functions[place.function].name); *c; c++)
                address = address * 131 + (uint8_t)*c;
            address = address * 131 + place.line;
        }
        if (profile->frames[id].address != MARKER_UNSAMPLED)
            profile->frames[id].address = address;
    }
}

struct folding {
    struct fixture parts[MOST_PARTS];
    size_t count;
    struct fixture sum;
};

static void fold(struct folding *folding, part_maker *make, uint64_t seed)
{
    *folding = (struct folding){.count = 1 + random_below(&seed, MOST_PARTS)};
    struct profile *sum = &folding->sum.profile;
    profile_init(sum);
    CLEANUP(absorber_deinit) struct absorber absorber;
    absorber_init(&absorber, sum);
    for (size_t i = 0; i < folding->count; i++) {
        make(&folding->parts[i], random_next(&seed));
        settle_addresses(&folding->parts[i].profile);
        struct repeat place;
        assert_ok(profile_absorb(&absorber, &folding->parts[i].profile, &place));
        assert_int_equal(place.start_ns, i ? arrlast(sum->repeats).end_ns : 0);
        arrput(sum->repeats, place);
    }
}

static void folding_deinit(struct folding *folding)
{
    for (size_t i = 0; i < folding->count; i++)
        fixture_deinit(&folding->parts[i]);
    fixture_deinit(&folding->sum);
}

// Each run of the sum must give what its part does, and all of them the total, or the highest peak.
static void check_query(struct folding *folding, const char *query)
{
    uint64_t total = 0;
    AUTO_BUFFER struct buffer totals = {0};
    for (size_t i = 0; i < folding->count; i++) {
        AUTO_FREE char *narrowed = memory_format("%s --run=%zu", query, i + 1);
        assert_string_equal(fixture_folded(&folding->sum, narrowed),
                            fixture_folded(&folding->parts[i], query));
        uint64_t own = folding->parts[i].analysis.total;
        total = strstr(query, "peak") ? MAXIMUM(total, own) : total + own;
        buffer_format(&totals, "%llu\n", (unsigned long long)own);
    }
    assert_ok(fixture_query(&folding->sum, query));
    assert_int_equal(folding->sum.analysis.total, total);
    assert_string_equal(trace_rows(&folding->sum, "runs", (struct view_request){0}, "total"),
                        buffer_text(&totals));
}

static void check_view(struct folding *folding, const char *view, const char *keys)
{
    for (size_t i = 0; i < folding->count; i++) {
        AUTO_FREE char *query = memory_format("--run=%zu", i + 1);
        assert_ok(fixture_query(&folding->sum, query));
        assert_ok(fixture_query(&folding->parts[i], ""));
        struct view_request request = {0};
        AUTO_FREE char *folded = sort_lines(trace_rows(&folding->sum, view, request, keys));
        AUTO_FREE char *apart = sort_lines(trace_rows(&folding->parts[i], view, request, keys));
        assert_string_equal(folded, apart);
    }
}

TEST(each_run_answers_as_it_did_alone)
{
    static const struct {
        part_maker *make;
        const char *queries[5];
        const char *view;
        const char *keys;
    } kinds[] = {
        {make_samples,
         {"", "--cpu=1", "--thread=worker --collapse-recursion", "--charge=a"},
         "threads",
         "name tid self cpu_ns"},
        {make_counted, {"--metric=cycles", "--metric=samples"}, "lines", "name line self"},
        {make_trace,
         {"--metric=wall-ns", "--metric=syscall-ns", "--metric=faults --process=app"},
         "scheduler",
         "name runs running_ns blocked_ns ready_ns"},
        {make_heap,
         {"--metric=alloc-bytes", "--metric=peak-bytes", "--metric=leaked-bytes", "--metric=frees",
          "--metric=live-bytes"},
         "heaps",
         "name peak_bytes leaked_bytes"},
        {make_zones, {"", "--no-zone"}, "zones", "name count total_ns self_ns max_ns"},
    };
    for (uint64_t round = 0; round < ROUNDS * COUNT_OF(kinds); round++) {
        CLEANUP(folding_deinit) struct folding folding;
        size_t kind = round % COUNT_OF(kinds);
        fold(&folding, kinds[kind].make, round);
        for (size_t i = 0; i < COUNT_OF(kinds->queries) && kinds[kind].queries[i]; i++)
            check_query(&folding, kinds[kind].queries[i]);
        check_view(&folding, kinds[kind].view, kinds[kind].keys);
    }
}

TEST(no_frame_of_a_program_spans_two_runs)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        CLEANUP(folding_deinit) struct folding folding;
        fold(&folding, make_zones, round);
        size_t count = 0;
        for (size_t i = 0; i < folding.count; i++) {
            assert_ok(fixture_query(&folding.parts[i], ""));
            count += arrlenu(folding.parts[i].profile.zones.laps);
        }
        assert_ok(fixture_query(&folding.sum, ""));
        assert_int_equal(arrlenu(folding.sum.profile.zones.laps), count);
    }
}

TEST(what_runs_share_is_kept_once_and_counts_add_up)
{
    AUTO_BUFFER struct buffer file = example_file();
    AUTO_PROFILE struct profile part;
    assert_ok(load(buffer_bytes(&file), &part));
    part.run.lost = 2;
    arrput(part.call_entries, ((struct call_entry){1}));
    arrput(part.call_counts, ((struct call_count){0, 2, 7}));
    access_table_add(&part.accesses, (struct access_summary){0x1000, 1, .samples = 4});
    access_table_add(&part.accesses, (struct access_summary){0x1000, 1, .samples = 8});
    AUTO_PROFILE struct profile sum;
    profile_init(&sum);
    CLEANUP(absorber_deinit) struct absorber absorber;
    absorber_init(&absorber, &sum);
    struct repeat place;
    for (int i = 0; i < 3; i++)
        assert_ok(profile_absorb(&absorber, &part, &place));
    assert_same_rows(sum.nodes, part.nodes);
    assert_same_rows(sum.stacks, part.stacks);
    assert_same_rows(sum.names.frame_locations, part.names.frame_locations);
    assert_same_rows(sum.call_entries, part.call_entries);
    assert_int_equal(arrlenu(sum.modules), arrlenu(part.modules));
    assert_int_equal(arrlenu(sum.names.codes), 1);
    assert_memory_equal(sum.names.codes->bytes, machine_code, sum.names.codes->size);
    assert_int_equal(arrlenu(sum.names.sources), 1);
    assert_int_equal(profile_sample_count(&sum), 3 * SAMPLES);
    assert_int_equal(sum.run.lost, 6);
    assert_int_equal(sum.run.cpu_count, part.run.cpu_count);
    assert_int_equal(access_table_find(&sum.accesses, 1, 0x1000)->samples, 24);
    assert_int_equal(place.first_call_count, 2);
    assert_int_equal(place.end_call_count, 3);

    part.series->period_ns /= 2;
    assert_error(profile_absorb(&absorber, &part, &place), "different rates");
    part.series->period_ns *= 2;
    arrput(part.pauses, ((struct pause){1, 2}));
    assert_error(profile_absorb(&absorber, &part, &place), "paused");
    assert_int_equal(profile_sample_count(&sum), 3 * SAMPLES);
}

static void append_mark(struct buffer *file, enum part_mark mark)
{
    append_chunk(file, STORE_PART_TAG, (struct bytes){(const uint8_t[]){(uint8_t)mark, 0}, 2});
}

// `ends` gets where each run's part ends.
static struct buffer join_files(struct buffer one, size_t count, size_t *ends)
{
    struct buffer file = {0};
    struct store_file_header header = {STORE_MAGIC, STORE_PARTS_VERSION};
    buffer_append(&file, &header, sizeof header);
    for (size_t i = 0; i <= count; i++) {
        append_mark(&file, i < count ? PART_BEGINS_RUN : PART_BEGINS_NAMES);
        if (i < count)
            buffer_append(&file, one.data + HEADER_BYTES, one.size - HEADER_BYTES);
        append_mark(&file, PART_ENDS);
        if (i < count)
            ends[i] = file.size;
    }
    return file;
}

TEST(a_file_that_is_cut_opens_with_its_whole_runs)
{
    AUTO_BUFFER struct buffer one = example_file();
    size_t ends[3];
    AUTO_BUFFER struct buffer file = join_files(one, COUNT_OF(ends), ends);
    AUTO_ARRAY size_t *chunks = find_chunks(&file);
    for (size_t i = 1; i < 2 * arrlenu(chunks); i++) {
        size_t size = chunks[i / 2] - (i + 1) % 2;
        size_t whole = (size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]);
        AUTO_PROFILE struct profile profile;
        assert_ok(load((struct bytes){file.data, size}, &profile));
        assert_null(profile.damage);
        assert_int_equal(arrlenu(profile.repeats), whole);
        assert_int_equal(profile.run.complete, size == file.size);
        if (whole)
            assert_int_equal(profile_sample_count(&profile), whole * SAMPLES);
    }
}

TEST(marks_out_of_order_are_damage)
{
    AUTO_BUFFER struct buffer one = example_file();
    size_t end;
    for (int mark = PART_BEGINS_RUN; mark <= PART_ENDS + 1; mark++) {
        AUTO_BUFFER struct buffer file = join_files(one, 1, &end);
        append_mark(&file, (enum part_mark)mark);
        AUTO_PROFILE struct profile profile;
        assert_ok(load(buffer_bytes(&file), &profile));
        assert_non_null(profile.damage);
        assert_int_equal(profile_sample_count(&profile), SAMPLES);
    }
}

TEST(mutated_parts_are_survived)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_FREE char *events = trace_random(1);
    AUTO_BUFFER struct buffer one = write_batches(&fixture, events, batches, 1);
    size_t ends[2];
    AUTO_BUFFER struct buffer file = join_files(one, COUNT_OF(ends), ends);
    assert_true(mutate_rows(file, 40) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_answers_as_it_did_alone),
        cmocka_unit_test(no_frame_of_a_program_spans_two_runs),
        cmocka_unit_test(what_runs_share_is_kept_once_and_counts_add_up),
        cmocka_unit_test(a_file_that_is_cut_opens_with_its_whole_runs),
        cmocka_unit_test(marks_out_of_order_are_damage),
        cmocka_unit_test(mutated_parts_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
