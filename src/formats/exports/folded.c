// Folded stacks: "main;solve;cos 42". Calls are merged by their text, so no stack is written twice.
#include "base/text.h"
#include "formats/exports/export.h"
#include "query/merged_tree.h"

// A name must not hold the separator.
static void spell(const char *name, bool is_kernel, struct buffer *label)
{
    text_append_printable(label, name);
    for (size_t i = 0; i < label->size; i++)
        label->data[i] = label->data[i] == ';' ? ':' : label->data[i];
    if (is_kernel)
        buffer_append_string(label, "_[k]");
}

// Its line must not read as a comment.
static void write_root(const char *label, FILE *out)
{
    if (label[0] == '#' || text_starts_with(label, "// "))
        fprintf(out, "\\x%02x", *label++);
    fputs_unlocked(label, out);
}

static struct error *folded_write(const struct analysis *analysis,
                                  const struct export_options *options, FILE *out)
{
    CLEANUP(merged_tree_deinit) struct merged_tree tree;
    merged_tree_init(
        &tree, analysis,
        (struct merged_style){options->shows_processes, options->shows_threads, spell});
    AUTO_ARRAY uint32_t *path = NULL;
    for (uint32_t leaf = 1; leaf < arrlenu(tree.nodes) && !ferror(out); leaf++) {
        if (!tree.nodes[leaf].cost.self)
            continue;
        for (uint32_t node = leaf; node; node = tree.nodes[node].parent)
            arrput(path, node);
        write_root(merged_tree_label(&tree, arrpop(path)), out);
        while (arrlenu(path)) {
            putc_unlocked(';', out);
            fputs_unlocked(merged_tree_label(&tree, arrpop(path)), out);
        }
        fprintf(out, " %llu\n", (unsigned long long)tree.nodes[leaf].cost.self);
        progress_update(options->progress, "Writing", leaf, arrlenu(tree.nodes));
    }
    return NULL;
}

const struct export_format folded_export = {
    "folded", "one stack a line, root first, for flame graph tools", folded_write};
