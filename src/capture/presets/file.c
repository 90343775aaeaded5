#include "capture/presets/file.h"

#include "base/array.h"
#include "base/suggest.h"
#include "capture/presets/columns.h"

const struct knob preset_heading[] = {
    {{"title", 0, "TEXT", "what the viewer's menu calls it"}, "preset", "Title", .is_simple = true},
    {{"description", 0, "TEXT", "a few words on what it is for"},
     "preset",
     "Description",
     .is_simple = true},
    {{"kind", 0, "KIND", "what is recorded"},
     "preset",
     "Kind",
     KNOB_CHOICE,
     .fallback = "time",
     .is_simple = true},
    {{0}},
};

// Of the heading, and then of the recorder. The first follows NULL, and NULL the last.
static const struct knob *next_key(const struct knob *key)
{
    if (!key)
        return preset_heading;
    return key[1].option.name ? key + 1 : key->option.apply ? NULL : knobs;
}

const struct knob *preset_find_key(const char *name)
{
    const struct knob *key = next_key(NULL);
    while (key && strcasecmp(key->option.name, name) != 0)
        key = next_key(key);
    return key;
}

// Takes over `error`, which may be NULL.
static void add_mistake(struct preset_file *file, unsigned line, const struct knob *knob,
                        struct error *error)
{
    if (error && arrlenu(file->mistakes) < PRESET_MOST_MISTAKES)
        arrput(file->mistakes, ((struct preset_mistake){line, knob, error}));
    else
        error_free(error);
}

// `first` becomes its first key.
static struct error *choose_section(const char *name, const struct knob **first)
{
    AUTO_ARRAY const char **names = NULL;
    AUTO_ARRAY const struct knob **firsts = NULL;
    for (const struct knob *key = next_key(NULL); key; key = next_key(key)) {
        if (names && strcmp(arrlast(names), key->section) == 0)
            continue;
        arrput(names, key->section);
        arrput(firsts, key);
    }
    size_t choice;
    *first = NULL;
    TRY(suggest_choose("section", name, names, arrlenu(names), sizeof *names, &choice));
    *first = firsts ? firsts[choice] : NULL;
    return NULL;
}

static struct error *refuse_key(const char *name, const struct knob *section)
{
    struct suggestion suggestion = {.typed = name + strspn(name, "-")};
    AUTO_BUFFER struct buffer choices = {0};
    for (const struct knob *key = next_key(NULL); key; key = next_key(key)) {
        suggestion_offer(&suggestion, key->option.name);
        if (section && strcmp(key->section, section->section) == 0)
            buffer_format(&choices, "%s%s", choices.size ? ", " : "", key->option.name);
    }
    AUTO_FREE char *remedy =
        section ? memory_format("[%s] takes: %s.", section->section, buffer_text(&choices))
                : memory_copy_string("`dogfish presets --keys` lists them.");
    return suggestion_advise(&suggestion, error_usage("there is no key '%s'", name), remedy);
}

static const struct preset_entry *find_entry(const struct preset_file *file, const struct knob *key)
{
    for (size_t i = arrlenu(file->entries); i-- > 0;)
        if (file->entries[i].knob == key)
            return &file->entries[i];
    return NULL;
}

static struct error *read_switch(char **value)
{
    static const char *const words[] = {"yes", "no", "true", "false", "on", "off", "1", "0"};
    size_t choice;
    TRY(suggest_choose("answer", *value, words, COUNT_OF(words), sizeof *words, &choice));
    memory_replace_string(value, memory_copy_string(words[choice % 2]));
    return NULL;
}

static struct error *read_kind(struct preset_file *file, const char *value)
{
    size_t choice;
    TRY(suggest_choose("kind", value, preset_kinds, preset_kind_count, sizeof *preset_kinds,
                       &choice));
    file->preset = preset_kinds[choice];
    return NULL;
}

