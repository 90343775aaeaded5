#include "capture/machine.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "capture/topology.h"
#include "symbolize/kernel.h"

uint32_t *machine_cpus(void)
{
    uint32_t *cpus = NULL;
    AUTO_FREE char *list = file_read_text("/sys/devices/system/cpu/online");
    if (list && parse_cpu_list(list, &cpus))
        return cpus;
    array_clear(cpus);
    for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++)
        arrput(cpus, (uint32_t)cpu);
    return cpus;
}

// Reads only as far as the first CPU: the whole file is slow on a large machine.
static char *read_cpu_model(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char *model = NULL;
    for (char line[256]; file && !model && fgets(line, sizeof line, file);) {
        const char *value = strstr(line, ": ");
        if (value && text_starts_with(line, "model name"))
            model = memory_copy_text(value + 2, strcspn(value + 2, "\n"));
    }
    if (file)
        fclose(file);
    return model;
}

void machine_describe(struct run *run)
{
    struct utsname system;
    if (uname(&system) == 0) {
        run->host = memory_copy_string(system.nodename);
        run->kernel = memory_format("%s %s %s", system.sysname, system.release, system.machine);
    }
    run->boot_id = kernel_boot_id();
    run->cpu_model = read_cpu_model();
    run->vector_bytes = machine_vector_bytes();
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    run->cpu_count = arrlenu(cpus);
    topology_describe("/sys/devices/system", cpus, run);
}

struct machine_times machine_read_times(void)
{
    enum { USER, NICE, SYSTEM, IDLE, WAITING_FOR_IO, IRQ, SOFT_IRQ, STOLEN, FIELD_COUNT };
    AUTO_FREE char *text = file_read_text("/proc/stat");
    uint64_t times_ns[FIELD_COUNT] = {0};
    char *next = text ? strchr(text, ' ') : NULL;
    for (size_t i = 0; next && i < FIELD_COUNT; i++)
        times_ns[i] = strtoull(next, &next, 10) * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    return (struct machine_times){times_ns[IDLE] + times_ns[WAITING_FOR_IO], times_ns[STOLEN],
                                  times_ns[USER] + times_ns[NICE],
                                  times_ns[SYSTEM] + times_ns[IRQ] + times_ns[SOFT_IRQ]};
}
