#include "capture/bpf/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/bpf/btf.h"
#include "capture/machine.h"
#include "tracer.skel.h"

_Static_assert((int)TRACER_CALL_LIMIT == (int)SYSCALL_LIMIT, "both number 32-bit calls alike");
_Static_assert((int)MOST_SAMPLED_EVENTS < (int)TRACER_SERIES_LIMIT, "each event has a series");

enum need { FOR_ALL, FOR_TIME, FOR_EVENTS, FOR_TRACEPOINTS, FOR_SCHEDULER, FOR_SYSTEM };

// An end is attached before its beginning, so that nothing is seen to begin and never end.
static const struct hook {
    const char *program;
    enum need need;
    const char *tracepoint; // NULL for the one that the program names
    bool is_optional;       // a kernel may lack it
    bool is_called;         // by perf events or by us, so not attached here
} hooks[] = {
    {"on_timer", FOR_TIME, .is_called = true},
    {"on_counted", FOR_EVENTS, .is_called = true},
    {"on_tracepoint", FOR_TRACEPOINTS, .is_called = true},
    {"on_fork", FOR_ALL},
    {"on_exec", FOR_ALL},
    {"on_mappings_unlocked", FOR_ALL, .is_optional = true},
    {"list_targets", FOR_SCHEDULER, .is_called = true},
    {"on_switch", FOR_SCHEDULER},
    {"on_wake", FOR_SCHEDULER},
    {"on_soft_interrupt_end", FOR_SCHEDULER, "softirq_exit"},
    {"on_soft_interrupt", FOR_SCHEDULER, "softirq_entry"},
    {"on_device_end", FOR_SCHEDULER, "irq_handler_exit"},
    {"on_interrupt", FOR_SCHEDULER, "irq_handler_entry"},
    {"on_timer_end", FOR_SCHEDULER, "local_timer_exit", true},
    {"on_interrupt", FOR_SCHEDULER, "local_timer_entry", true},
    {"on_cpu_message_end", FOR_SCHEDULER, "call_function_exit", true},
    {"on_interrupt", FOR_SCHEDULER, "call_function_entry", true},
    {"on_cpu_message_end", FOR_SCHEDULER, "call_function_single_exit", true},
    {"on_interrupt", FOR_SCHEDULER, "call_function_single_entry", true},
    {"on_cpu_message_end", FOR_SYSTEM, "reschedule_exit", true},
    {"on_interrupt", FOR_SYSTEM, "reschedule_entry", true},
    {"on_return", FOR_SYSTEM},
    {"on_call", FOR_SYSTEM},
    {"on_minor_fault", FOR_SYSTEM, .is_called = true},
    {"on_major_fault", FOR_SYSTEM, .is_called = true},
    {"on_fault", FOR_SYSTEM},
    {"on_kernel_fault", FOR_SYSTEM},
    {"on_page_out", FOR_SYSTEM, .is_optional = true},
};

static bool is_needed(const struct hook *hook, const struct engine_request *request)
{
    bool needs[FOR_SYSTEM + 1] = {
        [FOR_ALL] = true,
        [FOR_TIME] = engine_samples_time(request),
        [FOR_SCHEDULER] = request->preset->traces_scheduler,
        [FOR_SYSTEM] = request->preset->traces_system,
    };
    array_each (event, request->events)
        needs[sampled_event_is_hookable(event) ? FOR_TRACEPOINTS : FOR_EVENTS] = true;
    return needs[hook->need];
}

// It must outlast the recorder's longest pause, such as for reading a large library's unwind data.
static size_t wanted_ring_bytes(const struct engine_request *request)
{
    enum {
        SMALLEST = 16 << 20,
        SMALLEST_OF_RANK = 8 << 20,
        LARGEST = 512 << 20,
        BYTES_FOR_EACH_HZ = 2048
    };
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    uint64_t for_each_cpu = (uint64_t)request->frequency_hz * BYTES_FOR_EACH_HZ +
                            (engine_expects_bursts(request)      ? 60 << 20
                             : request->preset->traces_scheduler ? 12 << 20
                                                                 : 0);
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint32_t ranks = MAXIMUM(request->local_ranks, 1U);
    size_t size = ranks > 1 ? SMALLEST_OF_RANK : SMALLEST;
    while (size < for_each_cpu * MAXIMUM(arrlenu(cpus) / ranks, 1U) && size < LARGEST &&
           size * 2 <= memory / 16 / ranks)
        size *= 2;
    return size;
}

static uint8_t find_paths(unsigned number)
{
    const char *signature = syscall_signature(number);
    unsigned places = 0;
    for (unsigned i = 0, shift = 0; signature && signature[i]; i++) {
        if (signature[i] == 'p') {
            places |= (i + 1) << shift;
            shift += 4;
        }
    }
    return (uint8_t)places;
}

