// The text that `perf script` prints, with any choice of the usual fields.
// A sample lasts until the next heading, so blank lines and comments may stand anywhere. Only in a
// text without headings (`-F ip,sym`) does a blank line end one.
#include "formats/foreign.h"
#include "formats/input/scan.h"
#include "formats/perf_script/chains.h"
#include "formats/perf_script/frame.h"
#include "formats/perf_script/samples.h"
#include "formats/supplement.h"

enum { SURVEYED_LINES = 200 };

#define NO_LINE_OF_PERF "it is neither a sample nor a frame"

enum state {
    BETWEEN_SAMPLES,
    AFTER_UNSURE_HEADING, // it is one only if a frame follows
    AFTER_HEADING,
    IN_CHAIN,
    AFTER_CHAIN, // a blank line came, so the chain is whole unless more frames follow
};

struct script_reader {
    struct input_stream *input;
    struct importer importer;
    struct chains chains;
    struct script_samples samples;
    enum state state;
    struct script_sample sample;
    uint64_t sample_line;
    struct buffer unsure_heading;
    bool has_headings;
};

static void end_sample(struct script_reader *reader, bool is_cut)
{
    enum state state = reader->state;
    reader->state = BETWEEN_SAMPLES;
    const char *problem = state == AFTER_UNSURE_HEADING ? NO_LINE_OF_PERF : NULL;
    if (state >= AFTER_HEADING) {
        reader->samples.chained_count += state >= IN_CHAIN;
        reader->samples.frameless_count += !arrlenu(reader->chains.steps);
        reader->sample.row.stack = chains_finish(&reader->chains, is_cut && state == IN_CHAIN);
        problem = script_samples_add(&reader->samples, &reader->sample);
    }
    if (problem)
        input_reject(reader->input, "line", reader->sample_line, problem);
}

// The frames after it cannot be trusted to be the callers of those before it.
static void reject_line(struct script_reader *reader, const char *why)
{
    end_sample(reader, true);
    input_reject_line(reader->input, why);
}

static void begin_sample(struct script_reader *reader, const struct heading *heading, uint64_t line)
{
    const char *problem = script_samples_begin(&reader->samples, heading, &reader->sample);
    if (!problem && heading->frame.size &&
        !chains_add_frame(&reader->chains, reader_of(heading->frame)))
        problem = "its frame is cut off";
    if (problem)
        input_reject(reader->input, "line", line, problem);
    reader->state = problem ? BETWEEN_SAMPLES : AFTER_HEADING;
    reader->sample_line = line;
}

static bool is_frame(struct reader line, bool needs_module)
{
    struct script_frame frame;
    return script_frame_parse(line, &frame) && (frame.has_module_field || !needs_module);
}

static void read_frame(struct script_reader *reader, struct reader line)
{
    struct heading heading = {0};
    if (reader->state == AFTER_UNSURE_HEADING && is_frame(line, false)) {
        heading_parse(reader_of(buffer_bytes(&reader->unsure_heading)), &heading);
        begin_sample(reader, &heading, reader->sample_line);
        reader->has_headings = true;
    } else if (reader->state == BETWEEN_SAMPLES && !reader->has_headings && is_frame(line, false)) {
        begin_sample(reader, &heading, reader->input->line);
    }
    // Before a chain, an address in the heading is that of the data.
    if (reader->state == AFTER_HEADING)
        array_clear(reader->chains.steps);
    if (reader->state < AFTER_HEADING) {
        reject_line(reader, is_frame(line, false) ? "it is a frame of no sample" : NO_LINE_OF_PERF);
        return;
    }
    reader->state = IN_CHAIN;
    if (!chains_add_frame(&reader->chains, line))
        reject_line(reader, NO_LINE_OF_PERF);
}

static void read_heading(struct script_reader *reader, const struct heading *heading)
{
    end_sample(reader, false);
    if (heading->fields & HEADING_RECORD) {
        script_samples_add_record(&reader->samples, heading->record);
        return;
    }
    reader->has_headings = true;
    begin_sample(reader, heading, reader->input->line);
}

static void read_comment(struct script_reader *reader, struct reader text)
{
    struct heading heading;
    // Its frames are not those of the sample before it.
    if (heading_parse(text, &heading) && heading.fields & HEADING_TIME)
        end_sample(reader, false);
    script_samples_add_comment(&reader->samples, text);
}

static void read_blank(struct script_reader *reader)
{
    if (!reader->has_headings && reader->state != AFTER_UNSURE_HEADING)
        end_sample(reader, false);
    else if (reader->state == IN_CHAIN)
        reader->state = AFTER_CHAIN;
}

// Padded ids and periods start with blanks as frames and source lines do, and may pass for an
// address. An address is padded wider, which gives HEADING_FRAME.
static bool has_only_numbers(const struct heading *heading)
{
    return heading->fields & (HEADING_TID | HEADING_CPU | HEADING_PERIOD) &&
           !(heading->fields & HEADING_FRAME);
}

