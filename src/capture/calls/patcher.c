#include "capture/calls/patcher.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "capture/procfs.h"

#define LOWEST_ADDRESS UINT64_C(0x100000) // so that a null pointer with an offset still faults

// The search for free addresses near a module.
struct room {
    uint64_t near;
    uint64_t size;
    uint64_t free_from;
    uint64_t below; // the best so far on each side, or 0
    uint64_t above;
};

// An event_handler, for mappings in order. Above, it keeps far off, to leave room for the heap.
static void consider_gap(void *context, const struct event *event)
{
    struct room *room = context;
    uint64_t end = MINIMUM(event->map.start, room->near + PATCH_REACH_BYTES * UINT64_C(3) / 4);
    end -= end % (uint64_t)getpagesize();
    if (end >= room->free_from + room->size && strcmp(event->text, "[stack]") != 0) {
        uint64_t start = end - room->size;
        if (start > room->near)
            room->above = start;
        else if (room->near - start < PATCH_REACH_BYTES / 2)
            room->below = start;
    }
    room->free_from = MAXIMUM(room->free_from, event->map.start + event->map.size);
}

static bool map_private(struct tracee *tracee, uint64_t address, uint64_t size, uint64_t protection,
                        uint64_t *mapped)
{
    uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0);
    return tracee_call(tracee, SYS_mmap,
                       (uint64_t[]){address, size, protection, flags, UINT64_MAX, 0}, mapped);
}

// A child has its parent's thread pointer, and must not count in the same lane.
static uint64_t map_owners(struct tracee *tracee)
{
    uint64_t address;
    uint64_t ignored;
    bool is_mapped =
        trampolines_can_tell_threads() &&
        map_private(tracee, 0, BOARD_OWNERS_BYTES, PROT_READ | PROT_WRITE, &address) &&
        tracee_call(tracee, SYS_madvise,
                    (uint64_t[]){address, BOARD_OWNERS_BYTES, MADV_WIPEONFORK, 0, 0, 0}, &ignored);
    return is_mapped ? address : 0;
}

static struct error *map_memory(struct tracee *tracee, struct patched_module *module,
                                struct trampolines *trampolines)
{
    uint64_t size = TRAMPOLINE_SHARED_BYTES + arrlenu(module->entries) * TRAMPOLINE_MOST_BYTES;
    size += -size % (uint64_t)getpagesize();
    struct room room = {module->code.start, size, LOWEST_ADDRESS};
    procfs_mappings((uint32_t)tracee->pid, consider_gap, &room);
    uint64_t address = room.below ? room.below : room.above;
    if (!address)
        return error_new("there is no free memory near its code");
    if (!map_private(tracee, address, size, PROT_READ | PROT_EXEC, &trampolines->address) ||
        !tracee_call(tracee, SYS_shmat, (uint64_t[]){(uint64_t)module->board.id, 0, 0, 0, 0, 0},
                     &trampolines->board_address))
        return error_from_errno(errno, "memory could not be added to the process");
    trampolines->owners_address = map_owners(tracee);
    address = trampolines->address;
    module->trampolines = (struct mapping){address, address + size, address, &module->detours};
    return NULL;
}

struct patch {
    struct entry *entry;
    uint8_t bytes[PATCH_BYTES];
};

static struct patch *make_trampolines(struct patched_module *module,
                                      struct trampolines *trampolines)
{
    struct patch *patches = NULL;
    uint64_t page_bytes = (uint64_t)getpagesize();
    trampolines_begin(trampolines);
    array_each (entry, module->entries) {
        if (entry->state > ENTRY_OF_PART)
            continue;
        struct prologue prologue = {image_at(module->code.source->image, entry->address),
                                    entry->size, entry->address, module->code.bias};
        struct patch patch = {entry};
        // A write to two pages is cut in half if the recorder is killed between them.
        enum entry_state state =
            entry->address % page_bytes > page_bytes - PATCH_BYTES
                ? ENTRY_UNWRITABLE
                : trampolines_add(trampolines, &prologue, (uint32_t)(entry - module->entries),
                                  patch.bytes);
        if (state == ENTRY_COUNTED)
            arrput(patches, patch);
        else
            entry->state = state;
    }
    return patches;
}

struct error *patcher_install(struct tracee *tracee, struct patched_module *module)
{
    struct trampolines trampolines = {.shape = module->board.shape};
    TRY(map_memory(tracee, module, &trampolines));
    AUTO_ARRAY struct patch *patches = make_trampolines(module, &trampolines);
    module->detours =
        (struct rule_source){module->code.source->module, .original = module->code.source,
                             .detours = trampolines.detours};
    bool is_written = tracee_write(tracee, trampolines.address, buffer_bytes(&trampolines.code));
    buffer_deinit(&trampolines.code);
    if (!is_written)
        return error_from_errno(errno, "code could not be added to the process");
    array_each (patch, patches)
        if (!tracee_write(tracee, patch->entry->address + module->code.bias,
                          (struct bytes){patch->bytes, PATCH_BYTES}))
            patch->entry->state = ENTRY_UNWRITABLE;
    return NULL;
}

void patcher_deinit(struct patched_module *module)
{
    arrfree(module->entries);
    board_close(&module->board);
    arrfree(module->detours.detours);
}