// `section` is its first key, or NULL before any.
static void read_setting(struct preset_file *file, const struct knob *section,
                         const struct ini_line *line, unsigned number)
{
    bool is_formula = section && section->form == KNOB_FORMULAS;
    const struct knob *key = is_formula ? section : preset_find_key(line->name);
    if (!key) {
        add_mistake(file, number, NULL, refuse_key(line->name, section));
        return;
    }
    bool takes_one = key->form == KNOB_TEXT || key->form == KNOB_CHOICE;
    const struct preset_entry *earlier = takes_one ? find_entry(file, key) : NULL;
    struct preset_entry entry = {key,
                                 is_formula ? memory_format("%s = %s", line->name, line->value)
                                            : memory_copy_string(line->value),
                                 number};
    struct error *error = NULL;
    if (!section || strcmp(section->section, key->section) != 0)
        error = error_advise(error_usage("it belongs in the section [%s]", key->section),
                             "Move it under that heading.");
    else if (earlier)
        error = error_advise(error_usage("it is already set on line %u", earlier->line),
                             "Keep one of the two.");
    else if (!key->option.argument)
        error = read_switch(&entry.value);
    else if (key == preset_find_key("kind"))
        error = read_kind(file, entry.value);
    arrput(file->entries, entry);
    add_mistake(file, number, key, error);
}

static void read_lines(struct preset_file *file)
{
    const struct knob *section = NULL;
    bool is_section_unknown = false; // its keys are not held against the file as well
    array_each (line, file->lines) {
        unsigned number = (unsigned)(line - file->lines) + 1;
        struct error *error = NULL;
        if (line->type == LINE_SECTION)
            is_section_unknown = (error = choose_section(line->name, &section)) != NULL;
        else if (line->type == LINE_SETTING && !is_section_unknown)
            read_setting(file, section, line, number);
        else if (line->type == LINE_TOO_LONG)
            error =
                error_advise(error_usage("the line has more than %zu bytes", ini_longest_line()),
                             "Give a list's key again on the next line.");
        else if (line->type == LINE_MALFORMED)
            error = error_advise(error_usage("this is neither a section nor a setting"),
                                 "Write `[section]` or `key = value`, or start a comment with ;.");
        add_mistake(file, number, NULL, error);
    }
}

static bool sets_knob(const struct preset_entry *entry)
{
    const struct option_row *option = &entry->knob->option;
    return option->apply && (option->argument || strcmp(entry->value, "yes") == 0);
}

static struct error *apply_entry(const struct preset_entry *entry, struct record_options *options)
{
    const struct option_row *option = &entry->knob->option;
    return option->apply(options, option->argument ? entry->value : NULL);
}

// The rules between knobs speak of flags, and the first that one names is taken to be at fault.
static void blame_rule(struct preset_file *file, struct error *error)
{
    const char *flag = strstr(error->cause, "--");
    AUTO_FREE char *name =
        flag ? memory_copy_text(flag + 2, strspn(flag + 2, "abcdefghijklmnopqrstuvwxyz-")) : NULL;
    const struct preset_entry *entry = name ? find_entry(file, preset_find_key(name)) : NULL;
    add_mistake(file, entry ? entry->line : 0, entry ? entry->knob : NULL, error);
}

static bool has_mistake(const struct preset_file *file, unsigned line, const struct knob *key)
{
    array_each (mistake, file->mistakes)
        if (key ? mistake->knob == key : mistake->line == line)
            return true;
    return false;
}

static void try_entries(struct preset_file *file)
{
    CLEANUP(knob_release) struct record_options options = knob_defaults();
    options.preset = &file->preset;
    bool knows_kind = !has_mistake(file, 0, preset_find_key("kind"));
    knob_set given = 0;
    array_each (entry, file->entries) {
        const struct knob *knob = entry->knob;
        if (arrlenu(file->mistakes) == PRESET_MOST_MISTAKES)
            return;
        if (!sets_knob(entry) || has_mistake(file, entry->line, NULL))
            continue;
        knob_set_add(&given, knob);
        add_mistake(
            file, entry->line, knob,
            !knows_kind || knob_applies_to(knob, file->preset.kind)
                ? apply_entry(entry, &options)
                : error_advise(error_usage("it does not go with the kind %s", file->preset.kind),
                               "Remove it, or write `kind = %.*s` under [preset].",
                               (int)strcspn(knob->kinds, " "), knob->kinds));
    }
    struct error *error = file->mistakes ? NULL : knob_check(&options, given);
    if (error)
        blame_rule(file, error);
}

static void check_formulas(struct preset_file *file)
{
    CLEANUP(preset_columns_deinit) struct preset_columns columns = {0};
    size_t count = 0;
    array_each (entry, file->entries) {
        if (entry->knob->form != KNOB_FORMULAS || has_mistake(file, entry->line, NULL))
            continue;
        if (++count > PRESET_MOST_FORMULAS)
            add_mistake(file, entry->line, entry->knob,
                        error_usage("a preset may have %d formulas at most", PRESET_MOST_FORMULAS));
        if (count > PRESET_MOST_FORMULAS || arrlenu(file->mistakes) == PRESET_MOST_MISTAKES)
            return;
        if (!columns.catalog)
            preset_columns_init(&columns, file);
        add_mistake(file, entry->line, entry->knob, preset_columns_define(&columns, entry->value));
    }
}

