#include "capture/procfs.h"

#include <elf.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

bool procfs_is_ours(void)
{
    char pid[16] = "";
    return readlink("/proc/self", pid, sizeof pid - 1) > 0 && strtol(pid, NULL, 10) == getpid();
}

int procfs_open(uint32_t tid, const char *file, int flags)
{
    AUTO_FREE char *path = memory_format("/proc/%u/%s", tid, file);
    return open(path, flags | O_CLOEXEC);
}

uint32_t *procfs_threads(uint32_t pid)
{
    return file_list_numbers("/proc/%u/task", pid);
}

char *procfs_name(uint32_t tid)
{
    char *name = file_read_text("/proc/%u/comm", tid);
    if (name && *name)
        name[strlen(name) - 1] = '\0';
    return name;
}

struct buffer procfs_words(uint32_t pid, const char *file)
{
    enum { BLOCK_BYTES = 16 << 10 };
    AUTO_CLOSE int descriptor = procfs_open(pid, file, O_RDONLY);
    struct buffer words = {0};
    char block[BLOCK_BYTES];
    for (ssize_t count; (count = file_read_fully(descriptor, block, sizeof block)) > 0;)
        buffer_append(&words, block, (size_t)count);
    return words;
}

bool procfs_is_cut_name(const char *name, const char *file)
{
    enum { KERNEL_NAME_LENGTH = 15 };
    return strlen(name) == KERNEL_NAME_LENGTH && text_starts_with(file, name);
}

uint64_t procfs_status_number(uint32_t tid, const char *key, int base)
{
    AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);
    AUTO_FREE char *line_start = memory_format("\n%s", key);
    const char *line = status ? strstr(status, line_start) : NULL;
    return line ? strtoull(line + strlen(line_start), NULL, base) : 0;
}

uint32_t procfs_process_of(uint32_t tid)
{
    return (uint32_t)procfs_status_number(tid, "Tgid:", 10);
}

bool procfs_is_owned_by(uint32_t pid, uid_t uid)
{
    AUTO_FREE char *path = memory_format("/proc/%u", pid);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == uid;
}

// "START-END PERMISSIONS OFFSET DEVICE INODE PATH"
static bool parse_mapping(char *line, struct event *event)
{
    event->map.start = strtoull(line, &line, 16);
    if (*line != '-')
        return false;
    event->map.size = strtoull(line + 1, &line, 16) - event->map.start;
    if (strlen(line) < sizeof " r-xp")
        return false;
    event->map.is_writable = line[2] == 'w';
    event->map.is_data = line[3] != 'x';
    event->map.is_shared = line[4] == 's';
    event->map.file_offset = strtoull(line + sizeof " r-xp", &line, 16);
    unsigned major = (unsigned)strtoul(line, &line, 16);
    event->map.device = makedev(major, (unsigned)strtoul(line + (*line == ':'), &line, 16));
    event->map.inode = strtoull(line, &line, 10);
    event->text = line + strspn(line, " ");
    return true;
}

bool procfs_has_loader(uint32_t pid)
{
    AUTO_CLOSE int descriptor = procfs_open(pid, "auxv", O_RDONLY);
    for (Elf64_auxv_t entry; file_read_fully(descriptor, &entry, sizeof entry) == sizeof entry;)
        if (entry.a_type == AT_BASE)
            return entry.a_un.a_val;
    return false;
}

bool procfs_thread_mappings(uint32_t pid, uint32_t tid, event_handler *handler, void *context)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/maps", tid);
    if (!text || !*text)
        return false;
    struct event event = {EVENT_MAP, pid, tid, .time_ns = clock_now_ns()};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (parse_mapping(line, &event))
            handler(context, &event);
    return true;
}

void procfs_mappings(uint32_t pid, event_handler *handler, void *context)
{
    // A main thread that has exited shows no mappings, while the other threads still do.
    AUTO_ARRAY uint32_t *tids = procfs_threads(pid);
    array_each (tid, tids)
        if (procfs_thread_mappings(pid, *tid, handler, context))
            return;
}

// Counted from the end of the name, which may hold anything.
enum stat_field { STAT_STATE = 1, STAT_USER_TIME = 12, STAT_START_TIME = 20, STAT_STACK = 26 };

static char *find_stat_field(char *text, enum stat_field wanted)
{
    char *field = text ? strrchr(text, ')') : NULL;
    for (unsigned i = 0; field && i < wanted; i++)
        field = strchr(field + 1, ' ');
    return field;
}

