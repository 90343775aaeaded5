#include "base/clock.h"
#include "capture/presets/built_in.h"
#include "capture/presets/edit.h"
#include "capture/presets/library.h"
#include "unit.h"

#define SAMPLE                     \
    "; mine\n"                     \
    "[preset]\n"                   \
    "title = Brief ; for demos\n"  \
    "kind = calls\n"               \
    "\n"                           \
    "[sampling]\n"                 \
    "frequency = 250\n"            \
    "stack-depth = \"8\"\n"        \
    "[limits]\n"                   \
    "duration = 1.5s\n"            \
    "delay = 2\n"                  \
    "[calls]\n"                    \
    "calls-in = libm\n"            \
    "calls-in = libz ; for gzip\n" \
    "exact = yes\n"                \
    "callers = no\n"               \
    "[formulas]\n"                 \
    "rate = calls / seconds\n"

#define AUTO_OPTIONS CLEANUP(knob_release)

static void parse(const char *text, struct preset_file *file)
{
    preset_file_parse("mine", "mine.ini", (struct bytes){(const uint8_t *)text, strlen(text)},
                      file);
}

static void check_is_sample(const char *text)
{
    AUTO_PRESET_FILE struct preset_file file;
    AUTO_OPTIONS struct record_options options = knob_defaults();
    parse(text, &file);
    assert_ok(preset_file_apply(&file, 0, 0, &options));
    assert_int_equal(strcasecmp(file.title, "Brief"), 0);
    assert_true(options.preset->counts_calls);
    assert_int_equal(options.frequency_hz, 250);
    assert_int_equal(options.stack_depth, 8);
    assert_int_equal(options.duration_ns, 1500 * NS_PER_MS);
    assert_int_equal(arrlenu(options.counting.libraries), 2);
    assert_true(options.counting.is_exact && !options.counting.by_caller);
}

TEST(line_breaks_indentation_and_letter_case_change_nothing)
{
    check_is_sample(SAMPLE);
    static const char *const breaks[] = {"\r\n", "\r", " \t\n\n  "};
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        AUTO_BUFFER struct buffer text = {0};
        buffer_append_string(&text, "\xef\xbb\xbf");
        for (const char *at = SAMPLE; at[1]; at++)
            if (*at == '\n')
                buffer_append_string(&text, breaks[i]);
            else
                buffer_repeat(&text, (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at), 1);
        check_is_sample(buffer_text(&text));
    }
}

