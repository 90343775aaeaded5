// Functions match by name. Only where one recording has several of a name is more asked of them:
// the module, then the parameters, then more and more of the file's path. So a function may move
// to another file or library, or change its parameters, and stay the same.
#include "query/function_match.h"

#include "base/array.h"
#include "base/text.h"
#include "query/stable_name.h"

enum { PATH_PARTS = 4 };
enum trait { TRAIT_MODULE, TRAIT_SIGNATURE, TRAIT_PATH, TRAIT_COUNT = TRAIT_PATH + PATH_PARTS };

// A function of one recording. Texts are ids in the match's table, and 0 is unknown.
struct candidate {
    uint32_t side;
    function_id function;
    uint32_t group; // from 1
    uint32_t name;
    uint32_t traits[TRAIT_COUNT];
    bool is_lump;
    uint32_t file_name; // of the module that it is unnamed code of
    bool shows_signature;
    uint32_t qualifier; // the last of its module and its file that set it apart
};

// The modules of all recordings that go by one name.
struct family {
    size_t side_count;
    size_t last_side;
    const struct module *first;
    bool builds_differ;
};

struct matcher {
    struct function_match *match;
    const struct profile_index *const *indexes;
    size_t side_count;
    uint32_t **family_of;      // by side, then module: a text
    struct family *families;   // an array, by text
    struct map family_of_file; // by the text of a module's name
    struct candidate *members; // an array, in order of side
    size_t group_count;
};

static uint32_t keep(struct matcher *matcher, char *text)
{
    uint32_t id = intern_string(&matcher->match->texts, text);
    free(text);
    return id;
}

static bool is_same_build(const struct module *a, const struct module *b)
{
    if (a->build_id.size || b->build_id.size)
        return build_id_equal(&a->build_id, &b->build_id);
    return a->size && a->size == b->size && a->modified_unix_ns == b->modified_unix_ns;
}

static void join_family(struct matcher *matcher, size_t side, module_id id, char *name)
{
    const struct module *module = &matcher->indexes[side]->profile->modules[id];
    uint32_t text = matcher->family_of[side][id] = keep(matcher, name);
    map_put(&matcher->family_of_file, intern_string(&matcher->match->texts, module_name(module)),
            text);
    while (arrlenu(matcher->families) <= text)
        arrput(matcher->families, (struct family){0});
    struct family *family = &matcher->families[text];
    family->side_count += !family->first || family->last_side != side;
    family->last_side = side;
    family->builds_differ |= family->first && !is_same_build(family->first, module);
    family->first = family->first ? family->first : module;
}

// Programs that some recording lacks make one family, as they may be one program under two names.
static void find_families(struct matcher *matcher)
{
    size_t telling_count = 0; // of the recordings that name any file
    for (size_t side = 0; side < matcher->side_count; side++) {
        const struct module *modules = matcher->indexes[side]->profile->modules;
        matcher->family_of[side] = ALLOCATE(uint32_t, arrlenu(modules));
        bool names_file = false;
        for (module_id id = 1; id < arrlenu(modules); id++) {
            join_family(matcher, side, id, stable_module_name(module_name(&modules[id])));
            names_file |= *module_name(&modules[id]) != '[';
        }
        telling_count += names_file;
    }
    for (size_t side = 0; side < matcher->side_count; side++) {
        const struct module *modules = matcher->indexes[side]->profile->modules;
        for (module_id id = 1; id < arrlenu(modules); id++) {
            const char *name = module_name(&modules[id]);
            if (matcher->families[matcher->family_of[side][id]].side_count < telling_count &&
                *name != '[' && !strstr(name, ".so"))
                join_family(matcher, side, id, memory_copy_string("/program"));
        }
    }
}

// Another tool's file may tell no modules, and put all its functions into a stand-in.
static bool tells_modules(const struct profile *profile)
{
    size_t count = 0;
    array_each (module, profile->modules)
        count += module->kind == MODULE_DESCRIBED ? 1 : module->kind == MODULE_FILE ? 2 : 0;
    return count != 1;
}

static const char *path_end(const char *path, size_t parts)
{
    const char *at = path + strlen(path);
    while (at > path && (at[-1] != '/' || --parts))
        at--;
    return at;
}

