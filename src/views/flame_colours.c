#include "views/flame_colours.h"

#include <math.h>

#include "query/module_weights.h"
#include "views/table.h"

enum { TINT_GREY, TINT_KERNEL, TINT_FIRST_LIBRARY };
enum { SHADES = 4 };

static const double hues[] = {0, 25, 250, 155, 85, 305, 200, 120, 278, 65, 178, 225};
_Static_assert(COUNT_OF(hues) * SHADES == FLAME_COLOUR_COUNT, "a colour is a tint and a shade");

// The heaviest libraries get the hues that are furthest apart.
void flame_colours_init(struct flame_colours *colours, const struct profile_index *index)
{
    const struct module *modules = index->profile->modules;
    *colours = (struct flame_colours){index, ALLOCATE(uint8_t, arrlenu(modules)), {true}};
    AUTO_FREE uint64_t *weights = module_weights_make(index);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (module_id id = 0; id < arrlenu(modules); id++)
        if (id || weights[id])
            arrput(ranking, ((struct ranked){id, weights[id]}));
    table_rank(&(struct table){0}, ranking, 0);
    struct intern_table names = {0};
    array_each (ranked, ranking) {
        const struct module *module = &modules[ranked->key];
        const char *name = module_name(module);
        if (module->kind == MODULE_KERNEL)
            colours->tints[ranked->key] = TINT_KERNEL;
        else if (*name && strcmp(name, "[no code]") != 0)
            colours->tints[ranked->key] =
                (uint8_t)(TINT_FIRST_LIBRARY + (intern_string(&names, name) - 1) %
                                                   (COUNT_OF(hues) - TINT_FIRST_LIBRARY));
    }
    intern_deinit(&names);
}

void flame_colours_deinit(struct flame_colours *colours)
{
    free(colours->tints);
}

unsigned flame_colours_choose(struct flame_colours *colours, function_id function)
{
    module_id module = colours->index->profile->names.functions[function].module;
    unsigned colour = colours->tints[module] * SHADES + function % SHADES;
    colours->is_used[colour] = true;
    return colour;
}

// From OKLCH, by the matrices that define Oklab.
static unsigned to_srgb(double lightness, double chroma, double hue)
{
    static const double to_cones[3][2] = {{0.3963377774, 0.2158037573},
                                          {-0.1055613458, -0.0638541728},
                                          {-0.0894841775, -1.291485548}};
    static const double to_linear[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                           {-1.2684380046, 2.6097574011, -0.3413193965},
                                           {-0.0041960863, -0.7034186147, 1.707614701}};
    double a = chroma * cos(hue * M_PI / 180);
    double b = chroma * sin(hue * M_PI / 180);
    unsigned colour = 0;
    for (size_t channel = 0; channel < 3; channel++) {
        double light = 0;
        for (size_t cone = 0; cone < 3; cone++)
            light += to_linear[channel][cone] *
                     pow(lightness + to_cones[cone][0] * a + to_cones[cone][1] * b, 3);
        light = fmin(fmax(light, 0), 1);
        double encoded = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
        colour = colour << 8 | (unsigned)lround(255 * encoded);
    }
    return colour;
}

void flame_colours_write(const struct flame_colours *colours, bool is_dark, struct buffer *out)
{
    for (unsigned colour = 0; colour < FLAME_COLOUR_COUNT; colour++) {
        unsigned tint = colour / SHADES;
        double shade = colour % SHADES * 0.016;
        double lightness = is_dark ? 0.41 + shade : 0.87 - shade - (tint == TINT_KERNEL) * 0.04;
        double chroma = tint == TINT_GREY ? 0 : tint == TINT_KERNEL ? 0.125 : 0.078;
        if (colours->is_used[colour])
            buffer_format(out, ".c%u rect{fill:#%06x}", colour,
                          to_srgb(lightness, chroma, hues[tint]));
    }
}
