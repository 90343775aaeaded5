#include "capture/presets/edit.h"

#include <ctype.h>

#include "base/array.h"

struct edit {
    const char *text;
    const char *line_break;
    char **settings; // an array: the new lines
    size_t written_count;
    struct buffer out;
};

static struct error *make_settings(const struct knob *key, const char *values, char ***settings)
{
    AUTO_FREE char *copy = memory_copy_string(values);
    for (char *rest = copy, *value; (value = strtok_r(rest, "\r\n", &rest));) {
        while (isspace((unsigned char)*value))
            value++;
        for (size_t size = strlen(value); size && isspace((unsigned char)value[size - 1]);)
            value[--size] = '\0';
        if (!*value)
            continue;
        bool is_formula = key->form == KNOB_FORMULAS;
        arrput(*settings, is_formula ? memory_copy_string(value)
                                     : memory_format("%s = %s", key->option.name, value));
        if (*ini_trailing_comment(arrlast(*settings)))
            return error_advise(error_usage("a ; after a space would start a comment"),
                                "Leave out one of the two.");
        if (is_formula && (strchr("[;#=", *value) || value[strcspn(value, "=:")] != '='))
            return error_advise(error_usage("'%s' does not start with a name and =", value),
                                "Write it like `cpi = cycles / instructions`.");
    }
    return NULL;
}

static void end_line(struct edit *edit)
{
    if (edit->out.size && !strchr("\r\n", edit->out.data[edit->out.size - 1]))
        buffer_append_string(&edit->out, edit->line_break);
}

static void write_the_rest(struct edit *edit)
{
    while (edit->written_count < arrlenu(edit->settings)) {
        end_line(edit);
        buffer_format(&edit->out, "%s%s", edit->settings[edit->written_count++], edit->line_break);
    }
}

// `begin` is before the indentation. The comment stays, even where the setting goes.
static void replace_line(struct edit *edit, const struct ini_line *line, size_t begin)
{
    AUTO_FREE char *old = memory_copy_text(edit->text + line->start, line->end - line->start);
    const char *comment = ini_trailing_comment(old);
    bool stays = edit->written_count < arrlenu(edit->settings);
    if (!stays && !*comment)
        return;
    buffer_append(&edit->out, edit->text + begin, line->start - begin);
    if (stays)
        buffer_format(&edit->out, "%s%s", edit->settings[edit->written_count++], comment);
    else
        buffer_append_string(&edit->out, strchr(comment, ';'));
    buffer_append(&edit->out, edit->text + line->end, line->next - line->end);
}

// Marks the key's lines, and returns the line that new ones follow, or NULL for a new section. One
// that stands in the wrong section is the key's too, so that the editor can remove it.
static const struct ini_line *find_lines(const struct ini_line *lines, const struct knob *key,
                                         bool *is_of_key)
{
    const struct ini_line *last_of_key = NULL, *last_of_section = NULL;
    bool is_in_section = false, is_in_formulas = false;
    array_each (line, lines) {
        if (line->type == LINE_SECTION) {
            is_in_section = strcasecmp(line->name, key->section) == 0;
            is_in_formulas = strcasecmp(line->name, KNOB_FORMULA_SECTION) == 0;
        }
        is_of_key[line - lines] =
            line->type == LINE_SETTING &&
            (is_in_formulas ? is_in_section : strcasecmp(line->name, key->option.name) == 0);
        if (is_of_key[line - lines])
            last_of_key = line;
        if (is_in_section && (line->type == LINE_SECTION || line->type == LINE_SETTING))
            last_of_section = line;
    }
    return last_of_key ? last_of_key : last_of_section;
}

struct error *preset_edit(char **text, const struct knob *key, const char *values)
{
    CLEANUP(array_free_strings) char **settings = NULL;
    TRY(make_settings(key, values, &settings));
    CLEANUP(ini_lines_free)
    struct ini_line *lines = ini_lines_read((struct bytes){(uint8_t *)*text, strlen(*text)});
    AUTO_FREE bool *is_of_key = ALLOCATE(bool, arrlenu(lines) + 1);
    const struct ini_line *last = find_lines(lines, key, is_of_key);
    struct edit edit = {*text, strstr(*text, "\r\n") ? "\r\n" : "\n", settings};
    for (size_t i = 0, begin = 0; i < arrlenu(lines); begin = lines[i++].next) {
        if (is_of_key[i])
            replace_line(&edit, &lines[i], begin);
        else
            buffer_append(&edit.out, *text + begin, lines[i].next - begin);
        if (&lines[i] == last)
            write_the_rest(&edit);
    }
    if (!last && settings) {
        end_line(&edit);
        bool needs_gap = lines && arrlast(lines).type != LINE_BLANK;
        buffer_format(&edit.out, "%s[%s]", needs_gap ? edit.line_break : "", key->section);
        write_the_rest(&edit);
    }
    memory_replace_string(text, buffer_take_text(&edit.out));
    return NULL;
}