static struct error *configure(const struct engine_request *request, struct programs *programs)
{
    const struct target *target = request->target;
    struct tracer_bpf *skeleton = programs->skeleton;
    struct stat status = {0};
    stat("/proc/self/ns/pid", &status);
    skeleton->rodata->pid_namespace_inode = (uint32_t)status.st_ino;
    skeleton->rodata->is_by_family = target->kind != RUN_MACHINE;
    skeleton->rodata->is_by_user = target->has_uid;
    skeleton->rodata->wanted_uid = target->uid;
    if (target->cgroup) {
        AUTO_FREE char *folder = NULL;
        TRY(target_cgroup_folder(target->cgroup, &folder));
        if (stat(folder, &status) != 0)
            return error_from_errno(errno, "cannot open %s", folder);
        skeleton->rodata->wanted_cgroup = status.st_ino;
    }
    skeleton->rodata->wants_interrupts = request->preset->traces_system;
    for (unsigned number = 0; number < TRACER_CALL_LIMIT; number++)
        skeleton->rodata->path_places[number] = find_paths(number);

    bpf_map__set_max_entries(skeleton->maps.ring, (uint32_t)programs->ring_bytes);
    bpf_map__set_max_entries(skeleton->maps.scratches,
                             (uint32_t)libbpf_num_possible_cpus() * SLOT_COUNT);
    if (programs->filter)
        bpf_map__reuse_fd(skeleton->maps.members, task_filter_marks(programs->filter));
    struct bpf_program *program;
    bpf_object__for_each_program (program, skeleton->obj)
        bpf_program__set_autoload(program, false);
    for (const struct hook *hook = hooks; hook < hooks + COUNT_OF(hooks); hook++)
        if (is_needed(hook, request))
            bpf_program__set_autoload(
                bpf_object__find_program_by_name(skeleton->obj, hook->program), true);
    return NULL;
}

static struct error *explain(int number, const char *what)
{
    return error_advise(error_from_errno(number, "the kernel refuses %s", what),
                        "The bpf engine needs root, and Linux 5.18 or later with BTF and "
                        "tracepoints. Try `--engine perf`.");
}

static struct error *attach(const struct engine_request *request, struct programs *programs)
{
    for (const struct hook *hook = hooks; hook < hooks + COUNT_OF(hooks); hook++) {
        if (hook->is_called || !is_needed(hook, request))
            continue;
        struct bpf_program *program =
            bpf_object__find_program_by_name(programs->skeleton->obj, hook->program);
        struct bpf_link *link = hook->tracepoint
                                    ? bpf_program__attach_raw_tracepoint(program, hook->tracepoint)
                                    : bpf_program__attach(program);
        if (link)
            arrput(programs->links, link);
        else if (!hook->is_optional)
            return explain(errno, hook->tracepoint ? hook->tracepoint
                                                   : bpf_program__section_name(program));
    }
    return NULL;
}

// The program belongs to the tracepoint, and not to the perf event by which it gets there.
static struct error *attach_tracepoints(const struct engine_request *request,
                                        struct programs *programs)
{
    array_each (event, request->events) {
        if (!sampled_event_is_hookable(event))
            continue;
        struct perf_event_attr attributes = event->parts->attributes;
        attributes.sample_period = 0;
        uint64_t tag = tracer_event_tag((uint32_t)(event - request->events) + 1, false,
                                        !event->named->is_only_in_kernel);
        LIBBPF_OPTS(bpf_perf_event_opts, options, .bpf_cookie = tag);
        int descriptor = perf_open(&attributes, 0, -1, 0);
        struct bpf_link *link =
            descriptor < 0 ? NULL
                           : bpf_program__attach_perf_event_opts(
                                 programs->skeleton->progs.on_tracepoint, descriptor, &options);
        if (!link) {
            struct error *error = explain(errno, event->named->name);
            file_close(&descriptor);
            return error;
        }
        arrput(programs->links, link);
    }
    return NULL;
}

static struct error *load(const struct engine_request *request, struct programs *programs)
{
    struct bytes elf;
    elf.data = tracer_bpf__elf_bytes(&elf.size);
    AUTO_BTF_FILE struct btf_file types = {0};
    LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = btf_file_open(elf, &types));
    if (!(programs->skeleton = tracer_bpf__open_opts(&options)))
        return explain(errno, "our BPF programs");
    TRY(configure(request, programs));
    if (tracer_bpf__load(programs->skeleton) != 0)
        return explain(errno, "our BPF programs");
    // A command would spend time at its exec on letting go of it.
    madvise(programs->skeleton->bss, sizeof *programs->skeleton->bss, MADV_DONTFORK);
    return NULL;
}

static bool clear_array(const struct bpf_map *map)
{
    size_t size = bpf_map__value_size(map);
    AUTO_FREE uint8_t *zeros = ALLOCATE(uint8_t, size);
    for (uint32_t key = 0; key < bpf_map__max_entries(map); key++)
        if (bpf_map__update_elem(map, &key, sizeof key, zeros, size, BPF_ANY) != 0)
            return false;
    return true;
}