static uint64_t take_ticks_ns(char **field)
{
    return strtoull(*field, field, 10) * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

uint64_t procfs_started_ns(uint32_t pid)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/stat", pid);
    char *field = find_stat_field(text, STAT_START_TIME);
    return field ? take_ticks_ns(&field) : UINT64_MAX;
}

uint64_t procfs_stack_start(uint32_t tid)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/task/%u/stat", tid, tid);
    const char *field = find_stat_field(text, STAT_STACK);
    return field ? strtoull(field, NULL, 10) : 0;
}

bool procfs_is_older_than(uint32_t pid, uint64_t boot_time_ns)
{
    return procfs_started_ns(pid) <= boot_time_ns;
}

bool procfs_cpu_times(uint32_t pid, bool with_children, struct cpu_times *times)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/stat", pid);
    char *field = find_stat_field(text, STAT_USER_TIME);
    if (!field)
        return false;
    *times = (struct cpu_times){0};
    for (int i = 0; i <= with_children; i++) {
        times->user_ns += take_ticks_ns(&field);
        times->kernel_ns += take_ticks_ns(&field);
    }
    return true;
}

struct thread_times procfs_thread_times(uint32_t pid, uint32_t tid)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/task/%u/schedstat", pid, tid);
    return thread_times_parse(text ? text : "");
}

// Not process_vm_readv: on memory under userfaultfd, that would wake the process's handler and
// wait.
void procfs_map_pages(uint32_t tid, uint64_t address, size_t size)
{
    AUTO_CLOSE int memory = procfs_open(tid, "mem", O_RDONLY);
    if (memory < 0 || lseek(memory, (off_t)address, SEEK_SET) < 0)
        return;
    AUTO_FREE char *discarded = ALLOCATE(char, size);
    file_read_fully(memory, discarded, size);
}

char procfs_thread_state(uint32_t tid)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/task/%u/stat", tid, tid);
    const char *field = find_stat_field(text, STAT_STATE);
    return (char)(field ? field[1] : '\0');
}

bool procfs_is_dead(uint32_t tid)
{
    char state = procfs_thread_state(tid);
    return !state || state == 'Z' || state == 'X';
}

// "NUMBER ARGUMENT... SP PC", or "-1 SP PC" outside a call, or "running".
bool procfs_blocked_at(uint32_t tid, struct blocked_place *place)
{
    AUTO_FREE char *text = file_read_text("/proc/%u/syscall", tid);
    if (!text || !strchr(text, ' '))
        return false;
    char *next;
    *place = (struct blocked_place){.call_number = (int)strtol(text, &next, 10)};
    size_t count = 0;
    for (char *word; (word = strtok_r(next, " \n", &next)); count++) {
        place->sp = place->pc;
        place->pc = strtoull(word, NULL, 16);
        if (count < SYSCALL_MAX_ARGUMENTS)
            place->arguments[count] = place->pc;
    }
    bool is_known = place->call_number >= 0 && place->call_number < SYSCALL_LIMIT;
    place->call_number += is_known && (place->sp | place->pc) <= UINT32_MAX ? SYSCALL_LIMIT : 0;
    return place->pc != 0;
}

struct registers blocked_place_registers(const struct blocked_place *place)
{
    struct registers registers = {.word_size = (place->sp | place->pc) > UINT32_MAX ? 8 : 4};
    struct register_roles roles = architecture_roles(registers.word_size);
    registers.values[roles.sp] = place->sp;
    registers.values[roles.pc] = place->pc - (place->call_number >= 0 ? TASK_CALL_BYTES : 0);
    return registers;
}

void procfs_read_memory(uint32_t tid, uint64_t address, size_t size, struct buffer *memory)
{
    AUTO_CLOSE int descriptor = procfs_open(tid, "mem", O_RDONLY);
    ssize_t count = pread(descriptor, buffer_reserve(memory, size), size, (off_t)address);
    memory->size += (size_t)MAXIMUM(count, 0);
}

uint64_t procfs_pid_namespace(uint32_t pid)
{
    AUTO_FREE char *path = memory_format("/proc/%u/ns/pid", pid);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

uint32_t procfs_innermost_pid(uint32_t pid)
{
    AUTO_FREE char *status = file_read_text("/proc/%u/status", pid);
    char *next = status ? strstr(status, "\nNSpid:") : NULL;
    uint32_t innermost = 0;
    for (next = next ? next + strlen("\nNSpid:") : NULL; next && *next == '\t';)
        innermost = (uint32_t)strtoul(next + 1, &next, 10);
    return innermost;
}
