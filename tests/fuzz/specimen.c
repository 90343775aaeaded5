#include "specimen.h"

#include "base/embed.h"
#include "binary/instruction.h"
#include "fuzz.h"

EMBED(specimen_file, DOGFISH_SPECIMEN);

static struct specimen_call *find_calls(const struct image *image, const struct image_section *code)
{
    struct specimen_call *calls = NULL;
    struct instruction instruction;
    for (uint64_t at = code->address; at < code->address + code->size; at += instruction.size) {
        fuzz_check(instruction_decode(image_at(image, at), at, image->word_size, &instruction));
        if (instruction.flow == FLOW_CALL)
            arrput(calls, ((struct specimen_call){at + instruction.size, instruction.target}));
    }
    return calls;
}

const struct specimen *specimen_get(void)
{
    static struct specimen specimen;
    if (specimen.image)
        return &specimen;
    char *path = fuzz_write_file(
        "specimen",
        (struct bytes){specimen_file_start, (size_t)(specimen_file_end - specimen_file_start)});
    specimen.image = image_open(path);
    fuzz_check(specimen.image);
    specimen.code = image_section(specimen.image, ".text");
    specimen.calls = find_calls(specimen.image, specimen.code);
    fuzz_check(specimen.calls);
    arrput(specimen.options.binaries, path);
    arrput(specimen.options.debug_folders, memory_copy_string(fuzz_folder()));
    return &specimen;
}
