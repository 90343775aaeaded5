#include "formats/perf_script/chains.h"

#include "base/symbol_text.h"
#include "base/text.h"
#include "formats/input/scan.h"
#include "formats/perf_script/frame.h"

// Unless it is told otherwise, neither the kernel nor perf's unwinder goes further.
enum { PERF_MOST_FRAMES = 127, MOST_STEPS = 4 * PROFILE_MAX_STACK_DEPTH };

// A frame's text with that of its source line.
struct chain_link {
    uint64_t address;
    uint32_t text;
    uint32_t place; // or 0
    frame_id alone; // its frame where it is inlined into nothing; 0 until that is needed
    stack_id stack; // likewise, the stack of just that frame
    bool is_inlined;
    bool is_kernel;
    bool is_nowhere; // it has neither a name nor a module
};

static bool parse_texts(const struct chains *chains, uint32_t text, uint32_t place,
                        struct script_frame *frame)
{
    bool is_frame = script_frame_parse(reader_of(intern_get(&chains->texts, text)), frame);
    script_frame_parse_place(reader_of(intern_get(&chains->texts, place)), frame);
    return is_frame;
}

// 0 if the text is no frame.
static uint32_t add_link(struct chains *chains, uint32_t text, uint32_t place)
{
    struct script_frame frame;
    if (!parse_texts(chains, text, place, &frame))
        return 0;
    if (!chains->links)
        arrput(chains->links, (struct chain_link){0});
    bool is_nowhere = !frame.symbol.size && !frame.module.size && !frame.is_kernel;
    arrput(chains->links,
           ((struct chain_link){frame.address, text, place, .is_inlined = frame.is_inlined,
                                frame.is_kernel, is_nowhere}));
    return (uint32_t)arrlenu(chains->links) - 1;
}

bool chains_add_frame(struct chains *chains, struct reader text)
{
    text = scan_trim(text);
    uint32_t id = intern_bytes(&chains->texts, text.next, text.left);
    while (arrlenu(chains->link_of_text) <= id)
        arrput(chains->link_of_text, 0);
    uint32_t *link = &chains->link_of_text[id];
    *link = *link ? *link : add_link(chains, id, 0);
    // The rest would be cut off anyway.
    if (*link && arrlenu(chains->steps) < MOST_STEPS)
        arrput(chains->steps, *link);
    return *link;
}

bool chains_add_place(struct chains *chains, struct reader text)
{
    if (!arrlenu(chains->steps) || chains->links[arrlast(chains->steps)].place)
        return false;
    uint32_t *step = &arrlast(chains->steps);
    uint32_t place = intern_bytes(&chains->texts, text.next, text.left);
    uint64_t *link = map_slot(&chains->placed, map_pair(*step, place));
    *link = *link ? *link : add_link(chains, chains->links[*step].text, place);
    *step = (uint32_t)*link;
    return true;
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
static frame_id make_frame(struct chains *chains, const struct chain_link *link, frame_id outer)
{
    struct importer *importer = chains->importer;
    struct profile *profile = importer->profile;
    struct script_frame frame;
    parse_texts(chains, link->text, link->place, &frame);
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
    struct chain_link *link = &chains->links[id];
    if (!is_inlined) {
        link->alone = link->alone ? link->alone : make_frame(chains, link, 0);
        arrput(chains->frames, link->alone);
        return;
    }
    frame_id *outer = &arrlast(chains->frames);
    uint64_t *frame = map_slot(&chains->inlined, map_pair(*outer, id));
    *frame = *frame ? *frame : make_frame(chains, link, *outer);
    *outer = (frame_id)*frame;
}

static stack_id make_stack(struct chains *chains, bool is_cut)
{
    array_clear(chains->frames);
    arrput(chains->frames, FRAME_TRUNCATED);
    is_cut |= arrlenu(chains->steps) == MOST_STEPS;
    size_t user_count = 0;
    bool starts_nowhere = false;
    for (uint64_t outer_address = 0; arrlenu(chains->steps);) {
        uint32_t id = arrpop(chains->steps);
        struct chain_link link = chains->links[id];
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

stack_id chains_finish(struct chains *chains, bool is_cut)
{
    if (is_cut || arrlenu(chains->steps) != 1)
        return make_stack(chains, is_cut);
    // Without call chains, the root has so many children that finding one is most of the work.
    stack_id *stack = &chains->links[chains->steps[0]].stack;
    *stack = *stack ? *stack : make_stack(chains, false);
    array_clear(chains->steps);
    return *stack;
}

void chains_deinit(struct chains *chains)
{
    intern_deinit(&chains->texts);
    arrfree(chains->links);
    arrfree(chains->link_of_text);
    map_deinit(&chains->placed);
    map_deinit(&chains->inlined);
    arrfree(chains->steps);
    arrfree(chains->frames);
}
