// The reader of trace-event JSON. The tests write ' for ".
#include "formats/foreign.h"
#include "formats/input/json_stream.h"
#include "zone_fixture.h"

#define ON(tid) "'pid':1,'tid':" #tid
#define X(name, ts, dur) "{'ph':'X','name':'" #name "'," ON(1) ",'ts':" #ts ",'dur':" #dur "},\n"
#define B(name, ts) "{'ph':'B','name':'" #name "'," ON(1) ",'ts':" #ts "},\n"
#define E(name, ts) "{'ph':'E','name':'" #name "'," ON(1) ",'ts':" #ts "},\n"
#define ASYNC(phase, name, id, ts) \
    "{'ph':'" #phase "','cat':'c','name':'" #name "','id':" #id "," ON(1) ",'ts':" #ts "},\n"

enum { MUTATIONS = 1500, RANDOM_TRACES = 40 };

static const char rich[] =
    "{'displayTimeUnit':'ns','traceEvents':[\n"
    "{'ph':'M','name':'thread_name','pid':'gpu','tid':'stream 1','args':{'name':'copy'}},\n"
    "{'ph':'X','name':'k\\u00e9\\ud83d\\udc1f\\n','cat':'cuda','pid':'gpu','tid':'stream "
    "1','ts':'1e1','dur':'0.0025'},\n"
    "{'ph':'C','name':'memory'," ON(
        1) ",'ts':11,'args':{'value':-1.5,'free':'7'}},\n"
           "{'ph':'i','name':'tick'," ON(
               1) ",'ts':12,'s':'g'},\n"
                  "{'ph':'s','name':'flow','id':1," ON(
                      1) ",'ts':12},\n"
                         "{'ph':'P','name':'Profile','id':'0x1'," ON(
                             1) ",'ts':10,'args':{'data':{'startTime':10}}},\n"
                                "{'ph':'P','name':'ProfileChunk','id':'0x1'," ON(
                                    2) ",'ts':30,'args':{'data':{'cpuProfile':{'samples':[2,3]},'"
                                       "timeDeltas':[5,-1]}}},\n"
                                       "{'ph':'P','name':'ProfileChunk','id':'0x1'," ON(
                                           2) ",'ts':20,'args':{'data':{'cpuProfile':{'nodes':["
                                              "{'id':1,'callFrame':{'functionName':'(root)'}},"
                                              "{'id':2,'parent':1,'callFrame':{'functionName':'','"
                                              "url':'a.js','lineNumber':0}},"
                                              "{'id':3,'parent':2,'callFrame':{'functionName':'f','"
                                              "url':'a.js','lineNumber':4}}],"
                                              "'samples':[2,3]},'timeDeltas':[1,2]}}},\n" B(a, 10)
                                                  E(a, 14) ASYNC(b, load, 1, 10) ASYNC(
                                                      e, load, 1,
                                                      13) "],'samples':[{'tid':1,'ts':11,'sf':2,'"
                                                          "weight':3,'name':'cycles'},{'tid':1,'ts'"
                                                          ":12,'sf':'1','name':'cycles'}],\n"
                                                          "'stackFrames':{'2':{'name':'leaf','"
                                                          "parent':1},'1':{'name':'main','category'"
                                                          ":'app'}}}";