// An export has only the name that was made up for code without one: `env+0x7200`, `[env]` or
// `[kernel]`. Returns the text of that module's name, or 0 if the name is a real one.
static uint32_t find_file_in_name(struct matcher *matcher, const char *name)
{
    struct intern_table *texts = &matcher->match->texts;
    const char *offset = strstr(name, "+0x");
    bool is_bracketed = *name == '[' && text_ends_with(name, "]");
    if (!offset && !is_bracketed)
        return 0;
    uint32_t file = intern_bytes(texts, name, offset ? (size_t)(offset - name) : strlen(name));
    if (is_bracketed && !map_get(&matcher->family_of_file, file))
        file = intern_bytes(texts, name + 1, strlen(name) - 2);
    return map_get(&matcher->family_of_file, file) ? file : 0;
}

// Code without a name is known by its place in one build. A file that tells no modules is taken to
// be of the others' build.
static char *name_unnamed(struct matcher *matcher, struct candidate *member, const char *name,
                          uint32_t family)
{
    member->name = intern_string(&matcher->match->texts, name);
    member->is_lump =
        family < arrlenu(matcher->families) && matcher->families[family].builds_differ;
    const char *offset = strstr(name, "+0x");
    return memory_format("%u %s", family, member->is_lump ? "" : offset ? offset : name);
}

// Returns what members of one group have in common at first, for free().
static char *describe(struct matcher *matcher, struct candidate *member, bool has_modules)
{
    const struct profile_index *index = matcher->indexes[member->side];
    const struct names *names = &index->profile->names;
    const struct function *function = &names->functions[member->function];
    const char *given = names_text(names, function->name);
    if (function->flags & FUNCTION_UNNAMED)
        return name_unnamed(matcher, member, given,
                            matcher->family_of[member->side][function->module]);
    member->file_name = find_file_in_name(matcher, given);
    if (member->file_name)
        return name_unnamed(matcher, member, given,
                            (uint32_t)map_get(&matcher->family_of_file, member->file_name));
    AUTO_FREE char *name = stable_function_name(given);
    size_t size = stable_name_size(name);
    member->name = intern_bytes(&matcher->match->texts, name, size);
    member->shows_signature = name[size];
    member->traits[TRAIT_MODULE] =
        has_modules ? matcher->family_of[member->side][function->module] : 0;
    if (name[size] || function->signature)
        member->traits[TRAIT_SIGNATURE] =
            keep(matcher,
                 stable_function_name(name[size] ? name : names_text(names, function->signature)));
    for (size_t parts = 1; parts <= PATH_PARTS; parts++)
        member->traits[TRAIT_PATH + parts - 1] = intern_string(
            &matcher->match->texts, path_end(names_text(names, function->file), parts));
    bool is_kernel = index_module_of(index, member->function)->kind == MODULE_KERNEL;
    return memory_format("%c%u", is_kernel ? 'k' : 'u', member->name);
}

static void add_members(struct matcher *matcher)
{
    CLEANUP(intern_deinit) struct intern_table groups = {0};
    for (uint32_t side = 0; side < matcher->side_count; side++) {
        const struct grouping *by_function = &matcher->indexes[side]->by_function;
        bool has_modules = tells_modules(matcher->indexes[side]->profile);
        AUTO_FREE bool *is_used = ALLOCATE(bool, by_function->count);
        array_each (function, by_function->of_site)
            is_used[*function] = true;
        for (function_id function = 0; function < by_function->count; function++) {
            if (!is_used[function])
                continue;
            struct candidate member = {side, function};
            AUTO_FREE char *common = describe(matcher, &member, has_modules);
            member.group = intern_string(&groups, common);
            arrput(matcher->members, member);
        }
    }
    matcher->group_count = intern_count(&groups);
}

