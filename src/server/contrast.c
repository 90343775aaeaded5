#include "server/contrast.h"

#include "base/array.h"

void contrast_clear(struct contrast *contrast)
{
    compared_tree_deinit(&contrast->tree);
    lineup_deinit(&contrast->lineup);
    query_deinit(&contrast->query);
    free(contrast->key);
    *contrast = (struct contrast){0};
}

struct error *contrast_update(struct contrast *contrast, const struct recording *const *recordings,
                              struct query *query, const char *key)
{
    if (contrast->key && strcmp(contrast->key, key) == 0)
        return NULL;
    contrast_clear(contrast);
    contrast->query = *query;
    *query = (struct query){0};
    AUTO_ARRAY const struct profile_index **indexes = NULL;
    AUTO_ARRAY const char **labels = NULL;
    array_each (recording, recordings) {
        arrput(indexes, &(*recording)->index); // NOLINT(bugprone-sizeof-expression)
        arrput(labels, (*recording)->path);
    }
    TRY(lineup_init(&contrast->lineup,
                    (struct lineup_request){indexes, labels, arrlenu(labels), &contrast->query}));
    contrast->key = memory_copy_string(key);
    return NULL;
}

const struct compared_tree *contrast_tree(struct contrast *contrast)
{
    if (!contrast->tree.nodes)
        compared_tree_init(&contrast->tree, &contrast->lineup.comparison);
    return &contrast->tree;
}