// Makes a spare skeleton forget its last target. Its programs still run, but are switched off.
static struct error *reuse(struct engine_spares *spares, struct programs *programs)
{
    struct tracer_bpf *skeleton = programs->skeleton = spares->tracer;
    programs->links = spares->links;
    spares->tracer = NULL;
    spares->links = NULL;
    memset(skeleton->bss, 0, sizeof *skeleton->bss);
    for (uint64_t key; bpf_map__get_next_key(skeleton->maps.spaces, NULL, &key, sizeof key) == 0;)
        if (bpf_map__delete_elem(skeleton->maps.spaces, &key, sizeof key, 0) != 0)
            break;
    programs->earlier_skipped = programs_count_skipped(programs);
    return clear_array(skeleton->maps.scratches) ? NULL : explain(errno, "to clear our BPF maps");
}

struct error *programs_open(const struct engine_request *request, struct programs *programs)
{
    const struct target *target = request->target;
    libbpf_set_print(NULL); // it blames `ulimit -l` for any refusal
    if (target->kind != RUN_MACHINE || target->has_uid)
        TRY(task_filter_open(target, request->spares, &programs->filter));
    programs->ring_bytes = wanted_ring_bytes(request);
    if (request->spares && request->spares->tracer) {
        TRY(reuse(request->spares, programs));
    } else {
        TRY(load(request, programs));
        TRY(attach(request, programs));
        TRY(attach_tracepoints(request, programs));
    }
    programs->spares = request->spares;
    return NULL;
}

void programs_unload(struct tracer_bpf *skeleton, struct bpf_link **links)
{
    array_each (link, links)
        bpf_link__destroy(*link);
    arrfree(links);
    tracer_bpf__destroy(skeleton);
}

void programs_close(struct programs *programs)
{
    if (programs->spares) {
        programs_set_on(programs, false);
        programs->spares->tracer = programs->skeleton;
        programs->spares->links = programs->links;
    } else {
        programs_unload(programs->skeleton, programs->links);
    }
    task_filter_close(programs->filter);
    *programs = (struct programs){0};
}

struct event_programs programs_for_events(const struct programs *programs)
{
    const struct tracer_bpf *skeleton = programs->skeleton;
    return (struct event_programs){programs->filter, bpf_program__fd(skeleton->progs.on_timer),
                                   bpf_program__fd(skeleton->progs.on_minor_fault),
                                   bpf_program__fd(skeleton->progs.on_major_fault),
                                   bpf_program__fd(skeleton->progs.on_counted)};
}

int programs_ring(const struct programs *programs)
{
    return bpf_map__fd(programs->skeleton->maps.ring);
}

struct rule_table *programs_rule_table(const struct programs *programs)
{
    return &programs->skeleton->bss->rule_table;
}

void programs_set_on(struct programs *programs, bool is_on)
{
    __atomic_store_n(&programs->skeleton->bss->is_on, is_on, __ATOMIC_SEQ_CST);
}

uint64_t programs_count_lost(const struct programs *programs)
{
    return __atomic_load_n(&programs->skeleton->bss->lost_count, __ATOMIC_RELAXED);
}

uint64_t programs_count_lost_samples(const struct programs *programs, size_t series)
{
    return __atomic_load_n(&programs->skeleton->bss->lost_samples[series], __ATOMIC_RELAXED);
}

uint64_t programs_count_skipped(const struct programs *programs)
{
    const struct tracer_bpf *skeleton = programs->skeleton;
    const struct bpf_program *const counted[] = {
        skeleton->progs.on_call, skeleton->progs.on_return, skeleton->progs.on_switch,
        skeleton->progs.on_wake, skeleton->progs.on_fault,  skeleton->progs.on_page_out,
    };
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof info;
        if (bpf_program__autoload(counted[i]) &&
            bpf_obj_get_info_by_fd(bpf_program__fd(counted[i]), &info, &size) == 0)
            count += info.recursion_misses;
    }
    return count - MINIMUM(count, programs->earlier_skipped);
}

struct address_space programs_find_code(const struct programs *programs)
{
    enum { MOST_FUNCTIONS = 32 };
    struct address_space code = {0};
    struct bpf_program *program;
    bpf_object__for_each_program (program, programs->skeleton->obj) {
        uint64_t starts[MOST_FUNCTIONS] = {0};
        uint32_t sizes[MOST_FUNCTIONS] = {0};
        struct bpf_prog_info info = {.nr_jited_ksyms = MOST_FUNCTIONS,
                                     .nr_jited_func_lens = MOST_FUNCTIONS,
                                     .jited_ksyms = (uintptr_t)starts,
                                     .jited_func_lens = (uintptr_t)sizes};
        if (bpf_program__autoload(program))
            bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &(uint32_t){sizeof info});
        for (size_t i = 0; i < MOST_FUNCTIONS && starts[i]; i++)
            address_space_map(&code, (struct mapping){starts[i], starts[i] + sizes[i]});
    }
    return code;
}

struct tracer_listed *programs_list_threads(const struct programs *programs)
{
    const struct bpf_program *program = programs->skeleton->progs.list_targets;
    struct bpf_link *link =
        bpf_program__autoload(program) ? bpf_program__attach_iter(program, NULL) : NULL;
    AUTO_CLOSE int descriptor = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
    struct tracer_listed *threads = NULL;
    for (struct tracer_listed thread;
         file_read_fully(descriptor, &thread, sizeof thread) == sizeof thread;)
        arrput(threads, thread);
    bpf_link__destroy(link);
    return threads;
}
