// Says what the user's symbols were taken to mean.
#include "base/array.h"
#include "base/symbol_text.h"
#include "views/notices.h"
#include "views/short_paths.h"

enum { MOST_LISTED = 4, NAME_WIDTH = 60 };

static void append_function(const struct profile_index *index, function_id id,
                            const struct short_paths *paths, struct buffer *text)
{
    const struct names *names = &index->profile->names;
    const struct function *function = &names->functions[id];
    symbol_append_short(text, index->function_names[id], NAME_WIDTH);
    buffer_append_string(text, " (");
    buffer_append_string(text, short_paths_find(paths, "", names_text(names, function->file)));
    if (function->file && function->line)
        buffer_format(text, ":%u", function->line);
    buffer_append_string(text, function->file ? " " : "");
    buffer_format(text, "in %s)", module_name(index_module_of(index, id)));
}

static void note_symbol(const struct profile_index *index, const char *symbol,
                        struct notice **notices)
{
    AUTO_FREE bool *chosen = NULL;
    // Whoever uses the symbol reports that it matches nothing.
    error_free(index_match_functions(index, symbol, &chosen));
    const struct names *names = &index->profile->names;
    CLEANUP(short_paths_deinit) struct short_paths paths = {0};
    for (function_id id = 0; id < index->by_function.count; id++)
        if (chosen[id])
            short_paths_add(&paths, "", names_text(names, names->functions[id].file));
    AUTO_BUFFER struct buffer list = {0};
    size_t count = 0;
    bool is_spelled_out = false;
    for (function_id id = 0; id < index->by_function.count; id++) {
        if (!chosen[id] || ++count > MOST_LISTED)
            continue;
        buffer_append_string(&list, count > 1 ? ", " : "");
        append_function(index, id, &paths, &list);
        is_spelled_out = strstr(symbol, index->function_names[id]);
    }
    if (count > MOST_LISTED)
        buffer_format(&list, ", and %zu more", count - MOST_LISTED);
    if (count > 1)
        notices_add(
            notices, "several-functions",
            memory_format("'%s' stands for %zu functions: %s.", symbol, count, buffer_text(&list)),
            memory_copy_string("For one alone, write its whole name, or FILE:NAME or "
                               "LIB:NAME. FILE may include folders."));
    else if (count && !is_spelled_out)
        notices_add(notices, "short-name",
                    memory_format("'%s' stands for %s.", symbol, buffer_text(&list)), NULL);
}

void notices_add_symbols(const struct analysis *analysis, const char *subject,
                         struct notice **notices)
{
    if (subject)
        note_symbol(analysis->index, subject, notices);
    array_each (step, analysis->query->mining)
        if ((step->kind == MINING_CHARGE || step->kind == MINING_FOCUS) &&
            (!subject || strcmp(step->subject, subject) != 0))
            note_symbol(analysis->index, step->subject, notices);
}