static int compare_mistakes(const void *left, const void *right)
{
    const struct preset_mistake *a = left;
    const struct preset_mistake *b = right;
    return COMPARE(a->line, b->line);
}

static struct error *check_is_text(struct bytes text)
{
    if (text.size > PRESET_MOST_BYTES)
        return error_advise(
            error_usage("a preset may have %d KiB at most", PRESET_MOST_BYTES >> 10),
            "Check that this is the file you meant.");
    if (text.size && memchr(text.data, '\0', text.size))
        return error_advise(error_usage("this is not a text file"),
                            "If it is a preset in UTF-16, save it as UTF-8.");
    return NULL;
}

void preset_file_refuse(const char *name, const char *path, struct error *error,
                        struct preset_file *file)
{
    *file = (struct preset_file){preset_kinds[0], memory_copy_string(name),
                                 path ? memory_copy_string(path) : NULL, .description = ""};
    file->title = file->preset.name = file->name;
    add_mistake(file, 0, NULL, error);
}

void preset_file_parse(const char *name, const char *path, struct bytes text,
                       struct preset_file *file)
{
    preset_file_refuse(name, path, check_is_text(text), file);
    if (file->mistakes)
        return;
    file->text = memory_copy_text(text.size ? (const char *)text.data : "", text.size);
    file->lines = ini_lines_read(text);
    read_lines(file);
    try_entries(file);
    check_formulas(file);
    if (!file->entries && !file->mistakes)
        add_mistake(file, 0, NULL,
                    error_advise(error_usage("the preset sets nothing"),
                                 "Start from what `dogfish presets --built-in time` prints."));
    array_sort(file->mistakes, compare_mistakes);
    const char *title = preset_file_value(file, "title");
    const char *description = preset_file_value(file, "description");
    file->preset.name = file->name;
    file->title = title && *title ? title : file->name;
    file->description = description ? description : "";
}

void preset_file_deinit(struct preset_file *file)
{
    array_each (entry, file->entries)
        free(entry->value);
    array_each (mistake, file->mistakes)
        error_free(mistake->error);
    arrfree(file->entries);
    arrfree(file->mistakes);
    ini_lines_free(&file->lines);
    free(file->name);
    free(file->path);
    free(file->text);
    *file = (struct preset_file){0};
}

struct error *preset_mistake_error(const struct preset_file *file,
                                   const struct preset_mistake *mistake)
{
    AUTO_BUFFER struct buffer place = {0};
    buffer_format(&place, file->path ? "%s" : "%s.ini", file->path ? file->path : file->name);
    if (mistake->line)
        buffer_format(&place, ":%u", mistake->line);
    if (mistake->knob)
        buffer_format(&place, ": %s", mistake->knob->option.name);
    struct error *error = error_usage("%s: %s", buffer_text(&place), mistake->error->cause);
    if (mistake->error->excerpt)
        error->excerpt = memory_copy_string(mistake->error->excerpt);
    error->spot = mistake->error->spot;
    return mistake->error->remedy ? error_advise(error, "%s", mistake->error->remedy) : error;
}

struct error *preset_file_error(const struct preset_file *file)
{
    return file->mistakes ? preset_mistake_error(file, file->mistakes) : NULL;
}

const char *preset_file_value(const struct preset_file *file, const char *key)
{
    const struct preset_entry *entry = find_entry(file, preset_find_key(key));
    return entry ? entry->value : NULL;
}

struct error *preset_file_apply(const struct preset_file *file, knob_set flags, knob_set dropped,
                                struct record_options *options)
{
    TRY(preset_file_error(file));
    options->preset = &file->preset;
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        if (knob_set_has(flags, knob) && knob->replaces)
            knob_set_add(&dropped, knob_find(knob->replaces));
    knob_set given = flags;
    array_each (entry, file->entries) {
        if (!sets_knob(entry) || knob_set_has(flags | dropped, entry->knob))
            continue;
        knob_set_add(&given, entry->knob);
        TRY(apply_entry(entry, options));
    }
    if (!knob_set_has(given, knob_find("max-events")) && !options->last_ns)
        options->max_events = file->preset.max_events;
    return knob_check(options, given);
}
