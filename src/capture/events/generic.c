// The events that perf_event_open(2) itself defines: generic names, raw codes and watchpoints.
#include <ctype.h>
#include <linux/hw_breakpoint.h>

#include "base/array.h"
#include "capture/events/sources.h"

struct generic_event {
    const char *name;
    const char *synonym;
    uint32_t type;
    uint64_t config;
    const char *description;
};

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16
// clang-format off
#define CACHE_PAIR(accesses, misses, cache, operation, what, where)           \
    {accesses, NULL, CACHE(cache, operation, ACCESS), what " that reached " where}, \
    {misses, NULL, CACHE(cache, operation, MISS), what " that missed " where}
#define CACHE_LOADS(name, cache, where) \
    CACHE_PAIR(name "-loads", name "-load-misses", cache, READ, "Loads", where)
#define CACHE_ALL(name, cache, where)                                             \
    CACHE_LOADS(name, cache, where),                                              \
    CACHE_PAIR(name "-stores", name "-store-misses", cache, WRITE, "Stores", where), \
    CACHE_PAIR(name "-prefetches", name "-prefetch-misses", cache, PREFETCH, "Prefetches", where)
// clang-format on

static const struct generic_event generic_events[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Clock cycles of the core, while not halted"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "Accesses to the last-level cache (on AMD, to the second level)"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES),
     "Misses of the last-level cache (on AMD, of the second level)"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Branches that were mispredicted"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Cycles of the bus clock"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles stalled for want of decoded instructions"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles stalled for want of data or of an execution unit"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at a constant reference frequency"},
    CACHE_ALL("L1-dcache", L1D, "the first-level data cache"),
    CACHE_LOADS("L1-icache", L1I, "the first-level instruction cache"),
    CACHE_ALL("LLC", LL, "the last-level cache"),
    CACHE_ALL("dTLB", DTLB, "the TLB for data addresses"),
    CACHE_LOADS("iTLB", ITLB, "the TLB for code addresses"),
    CACHE_LOADS("branch", BPU, "the branch predictor"),
    CACHE_ALL("node", NODE, "the memory of the local NUMA node"),
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "CPU time, by the clock of each thread"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "CPU time, by the timer of each CPU"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that waited for I/O"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a thread left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
     "Times that a thread moved to another CPU"},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES),
     "Context switches to a thread of another cgroup"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses that the kernel fixed up (never on x86)"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
     "Instructions that the kernel emulated (never on x86)"},
};

static const struct generic_event *find(const char *name)
{
    for (const struct generic_event *row = generic_events;
         row < generic_events + COUNT_OF(generic_events); row++)
        if (strcasecmp(row->name, name) == 0 ||
            (row->synonym && strcasecmp(row->synonym, name) == 0))
            return row;
    return NULL;
}

bool generic_has(const char *name)
{
    return find(name) != NULL;
}

bool event_is_software(const char *name)
{
    const struct generic_event *row = find(name);
    return row && row->type == PERF_TYPE_SOFTWARE;
}

const char *event_generic_name(const struct perf_event_attr *attributes)
{
    // On a hybrid CPU, the upper half says which kind of core.
    for (size_t i = 0; i < COUNT_OF(generic_events); i++)
        if (generic_events[i].type == attributes->type &&
            generic_events[i].config == (uint32_t)attributes->config)
            return generic_events[i].name;
    return NULL;
}

bool generic_encode_for(const struct event_catalog *catalog, const struct pmu *pmu,
                        const char *name, struct perf_event_attr *attributes)
{
    const struct generic_event *row = find(name);
    if (!row || row->type == PERF_TYPE_SOFTWARE || pmu->scope != SCOPE_CORE)
        return false;
    attributes->type = row->type;
    attributes->config = row->config;
    if (event_catalog_core_kinds(catalog) > 1)
        attributes->config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    return true;
}

static void describe_software(uint64_t config, struct named_event *event)
{
    pmu_add_part(&(struct pmu){.name = "software"},
                 (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = config}, event);
    event->source = SOURCE_SOFTWARE;
    if (config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK)
        event->unit = memory_copy_string("ns");
    event->is_only_in_kernel = config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                               config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                               config == PERF_COUNT_SW_CGROUP_SWITCHES;
}

