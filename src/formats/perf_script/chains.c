#include "formats/perf_script/chains.h"

#include "base/symbol_text.h"
#include "base/text.h"
#include "formats/input/scan.h"
#include "formats/perf_script/frame.h"

// Unless it is told otherwise, neither the kernel nor perf's unwinder goes further.
enum { PERF_MOST_FRAMES = 127, MOST_STEPS = 4 * PROFILE_MAX_STACK_DEPTH };

// A frame's text with that of its source line.
struct chain_link {
    struct chain_step step;
    uint64_t address;
    frame_id alone; // its frame where it is inlined into nothing; 0 until that is needed
    bool is_inlined;
    bool is_kernel;
    bool is_nowhere; // it has neither a name nor a module
};

static struct script_frame parse_step(const struct chains *chains, struct chain_step step)
{
    struct script_frame frame;
    script_frame_parse(reader_of(intern_get(&chains->texts, step.frame)), &frame);
    script_frame_parse_place(reader_of(intern_get(&chains->texts, step.place)), &frame);
    return frame;
}

bool chains_add_frame(struct chains *chains, struct reader text)
{
    text = scan_trim(text);
    uint32_t id = intern_bytes(&chains->texts, text.next, text.left);
    struct script_frame frame;
    while (arrlenu(chains->is_frame) <= id)
        arrput(chains->is_frame, false);
    if (!chains->is_frame[id] && !(chains->is_frame[id] = script_frame_parse(text, &frame)))
        return false;
    // The rest would be cut off anyway.
    if (arrlenu(chains->steps) < MOST_STEPS)
        arrput(chains->steps, (struct chain_step){id});
    return true;
}

bool chains_add_place(struct chains *chains, struct reader text)
{
    if (!arrlenu(chains->steps) || arrlast(chains->steps).place)
        return false;
    arrlast(chains->steps).place = intern_bytes(&chains->texts, text.next, text.left);
    return true;
}

static uint32_t link_of(struct chains *chains, struct chain_step step)
{
    uint64_t *end = map_slot(&chains->links, map_pair(step.frame, step.place));
    if (!*end) {
        struct script_frame frame = parse_step(chains, step);
        bool is_nowhere = !frame.symbol.size && !frame.module.size && !frame.is_kernel;
        arrput(chains->rows, ((struct chain_link){step, frame.address, 0, frame.is_inlined,
                                                  frame.is_kernel, is_nowhere}));
        *end = arrlenu(chains->rows);
    }
    return (uint32_t)*end - 1;
}

// The names of generated code are free text. Others are spelled as dogfish does in its recordings.
static function_id make_function(struct importer *importer, const struct script_frame *frame,
                                 module_id module)
{
    struct imported_function function = {frame->symbol, .module = module};
    AUTO_FREE char *name = NULL;
    if (!frame->has_symbol_field) {
        name = memory_format("0x%.*s", (int)frame->digits.size, frame->digits.data);
        function.name = bytes_of_string(name);
    } else if (frame->symbol.size &&
               !text_ends_with(importer->profile->modules[module].path, ".map")) {
        name = memory_copy_text(frame->symbol.data, frame->symbol.size);
        char *version = strchr(name, '@');
        if (version && version > name && !text_ends_with(name, "@plt"))
            *version = '\0';
        symbol_drop_clone_suffixes(name);
        function.signature = bytes_of_string(name);
        function.name = bytes_slice(function.signature, 0, symbol_size_without_parameters(name));
    }
    return importer_function(importer, function);
}

// `outer` is the frame that it is inlined into, or 0.
static frame_id make_frame(struct chains *chains, struct chain_step step, frame_id outer)
{
    struct importer *importer = chains->importer;
    struct profile *profile = importer->profile;
    struct script_frame frame = parse_step(chains, step);
    module_id module = outer ? profile->frames[outer].module
                             : importer_module(importer, frame.module, frame.is_kernel);
    location_id location =
        importer_location(importer, make_function(importer, &frame, module), frame.file, frame.line,
                          profile->names.frame_locations[outer]);
    importer_infer_definition(importer, location);
    return importer_frame(importer, location, frame.address);
}

static void push_link(struct chains *chains, uint32_t id, bool is_inlined)
{
    struct chain_link *link = &chains->rows[id];
    if (!is_inlined) {
        link->alone = link->alone ? link->alone : make_frame(chains, link->step, 0);
        arrput(chains->frames, link->alone);
        return;
    }
    frame_id *outer = &arrlast(chains->frames);
    uint64_t *frame = map_slot(&chains->inlined, map_pair(*outer, id));
    *frame = *frame ? *frame : make_frame(chains, link->step, *outer);
    *outer = (frame_id)*frame;
}

stack_id chains_finish(struct chains *chains, bool is_cut)
{
    array_clear(chains->frames);
    arrput(chains->frames, FRAME_TRUNCATED);
    is_cut |= arrlenu(chains->steps) == MOST_STEPS;
    size_t user_count = 0;
    bool starts_nowhere = false;
    for (uint64_t outer_address = 0; arrlenu(chains->steps);) {
        uint32_t id = link_of(chains, arrpop(chains->steps));
        struct chain_link link = chains->rows[id];
        bool is_root = arrlenu(chains->frames) == 1;
        // perf also calls a function inlined whose symbol is spelled otherwise than its debug info.
        bool is_inlined = link.is_inlined && !is_root && link.address == outer_address;
        push_link(chains, id, is_inlined);
        outer_address = link.address;
        user_count += !is_inlined && !link.is_kernel;
        starts_nowhere |= is_root && link.is_nowhere;
    }
    if (arrlenu(chains->frames) == 1) {
        frame_id none = importer_named_frame(chains->importer, 0, bytes_of_string("[no frame]"));
        arrput(chains->frames, none);
    }
    size_t count = arrlenu(chains->frames) - 1;
    // Without frame pointers, the kernel fills the chain with words that are no addresses.
    bool is_full = (count == PERF_MOST_FRAMES || user_count == PERF_MOST_FRAMES) && !starts_nowhere;
    chains->importer->profile->run.at_depth_limit += is_full;
    is_cut |= is_full;
    return importer_stack(chains->importer, chains->frames + !is_cut, count + is_cut);
}

void chains_deinit(struct chains *chains)
{
    intern_deinit(&chains->texts);
    arrfree(chains->is_frame);
    map_deinit(&chains->links);
    arrfree(chains->rows);
    map_deinit(&chains->inlined);
    arrfree(chains->steps);
    arrfree(chains->frames);
}
