// Folded stacks: "main;solve;cos 42", or with two weights for before and after.
#include <inttypes.h>

#include "base/quantity.h"
#include "formats/folded/line.h"
#include "formats/foreign.h"
#include "formats/input/importer.h"
#include "formats/input/scan.h"
#include "formats/supplement.h"

enum { MAX_COLUMNS = 2 };

// The last is the default metric, as it gives a differential flame graph its widths.
static const char *const column_names[MAX_COLUMNS] = {"before", "after"};

static const struct scale {
    const char *name;
    uint64_t step;
} scales[] = {
    {"weight", FOLDED_ONE},
    {"thousandths", 1000000},
    {"millionths", 1000},
    {"billionths", 1},
};

struct label {
    frame_id frame;
    bool is_inlined;
};

struct folded_reader {
    struct importer importer;
    size_t column_count;
    struct intern_table texts;        // of frames
    struct label *labels;             // by text
    struct map inlined;               // frames, by the outer frame and the text
    frame_id *frames;                 // of the line
    folded_weight *sums[MAX_COLUMNS]; // by stack
    folded_weight totals[MAX_COLUMNS];
    uint64_t hidden_count; // comments that look like stacks
    uint64_t first_hidden;
};

// What the head of a file has.
struct survey {
    size_t stacks;
    size_t nested; // of those, with a caller
    size_t paired; // of those, with two weights
    size_t others;
};

static struct survey survey_head(struct bytes head)
{
    struct survey survey = {0};
    for (struct reader rest = reader_of(bytes_slice(head, 0, FOREIGN_HEAD_BYTES)); rest.left;) {
        struct reader line = scan_line(&rest);
        if (folded_classify(&line) != FOLDED_STACK)
            continue;
        bool is_nested = memchr(line.next, ';', line.left);
        bool is_cut = !rest.left && head.size >= FOREIGN_HEAD_BYTES;
        if (is_cut && (survey.stacks || survey.others))
            break;
        folded_weight weight;
        if (memchr(line.next, 0, line.left) ||
            (is_cut ? !is_nested : folded_take_weight(&line, &weight) != NULL)) {
            survey.others++;
        } else if (line.left) {
            survey.stacks++;
            survey.nested += is_nested;
            survey.paired += !is_cut && !folded_take_weight(&line, &weight) && line.left;
        }
    }
    return survey;
}

// Any text may have a line that ends in a number, so without semicolons nearly all of them must.
static bool recognizes(struct bytes head)
{
    struct survey survey = survey_head(head);
    return survey.stacks && survey.others <= (survey.nested ? survey.stacks : survey.stacks / 4);
}

// `outer` is the frame that it is inlined into, or 0.
static frame_id make_frame(struct importer *importer, struct folded_frame frame, frame_id outer)
{
    struct profile *profile = importer->profile;
    module_id module = outer             ? profile->frames[outer].module
                       : frame.is_kernel ? importer_module(importer, (struct bytes){0}, true)
                                         : 0;
    if (!outer && !frame.file.size)
        return importer_named_frame(importer, module, frame.name);
    function_id function = importer_function(
        importer, (struct imported_function){frame.name, .module = module, .file = frame.file});
    location_id location = importer_location(importer, function, frame.file, frame.line,
                                             profile->names.frame_locations[outer]);
    importer_infer_definition(importer, location);
    return importer_frame(importer, location, 0);
}

static bool inline_into_last(struct folded_reader *reader, uint32_t text)
{
    const struct names *names = &reader->importer.profile->names;
    frame_id outer = arrlenu(reader->frames) ? arrlast(reader->frames) : FRAME_TRUNCATED;
    frame_id frame = (frame_id)map_get(&reader->inlined, map_pair(outer, text));
    if (!frame) {
        if (outer == FRAME_TRUNCATED ||
            names_location_depth(names, names->frame_locations[outer]) == NAMES_MAX_INLINE_DEPTH)
            return false;
        frame = make_frame(&reader->importer, folded_parse_frame(intern_get(&reader->texts, text)),
                           outer);
        map_put(&reader->inlined, map_pair(outer, text), frame);
    }
    arrlast(reader->frames) = frame;
    return true;
}

static void push_frame(struct folded_reader *reader, struct bytes text)
{
    text = text.size ? text : bytes_of_string("[unknown]");
    uint32_t id = intern_bytes(&reader->texts, text.data, text.size);
    if (id == arrlenu(reader->labels)) {
        struct folded_frame frame = folded_parse_frame(text);
        struct label label = {make_frame(&reader->importer, frame, 0), frame.is_inlined};
        arrput(reader->labels, label);
    }
    if (!reader->labels[id].is_inlined || !inline_into_last(reader, id))
        arrput(reader->frames, reader->labels[id].frame);
}

static stack_id read_stack(struct folded_reader *reader, struct reader text)
{
    array_clear(reader->frames);
    while (text.left) {
        const uint8_t *end = memchr(text.next, ';', text.left);
        push_frame(reader, reader_bytes(&text, end ? (size_t)(end - text.next) : text.left));
        scan_take(&text, ';');
    }
    return importer_stack(&reader->importer, reader->frames, arrlenu(reader->frames));
}

