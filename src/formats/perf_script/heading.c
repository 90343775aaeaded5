// A command may hold spaces, digits and colons, so the line is read from its surest field outwards:
// the time, or else the event, or else the address. Where two numbers look alike, the width that
// perf pads them to tells them apart.
#include "formats/perf_script/heading.h"

#include "base/clock.h"
#include "formats/input/scan.h"

// The kernel keeps 15 bytes of a command.
enum { LONGEST_COMMAND = 16, LONGEST_EDITED_COMMAND = 64 };
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

static bool is_only(struct reader word, const char *characters)
{
    for (size_t i = 0; i < word.left; i++)
        if (!word.next[i] || !strchr(characters, word.next[i]))
            return false;
    return word.left;
}

static bool parse_whole(struct reader word, unsigned base, uint64_t *value)
{
    *value = scan_digits(&word, base);
    return !word.failed && !word.left;
}

static bool parse_time(struct reader word, uint64_t *time_ns)
{
    if (!scan_take_suffix(&word, ":"))
        return false;
    uint64_t seconds = scan_decimal(&word);
    if (!scan_take(&word, '.') || word.left > 9 || seconds >= UINT64_MAX / NS_PER_SECOND)
        return false;
    uint64_t fraction;
    if (!parse_whole(word, 10, &fraction))
        return false;
    for (size_t digits = word.left; digits < 9; digits++)
        fraction *= 10;
    *time_ns = seconds * NS_PER_SECOND + fraction;
    return true;
}

// -1 stands for none, and becomes 0.
static uint32_t take_id(struct reader *word)
{
    bool is_none = scan_take(word, '-');
    uint64_t id = scan_decimal(word);
    if (id > UINT32_MAX || (is_none && id != 1))
        reader_fail(word);
    return is_none ? 0 : (uint32_t)id;
}

// "830" or "812/830".
static bool parse_ids(struct reader word, struct heading *heading)
{
    uint32_t pid = take_id(&word);
    bool has_both = scan_take(&word, '/');
    uint32_t tid = has_both ? take_id(&word) : pid;
    if (word.failed || word.left)
        return false;
    heading->pid = pid;
    heading->tid = tid;
    heading->fields |= HEADING_TID | (has_both ? HEADING_PID : 0);
    return true;
}

static bool parse_cpu(struct reader word, struct heading *heading)
{
    if (!scan_take(&word, '[') || !scan_take_suffix(&word, "]"))
        return false;
    bool is_none = scan_peek(&word) == '-';
    heading->cpu = take_id(&word);
    if (word.failed || word.left)
        return false;
    heading->fields |= is_none ? 0 : HEADING_CPU;
    return true;
}

static bool is_id_or_cpu(struct reader word)
{
    struct heading scratch = {0};
    return parse_ids(word, &scratch) || parse_cpu(word, &scratch);
}

static struct reader peek_last_word(struct reader text)
{
    return scan_last_word(&text);
}

// The fields `tod` and `misc`, which follow an id or a CPU.
static void drop_extras(struct reader *text)
{
    struct reader rest = *text;
    struct reader word = scan_last_word(&rest);
    if (memchr(word.next, ':', word.left) && is_only(word, "0123456789:.") &&
        is_only(scan_last_word(&rest), "0123456789-"))
        *text = rest;
    rest = *text;
    if (is_only(scan_last_word(&rest), "KUHGgMESp") && is_id_or_cpu(peek_last_word(rest)))
        *text = rest;
}

// All that comes before the time.
static bool parse_front(struct reader text, struct heading *heading)
{
    text = scan_trim(text);
    if (text.left)
        drop_extras(&text);
    struct reader rest = text;
    if (parse_cpu(scan_last_word(&rest), heading))
        text = rest;
    rest = text;
    if (parse_ids(scan_last_word(&rest), heading))
        text = rest;
    heading->command = scan_rest(text);
    return text.left <= (heading->fields & HEADING_TID ? LONGEST_EDITED_COMMAND : LONGEST_COMMAND);
}