struct error *generic_resolve(struct event_catalog *catalog, const char *name,
                              struct named_event *event)
{
    const struct generic_event *row = find(name);
    if (!row)
        return NULL;
    event->name = memory_copy_string(row->name);
    event->description = memory_copy_string(row->description);
    if (row->type == PERF_TYPE_SOFTWARE)
        describe_software(row->config, event);
    array_each (pmu, catalog->pmus) {
        struct perf_event_attr attributes = {0};
        if (generic_encode_for(catalog, pmu, name, &attributes))
            pmu_add_part(pmu, attributes, event);
    }
    return NULL;
}

void generic_list(UNUSED struct event_catalog *catalog, struct event_entry **entries)
{
    for (const struct generic_event *row = generic_events;
         row < generic_events + COUNT_OF(generic_events); row++) {
        struct event_entry entry = {
            memory_copy_string(row->name),
            row->synonym ? memory_format("%s; also called %s", row->description, row->synonym)
                         : memory_copy_string(row->description),
            row->type == PERF_TYPE_SOFTWARE ? SOURCE_SOFTWARE : SOURCE_HARDWARE};
        arrput(*entries, entry);
    }
}

bool raw_parse(const char *name, uint64_t *code)
{
    if (name[0] != 'r' && name[0] != 'R')
        return false;
    const char *digits = name + (strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1);
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    // "read" is more likely a word than a code.
    bool is_word = count > 2 && !strpbrk(name, "0123456789");
    *code = strtoull(digits, NULL, 16);
    return count > 0 && count <= 16 && !digits[count] && !is_word;
}

struct error *raw_resolve(struct event_catalog *catalog, const char *name,
                          struct named_event *event)
{
    uint64_t code;
    if (!raw_parse(name, &code))
        return NULL;
    event->name = memory_copy_string(name);
    event->description = memory_copy_string("A raw event code of this processor");
    bool is_hybrid = event_catalog_core_kinds(catalog) > 1;
    array_each (pmu, catalog->pmus)
        if (pmu->scope == SCOPE_CORE)
            pmu_add_part(pmu,
                         (struct perf_event_attr){.type = is_hybrid ? pmu->type : PERF_TYPE_RAW,
                                                  .config = code},
                         event);
    return NULL;
}

struct error *watchpoint_resolve(UNUSED struct event_catalog *catalog, const char *name,
                                 struct named_event *event)
{
    static const struct {
        const char *letters;
        uint32_t type;
        const char *what;
    } kinds[] = {
        {"rw", HW_BREAKPOINT_RW, "Reads and writes"},
        {"wr", HW_BREAKPOINT_RW, "Reads and writes"},
        {"r", HW_BREAKPOINT_R, "Reads"},
        {"w", HW_BREAKPOINT_W, "Writes"},
        {"x", HW_BREAKPOINT_X, "Executions"},
    };
    if (strncasecmp(name, "mem:", 4) != 0)
        return NULL;
    AUTO_FREE char *copy = memory_copy_string(name + 4);
    // A variable's name may hold "::".
    char *letters = strrchr(copy, ':'), *length_text = copy;
    if (letters && letters > copy && letters[-1] == ':')
        letters = NULL;
    if (letters)
        *letters++ = '\0';
    const char *address_text = strsep(&length_text, "/");
    size_t kind = 0;
    while (letters && kind < COUNT_OF(kinds) && strcasecmp(letters, kinds[kind].letters) != 0)
        kind++;
    uint64_t address = 0, length = 4;
    bool is_variable = (isalpha((unsigned char)*address_text) || *address_text == '_') &&
                       kind < COUNT_OF(kinds) && kinds[kind].type != HW_BREAKPOINT_X;
    if (kind == COUNT_OF(kinds) || !(is_variable || event_parse_number(address_text, &address)) ||
        (length_text && !event_parse_number(length_text, &length)) || !length || length > 8 ||
        (length & (length - 1)))
        return error_advise(error_usage("the watchpoint '%s' is malformed", name),
                            "Write mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x404040/8:w. The "
                            "length is 1, 2, 4 or 8, and the access r, w, rw or x.");
    while (!length_text && address % length)
        length /= 2;
    if (kinds[kind].type == HW_BREAKPOINT_X)
        length = sizeof(long);
    event->name = memory_copy_string(name);
    event->description = memory_format("%s of the memory at %s", kinds[kind].what, address_text);
    event->source = SOURCE_WATCHPOINT;
    event->variable = is_variable ? memory_copy_string(address_text) : NULL;
    event->variable_bytes = is_variable && length_text ? (uint32_t)length : 0;
    pmu_add_part(&(struct pmu){.name = "breakpoint"},
                 (struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                          .bp_type = kinds[kind].type,
                                          .bp_addr = address,
                                          .bp_len = length},
                 event);
    return NULL;
}