// Returns why it cannot be read, or NULL.
static const char *read_line(struct folded_reader *reader, struct reader line)
{
    folded_weight weights[MAX_COLUMNS] = {0};
    for (size_t column = reader->column_count; column-- > 0;) {
        const char *problem = folded_take_weight(&line, &weights[column]);
        if (problem)
            return column + 1 < reader->column_count ? "it lacks one of two weights" : problem;
        if (reader->totals[column] + weights[column] >=
            (folded_weight)COUNTING_MOST_EVENTS * FOLDED_ONE)
            return "with it, the sum of the weights is too large";
    }
    stack_id stack = read_stack(reader, line);
    for (size_t column = 0; column < reader->column_count; column++) {
        while (arrlenu(reader->sums[column]) <= stack)
            arrput(reader->sums[column], 0);
        reader->sums[column][stack] += weights[column];
        reader->totals[column] += weights[column];
    }
    return NULL;
}

// A function's name may start with '#' too.
static void check_comment(struct folded_reader *reader, struct reader line, uint64_t number)
{
    folded_weight weight;
    if (scan_take(&line, '#') && !scan_is_blank(scan_peek(&line)) &&
        !folded_take_weight(&line, &weight) && !reader->hidden_count++)
        reader->first_hidden = number;
}

static bool is_exact(const struct folded_reader *reader, const struct scale *scale)
{
    for (size_t column = 0; column < reader->column_count; column++)
        array_each (sum, reader->sums[column])
            if (*sum % scale->step)
                return false;
    return true;
}

// Weights are whole numbers, so fractions need a finer unit: the first that loses nothing, or else
// the last in which the sum fits.
static const struct scale *choose_scale(const struct folded_reader *reader)
{
    folded_weight total = MAXIMUM(reader->totals[0], reader->totals[1]);
    const struct scale *scale = scales;
    while (!is_exact(reader, scale) && total / scale[1].step < COUNTING_MOST_EVENTS)
        scale++;
    return scale;
}

static void add_metric(struct folded_reader *reader, size_t column, const struct scale *scale)
{
    bool is_single = reader->column_count == 1;
    size_t metric = importer_metric(
        &reader->importer, bytes_of_string(is_single ? scale->name : column_names[column]),
        is_single && scale == scales ? COUNTING_UNTOLD : COUNTING_EVENTS, COUNTING_SUMMED);
    // That is what they most often are, but the user has to know.
    if (is_single && scale == scales)
        reader->importer.profile->series[metric].spelling = memory_copy_string("samples");
    for (stack_id stack = 1; stack < arrlenu(reader->sums[column]); stack++)
        importer_add_sample(&reader->importer, metric,
                            (struct imported_sample){
                                .stack = stack,
                                .cpu = IMPORTER_NO_CPU,
                                .weight = (uint64_t)(reader->sums[column][stack] / scale->step)});
}

static void add_remarks(struct folded_reader *reader, const struct scale *scale)
{
    struct importer *importer = &reader->importer;
    if (reader->hidden_count)
        importer_remark(importer, "commented-out",
                        memory_format("Left out as comments: %s with a weight and a # before the "
                                      "stack. The first is line %" PRIu64 ".",
                                      quantity_of(reader->hidden_count, "line").text,
                                      reader->first_hidden),
                        NULL);
    importer_remark(importer, "only-stacks",
                    memory_copy_string("Folded stacks have no times, threads or CPU time, and do "
                                       "not say what their weights count."),
                    NULL);
    bool is_rounded = !is_exact(reader, scale);
    if (scale != scales || is_rounded)
        importer_remark(importer, "fractions",
                        memory_format("The weights have fractions, and are shown in %s%s.",
                                      scale == scales ? "whole numbers" : scale->name,
                                      is_rounded ? ", rounded down" : ""),
                        NULL);
    if (reader->column_count > 1)
        importer_remark(importer, "two-weights",
                        memory_copy_string("Each line ends in two numbers, which are taken for its "
                                           "weights before and after a change."),
                        "`--metric before` and `--metric after` choose one.");
}

static void deinit(struct folded_reader *reader)
{
    importer_deinit(&reader->importer);
    intern_deinit(&reader->texts);
    arrfree(reader->labels);
    map_deinit(&reader->inlined);
    arrfree(reader->frames);
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        arrfree(reader->sums[column]);
}

static struct error *read_file(const struct foreign_file *file, struct profile *profile)
{
    struct input_stream *input = file->input;
    // A name may end in a number, so only a file whose every line has two is differential.
    struct survey survey = survey_head(input_peek(input, FOREIGN_HEAD_BYTES));
    CLEANUP(deinit)
    struct folded_reader reader = {importer_make(file, profile),
                                   survey.paired == survey.stacks ? MAX_COLUMNS : 1};
    arrput(reader.labels, (struct label){0});
    for (struct bytes text; input_line(input, &text);) {
        struct reader line = reader_of(text);
        enum folded_kind kind = folded_classify(&line);
        const char *problem = kind == FOLDED_STACK ? read_line(&reader, line) : NULL;
        if (problem)
            input_reject_line(input, problem);
        else if (kind == FOLDED_COMMENT)
            check_comment(&reader, line, input->line);
    }
    const struct scale *scale = choose_scale(&reader);
    for (size_t column = reader.column_count; reader.sums[0] && column-- > 0;)
        add_metric(&reader, column, scale);
    add_remarks(&reader, scale);
    supplement_sources(file, &profile->names);
    return importer_finish(&reader.importer, "folded stacks");
}

const struct foreign_format folded_format = {"folded stacks", recognizes, read_file,
                                             .is_text = true};
