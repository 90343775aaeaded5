// The events that libpfm4 knows for this processor. The library is loaded when first needed, as
// relocating its tables would slow the start of every command.
#include "base/array.h"
#include "base/library.h"
#include "capture/events/sources.h"

#include <perfmon/pfmlib.h>

// A library that is newer than the header has more than PFM_PMU_MAX.
enum { MOST_PMUS = 4 * PFM_PMU_MAX };

// As in perfmon/pfmlib_perf_event.h, which cannot be included beside the kernel's header.
struct encoding_request {
    struct perf_event_attr *attributes;
    char **full_name;
    size_t size;
    int index;
    int cpu;
    int flags;
    int padding;
};

#define FUNCTIONS(EACH)             \
    EACH(pfm_, initialize)          \
    EACH(pfm_, strerror)            \
    EACH(pfm_, get_pmu_info)        \
    EACH(pfm_, get_event_next)      \
    EACH(pfm_, get_event_info)      \
    EACH(pfm_, get_event_attr_info) \
    EACH(pfm_, get_os_event_encoding)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} pfm;

static bool load(void)
{
    static bool was_tried, is_ready;
    if (!was_tried)
        is_ready = LIBRARY_LOAD("libpfm.so.4", FUNCTIONS, &pfm) && pfm.initialize() == PFM_SUCCESS;
    was_tried = true;
    return is_ready;
}

// The kernel's generic events, which it also lists, have names of our own.
static bool read_processor_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm.get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present &&
           pmu->type != PFM_PMU_TYPE_OS_GENERIC;
}

static bool read_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm.get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static bool read_unit_mask(const pfm_event_info_t *event, int index, pfm_event_attr_info_t *mask)
{
    *mask = (pfm_event_attr_info_t){.size = sizeof *mask};
    return pfm.get_event_attr_info(event->idx, index, PFM_OS_NONE, mask) == PFM_SUCCESS &&
           mask->type == PFM_ATTR_UMASK;
}

struct error *libpfm_resolve(struct event_catalog *catalog, const char *name,
                             struct named_event *event)
{
    struct perf_event_attr encoded = {.size = sizeof encoded};
    struct encoding_request request = {.attributes = &encoded, .size = sizeof request};
    if (strchr(name, ',') || !load()) // it would ignore all after a comma
        return NULL;
    int status = pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (status == PFM_ERR_UMASK || status == PFM_ERR_FEATCOMB || status == PFM_ERR_ATTR_VAL)
        return error_advise(error_usage("the event '%s' has an %s", name, pfm.strerror(status)),
                            "`dogfish events %.*s` lists its forms.", (int)strcspn(name, ":."),
                            name);
    pfm_event_info_t info;
    pfm_pmu_info_t owner;
    if (status != PFM_SUCCESS || !read_event(request.index, &info) ||
        !read_processor_pmu(info.pmu, &owner))
        return NULL;
    event->name = memory_copy_string(name);
    event->description = memory_copy_string(info.desc);
    event->source = SOURCE_LIBPFM;
    struct perf_event_attr attributes = {.type = encoded.type,
                                         .config = encoded.config,
                                         .config1 = encoded.config1,
                                         .config2 = encoded.config2,
                                         .exclude_user = encoded.exclude_user,
                                         .exclude_kernel = encoded.exclude_kernel};
    event->has_levels = encoded.exclude_user || encoded.exclude_kernel; // as in NAME:u=1:c=2
    bool is_for_any_core = encoded.type == PERF_TYPE_RAW && event_catalog_core_kinds(catalog) == 1;
    array_each (pmu, catalog->pmus)
        if (is_for_any_core ? pmu->scope == SCOPE_CORE : pmu->type == encoded.type)
            pmu_add_part(pmu, attributes, event);
    if (!event->parts && event_catalog_core_kinds(catalog))
        event->absence = memory_format("the kernel has no PMU for %s", owner.name);
    return NULL;
}

static void list_event(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event,
                       struct event_entry **entries)
{
    AUTO_FREE char *name = pmu->type == PFM_PMU_TYPE_CORE
                               ? memory_copy_string(event->name)
                               : memory_format("%s::%s", pmu->name, event->name);
    size_t count_before = arrlenu(*entries);
    pfm_event_attr_info_t mask;
    for (int i = 0; i < event->nattrs; i++)
        if (read_unit_mask(event, i, &mask))
            arrput(*entries, ((struct event_entry){memory_format("%s:%s", name, mask.name),
                                                   memory_format("%s: %s", event->desc, mask.desc),
                                                   SOURCE_LIBPFM}));
    if (arrlenu(*entries) == count_before)
        arrput(*entries, ((struct event_entry){memory_copy_string(name),
                                               memory_copy_string(event->desc), SOURCE_LIBPFM}));
}

void libpfm_list(UNUSED struct event_catalog *catalog, struct event_entry **entries)
{
    for (int id = 0; id < MOST_PMUS && load(); id++) {
        pfm_pmu_info_t pmu;
        pfm_event_info_t event;
        if (!read_processor_pmu((pfm_pmu_t)id, &pmu))
            continue;
        for (int index = pmu.first_event; index >= 0; index = pfm.get_event_next(index))
            if (read_event(index, &event))
                list_event(&pmu, &event, entries);
    }
}

const char *event_catalog_libpfm_gap(void)
{
    if (!load())
        return "libpfm4 is not installed";
    pfm_pmu_info_t pmu;
    for (int id = 0; id < MOST_PMUS; id++)
        if (read_processor_pmu((pfm_pmu_t)id, &pmu) && pmu.type == PFM_PMU_TYPE_CORE)
            return NULL;
    return "this version of libpfm4 does not know it";
}
