// The PMUs that sysfs describes, as in the kernel's ABI files sysfs-bus-event_source-devices-*.
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/array.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "capture/events/sources.h"

bool event_parse_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

// For free(), or NULL.
static char *read_line(const struct pmu *pmu, const char *prefix, const char *name,
                       const char *suffix)
{
    char *text = file_read_text("%s/%s%s%s", pmu->folder, prefix, name, suffix);
    if (text)
        text[strcspn(text, "\r\n")] = '\0';
    return text;
}

static bool read_cpus(struct pmu *pmu, const char *file)
{
    AUTO_FREE char *list = read_line(pmu, "", file, "");
    if (list && !parse_cpu_list(list, &pmu->cpus))
        arrfree(pmu->cpus);
    return pmu->cpus;
}

struct pmu *pmus_read(const char *sysfs)
{
    CLEANUP(array_free_strings)
    char **names = file_list_names("%s/bus/event_source/devices", sysfs);
    struct pmu *pmus = NULL;
    array_each (name, names) {
        struct pmu pmu = {.name = memory_copy_string(*name),
                          .folder = memory_format("%s/bus/event_source/devices/%s", sysfs, *name)};
        AUTO_FREE char *path = memory_format("%s/type", pmu.folder);
        pmu.type = (uint32_t)file_read_number(path, -1);
        pmu.scope = read_cpus(&pmu, "cpus") || strcmp(*name, "cpu") == 0 ? SCOPE_CORE
                    : read_cpus(&pmu, "cpumask")                         ? SCOPE_PACKAGE
                                                                         : SCOPE_TASK;
        arrput(pmus, pmu);
    }
    return pmus;
}

void pmus_free(struct pmu **pmus)
{
    array_each (pmu, *pmus) {
        free(pmu->name);
        free(pmu->folder);
        arrfree(pmu->cpus);
    }
    arrfree(*pmus);
}

void pmu_add_part(const struct pmu *pmu, struct perf_event_attr attributes,
                  struct named_event *event)
{
    struct event_part part = {attributes, pmu->scope, memory_copy_string(pmu->name), NULL};
    array_each (cpu, pmu->cpus)
        arrput(part.cpus, *cpu);
    arrput(event->parts, part);
}

char **pmu_aliases(const struct pmu *pmu)
{
    CLEANUP(array_free_strings) char **files = file_list_names("%s/events", pmu->folder);
    char **aliases = NULL;
    array_each (file, files)
        if (!strchr(*file, '.')) // .scale, .unit and the like
            arrput(aliases, memory_copy_string(*file));
    return aliases;
}

static __u64 *config_field(struct perf_event_attr *attributes, const char *name)
{
    return strcasecmp(name, "config") == 0    ? &attributes->config
           : strcasecmp(name, "config1") == 0 ? &attributes->config1
           : strcasecmp(name, "config2") == 0 ? &attributes->config2
                                              : NULL;
}

// A format such as "config:0-7,32-35" lists the bits that take the value's, from the lowest on.
static struct error *place_bits(const struct pmu *pmu, const char *term, uint64_t value,
                                struct perf_event_attr *attributes)
{
    AUTO_FREE char *format = read_line(pmu, "format/", term, "");
    char *list = format;
    __u64 *field = format ? config_field(attributes, strsep(&list, ":")) : NULL;
    AUTO_ARRAY uint32_t *bits = NULL;
    if (!field || !list || !parse_cpu_list(list, &bits))
        return error_new("the term '%s' of %s has a format that dogfish cannot fill", term,
                         pmu->name);
    array_each (bit, bits) {
        if (*bit < 64)
            *field = (*field & ~(UINT64_C(1) << *bit)) | (value & 1) << *bit;
        value >>= 1;
    }
    return value ? error_usage("the term '%s' of %s has only %zu bits", term, pmu->name,
                               arrlenu(bits))
                 : NULL;
}

static const char *find_name(char **names, struct suggestion *suggestion)
{
    array_each (name, names) {
        if (strcasecmp(*name, suggestion->typed) == 0)
            return *name;
        suggestion_offer(suggestion, *name);
    }
    return NULL;
}

static struct error *apply_terms(const struct pmu *pmu, const char *terms, char **aliases,
                                 struct perf_event_attr *attributes, struct named_event *event);

static struct error *apply_alias(const struct pmu *pmu, const char *alias,
                                 struct perf_event_attr *attributes, struct named_event *event)
{
    AUTO_FREE char *terms = read_line(pmu, "events/", alias, "");
    AUTO_FREE char *scale = read_line(pmu, "events/", alias, ".scale");
    if (!terms)
        return error_from_errno(errno, "cannot read %s/events/%s", pmu->folder, alias);
    double factor = scale ? strtod(scale, NULL) : 1;
    event->scale = isfinite(factor) && factor > 0 ? factor : 1;
    memory_replace_string(&event->unit, read_line(pmu, "events/", alias, ".unit"));
    return apply_terms(pmu, terms, NULL, attributes, event);
}

static struct error *apply_terms(const struct pmu *pmu, const char *terms, char **aliases,
                                 struct perf_event_attr *attributes, struct named_event *event)
{
    CLEANUP(array_free_strings) char **formats = file_list_names("%s/format", pmu->folder);
    AUTO_FREE char *copy = memory_copy_string(terms);
    for (char *rest = copy, *text; (text = strtok_r(rest, ", \t", &rest));) {
        const char *term = strsep(&text, "="), *found;
        struct suggestion suggestion = {.typed = term};
        uint64_t value = 1;
        if (text && *text && strcasecmp(term, "name") == 0)
            memory_replace_string(&event->name, memory_copy_string(text));
        else if (text && !aliases && strcmp(text, "?") == 0)
            continue; // an alias leaves this term to the user
        else if (text && !event_parse_number(text, &value))
            return error_usage("the term '%s' needs a number, not '%s'", term, text);
        else if (config_field(attributes, term))
            *config_field(attributes, term) = value;
        else if ((found = find_name(formats, &suggestion)))
            TRY(place_bits(pmu, found, value, attributes));
        else if (!text && (found = find_name(aliases, &suggestion)))
            TRY(apply_alias(pmu, found, attributes, event));
        else if (!text && raw_parse(term, &value))
            attributes->config = value;
        else
            return suggestion_advise(&suggestion,
                                     error_usage("%s has no event or term '%s'", pmu->name, term),
                                     "`dogfish events sysfs` lists the events.");
    }
    return NULL;
}

struct error *pmu_encode(const struct pmu *pmu, const char *terms,
                         struct perf_event_attr *attributes, struct named_event *event)
{
    CLEANUP(array_free_strings) char **aliases = pmu_aliases(pmu);
    attributes->type = pmu->type;
    return apply_terms(pmu, terms, aliases, attributes, event);
}
