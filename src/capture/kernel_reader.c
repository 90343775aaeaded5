#include "capture/kernel_reader.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "abi/kernel_reader.h"
#include "base/array.h"
#include "base/file.h"

#if DOGFISH_BPF
#include <bpf/bpf.h>

#include "kernel_namer.skel.h"
#include "kernel_reader.skel.h"
#endif

struct kernel_reader {
    struct kernel_memory memory;
    int core;
    Elf64_Phdr *segments; // an array
    struct kernel_reader_bpf *skeleton;
    struct kernel_namer_bpf *namer;
};

static size_t read_core(struct kernel_memory *memory, uint64_t address, size_t size, uint8_t *out)
{
    const struct kernel_reader *reader = CONTAINER_OF(memory, struct kernel_reader, memory);
    array_each (segment, reader->segments) {
        uint64_t offset = address - segment->p_vaddr;
        if (offset >= segment->p_filesz)
            continue;
        ssize_t count = pread(reader->core, out, MINIMUM(size, segment->p_filesz - offset),
                              (off_t)(segment->p_offset + offset));
        return count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

// Returns 0 or an errno. The file is as large as the address space, so it is no `struct image`.
static int open_core(const char *path, struct kernel_reader *reader)
{
    Elf64_Ehdr header;
    if ((reader->core = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return errno;
    if (pread(reader->core, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return ENOEXEC; // containers put /dev/null in its place
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header.e_phoff + i * header.e_phentsize);
        if (pread(reader->core, &segment, sizeof segment, offset) != sizeof segment)
            return ENOEXEC;
        if (segment.p_type == PT_LOAD)
            arrput(reader->segments, segment);
    }
    reader->memory.read = read_core;
    return 0;
}

#if DOGFISH_BPF

// A page at a time, as a read that runs into an unmapped one gives nothing.
static size_t read_by_program(struct kernel_memory *memory, uint64_t address, size_t size,
                              uint8_t *out)
{
    struct kernel_reader_bpf *skeleton =
        CONTAINER_OF(memory, struct kernel_reader, memory)->skeleton;
    size_t done = 0;
    while (done < size) {
        uint64_t at = address + done;
        uint64_t count =
            MINIMUM(size - done, KERNEL_READER_MAX_BYTES - at % KERNEL_READER_MAX_BYTES);
        uint64_t arguments[] = {at, count};
        LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof arguments);
        if (bpf_prog_test_run_opts(bpf_program__fd(skeleton->progs.read_piece), &run) != 0 ||
            run.retval != 0)
            break;
        memcpy(out + done, skeleton->bss->piece, count);
        done += count;
    }
    return done;
}

static struct error *open_program(struct kernel_reader *reader)
{
    libbpf_set_print(NULL);
    if (!(reader->skeleton = kernel_reader_bpf__open_and_load()))
        return error_advise(error_from_errno(errno, "the kernel refuses our BPF reader"),
                            "It takes root, and a kernel that is not locked down.");
    reader->memory.read = read_by_program;
    return NULL;
}

static const char *describe(struct kernel_memory *memory, uint64_t address)
{
    struct kernel_namer_bpf *namer = CONTAINER_OF(memory, struct kernel_reader, memory)->namer;
    LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &address, .ctx_size_in = sizeof address);
    int status = bpf_prog_test_run_opts(bpf_program__fd(namer->progs.describe), &run);
    return status == 0 && run.retval == 0 ? namer->bss->description : "";
}

static uint64_t find(struct kernel_memory *memory, const char *name)
{
    struct kernel_namer_bpf *namer = CONTAINER_OF(memory, struct kernel_reader, memory)->namer;
    snprintf(namer->bss->wanted_name, sizeof namer->bss->wanted_name, "%s", name);
    LIBBPF_OPTS(bpf_test_run_opts, run);
    int status = bpf_prog_test_run_opts(bpf_program__fd(namer->progs.find), &run);
    return status == 0 && run.retval == 0 ? namer->bss->found_address : 0;
}

// It is only a quicker way to what /proc/kallsyms has, so it keeps to what that shows.
static void open_namer(struct kernel_reader *reader)
{
    libbpf_set_print(NULL);
    if (kernel_shows_addresses() && (reader->namer = kernel_namer_bpf__open_and_load())) {
        reader->memory.describe = describe;
        reader->memory.find = find;
    }
}

static void close_programs(struct kernel_reader *reader)
{
    kernel_namer_bpf__destroy(reader->namer);
    kernel_reader_bpf__destroy(reader->skeleton);
}

#else

static struct error *open_program(UNUSED struct kernel_reader *reader)
{
    return error_advise(error_new("this dogfish was built without BPF"),
                        "Build it with `cmake -DDOGFISH_BPF=ON`.");
}

static void open_namer(UNUSED struct kernel_reader *reader)
{
}

static void close_programs(UNUSED struct kernel_reader *reader)
{
}

#endif

struct error *kernel_reader_open(const char *core_path, struct kernel_memory **memory)
{
    struct kernel_reader *reader = ALLOCATE(struct kernel_reader, 1);
    int number = open_core(core_path, reader);
    struct error *error = number ? open_program(reader) : NULL;
    if (error) {
        memory_replace_string(&error->cause,
                              memory_format("%s cannot be read (%s), and %s", core_path,
                                            strerror(number), error->cause));
        kernel_reader_close(&reader->memory);
    } else {
        open_namer(reader);
    }
    *memory = error ? NULL : &reader->memory;
    return error;
}

struct kernel_memory *kernel_reader_open_for(struct run *run)
{
    struct kernel_memory *memory = NULL;
    struct error *error = run->sees_kernel ? kernel_reader_open(KERNEL_CORE_PATH, &memory) : NULL;
    if (error)
        run->no_kernel_code = memory_format("%s. %s", error->cause, error->remedy);
    error_free(error);
    return memory;
}

void kernel_reader_close(struct kernel_memory *memory)
{
    if (!memory)
        return;
    struct kernel_reader *reader = CONTAINER_OF(memory, struct kernel_reader, memory);
    close_programs(reader);
    file_close(&reader->core);
    arrfree(reader->segments);
    free(reader);
}
