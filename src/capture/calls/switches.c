#include "capture/calls/switches.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/array.h"
#include "capture/calls/code_memory.h"
#include "capture/calls/hold.h"
#include "capture/procfs.h"

static struct mapping pages_of(uint64_t landing)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    uint64_t start = landing - SWITCH_PREFACE_BYTES;
    uint64_t end = landing + SWITCH_MOST_BYTES;
    return (struct mapping){start - start % page_bytes, end + -end % page_bytes, start};
}

// The higher the better; 0 if it will not do. A heap that meets it goes on elsewhere, but is best
// given room.
static uint64_t rate_landing(const struct layout *layout, uint64_t landing)
{
    struct mapping pages = pages_of(landing);
    return layout_is_free(layout, pages.start, pages.end - pages.start)
               ? MINIMUM(landing - layout->heap_start, UINT32_MAX)
               : 0;
}

static struct function_switch *build(const struct patched_module *module, const struct entry *entry,
                                     uint32_t counter, struct switch_place place)
{
    struct prologue prologue = patcher_prologue(module, entry);
    struct mapping pages = pages_of(place.landing);
    struct trampolines trampolines = {pages.bias, module->board_address, module->owners_address,
                                      module->shape};
    bool is_built = trampolines_add_switch(&trampolines, &prologue, place.offset, counter);
    struct function_switch *built = ALLOCATE(struct function_switch, 1);
    pages.source = &built->detours;
    *built = (struct function_switch){
        module,
        entry,
        {&module->board, counter, entry->address + module->code.bias + place.offset,
         prologue.code.data[place.offset]},
        pages,
        {module->code.source->module, .original = module->code.source,
         .detours = trampolines.detours},
        trampolines.code,
    };
    if (!is_built)
        switch_destroy(built);
    return is_built ? built : NULL;
}

struct function_switch *switch_create(const struct patched_module *module,
                                      const struct entry *entry, uint32_t counter,
                                      struct layout *layout)
{
    uint64_t start = entry->address + module->code.bias;
    if (start < module->code.start || start >= module->code.end || entry == module->witness ||
        !module->owners_address || !patch_word_address(entry->address))
        return NULL;
    struct prologue prologue = patcher_prologue(module, entry);
    if (entry < &arrlast(module->entries))
        prologue.code.size = MINIMUM(prologue.code.size, entry[1].address - entry->address);
    AUTO_ARRAY struct switch_place *places = switch_places_list(&prologue, entry->straight_bytes);
    struct function_switch *best = NULL;
    uint64_t best_rating = 0;
    array_each (place, places) {
        uint64_t rating = rate_landing(layout, place->landing);
        struct function_switch *built =
            rating > best_rating ? build(module, entry, counter, *place) : NULL;
        if (built) {
            switch_destroy(best);
            best = built;
            best_rating = rating;
        }
    }
    if (best)
        layout_take(layout, best->landing.start, best->landing.end - best->landing.start);
    return best;
}

void switch_destroy(struct function_switch *which)
{
    if (!which)
        return;
    buffer_deinit(&which->code);
    arrfree(which->detours.detours);
    free(which);
}

// Whether memory holds the function's own bytes from `offset` to the end of the switch's jump.
static bool is_as_in_file(int memory, const struct function_switch *which, size_t offset)
{
    struct prologue prologue = patcher_prologue(which->module, which->entry);
    uint64_t start = prologue.address + prologue.bias;
    size_t switch_offset = which->place.address - start;
    uint8_t bytes[UINT8_MAX + PATCH_BYTES];
    if (!code_memory_read(memory, start, switch_offset + PATCH_BYTES, bytes))
        return false;
    if (bytes[switch_offset] == SWITCH_ON)
        bytes[switch_offset] = which->place.off;
    return memcmp(bytes + offset, prologue.code.data + offset,
                  switch_offset + PATCH_BYTES - offset) == 0;
}

bool switch_is_installed(int memory, const struct function_switch *which)
{
    AUTO_FREE uint8_t *code = ALLOCATE(uint8_t, which->code.size);
    return is_as_in_file(memory, which, 0) &&
           code_memory_read(memory, which->landing.bias, which->code.size, code) &&
           memcmp(code, which->code.data, which->code.size) == 0;
}

static bool add_landing(struct tracee *tracee, const struct function_switch *which)
{
    uint64_t address;
    return is_as_in_file(tracee->memory, which, PATCH_BYTES) &&
           patcher_map(tracee, which->landing.start, which->landing.end - which->landing.start,
                       PROT_READ | PROT_EXEC, &address) &&
           address == which->landing.start &&
           tracee_write(tracee, which->landing.bias, buffer_bytes(&which->code));
}

// Other threads run meanwhile, and the kernel's own writes may land a byte at a time.
static bool remove_patch(struct tracee *tracee, const struct function_switch *which)
{
    struct prologue prologue = patcher_prologue(which->module, which->entry);
    uint64_t start = prologue.address + prologue.bias;
    uint64_t address = patch_word_address(start);
    uint64_t word;
    uint8_t *patch = (uint8_t *)&word + (start - address);
    if (!code_memory_read(tracee->memory, address, sizeof word, &word) ||
        memcmp(patch, which->entry->patch, PATCH_BYTES) != 0)
        return false;
    memcpy(patch, prologue.code.data, PATCH_BYTES);
    return tracee_store(tracee, address, word);
}

static bool protect(struct tracee *tracee, const struct mapping *code, uint64_t protection)
{
    uint64_t ignored;
    return tracee_call(tracee, SYS_mprotect,
                       (uint64_t[]){code->start, code->end - code->start, protection, 0, 0, 0},
                       &ignored);
}

struct search {
    const struct mapping *code;
    bool is_found;
};

// An event_handler. A program that has changed the rights of its code must keep them.
static void find_code(void *context, const struct event *event)
{
    struct search *search = context;
    search->is_found |= event->map.start == search->code->start &&
                        event->map.start + event->map.size == search->code->end &&
                        !event->map.is_data && !event->map.is_writable;
}

struct error *switches_install(struct tracee *tracee, struct function_switch **switches,
                               struct rotation *rotation, int memory)
{
    const struct patched_module *module = switches[0]->module;
    struct search search = {&module->code};
    procfs_mappings((uint32_t)tracee->tid, find_code, &search);
    if (!search.is_found || !patcher_is_installed(tracee->memory, module))
        return error_new("its code has changed");
    TRY(hold_check_filter(tracee));
    if (!protect(tracee, &module->code, PROT_READ | PROT_WRITE | PROT_EXEC))
        return error_from_errno(errno, "its code cannot be made writable");
    array_each (each, switches) {
        const struct function_switch *which = *each;
        if (!add_landing(tracee, which))
            continue;
        rotation_lock(rotation);
        if (remove_patch(tracee, which))
            rotor_include(which->rotor, memory);
        rotation_unlock(rotation);
    }
    protect(tracee, &module->code, PROT_READ | PROT_EXEC);
    return NULL;
}
