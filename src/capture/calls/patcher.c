#include "capture/calls/patcher.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "capture/calls/code_memory.h"
#include "capture/calls/hold.h"
#include "capture/calls/layout.h"
#include "capture/procfs.h"

enum {
    LONGEST_PROLOGUE_BYTES = PATCH_BYTES + 14,
    SEARCHED_STACK_BYTES = 256 << 10, // for the frames of signals
};

bool patcher_map(struct tracee *tracee, uint64_t address, uint64_t size, uint64_t protection,
                 uint64_t *mapped)
{
    uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0);
    return tracee_call(tracee, SYS_mmap,
                       (uint64_t[]){address, size, protection, flags, UINT64_MAX, 0}, mapped);
}

// A child has its parent's thread pointer and stack, and must not count in the same lane.
static uint64_t map_owners(struct tracee *tracee, struct layout *layout, uint64_t near)
{
    uint64_t address = layout_take_near(layout, near, BOARD_OWNERS_BYTES);
    uint64_t word = layout->stack_floor ? trampolines_main_word(layout->stack_floor) : 0;
    uint64_t ignored;
    bool is_mapped =
        trampolines_can_tell_threads() &&
        patcher_map(tracee, address, BOARD_OWNERS_BYTES, PROT_READ | PROT_WRITE, &address) &&
        tracee_call(tracee, SYS_madvise,
                    (uint64_t[]){address, BOARD_OWNERS_BYTES, MADV_WIPEONFORK, 0, 0, 0},
                    &ignored) &&
        tracee_write(tracee, address + BOARD_MAIN_OFFSET,
                     (struct bytes){(const uint8_t *)&word, sizeof word});
    return is_mapped ? address : 0;
}

static struct error *map_memory(struct tracee *tracee, struct patched_module *module,
                                struct trampolines *trampolines)
{
    CLEANUP(layout_deinit) struct layout layout;
    layout_init(&layout, (uint32_t)tracee->tid);
    uint64_t size = TRAMPOLINE_SHARED_BYTES +
                    arrlenu(module->entries) * (TRAMPOLINE_MOST_BYTES + SHORTCUT_MOST_BYTES);
    size += -size % (uint64_t)getpagesize();
    uint64_t address = layout_take_near(&layout, module->code.start, size);
    if (!address)
        return error_new("there is no free memory near its code");
    // The counters may lie anywhere, but then the main thread has no shortcut.
    uint64_t board_address = layout_take_near(&layout, address, board_bytes(module->shape));
    if (!patcher_map(tracee, address, size, PROT_READ | PROT_EXEC, &trampolines->address) ||
        !tracee_call(tracee, SYS_shmat,
                     (uint64_t[]){(uint64_t)module->board.id, board_address, 0, 0, 0, 0},
                     &trampolines->board_address))
        return error_from_errno(errno, "memory could not be added to the process");
    module->board_address = trampolines->board_address;
    module->owners_address = trampolines->owners_address = map_owners(tracee, &layout, address);
    address = trampolines->address;
    module->trampolines = (struct mapping){address, address + size, address, &module->detours};
    return NULL;
}

struct prologue patcher_prologue(const struct patched_module *module, const struct entry *entry)
{
    return (struct prologue){image_at(module->code.source->image, entry->address), entry->size,
                             entry->address, module->code.bias};
}

static void make_trampolines(struct patched_module *module, struct trampolines *trampolines)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    trampolines_begin(trampolines);
    array_each (entry, module->entries) {
        if (entry->state > ENTRY_OF_PART)
            continue;
        struct prologue prologue = patcher_prologue(module, entry);
        // A write to two pages is cut in half if the recorder is killed between them.
        enum entry_state state =
            entry->address % page_bytes > page_bytes - PATCH_BYTES
                ? ENTRY_UNWRITABLE
                : trampolines_add(trampolines, &prologue, (uint32_t)(entry - module->entries),
                                  entry->patch);
        if (state != ENTRY_COUNTED)
            entry->state = state;
    }
    // Close together, for the sake of the caches.
    array_each (entry, module->entries) {
        struct prologue prologue = patcher_prologue(module, entry);
        if (entry->state <= ENTRY_OF_PART && module->owners_address && !module->shape.key_count)
            trampolines_add_shortcut(trampolines, &prologue, (uint32_t)(entry - module->entries),
                                     entry->patch);
    }
}

// The function whose patch would cover `pc`, other than with its first byte, or NULL.
static struct entry *find_covering(const struct patched_module *module, uint64_t pc)
{
    uint64_t address = pc - module->code.bias;
    size_t count = array_count_up_to(module->entries, address, address - 1);
    struct entry *entry = count ? &module->entries[count - 1] : NULL;
    return entry && entry->state <= ENTRY_OF_PART && address - entry->address < PATCH_BYTES ? entry
                                                                                            : NULL;
}

static bool move_to_trampoline(pid_t tid, const struct patched_module *module, uint64_t pc)
{
    array_each (detour, module->detours.detours)
        if (!detour->is_counting && detour->original == pc - module->code.bias)
            return thread_set_pc(tid, module->trampolines.start + detour->offset);
    return false;
}

