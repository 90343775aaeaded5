// A small ELF file with DWARF: the names, lines and inlined calls of its code, and the types behind
// its loads and stores.
#include "examine.h"
#include "mutate.h"
#include "symbolize/symbolizer.h"

enum { MOST_CODE_BYTES = 512, MODULE = 1 };

static void name_code(struct symbolizer *symbolizer, const struct image_section *text,
                      const struct names *names)
{
    AUTO_ARRAY struct frame_heat *heat = NULL;
    for (uint64_t at = 0; at < MINIMUM(text->size, (uint64_t)MOST_CODE_BYTES); at += 7) {
        struct frame frame = {text->address + at, MODULE};
        location_id location = symbolizer_locate(symbolizer, frame);
        fuzz_check(location < arrlenu(names->locations));
        arrput(heat, ((struct frame_heat){frame, 100}));
    }
    symbolizer_add_heat(symbolizer, heat);
}

// Returns how many types it found.
static size_t read_file(struct bytes file)
{
    struct module module = {MODULE_FILE, .path = "/nonexistent/typed"};
    struct image *image = image_from_bytes(module.path, file);
    const struct image_section *text = image ? image_section(image, ".text") : NULL;
    CLEANUP(names_deinit) struct names names;
    names_init(&names);
    struct symbolizer *symbolizer =
        symbolizer_create(&names, &(struct symbolize_options){.keeps_code = true});
    symbolizer_add_module(symbolizer, &module, image);
    if (text)
        name_code(symbolizer, text, &names);
    symbolizer_destroy(symbolizer);
    image_destroy(image);
    return arrlenu(names.layouts.types);
}

static void run(struct bytes input)
{
    read_file(input);
}

static void make_seeds(void)
{
    static const char *const paths[] = {DOGFISH_TYPED "-4", DOGFISH_TYPED "-5"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO_BUFFER struct buffer file = fuzz_read_file(paths[i]);
        fuzz_check(read_file(buffer_bytes(&file)) > 5);
        fuzz_add_seed(buffer_bytes(&file));
    }
}

const struct fuzz_target fuzz_dwarf = {run,        make_seeds, NULL, 16384, .seeded_mutations = 500,
                                       mutate_word};
