// The small parsers of what the system and the user's settings hold. The first byte picks one.
#include <linux/btf.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "capture/bpf/btf.h"
#include "capture/clocks.h"
#include "capture/events/catalog.h"
#include "capture/job/placement.h"
#include "capture/languages/java/jvm.h"
#include "capture/lockdown.h"
#include "capture/machine.h"
#include "capture/procfs.h"
#include "fuzz.h"
#include "model/runtime_facts.h"
#include "mutate.h"
#include "remote/ssh.h"
#include "remote/ssh_config.h"
#include "server/guard.h"
#include "symbolize/kernel.h"

#define TOKEN "0123456789abcdef0123456789abcdef"

// While it is set, every text file holds this. The linker sends the calls here.
static const char *every_file;

char *real_read_text(const char *format, ...) __asm__("__real_file_read_text");
char *wrap_read_text(const char *format, ...) __asm__("__wrap_file_read_text");

char *wrap_read_text(const char *format, ...)
{
    if (every_file)
        return memory_copy_string(every_file);
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = memory_format_list(format, arguments);
    va_end(arguments);
    return real_read_text("%s", path);
}

// An event_handler.
static void check_mapping(UNUSED void *context, const struct event *event)
{
    fuzz_check(!strchr(event->text, '\n'));
}

static void read_proc(char *text, UNUSED size_t size)
{
    uint32_t pid = (uint32_t)getpid();
    every_file = text;
    free(procfs_name(pid));
    procfs_thread_mappings(pid, pid, check_mapping, NULL);
    procfs_process_of(pid);
    procfs_innermost_pid(pid);
    procfs_started_ns(pid);
    procfs_stack_start(pid);
    procfs_thread_state(pid);
    procfs_cpu_times(pid, true, &(struct cpu_times){0});
    thread_times_parse(text);
    procfs_blocked_at(pid, &(struct blocked_place){0});
    machine_read_times();
    lockdown_read();
    free(kernel_module().path);
    CLEANUP(symbols_deinit) struct symbol_table symbols = {0};
    kernel_load_list("kallsyms", &symbols);
    every_file = NULL;
}

static void put_files(const char *const (*files)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *path = memory_format("%s/%s", fuzz_folder(), files[i][0]);
        for (char *slash = path + strlen(fuzz_folder()); (slash = strchr(slash + 1, '/'));
             *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        free(fuzz_write_file(files[i][0],
                             (struct bytes){(const uint8_t *)files[i][1], strlen(files[i][1])}));
    }
}

// A list of events, and after a line break, the format of a term and then an alias.
static void resolve_events(char *text, UNUSED size_t size)
{
    const char *list = strsep(&text, "\n"), *format = strsep(&text, "\n");
    const char *const files[][2] = {
        {"bus/event_source/devices/cpu/format/x", format ? format : "config1:0-15"},
        {"bus/event_source/devices/cpu/events/y", text ? text : "event=0xcd,x=3"},
        {"bus/event_source/devices/cpu/type", "4"},
        {"bus/event_source/devices/cpu/format/event", "config:0-7,32-35"},
        {"bus/event_source/devices/imc_0/type", "14"},
        {"bus/event_source/devices/imc_0/cpumask", "0,28"},
        {"kernel/tracing/events/sched/sched_switch/id", "316"},
    };
    static size_t changing_count = COUNT_OF(files);
    put_files(files, changing_count);
    changing_count = 2;
    CLEANUP(event_catalog_release)
    struct event_catalog *catalog = event_catalog_open(fuzz_folder());
    CLEANUP(named_events_free) struct named_event *events = NULL;
    fuzz_succeeds(event_catalog_resolve_list(catalog, list, &events));
    array_each (event, events)
        fuzz_check(event->name && (event->parts || event->absence));
}

// Without slashes, but for the one after a ~, an Include cannot leave the folder.
static void read_ssh_config(char *text, UNUSED size_t size)
{
    for (char *slash = text; (slash = strchr(slash, '/')); slash++)
        *slash = slash > text && slash[-1] == '~' ? '/' : '_';
    put_files((const char *const[][2]){{"ssh_config", text}}, 1);
    CLEANUP(array_free_strings) char **hosts = ssh_config_hosts_in(fuzz_folder(), fuzz_folder());
    array_each (host, hosts) {
        fuzz_check(**host && **host != '-');
        fuzz_succeeds(ssh_check_host(*host));
    }
    fuzz_check(!fuzz_succeeds(ssh_explain("far", 255 << 8, text)));
}

