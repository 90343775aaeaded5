// Whether the recorded kernel and its drivers are ones whose symbols can be had here.
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/trust.h"
#include "formats/perf_data/modules.h"

#define KERNEL_NAME "[kernel.kallsyms]"

enum { LARGEST_KERNEL_BYTES = 1 << 30, NOTES_BYTES = 4096 };

static struct build_id running_build_id(void)
{
    uint8_t data[NOTES_BYTES];
    AUTO_CLOSE int descriptor = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
    ssize_t size = file_read_fully(descriptor, data, sizeof data);
    for (struct reader notes = {data, size > 0 ? (size_t)size : 0}; notes.left;) {
        uint64_t name_size = reader_u32(&notes);
        uint64_t content_size = reader_u32(&notes);
        uint32_t type = reader_u32(&notes);
        struct bytes name = reader_bytes(&notes, name_size + -name_size % 4);
        struct bytes content = reader_bytes(&notes, content_size + -content_size % 4);
        if (type == NT_GNU_BUILD_ID && name.size == 4 && memcmp(name.data, "GNU", 4) == 0)
            return build_id_of(bytes_slice(content, 0, content_size));
    }
    return (struct build_id){0};
}

// Of a symbol at the start of the kernel's code; 0 if it is hidden.
static uint64_t listed_address(const char *list, const char *symbol)
{
    int descriptor = trust_open_believed(list, &(struct stat){0});
    FILE *symbols = descriptor < 0 ? NULL : memory_require(fdopen(descriptor, "r"));
    AUTO_FREE char *ending = memory_format(" %s\n", symbol);
    char line[1024];
    uint64_t address = 0;
    while (symbols && fgets(line, sizeof line, symbols)) {
        if (text_ends_with(line, ending)) {
            address = strtoull(line, NULL, 16);
            break;
        }
    }
    if (symbols)
        fclose(symbols);
    return address;
}

static bool is_of_this_boot(const struct modules *modules)
{
    uint64_t written_unix_ns = modules->file->modified_unix_ns;
    uint64_t boot_unix_ns = clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_BOOTTIME);
    return modules->is_this_host && (!written_unix_ns || written_unix_ns > boot_unix_ns);
}

// Where `symbol` is in the running kernel, if that is the recorded one; else 0.
static uint64_t match_running(const struct modules *modules, const struct build_id *recorded,
                              const char *symbol, uint64_t recorded_address)
{
    struct build_id running = running_build_id();
    if (recorded->size ? !build_id_equal(recorded, &running) : !is_of_this_boot(modules))
        return 0;
    uint64_t address = listed_address("/proc/kallsyms", symbol);
    return recorded->size || address == recorded_address ? address : 0;
}

// The name of the mapping ends in that of a symbol, and its offset is where that lay. Each boot
// moves the kernel's code as a whole, so the same build can be named from any.
static void match_kernel(struct modules *modules, const struct event *event,
                         struct mapping *mapping)
{
    const struct map_event *map = &event->map;
    const char *symbol = event->text + strlen(KERNEL_NAME);
    if (modules->file->options->is_wary || modules->has_sought_kernel || !map->file_offset ||
        map->size > LARGEST_KERNEL_BYTES ||
        (strcmp(symbol, "_text") != 0 && strcmp(symbol, "_stext") != 0))
        return;
    modules->has_sought_kernel = true;
    struct build_id recorded = map->build_id.size
                                   ? map->build_id
                                   : description_build_id(modules->description, KERNEL_NAME);
    uint64_t address = match_running(modules, &recorded, symbol, map->file_offset);
    if (address == map->file_offset && is_of_this_boot(modules))
        modules->drivers = file_read_text("/proc/modules");
    struct module kernel = kernel_module();
    // perf's copy of the list is far quicker to read, but may have the drivers of another boot.
    if (recorded.size && !(modules->drivers && *modules->drivers)) {
        AUTO_FREE char *list = modules_cached_path(&recorded, "kallsyms");
        uint64_t listed = listed_address(list, symbol);
        if (listed) {
            address = listed;
            kernel.build_id = recorded;
            modules->kernel_list = memory_copy_string(list);
        }
    }
    if (address) {
        modules->named_kernel =
            modules_find_named(modules, kernel.kind, kernel.path, kernel.build_id);
        mapping->source = &modules->named_kernel->rules;
        mapping->bias = map->file_offset - address;
    }
    free(kernel.path);
}

// A line of /proc/modules starts with the name of a driver, and has its address near the end.
static bool is_driver_in_place(const struct modules *modules, const struct event *event)
{
    if (!modules->drivers)
        return false;
    AUTO_FREE char *address = memory_format(" 0x%016" PRIx64, event->map.start);
    const char *line = strstr(modules->drivers, address);
    if (!line)
        return false;
    while (line > modules->drivers && line[-1] != '\n')
        line--;
    const char *name = file_base_name(event->text) + (event->text[0] == '[');
    while (*name && *line == (*name == '-' ? '_' : *name)) {
        line++;
        name++;
    }
    return *line == ' ' && (*name == '.' || *name == ']');
}

void modules_map_kernel(struct modules *modules, const struct event *event)
{
    const struct map_event *map = &event->map;
    // The oldest files give the kernel all addresses up to the last.
    uint64_t end = map->start + MINIMUM(map->size, UINT64_MAX - map->start);
    struct mapping mapping = {map->start, end, .source = &modules->unknown_kernel->rules};
    if (text_starts_with(event->text, KERNEL_NAME))
        match_kernel(modules, event, &mapping);
    else if (is_driver_in_place(modules, event))
        mapping.source = &modules->named_kernel->rules;
    else
        mapping.source =
            &modules_find_named(modules, MODULE_KERNEL, event->text, (struct build_id){0})->rules;
    address_space_map(&modules->kernel_space, mapping);
}