TEST(a_mistake_has_its_file_and_line_and_the_nearest_name)
{
    static const char *const cases[][3] = {
        {"\n[limts]\n", "mine.ini:2:", "Did you mean 'limits'?"},
        {"[sampling]\r\n\r\nfreqency = 5", "mine.ini:3:", "Did you mean 'frequency'?"},
        {"[sampling]\nstack_depth = 5", "mine.ini:2:", "Did you mean 'stack-depth'?"},
        {"[sampling]\nengine = prf", "mine.ini:2: engine:", "Did you mean 'perf'?"},
        {"[preset]\nkind = maloc", "mine.ini:2: kind:", "Did you mean 'malloc'?"},
        {"[limits]\npaused = ys", "mine.ini:2: paused:", "Did you mean 'yes'?"},
        {"[limits]\npaused = eys", "mine.ini:2: paused:", "Did you mean 'yes'?"},
        {"[sampling]\nfrequency = 0", "mine.ini:2: frequency:", "from 1 to 20000"},
        {"[sampling]\nfrequency =", "mine.ini:2: frequency:", "from 1 to 20000"},
        {"[sampling]\nduration = 1", "mine.ini:2: duration:", "[limits]"},
        {"duration = 1", "mine.ini:1: duration:", "[limits]"},
        {"[limits]\nlast = 1\nlast = 2", "mine.ini:3: last:", "on line 2"},
        {"[calls]\nexact = on", "mine.ini:2: exact:", "kind = calls"},
        {"[limits]\n\nspike = 1", "mine.ini:3: spike:", "--last"},
        {"[formulas]\n\na = 1 +", "mine.ini:3: formula:", "column 8"},
        {"[formulas]\na = cycels / 2", "mine.ini:2: formula:", "Did you mean 'cycles'?"},
        {"[formulas]\nfirst = ipc\nb = frst", "mine.ini:3: formula:", "Did you mean 'first'?"},
        {"[formulas]\na = cs", "mine.ini:2: formula:", "Did you mean 'context-switches'?"},
        {"[sampling]\nevents = cs, page-fualts", "mine.ini:2: events:", "'page-faults'?"},
        {"[formulas]\na = cycles\n[sampling]\nevents = cs", "mine.ini:2: formula:", "not record"},
        {"[limits]\npaused", "mine.ini:2:", "key = value"},
        {"[limits\n", "mine.ini:1:", "[section]"},
        {"[limits] last = 1\n", "mine.ini:1:", "[section]"},
        {"; nothing\n", "mine.ini: ", "sets nothing"},
        {"", "mine.ini: ", "sets nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_PRESET_FILE struct preset_file file;
        parse(cases[i][0], &file);
        assert_int_equal(arrlenu(file.mistakes), 1);
        assert_error(preset_file_error(&file), cases[i][1]);
        assert_error(preset_file_error(&file), cases[i][2]);
    }
}

static struct error *parse_padded(const char *start, char filler, size_t size)
{
    AUTO_BUFFER struct buffer text = {0};
    AUTO_PRESET_FILE struct preset_file file;
    buffer_append_string(&text, start);
    buffer_repeat(&text, filler, size - text.size);
    preset_file_parse("mine", NULL, buffer_bytes(&text), &file);
    if (!file.mistakes && filler == 'x')
        assert_int_equal(strlen(file.title), size - strlen(start));
    return preset_file_error(&file);
}

TEST(limits_are_exact_and_cut_nothing_short)
{
    assert_ok(parse_padded(SAMPLE, ';', PRESET_MOST_BYTES));
    assert_error(parse_padded(SAMPLE, ';', PRESET_MOST_BYTES + 1), "32 KiB");
    assert_error(parse_padded(SAMPLE, '\0', 1000), "not a text file");
    size_t longest = strlen("[preset]\n") + ini_longest_line();
    assert_ok(parse_padded("[preset]\ntitle=", 'x', longest));
    assert_error(parse_padded("[preset]\ntitle=", 'x', longest + 1), ":2: the line has more");
}

static void give_flag(const char *name, const char *value, knob_set *flags,
                      struct record_options *options)
{
    assert_ok(knob_find(name)->option.apply(options, value));
    knob_set_add(flags, knob_find(name));
}

TEST(flags_replace_values_lists_and_what_they_rule_out)
{
    AUTO_PRESET_FILE struct preset_file file;
    AUTO_OPTIONS struct record_options options = knob_defaults();
    knob_set flags = 0, dropped = 0;
    parse(SAMPLE, &file);
    give_flag("frequency", "99", &flags, &options);
    give_flag("calls-in", "libc", &flags, &options);
    give_flag("paused", NULL, &flags, &options);
    knob_set_add(&dropped, knob_find("exact"));
    assert_ok(preset_file_apply(&file, flags, dropped, &options));
    assert_int_equal(options.frequency_hz, 99);
    assert_int_equal(arrlenu(options.counting.libraries), 1);
    assert_true(options.is_paused && !options.delay_ns && !options.counting.is_exact);
    assert_int_equal(options.stack_depth, 8);
}

TEST(each_kind_has_a_built_in_preset_without_mistakes)
{
    assert_int_equal(built_in_preset_count, preset_kind_count);
    for (size_t i = 0; i < preset_kind_count; i++) {
        AUTO_PRESET_FILE struct preset_file file = {0};
        AUTO_OPTIONS struct record_options options = knob_defaults();
        assert_ok(preset_open_built_in(preset_kinds[i].kind, &file));
        assert_ok(preset_file_apply(&file, 0, 0, &options));
        assert_string_equal(options.preset->kind, preset_kinds[i].kind);
        assert_int_equal(options.max_events, preset_kinds[i].max_events);
    }
}

TEST(an_edit_touches_only_its_key)
{
    static const char *const cases[][4] = {
        {"[limits]\n  LAST=1 ; why\n; end\n", "last", "2", "[limits]\n  last = 2 ; why\n; end\n"},
        {"[limits]\nlast = 1 ; why\ndelay = 1", "last", "", "[limits]\n; why\ndelay = 1"},
        {"[limits]\r\nlast = 1", "delay", " 3 ", "[limits]\r\nlast = 1\r\ndelay = 3\r\n"},
        {"[limits]\n\n; x\n[calls]\n", "last", "1", "[limits]\nlast = 1\n\n; x\n[calls]\n"},
        {"; x", "last", "1", "; x\n\n[limits]\nlast = 1\n"},
        {"; x", "last", "", "; x"},
        {"[calls]\ncalls-in=a\n; x\n", "calls-in", "b\n\nc",
         "[calls]\ncalls-in = b\ncalls-in = c\n; x\n"},
        {"", "title", "a\n[limits]", "[preset]\ntitle = a\ntitle = [limits]\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *text = memory_copy_string(cases[i][0]);
        assert_ok(preset_edit(&text, preset_find_key(cases[i][1]), cases[i][2]));
        assert_string_equal(text, cases[i][3]);
    }
    AUTO_FREE char *text = memory_copy_string(SAMPLE);
    assert_error(preset_edit(&text, preset_find_key("title"), "a ; b"), "comment");
    assert_string_equal(text, SAMPLE);
}

static void mutate(uint64_t *seed, struct buffer *text)
{
    static const char syntax[] = "[]=:;# \t\r\n";
    if (random_below(seed, 2))
        random_mutate(seed, text->data, text->size);
    for (size_t left = random_below(seed, 3); left > 0; left--)
        text->data[random_below(seed, text->size)] =
            (uint8_t)syntax[random_below(seed, strlen(syntax))];
    if (!random_below(seed, 4))
        text->size = random_below(seed, text->size);
}

TEST(a_mutated_file_applies_or_is_refused_and_can_be_edited)
{
    enum { ROUNDS = 2000 };
    uint64_t seed = 7;
    size_t good_count = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER struct buffer text = {0};
        buffer_append_string(&text, SAMPLE);
        mutate(&seed, &text);
        AUTO_PRESET_FILE struct preset_file file;
        AUTO_OPTIONS struct record_options options = knob_defaults();
        preset_file_parse("mine", "mine.ini", buffer_bytes(&text), &file);
        array_each (mistake, file.mistakes)
            assert_in_range(mistake->line, 0, arrlenu(file.lines));
        AUTO_FREE char *edited = memory_copy_string(file.text ? file.text : "");
        assert_ok(preset_edit(&edited, knob_find("last"), "7"));
        if (file.mistakes) {
            assert_error(preset_file_apply(&file, 0, 0, &options), "mine.ini");
            continue;
        }
        good_count++;
        assert_ok(preset_file_apply(&file, 0, 0, &options));
        AUTO_PRESET_FILE struct preset_file after;
        parse(edited, &after);
        assert_ok(preset_file_error(&after));
        assert_string_equal(preset_file_value(&after, "last"), "7");
        assert_int_equal(arrlenu(after.entries), arrlenu(file.entries) + 1);
    }
    assert_in_range(good_count, ROUNDS / 50, ROUNDS - ROUNDS / 50);
}

TEST(a_file_of_many_mistakes_reports_the_first_few)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, "[sampling]\nfrequency = 1\n");
    for (int i = 0; i < 1000; i++)
        buffer_append_string(&text, "x\n");
    AUTO_PRESET_FILE struct preset_file file;
    parse(buffer_text(&text), &file);
    assert_int_equal(arrlenu(file.mistakes), PRESET_MOST_MISTAKES);
    assert_error(preset_file_error(&file), "mine.ini:3:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_breaks_indentation_and_letter_case_change_nothing),
        cmocka_unit_test(a_mistake_has_its_file_and_line_and_the_nearest_name),
        cmocka_unit_test(limits_are_exact_and_cut_nothing_short),
        cmocka_unit_test(flags_replace_values_lists_and_what_they_rule_out),
        cmocka_unit_test(each_kind_has_a_built_in_preset_without_mistakes),
        cmocka_unit_test(an_edit_touches_only_its_key),
        cmocka_unit_test(a_mutated_file_applies_or_is_refused_and_can_be_edited),
        cmocka_unit_test(a_file_of_many_mistakes_reports_the_first_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
