// How costs grow with the size of the problem, in words.
#include <ctype.h>
#include <math.h>

#include "views/diff/series.h"

char *diff_describe_laws(const struct growth *growth)
{
    if (!growth->fitting)
        return memory_copy_string(growth->fitted_count < 2                     ? "too few samples"
                                  : growth->fitted_count < GROWTH_FEWEST_SIZES ? "too few sizes"
                                                                               : "unclear");
    const char *names[GROWTH_LAW_COUNT] = {0};
    size_t count = 0;
    for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++)
        if (growth->fitting >> law & 1)
            names[count++] = growth_law_name(law);
    if (count == 1)
        return memory_format(growth->law ? "%s" : "%s?", names[0]);
    return memory_format(growth->law  ? "%s (or %s)"
                         : count == 2 ? "%s or %s"
                                      : "%s to %s",
                         names[0], names[count - 1]);
}

static void say_fit(const struct growth *growth, const struct measure *measure,
                    enum metric_unit unit, struct buffer *text)
{
    AUTO_FREE char *laws = diff_describe_laws(growth);
    if (growth->fitted_count < GROWTH_FEWEST_SIZES)
        buffer_append_string(text, " has samples enough at only two sizes, too few to tell a law");
    else if (!growth->fitting)
        buffer_append_string(text, " fits no law well enough to name one");
    else if (!growth->law && __builtin_popcount(growth->fitting) == 1)
        buffer_format(text, " may grow like %s, but too few sizes bear that out",
                      growth_law_name((enum growth_law)__builtin_ctz(growth->fitting)));
    else if (!growth->law)
        buffer_format(text, " may grow like %s, but it takes more sizes or runs to tell", laws);
    else if (growth->law == GROWTH_CONSTANT)
        buffer_append_string(text, " is constant");
    else
        buffer_format(text, " grows like %s", growth_law_name(growth->law));
    if (growth->fixed_cost > 0)
        buffer_format(text, " on top of a fixed %s",
                      diff_measured(unit, measure, growth->fixed_cost).text);
    if (growth->law && growth->fitting != 1U << growth->law)
        buffer_format(text, " (%s is not ruled out)", growth_law_name(growth->law + 1));
}

static void say_law(const struct diff_request *request, const struct measure *measure,
                    enum metric_unit unit, struct buffer *text)
{
    struct growth growth;
    growth_fit(&growth, request->comparison, measure, request->sizes, request->element_bytes);
    if (growth.fitted_count < 2) {
        buffer_append_string(text, " has too few samples to tell how it grows.");
        return;
    }
    say_fit(&growth, measure, unit, text);
    AUTO_BUFFER struct buffer jumps = {0};
    diff_describe_jumps(request, &growth, &jumps);
    if (jumps.size && growth.law)
        buffer_format(text, ", but jumps %s", buffer_text(&jumps));
    else if (jumps.size)
        buffer_format(text, ". Its cost per %s jumps %s",
                      request->element_bytes == 1 ? "byte" : "element", buffer_text(&jumps));
    buffer_format(text, ". %s exponent is %.2f (%s interval %.2f to %.2f).",
                  jumps.size || growth.fixed_cost > 0 ? "With that, the" : "The", growth.exponent,
                  diff_confidence(request->comparison).text, growth.exponent_bounds.low,
                  growth.exponent_bounds.high);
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
        say_law(request, &gate_compared(request->comparison, request->subject)->measure,
                diff_subject_unit(request->comparison, request->subject), text);
    if (!heaviest)
        return;
    buffer_format(text, "%sAt the largest size, %.0f%% goes to ", text->size ? " " : "",
                  100 * heaviest->self.change.after / request->comparison->total.change.after);
    write_name(text, heaviest->function->label);
    buffer_append_string(text, ", which");
    say_law(request, &heaviest->self.measure, request->comparison->unit, text);
}

// The number at a place among those in a recording's arguments, with its k, M or G; or NAN.
static double argument_number(const struct diff_request *request, size_t side, size_t place)
{
    static const char prefixes[] = "kmg";
    const char *command = request->comparison->sides[side].analysis->index->profile->run.command;
    for (const char *at = command ? strchr(command, ' ') : NULL; at && *at; at++) {
        if (!isdigit((unsigned char)*at))
            continue;
        char *end;
        double number = strtod(at, &end);
        const char *prefix = isalpha((unsigned char)*end) ? strchr(prefixes, *end | 0x20) : NULL;
        if (!place--)
            return prefix ? number * pow(1024, (double)(prefix - prefixes + 1)) : number;
        at = end - 1;
    }
    return NAN;
}

void diff_note_size_order(const struct diff_request *request, struct notice **notices)
{
    enum { MOST_NUMBERS = 32 };
    size_t count = request->sizes ? arrlenu(request->comparison->sides) : 0, culprit = 0;
    double before = 0, after = 0;
    for (size_t place = 0; place < MOST_NUMBERS; place++) {
        size_t fall = 0;
        bool always_moves = true;
        for (size_t side = 1; side < count && always_moves; side++) {
            double step =
                argument_number(request, side, place) - argument_number(request, side - 1, place);
            always_moves = fabs(step) > 0;
            fall = !fall && step < 0 ? side : fall;
        }
        // One that rises throughout is taken for the size.
        if (always_moves && !fall)
            return;
        if (!always_moves || culprit)
            continue;
        culprit = fall;
        before = argument_number(request, fall - 1, place);
        after = argument_number(request, fall, place);
    }
    if (culprit)
        notices_add(
            notices, "size-order",
            memory_format("The recordings may not be in the order of the sizes: %s ran with "
                          "%.15g in its arguments, and the next, %s, with %.15g.",
                          request->labels[culprit - 1], before, request->labels[culprit], after),
            memory_copy_string("Name them from the smallest problem to the largest. A shell's * "
                               "puts 16 before 2."));
}