// Splits the groups in which one recording has two values of a trait, unless some member lacks it.
static void refine(struct matcher *matcher, enum trait trait)
{
    AUTO_FREE struct tally {
        const struct candidate *last;
        bool varies;
        bool is_lacked;
    } *tallies = ALLOCATE(struct tally, matcher->group_count);
    array_each (member, matcher->members) {
        struct tally *tally = &tallies[member->group];
        tally->varies |= tally->last && tally->last->side == member->side &&
                         tally->last->traits[trait] != member->traits[trait];
        tally->is_lacked |= !member->traits[trait];
        tally->last = member;
    }
    CLEANUP(map_deinit) struct map groups = {0};
    matcher->group_count = 1;
    array_each (member, matcher->members) {
        bool splits = tallies[member->group].varies && !tallies[member->group].is_lacked;
        uint64_t *group =
            map_slot(&groups, map_pair(member->group, splits ? member->traits[trait] : 0));
        *group = *group ? *group : matcher->group_count++;
        member->group = (uint32_t)*group;
        member->shows_signature |= splits && trait == TRAIT_SIGNATURE;
        if (splits && trait != TRAIT_SIGNATURE)
            member->qualifier = member->traits[trait];
    }
}

static void show(struct matcher *matcher, const struct candidate *member,
                 struct matched_function *shown)
{
    const struct profile_index *index = matcher->indexes[member->side];
    const struct function *function = &index->profile->names.functions[member->function];
    const struct module *module = index_module_of(index, member->function);
    const struct intern_table *texts = &matcher->match->texts;
    uint32_t name = member->shows_signature ? member->traits[TRAIT_SIGNATURE] : member->name;
    if (member->is_lump)
        name = keep(matcher, memory_format("[unnamed code in %s]",
                                           member->file_name ? intern_text(texts, member->file_name)
                                                             : module_name(module)));
    const char *qualifier = member->qualifier == member->traits[TRAIT_MODULE]
                                ? module_name(module)
                                : intern_text(texts, member->qualifier);
    uint32_t label =
        member->qualifier
            ? keep(matcher, memory_format("%s:%s", qualifier, intern_text(texts, name)))
            : name;
    *shown = (struct matched_function){
        intern_text(texts, name),
        intern_text(texts, label),
        shown->module && strcmp(module_name(module), "[unknown]") == 0 ? shown->module
                                                                       : module_name(module),
        function->file ? names_text(&index->profile->names, function->file) : shown->file,
        function->file ? function->line : shown->line,
        module->kind == MODULE_KERNEL,
        shown->is_marker || module->kind == MODULE_MARKERS,
        member->is_lump};
}

static void assign_keys(struct matcher *matcher)
{
    struct function_match *match = matcher->match;
    size_t count = matcher->group_count - 1;
    for (size_t key = 0; key < count; key++)
        arrput(match->functions, (struct matched_function){0});
    for (size_t i = 0; i < matcher->side_count; i++) {
        struct match_side side = {{.count = count},
                                  ALLOCATE(uint32_t, matcher->indexes[i]->by_function.count),
                                  ALLOCATE(function_id, count)};
        memset(side.function_of, 0xff, count * sizeof *side.function_of);
        arrput(match->sides, side);
    }
    array_each (member, matcher->members) {
        struct match_side *side = &match->sides[member->side];
        uint32_t key = side->key_of[member->function] = member->group - 1;
        side->function_of[key] = MINIMUM(side->function_of[key], member->function);
        show(matcher, member, &match->functions[key]);
    }
    for (size_t i = 0; i < matcher->side_count; i++)
        array_each (function, matcher->indexes[i]->by_function.of_site)
            arrput(match->sides[i].grouping.of_site, match->sides[i].key_of[*function]);
}

void function_match_init(struct function_match *match, const struct profile_index *const *indexes,
                         size_t count)
{
    *match = (struct function_match){0};
    struct matcher matcher = {match, indexes, count, ALLOCATE(uint32_t *, count)};
    find_families(&matcher);
    add_members(&matcher);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        refine(&matcher, trait);
    assign_keys(&matcher);
    for (size_t side = 0; side < count; side++)
        free(matcher.family_of[side]);
    free(matcher.family_of);
    arrfree(matcher.families);
    map_deinit(&matcher.family_of_file);
    arrfree(matcher.members);
}

void function_match_deinit(struct function_match *match)
{
    array_each (side, match->sides) {
        arrfree(side->grouping.of_site);
        free(side->key_of);
        free(side->function_of);
    }
    arrfree(match->sides);
    arrfree(match->functions);
    intern_deinit(&match->texts);
}
