#include "formats/gmon/program.h"

#include "base/clock.h"
#include "binary/instruction.h"

enum {
    MAX_PADDING_BYTES = 64,
    HISTOGRAM_ALIGNMENT = 4, // the C library rounds the ends of the code to this
};

struct step {
    uint64_t address;
    struct instruction instruction;
};

struct error *gmon_program_open(struct gmon_program *program, const char *binary,
                                char *const *debug_folders)
{
    *program = (struct gmon_program){0};
    AUTO_FREE char *real = realpath(binary, NULL);
    struct image *image = program->image = real ? image_open(real) : NULL;
    if (!image)
        return error_advise(error_new("%s cannot be read as an ELF file", binary),
                            "Give `--binary PATH` the program that wrote the gmon.out.");
    struct module module = {MODULE_FILE, memory_copy_string(real), image->build_id, image->size,
                            clock_timespec_ns(image->status.st_mtim)};
    program->names = (struct module_names){1, module, image};
    module_names_load(&program->names, debug_folders, &(struct debuginfod){0});
    struct reader header = reader_of(
        bytes_slice((struct bytes){image->data, image->size}, offsetof(Elf32_Ehdr, e_machine), 2));
    program->can_decode = instruction_knows_machine(reader_u16(&header));
    return NULL;
}

void gmon_program_deinit(struct gmon_program *program)
{
    struct step *steps;
    for (size_t cursor = 0; (steps = map_next_pointer(&program->starts, &cursor));)
        arrfree(steps);
    map_deinit(&program->starts);
    if (program->image)
        module_names_deinit(&program->names);
    image_destroy(program->image);
}

struct extent gmon_program_function(struct gmon_program *program, uint64_t address)
{
    for (uint64_t back = 0; back <= MINIMUM(address, (uint64_t)MAX_PADDING_BYTES); back++) {
        struct extent extent = module_names_extent(&program->names, address - back);
        if (extent.size)
            return extent;
    }
    return (struct extent){address};
}

// An array of its instructions, as far as they can be decoded; NULL for none.
static const struct step *decode(struct gmon_program *program, struct extent function)
{
    struct step *steps = map_get_pointer(&program->starts, function.start);
    if (steps || !program->can_decode)
        return steps;
    for (struct step step = {function.start}; step.address - function.start < function.size;
         step.address += step.instruction.size) {
        if (!instruction_decode(image_at(program->image, step.address), step.address,
                                program->image->word_size, &step.instruction))
            break;
        arrput(steps, step);
    }
    if (steps)
        map_put_pointer(&program->starts, function.start, steps);
    return steps;
}

// The instruction that holds an address, or else the nearest. `steps` must not be NULL.
static const struct step *step_at(const struct step *steps, uint64_t address)
{
    size_t count = array_count_up_to(steps, address, address);
    return &steps[count ? count - 1 : 0];
}

void gmon_program_instructions(struct gmon_program *program, struct extent function, uint64_t low,
                               uint64_t high, uint64_t **addresses)
{
    const struct step *steps = decode(program, function);
    if (!steps) {
        uint64_t last = function.start + function.size - (function.size > 0);
        arrput(*addresses, CLAMP(low, function.start, last));
        return;
    }
    size_t before = arrlenu(*addresses);
    const struct step *first = step_at(steps, low);
    for (const struct step *step = first; step <= &arrlast(steps) && step->address < high; step++)
        if (step->address >= low)
            arrput(*addresses, step->address);
    if (arrlenu(*addresses) == before)
        arrput(*addresses, first->address);
}

// Several calls may return into the stretch that the arc names. One of the callee is the likeliest,
// and then one through a pointer. Any other may have led there by a tail call.
uint64_t gmon_program_call_site(struct gmon_program *program, const struct gmon_arc *arc,
                                struct extent callee)
{
    uint64_t site = arc->from;
    int best_rank = 0;
    for (unsigned offset = 0; offset < 2 * program->image->word_size; offset++) {
        uint64_t last_byte = arc->from + offset - 1;
        const struct step *steps = decode(program, module_names_extent(&program->names, last_byte));
        const struct step *step = steps ? step_at(steps, last_byte) : NULL;
        if (!step || step->instruction.flow != FLOW_CALL ||
            step->address + step->instruction.size != last_byte + 1)
            continue;
        int rank = step->instruction.target == callee.start ? 3 : step->instruction.target ? 1 : 2;
        site = rank > best_rank ? last_byte : site;
        best_rank = MAXIMUM(best_rank, rank);
    }
    return site;
}

bool gmon_program_fits_arc(struct gmon_program *program, const struct gmon_arc *arc)
{
    struct extent function = module_names_extent(&program->names, arc->to - 1);
    const struct step *steps = decode(program, function);
    if (!steps)
        return function.size && !program->can_decode;
    const struct step *step = step_at(steps, arc->to - 1);
    return step->instruction.flow == FLOW_CALL && step->address + step->instruction.size == arc->to;
}

bool gmon_program_fits_histogram(const struct gmon_program *program,
                                 const struct gmon_histogram *histogram)
{
    array_each (section, program->image->sections)
        if (section->flags & SHF_EXECINSTR &&
            histogram->high - (section->address + section->size) < HISTOGRAM_ALIGNMENT)
            return true;
    // gold counts the constants that share a segment with the code.
    array_each (segment, program->image->segments)
        if (segment->is_code &&
            histogram->high - (segment->address + segment->file_size) < HISTOGRAM_ALIGNMENT)
            return true;
    return false;
}
