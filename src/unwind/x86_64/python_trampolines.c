#include "unwind/python_trampolines.h"

#include "base/array.h"

#define CODE(text)                                \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

enum { WORD = 8 };

// Its frame is one word, from the end of its first instruction until its `ret`.
static const struct trampoline_form {
    struct bytes code;
    bool saves_fp;
} forms[] = {
    {CODE("\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3")}, // sub rsp; call rcx; add rsp; ret
    {CODE("\x55\x48\x89\xe5\xff\xd1\x5d\xc3"), true},       // push rbp; mov rbp; call rcx; pop; ret
};

static const struct bytes endbr64 = CODE("\xf3\x0f\x1e\xfa");

static const uint8_t *search(struct bytes code, struct bytes wanted)
{
    return code.size ? memmem(code.data, code.size, wanted.data, wanted.size) : NULL;
}

struct trampoline_layout trampolines_read_arena(struct bytes code)
{
    uint32_t lead_bytes = code.size && search(code, endbr64) == code.data ? endbr64.size : 0;
    for (const struct trampoline_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        const uint8_t *first = search(code, form->code);
        const uint8_t *second = search(bytes_slice(code, lead_bytes + 1, UINT64_MAX), form->code);
        if (second && first == code.data + lead_bytes)
            return (struct trampoline_layout){form, lead_bytes, (uint32_t)(second - first)};
    }
    return (struct trampoline_layout){0};
}

struct trampoline_layout trampolines_read_image(const struct image *image)
{
    struct trampoline_layout layout = {0};
    array_each (segment, image->segments) {
        for (size_t i = 0; segment->is_code && i < COUNT_OF(forms); i++) {
            if (layout.form == &forms[i] ||
                !search(image_at(image, segment->address), forms[i].code))
                continue;
            if (layout.form)
                return (struct trampoline_layout){0};
            layout.form = &forms[i];
        }
    }
    return layout;
}

struct unwind_rule trampolines_rule(struct trampoline_layout layout, uint32_t offset,
                                    bool is_return_address)
{
    struct unwind_rule in_frame = {UNWIND_FROM_SP, .cfa_offset = 2 * WORD,
                                   .fp_offset = layout.form->saves_fp ? -2 * WORD : 0};
    if (is_return_address)
        return in_frame;
    size_t ret_offset = layout.lead_bytes + layout.form->code.size - 1;
    if (!layout.stride || (offset %= layout.stride) > ret_offset)
        return (struct unwind_rule){UNWIND_UNKNOWN};
    return offset > layout.lead_bytes && offset < ret_offset
               ? in_frame
               : (struct unwind_rule){UNWIND_FROM_SP, .cfa_offset = WORD};
}
