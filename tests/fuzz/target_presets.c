// The text of a preset, which is parsed and applied. After a NUL come edits, each a key, an = and
// its values, up to the next NUL.
#include "capture/presets/built_in.h"
#include "capture/presets/edit.h"
#include "fuzz.h"
#include "mutate.h"

enum { MOST_EDITS = 4 };

// The linker sends the calls here. This machine's events would take most of the time to list.
struct event_catalog *real_open_catalog(const char *sysfs) __asm__("__real_event_catalog_open");
struct event_catalog *wrap_open_catalog(const char *sysfs) __asm__("__wrap_event_catalog_open");

struct event_catalog *wrap_open_catalog(const char *sysfs)
{
    return real_open_catalog(sysfs ? sysfs : fuzz_folder());
}

static void apply(struct bytes text)
{
    AUTO_PRESET_FILE struct preset_file file;
    preset_file_parse("fuzzed", NULL, text, &file);
    array_each (mistake, file.mistakes) {
        fuzz_check(mistake->line <= arrlenu(file.lines));
        fuzz_check(!fuzz_succeeds(preset_mistake_error(&file, mistake)));
    }
    CLEANUP(knob_release) struct record_options options = knob_defaults();
    if (fuzz_succeeds(preset_file_apply(&file, 0, 0, &options)))
        fuzz_succeeds(knob_check_repeatable(&options));
}

// The editor sends a field's value again and again.
static void edit(char **text, const struct knob *key, const char *values)
{
    AUTO_FREE char *before = memory_copy_string(*text);
    if (!fuzz_succeeds(preset_edit(text, key, values))) {
        fuzz_check(strcmp(*text, before) == 0);
        return;
    }
    AUTO_FREE char *again = memory_copy_string(*text);
    fuzz_check(fuzz_succeeds(preset_edit(&again, key, values)));
    fuzz_check(strcmp(*text, again) == 0);
}

static void run(struct bytes input)
{
    AUTO_FREE char *copy = memory_copy_text(input.data, input.size);
    struct reader parts = reader_of((struct bytes){(const uint8_t *)copy, input.size + 1});
    AUTO_FREE char *text = memory_copy_string(reader_string(&parts));
    for (int i = 0; parts.left && i < MOST_EDITS; i++) {
        char *values = (char *)reader_string(&parts);
        const struct knob *key = preset_find_key(strsep(&values, "="));
        if (key && values)
            edit(&text, key, values);
    }
    apply((struct bytes){(const uint8_t *)text, strlen(text)});
}

static void make_seeds(void)
{
    for (size_t i = 0; i < built_in_preset_count; i++) {
        const struct built_in_preset *preset = &built_in_presets[i];
        fuzz_add_seed((struct bytes){preset->start, (size_t)(preset->end - preset->start)});
    }
    for (const struct knob *knob = knobs; knob->option.name; knob++) {
        const char *value = knob->form == KNOB_FORMULAS ? "a = 1"
                            : knob->choices             ? knob->choices
                                                        : "10";
        const char *kind = knob->kinds ? knob->kinds : "time";
        AUTO_BUFFER struct buffer seed = {0};
        buffer_format(&seed, "[preset]\r\nkind = %.*s ; why\r\n", (int)strcspn(kind, " "), kind);
        buffer_repeat(&seed, '\0', 1);
        buffer_format(&seed, "%s=%.*s", knob->option.name,
                      (int)strcspn(value, knob->choices ? " " : ""),
                      knob->option.argument ? value : "on");
        fuzz_add_seed(buffer_bytes(&seed));
    }
}

static const char *const words[] = {"[preset]\n", "[sampling]\n", "[formulas]\n", "\xef\xbb\xbf",
                                    " = ",        " ; ",          "\r\n",         "ms",
                                    "MiB",        "cycles",       "page-faults",  NULL};

const struct fuzz_target fuzz_presets = {run, make_seeds, words, .seeded_mutations = 600,
                                         mutate_text};