static char *requote(const char *text)
{
    char *json = memory_copy_string(text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    return json;
}

static struct error *read_bytes(struct fixture *fixture, const void *data, size_t size)
{
    *fixture = (struct fixture){0};
    profile_init(&fixture->profile);
    return foreign_read_bytes((struct bytes){data, size}, "test", &fixture->profile);
}

static struct error *read_text(struct fixture *fixture, const char *text)
{
    AUTO_FREE char *json = requote(text);
    return read_bytes(fixture, json, strlen(json));
}

// `remark` is a part of the only one, or NULL for none.
static void expect(const char *text, const char *stacks, const char *remark)
{
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(read_text(&fixture, text));
    assert_string_equal(fixture_folded(&fixture, ""), stacks);
    assert_int_equal(arrlenu(fixture.profile.remarks), remark != NULL);
    if (remark)
        assert_contains(fixture.profile.remarks[0].message, remark);
}

static const char *zones_of(struct fixture *fixture, const char *keys)
{
    return trace_rows(fixture, "zones", (struct view_request){0}, keys);
}

TEST(slices_are_zones_and_stacks)
{
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(read_text(&fixture, "[" E(a, 110) X(b, 102, 3) B(a, 100) X(b, 106, 0.5)));
    assert_string_equal(fixture_folded(&fixture, ""), "a 6500\na;b 3500\n");
    assert_string_equal(zones_of(&fixture, "name count total_ns self_ns"),
                        "a,1,10000,6500\nb,2,3500,3500\n");
    assert_string_equal(fixture_folded(&fixture, "--from=0.000001 --to=0.000003"),
                        "a 1000\na;b 1000\n");
    assert_string_equal(fixture_folded(&fixture, "--zone=b"), "a;b 3500\n");
}

TEST(ends_find_their_beginnings)
{
    expect("[" B(a, 0) B(b, 1) E(, 2) E(, 4) "{}]", "a 3000\na;b 1000\n", NULL);
    expect("[" B(a, 0) B(b, 1) E(a, 4) E(b, 4), "a 1000\na;b 3000\n", NULL);
    expect("[" B(a, 0) E(b, 1) B(b, 1) E(a, 4), "a 4000\n", NULL);
    expect("[\n" B(a, 0) E(b, 1) E(a, 4) E(a, 5), "a 4000\n",
           "2 ends with no open slice of that name. The first is on line 3 (event 2)");
    expect("[" B(a, 0) B(b, 1) E(a, 4) X(c, 5, 1), "a 1000\na;b 3000\nc 1000\n",
           "1 slice with no end");
}

TEST(the_writers_order_settles_equal_times)
{
    expect("[" X(a, 0, 9) X(b, 1, 2) X(c, 1, 2), "a 7000\na;b;c 2000\n", NULL);
    expect("[" X(c, 1, 2) X(b, 1, 2) X(a, 0, 9), "a 7000\na;b;c 2000\n", NULL);
}

TEST(an_overlap_cuts_the_slice_that_loses_least)
{
    expect("[" X(a, 0, 10) X(b, 9, 50), "a 9000\nb 50000\n", "by 1.00 µs in all. It is on line 1");
    expect("[" X(a, 0, 10) X(b, 2, 9), "a 2000\na;b 8000\n", "by 1.00 µs in all. It is on line 2");
    expect("[" X(a, 0, 1.001) X(b, 1, 1), "a 1000\nb 1000\n", NULL);
}

TEST(times_keep_their_nanoseconds)
{
    expect("[" X(a, 1700000000000000.001, 0.004) X(b, 1700000000000000.0016, 1e-3), "a 3\na;b 1\n",
           NULL);
    expect("[" X(a, -5, 1E+1) X(b, 1e30, 1), "a 10000\n", "line 2 (event 2): its time");
}

TEST(asynchronous_slices_get_lanes_and_a_metric)
{
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(read_text(&fixture, "[" X(a, 0, 1) ASYNC(b, get, 1, 0) ASYNC(b, get, 2, 1) ASYNC(
                                      b, dns, 1, 2) ASYNC(e, dns, 1, 3) ASYNC(e, get, 1, 4)
                                      ASYNC(e, get, 2, 6) ASYNC(S, old, 3, 4) ASYNC(F, old, 3, 5)));
    assert_string_equal(fixture_folded(&fixture, ""), "a 1000\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=async-ns"),
                        "get 8000\nget;dns 1000\nold 1000\n");
    assert_int_equal(arrlenu(fixture.profile.threads), 1 + 3);
    assert_null(fixture.profile.remarks);
}

