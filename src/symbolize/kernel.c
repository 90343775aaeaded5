#include "symbolize/kernel.h"

#include <ctype.h>
#include <fcntl.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/instruction.h"

enum { LONGEST_FUNCTION_BYTES = 1 << 20, LONGEST_ALIGNMENT_BYTES = 64, PAGE_BYTES = 4096 };

char *kernel_boot_id(void)
{
    char *text = file_read_text("/proc/sys/kernel/random/boot_id");
    if (text)
        text[strcspn(text, " \n")] = '\0';
    return text;
}

struct module kernel_module(void)
{
    struct module module = {MODULE_KERNEL, .path = memory_copy_string("[kernel]")};
    AUTO_FREE char *text = kernel_boot_id();
    struct build_id *id = &module.build_id;
    for (const char *next = text; next && next[0] && next[1] && id->size < sizeof id->bytes;) {
        id->bytes[id->size++] = (uint8_t)strtoul((char[]){next[0], next[1], '\0'}, NULL, 16);
        next += next[2] == '-' ? 3 : 2;
    }
    return module;
}

bool kernel_shows_addresses(void)
{
    // More than one line, as some kernels begin with symbols that really are at 0.
    char start[PAGE_BYTES] = {0};
    AUTO_CLOSE int descriptor = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    file_read_fully(descriptor, start, sizeof start - 1);
    for (char *rest = start, *line; (line = strsep(&rest, "\n"));)
        if (strtoull(line, NULL, 16))
            return true;
    return false;
}

// A line is "ADDRESS TYPE NAME", and then a tab and "[MODULE]" for a driver.
static void add_line(struct symbol_table *table, char *line)
{
    char *rest = line;
    struct symbol symbol = {.is_code = true};
    // strtoull() would take most of the time here.
    for (; isxdigit((unsigned char)*rest); rest++)
        symbol.address = symbol.address << 4 | (unsigned)((*rest & 15) + 9 * (*rest >> 6));
    if (!symbol.address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
        return;
    rest[strcspn(rest, "\t")] = '\0';
    symbol.name = rest + 3;
    if (text_starts_with(symbol.name, "__pfx_")) // the padding before a function
        return;
    symbol.rank = symbols_rank(symbol.name, rest[1] == 'T');
    symbols_add(table, symbol, symbol.address + LONGEST_FUNCTION_BYTES);
}

void kernel_load_symbols(const struct module *module, struct symbol_table *table)
{
    struct module running = kernel_module();
    free(running.path);
    if (build_id_equal(&running.build_id, &module->build_id))
        kernel_load_list("/proc/kallsyms", table);
}

void kernel_load_list(const char *path, struct symbol_table *table)
{
    char *text = file_read_text("%s", path);
    if (!text)
        return;
    symbols_own(table, text);
    for (char *line; (line = strsep(&text, "\n"));)
        add_line(table, line);
    symbols_finish(table);
}

// A system call without arguments has one function for programs of 32 and of 64 bits. The kernel
// answers with the former's name, which would mislead.
static void prefer_native_name(struct kernel_memory *memory, uint64_t address, char **name)
{
    if (!text_starts_with(*name, "__ia32_sys_"))
        return;
    char *native = memory_format("__x64_sys_%s", *name + strlen("__ia32_sys_"));
    if (memory->find(memory, native) == address)
        memory_replace_string(name, native);
    else
        free(native);
}

struct symbol kernel_ask_symbol(struct kernel_memory *memory, uint64_t address)
{
    const char *text = memory->describe(memory, address);
    if (text_starts_with(text, "__pi_")) // an alias for the code that runs early in the boot
        text += strlen("__pi_");
    const char *plus = strchr(text, '+');
    if (!plus)
        return (struct symbol){0};
    char *rest;
    uint64_t offset = strtoull(plus + 1, &rest, 16);
    uint64_t size = *rest == '/' ? strtoull(rest + 1, NULL, 16) : 0;
    size = MINIMUM(size, (uint64_t)LONGEST_FUNCTION_BYTES);
    if (offset >= size)
        return (struct symbol){0};
    char *name = memory_copy_text(text, (size_t)(plus - text));
    prefer_native_name(memory, address - offset, &name);
    return (struct symbol){address - offset, size, name, .is_code = true};
}

struct bytes kernel_read_function(struct kernel_memory *memory, uint64_t address, size_t limit,
                                  struct buffer *storage)
{
    uint8_t *data = buffer_reserve(storage, limit);
    struct bytes code = {data, memory->read(memory, address, limit, data)};
    // The last function of a driver is followed by filler up to the end of its page, and then data.
    // Where the next symbol is near, a long run of filler is code that was patched out.
    size_t longest_filler = limit > PAGE_BYTES ? LONGEST_ALIGNMENT_BYTES : limit;
    size_t end = 0;
    struct instruction step;
    for (size_t at = 0; at < code.size && at - end <= longest_filler; at += step.size) {
        struct bytes rest = bytes_slice(code, at, code.size);
        if (!instruction_decode(rest, address + at, sizeof address, &step)) {
            step.size = 1;
            continue;
        }
        bool is_zeros = rest.size >= 2 && !rest.data[0] && !rest.data[1];
        if (!step.is_padding && !is_zeros && !(step.flow == FLOW_TRAP && step.size == 1))
            end = at + step.size;
    }
    return bytes_slice(code, 0, end);
}
