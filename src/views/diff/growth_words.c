// How costs grow with the size of the problem, in words.
#include <math.h>

#include "views/diff/series.h"

static void say_law(const struct diff_request *request, const struct measure *measure,
                    struct buffer *text)
{
    struct growth growth;
    growth_fit(&growth, request->comparison, measure, request->sizes);
    if (!growth.law) {
        buffer_append_string(text, " has too few samples to tell how it grows.");
        return;
    }
    if (growth.law == GROWTH_CONSTANT)
        buffer_append_string(text, " is nearest to constant");
    else
        buffer_format(text, " grows most like %s", growth_law_name(growth.law));
    AUTO_BUFFER struct buffer jumps = {0};
    diff_describe_jumps(request, &growth, &jumps);
    buffer_format(text, "%s%s%s exponent %.2f (%s interval %.2f to %.2f).",
                  jumps.size ? ", but jumps " : "", buffer_text(&jumps),
                  jumps.size ? ", which makes the" : ", with the", growth.exponent,
                  diff_confidence(request->comparison).text, growth.exponent_bounds.low,
                  growth.exponent_bounds.high);
    if (!jumps.size && growth.exponent_bounds.high - growth.exponent_bounds.low > 1)
        buffer_append_string(text, " That is too wide to trust the law: add sizes.");
}

static const struct compared_function *find_heaviest(const struct comparison *comparison)
{
    const struct compared_function *heaviest = NULL;
    array_each (function, comparison->functions)
        if (function->self.change.after > (heaviest ? heaviest->self.change.after : 0))
            heaviest = function;
    return heaviest;
}

bool diff_growth_needs_whole(const struct diff_request *request)
{
    const struct compared_function *heaviest = find_heaviest(request->comparison);
    return !heaviest || heaviest->self.change.after < 0.8 * request->comparison->total.change.after;
}

void diff_say_growth(const struct diff_request *request, name_writer *write_name,
                     struct buffer *text)
{
    const struct compared_function *heaviest = find_heaviest(request->comparison);
    if (diff_growth_needs_whole(request))
        say_law(request, &gate_compared(request->comparison, request->subject)->measure, text);
    if (!heaviest)
        return;
    buffer_format(text, "%sAt the largest size, %.0f%% goes to ", text->size ? " " : "",
                  100 * heaviest->self.change.after / request->comparison->total.change.after);
    write_name(text, heaviest->function->label);
    buffer_append_string(text, ", which");
    say_law(request, &heaviest->self.measure, text);
}