static void check_rich(struct fixture *fixture)
{
    assert_string_equal(fixture_folded(fixture, ""), "main 1\nmain;leaf 3\n");
    assert_string_equal(fixture_folded(fixture, "--metric=slice-ns --process=gpu --thread=copy"),
                        "ké🐟\\x0a 3\n");
    assert_string_equal(fixture_folded(fixture, "--metric=js-ns --thread=1"),
                        "(anonymous) 2000\n(anonymous);f 5000\n");
    const struct zones *zones = &fixture->profile.zones;
    assert_int_equal(arrlenu(zones->values), 2);
    assert_string_equal(zones->names[zones->values[0].name].name, "memory");
    assert_string_equal(zones->names[zones->values[1].name].name, "memory free");
    assert_true(zones->values[0].value == -1.5 && zones->values[1].value == 7);
    assert_int_equal(arrlenu(fixture->profile.remarks), 1);
    assert_contains(fixture->profile.remarks[0].message,
                    "1 event with no time spent or value counted (phase s)");
}

struct trickle {
    struct input_layer layer;
    uint64_t seed;
};

static size_t trickle(struct input_layer *layer, struct input_stream *input, uint8_t *out,
                      UNUSED size_t size)
{
    return input_read(input->below, out, 1 + random_below(&((struct trickle *)layer)->seed, 9));
}

// Past the head that tells the format, the bytes come a few at a time.
TEST(the_way_it_is_saved_or_split_changes_nothing)
{
    static const char *const breaks[] = {"\n", "\r\n", "\r", "\n\n// x ]\n", " /* { */\n# \"\n"};
    AUTO_FREE char *json = requote(rich);
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        AUTO_BUFFER struct buffer text = {0};
        buffer_format(&text, "\xef\xbb\xbf%s", breaks[i]);
        for (const char *at = json; *at; at++) {
            buffer_repeat(&text, ' ', at == strchr(json, '\n') ? FOREIGN_HEAD_BYTES : 0);
            buffer_append(&text, *at == '\n' ? breaks[i] : at, *at == '\n' ? strlen(breaks[i]) : 1);
        }
        CLEANUP(input_deinit) struct input_stream input;
        input_init_bytes(&input, buffer_bytes(&text), "test");
        struct trickle *layer = ALLOCATE(struct trickle, 1);
        *layer = (struct trickle){{trickle}, i};
        input_push(&input, &layer->layer);
        AUTO_FIXTURE struct fixture fixture = {0};
        profile_init(&fixture.profile);
        assert_ok(foreign_read(&input, 0, &(struct open_options){0}, &fixture.profile));
        check_rich(&fixture);
    }
}

TEST(what_is_broken_is_counted_and_the_rest_is_read)
{
    static const char *const broken[] = {
        "some words\n",
        "{'ph':'X','name':'cut\n",
        "{'ph':'X','args':{'a':[1,\n",
        "{'ph':'X' 'args':[{'a':[]},{}]},\n",
        "{'name':'b','ts':1},\n",
        "{'ph':'X','ts':'soon'},\n",
        "{'ph':'X','ts':1,'dur':[]},\n",
        "17,\n",
    };
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        AUTO_FREE char *text =
            memory_format("[" X(a, 0, 1) "%s" X(b, 1, 1) "%s" X(c, 2, 1) "]", broken[i], broken[i]);
        AUTO_FIXTURE struct fixture fixture;
        assert_ok(read_text(&fixture, text));
        assert_string_equal(fixture_folded(&fixture, ""), "a 1000\nb 1000\nc 1000\n");
        assert_contains(arrlast(fixture.profile.remarks).message,
                        "2 events that cannot be read. The first is on line 2 (event 2)");
    }
    AUTO_FIXTURE struct fixture cut;
    assert_ok(read_text(&cut, "{'traceEvents':[" X(a, 0, 1)));
    assert_string_equal(fixture_folded(&cut, ""), "a 1000\n");
    assert_contains(cut.profile.damage, "cut off");
    expect("[" X(a, 0, 1) "][" X(b, 1, 1) "]", "a 1000\nb 1000\n", NULL);
    expect("{'stackFrames':{'1':{'name':'a','parent':2},'2':{'name':'b','parent':1}},'samples':[{'"
           "ts':0,'sf':1},{'ts':1,'sf':9}]}",
           "[truncated] 1\n[truncated];b;a 1\n", "2 samples whose stack frames are missing");
}