// A thread may stand in the bytes that a patch replaces, or a signal's handler may return there.
static void clear_the_way(pid_t tid, struct patched_module *module)
{
    struct thread_place place;
    if (!thread_get_place(tid, &place))
        return;
    struct entry *entry = find_covering(module, place.pc);
    if (entry && !move_to_trampoline(tid, module, place.pc))
        entry->state = ENTRY_JUMPED_INTO;
    AUTO_BUFFER struct buffer stack = {0};
    procfs_read_memory((uint32_t)tid, place.sp - place.sp % sizeof(uint64_t), SEARCHED_STACK_BYTES,
                       &stack);
    for (struct reader words = reader_of(buffer_bytes(&stack)); words.left >= sizeof(uint64_t);)
        if ((entry = find_covering(module, reader_u64(&words))))
            entry->state = ENTRY_JUMPED_INTO;
}

// The functions that start in one page.
struct page {
    uint64_t address; // in the ELF file
    struct entry *first;
    struct entry *end;
    uint8_t bytes[1 << 12];
};

// Zero `page` before the first call.
static bool next_page(const struct patched_module *module, struct page *page)
{
    struct entry *end = module->entries + arrlenu(module->entries);
    page->first = page->end = page->end ? page->end : module->entries;
    if (page->first == end)
        return false;
    page->address = page->first->address - page->first->address % sizeof page->bytes;
    while (page->end < end && page->end->address - page->address < sizeof page->bytes)
        page->end++;
    return true;
}

static bool read_page(const struct tracee *tracee, const struct patched_module *module,
                      struct page *page)
{
    return code_memory_read(tracee->memory, page->address + module->code.bias, sizeof page->bytes,
                            page->bytes);
}

static bool write_page(const struct tracee *tracee, const struct patched_module *module,
                       const struct page *page)
{
    return tracee_write(tracee, page->address + module->code.bias,
                        (struct bytes){page->bytes, sizeof page->bytes});
}

static void patch_page(const struct tracee *tracee, struct patched_module *module,
                       struct page *page)
{
    bool is_read = read_page(tracee, module, page);
    for (struct entry *entry = page->first; is_read && entry < page->end; entry++) {
        if (entry->state > ENTRY_OF_PART)
            continue;
        size_t offset = entry->address - page->address;
        struct bytes code = patcher_prologue(module, entry).code;
        size_t size =
            MINIMUM(MINIMUM(code.size, LONGEST_PROLOGUE_BYTES), sizeof page->bytes - offset);
        if (memcmp(page->bytes + offset, code.data, size) == 0)
            memcpy(page->bytes + offset, entry->patch, PATCH_BYTES);
        else
            entry->state = ENTRY_IS_CHANGED;
    }
    bool is_written = is_read && write_page(tracee, module, page);
    for (struct entry *entry = page->first; entry < page->end; entry++) {
        if (entry->state <= ENTRY_OF_PART && !is_written)
            entry->state = ENTRY_UNWRITABLE;
        if (entry->state <= ENTRY_OF_PART && !module->witness)
            module->witness = entry;
    }
}

struct error *patcher_install(struct tracee *threads, struct patched_module *module)
{
    struct trampolines trampolines = {.shape = module->shape};
    TRY(hold_check_filter(threads));
    TRY(board_open(module->shape, (uint32_t)threads->tid, &module->board));
    TRY(map_memory(threads, module, &trampolines));
    make_trampolines(module, &trampolines);
    module->detours =
        (struct rule_source){module->code.source->module, .original = module->code.source,
                             .detours = trampolines.detours};
    bool is_written = tracee_write(threads, trampolines.address, buffer_bytes(&trampolines.code));
    buffer_deinit(&trampolines.code);
    if (!is_written)
        return error_from_errno(errno, "code could not be added to the process");
    array_each (thread, threads)
        clear_the_way(thread->tid, module);
    for (struct page page = {0}; next_page(module, &page);)
        patch_page(threads, module, &page);
    return module->witness ? NULL
                           : error_new("none of its functions could be patched, as when another "
                                       "recording has patched them");
}

bool patcher_is_installed(int memory, const struct patched_module *module)
{
    uint8_t bytes[PATCH_BYTES];
    return code_memory_read(memory, module->witness->address + module->code.bias, sizeof bytes,
                            bytes) &&
           memcmp(bytes, module->witness->patch, sizeof bytes) == 0;
}

void patcher_remove(const struct tracee *tracee, const struct patched_module *module)
{
    for (struct page page = {0}; next_page(module, &page) && read_page(tracee, module, &page);) {
        for (struct entry *entry = page.first; entry < page.end; entry++) {
            uint8_t *bytes = page.bytes + (entry->address - page.address);
            if (entry->state <= ENTRY_OF_PART && memcmp(bytes, entry->patch, PATCH_BYTES) == 0)
                memcpy(bytes, patcher_prologue(module, entry).code.data, PATCH_BYTES);
        }
        write_page(tracee, module, &page);
    }
}

void patcher_deinit(struct patched_module *module)
{
    arrfree(module->entries);
    board_close(&module->board);
    arrfree(module->detours.detours);
}
