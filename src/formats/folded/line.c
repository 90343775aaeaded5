#include "formats/folded/line.h"

#include "base/memory.h"
#include "formats/input/scan.h"
#include "model/counting.h"

enum { DECIMALS = 9, MAX_EXPONENT = 400 };

#define TOO_HEAVY ((folded_weight)COUNTING_MOST_EVENTS * FOLDED_ONE)

enum folded_kind folded_classify(struct reader *line)
{
    *line = scan_trim(*line);
    if (!line->left)
        return FOLDED_BLANK;
    // A name may be a path that starts with two slashes, as "//anon" does.
    bool has_slashes = scan_starts_with(*line, "// ") || scan_equals(*line, "//");
    return scan_peek(line) == '#' || has_slashes ? FOLDED_COMMENT : FOLDED_STACK;
}

static struct bytes take_digits(struct reader *text)
{
    size_t size = 0;
    while (size < text->left && scan_is_digit(text->next[size]))
        size++;
    return reader_bytes(text, size);
}

static int take_exponent(struct reader *text)
{
    if (!scan_take(text, 'e') && !scan_take(text, 'E'))
        return 0;
    int sign = !scan_take(text, '+') && scan_take(text, '-') ? -1 : 1;
    uint64_t size = scan_decimal(text);
    return sign * (int)MINIMUM(size, (uint64_t)MAX_EXPONENT);
}

// "12", "0.25" or "1.5e-05". Digits past the ninth decimal are rounded.
static bool parse_weight(struct reader word, folded_weight *weight)
{
    struct bytes whole = take_digits(&word);
    struct bytes fraction = scan_take(&word, '.') ? take_digits(&word) : (struct bytes){0};
    long places = (long)whole.size + DECIMALS + take_exponent(&word);
    *weight = 0;
    for (long i = 0; i <= places && *weight < TOO_HEAVY; i++) {
        size_t place = (size_t)i;
        unsigned digit = place < whole.size ? whole.data[place] - '0'
                         : place - whole.size < fraction.size
                             ? fraction.data[place - whole.size] - '0'
                             : 0;
        *weight = i < places ? *weight * 10 + digit : *weight + (digit >= 5);
    }
    return !word.left && !word.failed && whole.size + fraction.size;
}

const char *folded_take_weight(struct reader *line, folded_weight *weight)
{
    struct reader rest = *line;
    struct reader word = scan_last_word(&rest);
    bool is_negative = scan_take(&word, '-');
    if (!parse_weight(word, weight))
        return "it does not end in a weight";
    if (is_negative && *weight)
        return "its weight is below zero";
    if (*weight >= TOO_HEAVY)
        return "its weight is too large";
    *line = rest;
    return NULL;
}

// The marks say how the code ran: in the kernel, inlined, compiled just in time, interpreted, or
// compiled by Java's first tier.
static void take_mark(struct folded_frame *frame)
{
    struct bytes mark = bytes_slice(frame->name, frame->name.size - strlen("_[k]"), SIZE_MAX);
    if (!mark.size || mark.data == frame->name.data || memcmp(mark.data, "_[", 2) != 0 ||
        mark.data[3] != ']' || !mark.data[2] || !strchr("kij01", mark.data[2]))
        return;
    frame->is_kernel = mark.data[2] == 'k';
    frame->is_inlined = mark.data[2] == 'i';
    frame->name.size -= mark.size;
}

// py-spy writes "solve (app/solver.py:12)".
static void take_place(struct folded_frame *frame)
{
    struct bytes name = frame->name;
    if (!name.size || name.data[name.size - 1] != ')')
        return;
    const uint8_t *open = memmem(name.data, name.size, " (", 2);
    if (!open || open == name.data)
        return;
    size_t size = (size_t)(open - name.data);
    struct reader place = reader_of(bytes_slice(name, size + 2, name.size - size - 3));
    if (!scan_take_line_number(&place, &frame->line))
        return;
    frame->file = scan_rest(place);
    frame->name.size = size;
}

struct folded_frame folded_parse_frame(struct bytes text)
{
    struct folded_frame frame = {text};
    take_mark(&frame);
    take_place(&frame);
    return frame;
}