static void expect_refusal(const char *start, const char *repeated, size_t count, const char *why)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, start);
    while (count--)
        buffer_append_string(&text, repeated);
    AUTO_FIXTURE struct fixture fixture;
    assert_error(read_text(&fixture, buffer_text(&text)), why);
}

TEST(limits_are_refused)
{
    expect_refusal("[{'ph':'X','args':", "[", JSON_MAX_DEPTH + 1, "nested over 256 deep");
    expect_refusal("[{'ph':'i','ts':1},", "{'ph':'B','ts':0},", PROFILE_MAX_STACK_DEPTH + 1,
                   "over 65,536 deep");
    expect_refusal("[", "{'ph':'X'},", 2, "no slices, samples or counters");
}

static void query_all(struct fixture *fixture)
{
    assert_ok(fixture_query(fixture, ""));
    const struct zone_table *spans = &fixture->profile.zones.spans;
    for (size_t row = 0; row < spans->count; row++)
        assert_true(zone_table_get(spans, row).self_ns <= zone_table_get(spans, row).duration_ns);
    assert_int_equal(fixture->profile.zones.unmatched_ends, 0);
}

// However they overlap, zones and stacks tell the same time.
TEST(random_slices_nest)
{
    for (uint64_t seed = 0, random = 0; seed < RANDOM_TRACES; seed++) {
        AUTO_BUFFER struct buffer text = {0};
        buffer_append_string(&text, "[" X(a, 0, 1));
        for (size_t i = 0; i < 60; i++) {
            size_t phase = random_below(&random, 4), name = random_below(&random, 3),
                   time = random_below(&random, 40);
            buffer_format(&text, "{'ph':'%c','name':'%c'," ON(1) ",'ts':%zu,'dur':%zu},",
                          "XXBE"[phase], "abc"[name], time, random_below(&random, 15));
        }
        AUTO_FIXTURE struct fixture fixture;
        assert_ok(read_text(&fixture, buffer_text(&text)));
        query_all(&fixture);
        uint64_t self_ns = 0;
        for (size_t row = 0; row < fixture.profile.zones.spans.count; row++)
            self_ns += zone_table_get(&fixture.profile.zones.spans, row).self_ns;
        assert_int_equal(self_ns, fixture.analysis.total);
    }
}

TEST(mutations_open_or_are_refused)
{
    static const char bytes[] = "{}[],:\"\\-.e0919BEXPbe\n";
    size_t opened = 0;
    for (uint64_t seed = 0, random = 0; seed < MUTATIONS; seed++) {
        AUTO_FREE char *json = requote(rich);
        size_t size = seed % 5 ? sizeof rich - 1 : 1 + random_below(&random, sizeof rich - 1);
        if (seed % 2)
            random_mutate(&random, (uint8_t *)json, size);
        for (size_t i = 0; i < seed % 7; i++)
            json[random_below(&random, size)] = bytes[random_below(&random, sizeof bytes - 1)];
        json = memory_resize(json, size);
        AUTO_FIXTURE struct fixture fixture;
        struct error *error = read_bytes(&fixture, json, size);
        if (!error)
            query_all(&fixture);
        opened += !error;
        error_free(error);
    }
    assert_true(opened > MUTATIONS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_are_zones_and_stacks),
        cmocka_unit_test(ends_find_their_beginnings),
        cmocka_unit_test(the_writers_order_settles_equal_times),
        cmocka_unit_test(an_overlap_cuts_the_slice_that_loses_least),
        cmocka_unit_test(times_keep_their_nanoseconds),
        cmocka_unit_test(asynchronous_slices_get_lanes_and_a_metric),
        cmocka_unit_test(the_way_it_is_saved_or_split_changes_nothing),
        cmocka_unit_test(what_is_broken_is_counted_and_the_rest_is_read),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(random_slices_nest),
        cmocka_unit_test(mutations_open_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
