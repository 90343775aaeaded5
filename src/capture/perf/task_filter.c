#include "capture/perf/task_filter.h"

#if DOGFISH_BPF

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "abi/task_filter.h"
#include "base/array.h"
#include "capture/bpf/btf.h"
#include "task_filter.skel.h"

#define MARK_COUNT ((size_t)TASK_FILTER_PAGES * TASK_FILTER_PAGE_BYTES)

struct task_filter {
    struct task_filter_bpf *skeleton;
    volatile uint8_t *marks;
    struct engine_spares *spares; // while it is in use; or NULL
};

// These two return false with errno set.
static bool load(const struct target *target, struct task_filter *filter)
{
    struct bytes elf;
    elf.data = task_filter_bpf__elf_bytes(&elf.size);
    AUTO_BTF_FILE struct btf_file types = {0};
    LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = btf_file_open(elf, &types));
    struct stat namespace;
    if (stat("/proc/self/ns/pid", &namespace) != 0 ||
        !(filter->skeleton = task_filter_bpf__open_opts(&options)))
        return false;
    struct task_filter_bpf *skeleton = filter->skeleton;
    skeleton->rodata->pid_namespace_inode = (uint32_t) namespace.st_ino;
    skeleton->rodata->is_by_user = target->has_uid;
    skeleton->rodata->wanted_uid = target->uid;
    bpf_program__set_autoload(skeleton->progs.on_exec, target->has_uid);
    if (task_filter_bpf__load(skeleton) != 0)
        return false;
    void *marks = mmap(NULL, MARK_COUNT, PROT_READ | PROT_WRITE, MAP_SHARED,
                       bpf_map__fd(skeleton->maps.members), 0);
    if (marks == MAP_FAILED)
        return false;
    filter->marks = marks;
    madvise(marks, MARK_COUNT, MADV_DONTFORK);
    return true;
}

static bool aim(const struct target *target, struct task_filter *filter)
{
    AUTO_ARRAY uint32_t *pids = target_list_processes(target);
    array_each (pid, pids)
        if (*pid < MARK_COUNT)
            filter->marks[*pid] = true;
    return filter->skeleton->links.on_fork || task_filter_bpf__attach(filter->skeleton) == 0;
}

struct error *task_filter_open(const struct target *target, struct engine_spares *spares,
                               struct task_filter **filter)
{
    libbpf_set_print(NULL); // it blames `ulimit -l` for any refusal
    struct task_filter *spare = spares ? spares->filter : NULL;
    struct task_filter *created = spare ? spare : ALLOCATE(struct task_filter, 1);
    if (spare) {
        spares->filter = NULL;
        memset((void *)spare->marks, 0, MARK_COUNT);
    }
    if ((spare || load(target, created)) && aim(target, created)) {
        created->spares = spares;
        *filter = created;
        return NULL;
    }
    int number = errno;
    task_filter_close(created);
    return error_advise(error_from_errno(number, "the kernel refuses our BPF filter"),
                        "It needs root (or CAP_BPF and CAP_PERFMON), and a kernel with BTF.");
}

void task_filter_close(struct task_filter *filter)
{
    if (!filter)
        return;
    if (filter->spares) {
        // What is left of the family may be forking now, so the next user clears them once more.
        memset((void *)filter->marks, 0, MARK_COUNT);
        filter->spares->filter = filter;
        filter->spares = NULL;
        return;
    }
    if (filter->marks)
        munmap((void *)filter->marks, MARK_COUNT);
    task_filter_bpf__destroy(filter->skeleton);
    free(filter);
}

int task_filter_program(const struct task_filter *filter)
{
    return bpf_program__fd(filter->skeleton->progs.on_timer);
}

int task_filter_marks(const struct task_filter *filter)
{
    return bpf_map__fd(filter->skeleton->maps.members);
}

bool task_filter_admits(const struct task_filter *filter, uint32_t pid)
{
    return pid < MARK_COUNT && filter->marks[pid];
}

#else

struct error *task_filter_open(UNUSED const struct target *target,
                               UNUSED struct engine_spares *spares,
                               UNUSED struct task_filter **filter)
{
    return error_advise(error_new("this dogfish was built without BPF"),
                        "Build it with `cmake -DDOGFISH_BPF=ON`.");
}

// There is never a filter to call these with.

void task_filter_close(UNUSED struct task_filter *filter)
{
}

int task_filter_program(UNUSED const struct task_filter *filter)
{
    return -1;
}

bool task_filter_admits(UNUSED const struct task_filter *filter, UNUSED uint32_t pid)
{
    return false;
}

#endif
