#include "symbolize/archive.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/trust.h"
#include "binary/instruction.h"
#include "symbolize/demangle.h"

enum {
    MAX_FUNCTION_BYTES = 512 << 10,
    MAX_SOURCE_BYTES = 12 << 20, // room for an amalgamation, such as SQLite's
    MAX_TOTAL_SOURCE_BYTES = 256 << 20,
};

static void add_label(struct module_names *module, uint64_t address, struct code *code,
                      struct names *names)
{
    if (!address || address - code->address < code->size || map_get(&module->labelled, address))
        return;
    map_put(&module->labelled, address, true);
    struct extent extent = module_names_extent(module, address);
    if (!extent.symbol)
        return;
    CLEANUP(demangled_deinit) struct demangled label = demangle(extent.symbol);
    if (address != extent.start)
        memory_replace_string(&label.name,
                              memory_format("%s+0x%" PRIx64, label.name, address - extent.start));
    arrput(code->labels,
           ((struct code_label){address, intern_string(&names->strings, label.name)}));
    if (arrlast(code->labels).name)
        map_put(&module->label_names, address, arrlast(code->labels).name);
}

void archive_describe(struct module_names *module, struct code *code, struct names *names)
{
    array_clear(code->lines);
    array_clear(code->labels);
    struct instruction instruction;
    for (uint32_t offset = 0; offset < code->size; offset += instruction.size) {
        uint64_t address = code->address + offset;
        if (!instruction_decode((struct bytes){code->bytes + offset, code->size - offset}, address,
                                sizeof address, &instruction))
            instruction = (struct instruction){.size = 1};
        add_label(module, instruction.target, code, names);
        // Only the kernel's functions have names, and the last of them would claim its data.
        if (module->module.kind != MODULE_KERNEL)
            add_label(module, instruction.memory, code, names);
        if (offset > 0 && !module->debug_info && !module->go)
            continue;
        location_id location = module_names_locate(module, address, names);
        if (offset == 0 || arrlast(code->lines).location != location)
            arrput(code->lines, ((struct code_line){offset, location}));
    }
}

static struct bytes read_function(const struct archive *archive, const struct module_names *module,
                                  struct extent extent, struct buffer *storage)
{
    if (module->module.kind == MODULE_KERNEL && archive->kernel)
        return kernel_read_function(archive->kernel, extent.start,
                                    MINIMUM(extent.size, (uint64_t)MAX_FUNCTION_BYTES), storage);
    if (!module->image || module->image->word_size != sizeof extent.start)
        return (struct bytes){0};
    return bytes_slice(image_at(module->image, extent.start), 0, extent.size);
}

void archive_code(struct archive *archive, struct module_names *module, uint64_t address,
                  struct names *names)
{
    struct extent extent = module_names_extent(module, address);
    uint64_t key = map_pair(module->id, (uint32_t)extent.start);
    if (!extent.size || map_get(&archive->codes, key))
        return;
    map_put(&archive->codes, key, true);
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes bytes = read_function(archive, module, extent, &storage);
    if (!bytes.size || bytes.size > MAX_FUNCTION_BYTES)
        return;
    struct code code = {module->id, extent.start,
                        (uint8_t *)memory_copy_text(bytes.data, bytes.size), .size = bytes.size};
    archive_describe(module, &code, names);
    arrput(names->codes, code);
}

// The debug info chooses the path, so it is opened for whoever may have written that.
static uid_t find_namer(const struct module_names *module)
{
    uid_t owner = module->debug_image ? module->debug_image->status.st_uid : 0;
    return owner == 0 && module->image ? module->image->status.st_uid : owner;
}

bool archive_read_source(const struct module_names *module, string_id file,
                         const struct names *names, struct source *source)
{
    const struct image *binary = module->image;
    const char *path = names_text(names, source_names_path(module->files, file));
    struct stat status;
    AUTO_CLOSE int descriptor =
        trust_open_named_by(find_namer(module), binary ? binary->roots : NULL, path, &status);
    if (descriptor < 0 || status.st_size > MAX_SOURCE_BYTES)
        return false;
    size_t size = (size_t)status.st_size;
    *source = (struct source){.file = file, .text = ALLOCATE(char, size + 1), .size = size};
    if (!size || file_read_fully(descriptor, source->text, size) != (ssize_t)size) {
        free(source->text);
        return false;
    }
    source->is_newer_than_build =
        binary && clock_timespec_ns(status.st_mtim) > clock_timespec_ns(binary->status.st_mtim);
    return true;
}

static void add_source(struct archive *archive, const struct module_names *module, string_id file,
                       struct names *names)
{
    struct source source;
    if (!archive_read_source(module, file, names, &source))
        return;
    if (archive->source_bytes + source.size > MAX_TOTAL_SOURCE_BYTES) {
        free(source.text);
        return;
    }
    archive->source_bytes += source.size;
    arrput(names->sources, source);
}

void archive_sources(struct archive *archive, const struct module_names *module,
                     location_id location, struct names *names)
{
    for (; location; location = names->locations[location].inlined_at) {
        const struct location *level = &names->locations[location];
        string_id files[] = {level->file, names->functions[level->function].file};
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            if (!files[i] || map_get(&archive->sources, files[i]))
                continue;
            map_put(&archive->sources, files[i], true);
            add_source(archive, module, files[i], names);
        }
    }
}

void archive_deinit(struct archive *archive)
{
    map_deinit(&archive->codes);
    map_deinit(&archive->sources);
}
