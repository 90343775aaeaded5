// Names of the form pmu/terms/, and the events that PMUs list.
#include <ctype.h>

#include "base/array.h"
#include "base/suggest.h"
#include "capture/events/sources.h"

// How the PMUs of other machines begin: to name one of them is no mistake.
static const char *const known_families[] = {"cpu", "uncore_", "amd_",    "ibs_",
                                             "arm", "power",   "cstate_", "msr"};

// The kernel gives no descriptions.
static const struct {
    const char *alias;
    const char *description;
} descriptions[] = {
    {"tsc", "Ticks of the time stamp counter, at a constant rate"},
    {"aperf", "Cycles at the actual frequency"},
    {"mperf", "Cycles at the base frequency"},
    {"smi", "System management interrupts"},
    {"cas_count_read", "Memory bandwidth: data that the memory controller read"},
    {"cas_count_write", "Memory bandwidth: data that the memory controller wrote"},
    {"energy-pkg", "Energy that the whole processor used"},
    {"energy-cores", "Energy that the cores used"},
    {"energy-ram", "Energy that the memory used"},
};

static char *describe(const struct pmu *pmu, const char *terms)
{
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (strcasecmp(terms, descriptions[i].alias) == 0)
            return memory_copy_string(descriptions[i].description);
    return memory_format("An event of the %s PMU", pmu->name);
}

// "imc" and "uncore_imc" both stand for uncore_imc_0, uncore_imc_1 and so on.
static bool is_called(const char *pmu, const char *name)
{
    size_t size = strlen(name);
    if (strncasecmp(pmu, name, size) != 0)
        return strncmp(pmu, "uncore_", 7) == 0 && is_called(pmu + 7, name);
    const char *rest = pmu + size;
    return !*rest || (rest[0] == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

static struct error *add_part(const struct event_catalog *catalog, const struct pmu *pmu,
                              const char *terms, struct named_event *event)
{
    struct perf_event_attr attributes = {0};
    if (!generic_encode_for(catalog, pmu, terms, &attributes))
        TRY(pmu_encode(pmu, terms, &attributes, event));
    pmu_add_part(pmu, attributes, event);
    memory_replace_string(&event->description, describe(pmu, terms));
    event->source = SOURCE_SYSFS;
    return NULL;
}

static struct error *explain_missing_pmu(const struct event_catalog *catalog, const char *name,
                                         struct named_event *event)
{
    struct suggestion suggestion = {.typed = name};
    array_each (pmu, catalog->pmus)
        suggestion_offer(&suggestion, pmu->name);
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(known_families); i++)
        is_known |= strncasecmp(name, known_families[i], strlen(known_families[i])) == 0;
    if (!is_known)
        return suggestion_advise(&suggestion, error_usage("there is no PMU '%s'", name),
                                 "`dogfish events sysfs` lists their events.");
    event->source = SOURCE_SYSFS;
    event->absence = suggestion.best ? memory_format("this machine has no PMU '%s', but has '%s'",
                                                     name, suggestion.best)
                                     : memory_format("this machine has no PMU '%s'", name);
    return NULL;
}

static char *in_lower_case(char *text)
{
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return text;
}

struct error *sysfs_resolve(struct event_catalog *catalog, const char *name,
                            struct named_event *event)
{
    if (!strchr(name, '/'))
        return NULL;
    AUTO_FREE char *copy = memory_copy_string(name);
    char *rest = copy;
    const char *family = strsep(&rest, "/"), *terms = strsep(&rest, "/");
    if (!*family || !terms[strspn(terms, ", \t")] || !rest || *rest)
        return error_advise(error_usage("the event '%s' is malformed", name),
                            "Write PMU/TERMS/, as in msr/tsc/ or cpu/event=0x3c,umask=0/.");
    array_each (pmu, catalog->pmus)
        if (is_called(pmu->name, family))
            TRY(add_part(catalog, pmu, terms, event));
    if (!event->parts)
        TRY(explain_missing_pmu(catalog, family, event));
    if (!event->name)
        event->name = in_lower_case(memory_copy_string(name));
    return NULL;
}

struct error *sysfs_resolve_alias(struct event_catalog *catalog, const char *name,
                                  struct named_event *event)
{
    array_each (pmu, catalog->pmus) {
        CLEANUP(array_free_strings) char **aliases = pmu_aliases(pmu);
        array_each (alias, aliases)
            if (strcasecmp(*alias, name) == 0) {
                TRY(add_part(catalog, pmu, *alias, event));
                memory_replace_string(&event->name, memory_copy_string(*alias));
            }
    }
    return NULL;
}

// Without the number that tells one memory controller from the next.
static char *family_of(const struct pmu *pmu)
{
    char *family = memory_copy_string(pmu->name), *last = strrchr(family, '_');
    if (last && pmu->scope == SCOPE_PACKAGE && !last[1 + strspn(last + 1, "0123456789")])
        *last = '\0';
    return family;
}

void sysfs_list(struct event_catalog *catalog, struct event_entry **entries)
{
    AUTO_FREE char *previous = NULL;
    array_each (pmu, catalog->pmus) {
        char *family = family_of(pmu);
        bool is_repeat = previous && strcmp(previous, family) == 0;
        memory_replace_string(&previous, family);
        CLEANUP(array_free_strings) char **aliases = is_repeat ? NULL : pmu_aliases(pmu);
        array_each (alias, aliases)
            arrput(*entries, ((struct event_entry){memory_format("%s/%s/", family, *alias),
                                                   describe(pmu, *alias), SOURCE_SYSFS}));
    }
}