// Where tabs became spaces or were lost, a frame looks like a heading that has only a frame.
static bool is_untabbed_frame(const struct script_reader *reader, struct reader line,
                              const struct heading *heading)
{
    return reader->has_headings && !(reader->samples.fields & HEADING_FRAME) &&
           !(heading->fields & (HEADING_TIME | HEADING_EVENT)) && !has_only_numbers(heading) &&
           is_frame(line, !scan_is_blank(scan_peek(&line)));
}

static void read_untabbed(struct script_reader *reader, struct reader line)
{
    struct heading heading;
    bool is_heading = heading_parse(line, &heading);
    if (!is_heading)
        heading.fields = 0;
    bool is_sure = is_heading && heading_is_sure(&heading);
    if (is_untabbed_frame(reader, line, &heading)) {
        read_frame(reader, line);
    } else if (is_sure) {
        read_heading(reader, &heading);
    } else if (scan_starts_with(line, "  ") && !has_only_numbers(&heading) &&
               chains_add_place(&reader->chains, line)) {
        return;
    } else if (is_heading && !(reader->samples.fields & (HEADING_TIME | HEADING_FRAME))) {
        end_sample(reader, false);
        reader->state = AFTER_UNSURE_HEADING;
        reader->sample_line = reader->input->line;
        reader->unsure_heading.size = 0;
        buffer_append(&reader->unsure_heading, line.next, line.left);
    } else {
        reject_line(reader, NO_LINE_OF_PERF);
    }
}

// What `-F +srccode,+insn,+insnlen,+ipc,+brstack` put on lines of their own.
static bool is_other_field(struct reader line)
{
    if (scan_take(&line, '|'))
        return scan_is_digit(scan_peek(&line));
    if (!scan_take(&line, ' ') || scan_peek(&line) == ' ')
        return false;
    struct reader word = scan_word(&line);
    return scan_equals(word, "insn:") || scan_equals(word, "ilen:") || scan_equals(word, "IPC:") ||
           (scan_starts_with(word, "0x") && memchr(word.next, '/', word.left));
}

// perf ends each line, and what is left of one may well be readable: half a name, or half a number.
// Only the bracket after a module shows that it is whole.
static bool is_cut(const struct script_reader *reader, struct reader line)
{
    if (!reader->input->ends_mid_line)
        return false;
    struct reader text = scan_trim(line);
    return text.left ? scan_peek(&text) != '#' && !scan_take_suffix(&text, ")")
                     : reader->state == IN_CHAIN;
}

static void read_line(struct script_reader *reader, struct reader line)
{
    struct reader text = line;
    if (is_cut(reader, line))
        reject_line(reader, "it has no end");
    else if (!scan_blanks(&text))
        read_blank(reader);
    else if (scan_take(&text, '#'))
        read_comment(reader, text);
    else if (scan_peek(&line) == '\t')
        read_frame(reader, text);
    else if (!is_other_field(line))
        read_untabbed(reader, line);
}

static void deinit(struct script_reader *reader)
{
    importer_deinit(&reader->importer);
    chains_deinit(&reader->chains);
    script_samples_deinit(&reader->samples);
    buffer_deinit(&reader->unsure_heading);
}

static struct error *read_file(const struct foreign_file *file, struct profile *profile)
{
    CLEANUP(deinit)
    struct script_reader reader = {
        file->input, importer_make(file, profile), {&reader.importer}, {&reader.importer}};
    for (struct bytes line; input_line(file->input, &line);)
        read_line(&reader, reader_of(line));
    end_sample(&reader, file->input->damage);
    supplement_sources(file, &profile->names);
    return script_samples_finish(&reader.samples);
}

// One of `-F comm,tid`, whose number must not be taken for the weight of a folded stack.
static bool is_bare_heading(struct reader line)
{
    struct heading heading;
    return heading_parse(line, &heading) && heading.fields & (HEADING_TID | HEADING_PERIOD) &&
           (scan_peek(&line) == ' ' || !heading.command.size);
}

// Warnings of perf's may stand before the samples, and source lines between them.
static bool recognizes(struct bytes head)
{
    size_t signs = 0;
    size_t others = 0;
    bool follows_heading = false;
    for (struct reader rest = reader_of(head); rest.left && signs + others < SURVEYED_LINES;) {
        struct reader line = scan_line(&rest);
        struct reader text = scan_trim(line);
        if (!text.left || scan_peek(&text) == '#')
            continue;
        struct heading heading;
        bool is_heading = heading_parse(line, &heading) && heading_is_sure(&heading);
        // perf puts a space after each field.
        bool is_spaced = line.next[line.left - 1] == ' ';
        // perf pads an address to 16 digits.
        struct reader after = line;
        bool is_padded =
            scan_take(&after, '\t') && scan_word(&after).left && line.left - after.left > 16;
        bool is_sign = (is_heading && heading.fields & (HEADING_TIME | HEADING_FRAME)) ||
                       (is_heading && heading.fields & HEADING_EVENT && is_spaced) ||
                       (is_spaced && is_bare_heading(line)) ||
                       ((follows_heading || is_padded) && is_frame(line, !is_padded));
        follows_heading = is_heading || is_sign;
        signs += is_sign;
        others += !is_sign;
    }
    return signs && others <= 4 * signs;
}

const struct foreign_format perf_script_format = {"perf script text", recognizes, read_file,
                                                  .is_text = true};