// Without a time between them, only its width tells a period from a thread's id.
static bool parse_timeless_front(struct reader text, struct heading *heading)
{
    text = scan_trim_end(text);
    struct reader rest = text;
    bool is_number = parse_whole(scan_last_word(&rest), 10, &heading->period);
    struct heading before = {0};
    is_number = is_number &&
                (text.left - rest.left >= PERIOD_WIDTH || parse_cpu(peek_last_word(rest), &before));
    heading->fields |= is_number ? HEADING_PERIOD : 0;
    return parse_front(is_number ? rest : text, heading);
}

// Takes the frame off the end of the text. The address of the data, if any, comes before it.
static void take_frame(struct reader *text, struct heading *heading)
{
    const uint8_t *start = NULL;
    for (struct reader rest = *text; rest.left;) {
        size_t left = rest.left;
        struct reader word = scan_word(&rest);
        uint64_t address;
        if (start && scan_equals(word, "=>"))
            break;
        if (left - rest.left > ADDRESS_WIDTH && parse_whole(word, 16, &address))
            start = word.next;
    }
    if (!start)
        return;
    size_t size = (size_t)(start - text->next);
    heading->frame = bytes_slice(scan_rest(*text), size, SIZE_MAX);
    heading->fields |= HEADING_FRAME;
    text->left = size;
}

static bool take_record(struct reader text, struct heading *heading)
{
    scan_blanks(&text);
    if (!scan_starts_with(text, "PERF_RECORD_"))
        return false;
    heading->record = scan_rest(text);
    heading->fields |= HEADING_RECORD;
    return true;
}

// From the event on.
static void parse_back(struct reader text, struct heading *heading)
{
    struct reader rest = text;
    struct reader word = scan_word(&rest);
    if (scan_take_suffix(&word, ":") && word.left) {
        heading->event = scan_rest(word);
        heading->fields |= HEADING_EVENT;
        text = rest;
    }
    take_frame(&text, heading);
    // Mail and web pages squeeze the padding out.
    rest = text;
    uint64_t address;
    if (!heading->frame.size && scan_take_suffix(&rest, ")") &&
        parse_whole(scan_word(&rest), 16, &address)) {
        heading->frame = scan_rest(scan_trim(text));
        heading->fields |= HEADING_FRAME;
    }
}

static void parse_after_time(struct reader text, struct heading *heading)
{
    if (take_record(text, heading))
        return;
    struct reader rest = text;
    // An address may have no letter in it, but is wider.
    if (parse_whole(scan_word(&rest), 10, &heading->period) &&
        text.left - rest.left <= ADDRESS_WIDTH) {
        heading->fields |= HEADING_PERIOD;
        text = rest;
    }
    parse_back(text, heading);
}

static struct reader part_before(struct reader line, struct reader word)
{
    return (struct reader){line.next, (size_t)(word.next - line.next)};
}

static bool parse_timeless(struct reader line, struct heading *heading)
{
    struct reader front = line;
    take_frame(&front, heading);
    for (struct reader rest = front; scan_blanks(&rest);) {
        struct reader tail = rest;
        struct reader word = scan_word(&rest);
        struct reader before = scan_trim_end(part_before(line, word));
        if (take_record(tail, heading))
            return true;
        // A command's word may end in a colon, but more of the command follows that.
        if (scan_take_suffix(&word, ":") && word.left &&
            (!scan_blanks(&rest) || memchr(word.next, ':', word.left) ||
             is_id_or_cpu(peek_last_word(before)))) {
            parse_back((struct reader){word.next, line.left - (size_t)(word.next - line.next)},
                       heading);
            return parse_timeless_front(before, heading);
        }
    }
    return parse_timeless_front(front, heading);
}

bool heading_parse(struct reader line, struct heading *heading)
{
    *heading = (struct heading){0};
    line = scan_trim_end(line);
    for (struct reader rest = line; scan_blanks(&rest);) {
        struct reader word = scan_word(&rest);
        if (parse_time(word, &heading->time_ns)) {
            heading->fields = HEADING_TIME;
            parse_after_time(rest, heading);
            return parse_front(part_before(line, word), heading);
        }
    }
    return line.left && parse_timeless(line, heading);
}

bool heading_is_sure(const struct heading *heading)
{
    unsigned fields = heading->fields;
    return fields & (HEADING_TIME | HEADING_FRAME | HEADING_RECORD) ||
           (fields & HEADING_EVENT && fields & (HEADING_TID | HEADING_CPU | HEADING_PERIOD));
}