static void read_values(char *text, size_t size)
{
    uint64_t number;
    AUTO_ARRAY uint32_t *cpus = NULL;
    parse_unsigned(text, UINT64_MAX, &number);
    parse_seconds(text, &number);
    parse_bytes(text, &number);
    parse_cpu_list(text, &cpus);
    struct runtime_facts facts = runtime_facts_read(&(struct run){.runtimes = text});
    runtime_facts_deinit(&facts);
    jvm_flag(&(struct jvm){.options = text}, "PreserveFramePointer");
    struct placement placement = placement_parse((struct bytes){(const uint8_t *)text, size});
    fuzz_check(memchr(placement.job, '\0', sizeof placement.job));
}

// A request's path, host and origin, on a line each: all that is read before its token is known.
static void check_request(UNUSED char *text, UNUSED size_t size)
{
#if DOGFISH_VIEWER
    const char *path = strsep(&text, "\n"), *host = strsep(&text, "\n");
    fuzz_check(!guard_skip_secret(TOKEN, path) || strstr(path, TOKEN) == path + 1);
    fuzz_succeeds(guard_check_headers(host, text));
#endif
}

// The object asks for all that the kernel has.
static void select_types(UNUSED char *text, UNUSED size_t size)
{
#if DOGFISH_BPF
    struct bytes file = {(const uint8_t *)text, size};
    AUTO_BUFFER struct buffer selection = {0}, again = {0};
    if (btf_select(file, file, &selection))
        btf_select(buffer_bytes(&selection), file, &again);
#endif
}

static void (*const parsers[])(char *text, size_t size) = {
    read_proc, resolve_events, read_ssh_config, read_values, select_types, check_request};

static void run(struct bytes input)
{
    struct bytes rest = bytes_slice(input, 1, input.size);
    AUTO_FREE char *text = memory_copy_text(rest.data, rest.size);
    parsers[input.size ? (uint8_t)(*input.data - '0') % COUNT_OF(parsers) : 0](text, rest.size);
}

static void add_types_seed(void)
{
    static const char strings[] = "\0task\0state";
    static const uint32_t types[] = {
        6,
        BTF_KIND_INT << 24,
        4,
        32,
        6,
        BTF_KIND_ENUM << 24 | 1,
        4,
        6,
        1000,
        0,
        BTF_KIND_ARRAY << 24,
        0,
        4,
        1,
        3,
        1,
        BTF_KIND_TYPEDEF << 24,
        2,
        1,
        BTF_KIND_STRUCT << 24 | 1,
        12,
        6,
        3,
        0,
    };
    struct btf_header header = {BTF_MAGIC,    BTF_VERSION,   0, sizeof header, 0, sizeof types,
                                sizeof types, sizeof strings};
    AUTO_BUFFER struct buffer seed = {0};
    buffer_append_string(&seed, "4");
    buffer_append(&seed, &header, sizeof header);
    buffer_append(&seed, types, sizeof types);
    buffer_append(&seed, strings, sizeof strings);
    fuzz_add_seed(buffer_bytes(&seed));
}

static void make_seeds(void)
{
    static const char *const seeds[] = {
        "0400000-401000 r-xp 00001000 08:01 77   /bin/a b (deleted)\n",
        "07 (a) b) S 1 7 7 0 -1 4 5 0 0 0 1 2 3 4 20 0 1 0 99 1 2 3 4 5 140000 0\n",
        "0Name:\ta\nTgid:\t7\nNSpid:\t7\t1\nCapEff:\t01ff\nSeccomp:\t2\n",
        "0ffffffff81000000 T _text\nffffffffc0000000 t f\t[m]\n",
        "0230 0x1 0x0 0x7f00 0x0 0x0 0x0 0x7ffc00000000 0x7f0000001000\n",
        "1{cycles:upp,LLC-load-misses},r01c2,sched:sched_switch,mem:0x404040/8:w,mem:counter:rw",
        "1cpu/event=0x3c,x,name=z/k,y,imc/config=1/\nconfig2:1,4-9\nevent=1,x=0x7",
        "2Host a \"b c\" *.d !e # f\n  Include=~/ssh_* 'config'\nhost = -g user@[::1]:22\r\n",
        "31.5 MiB",
        "30,2-3",
        "3-Xss1m -XX:+PreserveFramePointer",
        "5/0123456789abcdef0123456789abcdef/api/state\nlocalhost:80\nhttp://localhost:80",
        "3Python\t3.12\tfound\t/a\n",
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_add_text(seeds[i]);
    static const char variables[] =
        "3SLURM_PROCID=1\0SLURM_NTASKS=4\0SLURM_JOB_ID=9\0SLURM_STEP_ID=0\0"
        "OMPI_COMM_WORLD_RANK=1\0OMPI_COMM_WORLD_SIZE=2\0PMI_RANK=0";
    fuzz_add_seed((struct bytes){(const uint8_t *)variables, sizeof variables});
    add_types_seed();
}

const struct fuzz_target fuzz_system = {
    run, make_seeds, NULL, 2048, .seeded_mutations = 1000, mutate_text};
