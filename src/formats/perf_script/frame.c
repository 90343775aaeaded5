#include "formats/perf_script/frame.h"

#include "formats/input/scan.h"

#define KERNEL_START UINT64_C(0xffff000000000000)

static const uint8_t *find(struct reader text, const char *part)
{
    return text.left ? memmem(text.next, text.left, part, strlen(part)) : NULL;
}

// Takes "+0x1c" off the end.
static void drop_offset(struct reader *text)
{
    const uint8_t *plus = text->left ? memrchr(text->next, '+', text->left) : NULL;
    if (!plus)
        return;
    size_t size = (size_t)(plus - text->next);
    struct reader offset = {plus + 1, text->left - size - 1};
    if (!scan_starts_with(offset, "0x"))
        return;
    scan_number(&offset);
    text->left = offset.left || offset.failed ? text->left : size;
}

// Where the bracket before the module is, or NULL. A symbol may hold brackets too, and other fields
// may follow.
static const uint8_t *find_module(struct reader text)
{
    const uint8_t *last = NULL;
    for (size_t i = 0; i + 1 < text.left; i++) {
        if (text.next[i] != '(' || (i && !scan_is_blank(text.next[i - 1])))
            continue;
        if (text.next[i + 1] == '/' || text.next[i + 1] == '[')
            return text.next + i;
        last = text.next + i;
    }
    size_t size = last ? text.left - (size_t)(last - text.next) : 0;
    return last && memchr(last, ')', size) == last + size - 1 ? last : NULL;
}

// What the brackets at the start of the text hold, which may be "/tmp/a (deleted)".
static struct reader take_bracketed(struct reader text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.left; i++) {
        depth += (size_t)(text.next[i] == '(') - (size_t)(text.next[i] == ')');
        if (!depth)
            return (struct reader){text.next + 1, i - 1};
    }
    return (struct reader){.failed = true};
}

static struct bytes unless_unknown(struct reader text)
{
    return scan_equals(text, "[unknown]") || scan_equals(text, "unknown") ? (struct bytes){0}
                                                                          : scan_rest(text);
}

static bool is_kernel_image(struct reader module)
{
    const uint8_t *slash = module.left ? memrchr(module.next, '/', module.left) : NULL;
    reader_bytes(&module, slash ? (size_t)(slash + 1 - module.next) : 0);
    return scan_starts_with(module, "[kernel.") || scan_starts_with(module, "vmlinux");
}

// With debug info for them, perf gives the kernel and its drivers addresses within their files.
static void tell_kernel(struct reader module, struct script_frame *frame)
{
    bool is_image = is_kernel_image(module);
    bool is_known = frame->symbol.size || frame->module.size;
    frame->is_kernel = is_image || find(module, ".ko.") || scan_take_suffix(&module, ".ko") ||
                       (frame->address >= KERNEL_START && !scan_equals(module, "[vsyscall]") &&
                        (is_known || !frame->has_module_field));
    if (is_image)
        frame->module = (struct bytes){0};
}

bool script_frame_parse(struct reader text, struct script_frame *frame)
{
    *frame = (struct script_frame){0};
    struct reader digits = scan_word(&text);
    frame->digits = scan_rest(digits);
    frame->address = scan_digits(&digits, 16);
    text = scan_trim(text);
    frame->is_inlined = scan_take_suffix(&text, "(inlined)");
    text = scan_trim_end(text);
    const uint8_t *bracket = find_module(text);
    struct reader module = {0};
    if (bracket) {
        size_t size = (size_t)(bracket - text.next);
        module = take_bracketed((struct reader){bracket, text.left - size});
        text = scan_trim_end((struct reader){text.next, size});
    }
    drop_offset(&text);
    drop_offset(&module);
    frame->has_symbol_field = text.left;
    frame->has_module_field = bracket || frame->is_inlined;
    frame->symbol = scan_equals(text, "[unknown]") ? (struct bytes){0} : scan_rest(text);
    frame->module = unless_unknown(module);
    tell_kernel(module, frame);
    return !digits.failed && !digits.left && !module.failed;
}

void script_frame_parse_place(struct reader text, struct script_frame *frame)
{
    text = scan_trim(text);
    frame->is_inlined |= scan_take_suffix(&text, " (inlined)");
    const uint8_t *extra = find(text, " (discriminator ");
    text.left = extra ? (size_t)(extra - text.next) : text.left;
    if (scan_take_line_number(&text, &frame->line) && !scan_equals(text, "??"))
        frame->file = scan_rest(text);
}
