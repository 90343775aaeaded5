#include "capture/repeater.h"

#include "capture/kernel_reader.h"
#include "capture/namer.h"

struct error *repeater_open(struct repeater *repeater, const char *path, const char *title)
{
    *repeater = (struct repeater){.generated = generated_create()};
    profile_init(&repeater->unnamed);
    absorber_init(&repeater->absorber, &repeater->unnamed);
    arrput(repeater->images, NULL);
    TRY(output_open(path, title, &repeater->output));
    return store_begin_parts(repeater->output.descriptor, repeater->output.path);
}

void repeater_close(struct repeater *repeater)
{
    output_close(&repeater->output);
    engine_spares_deinit(&repeater->spares);
    absorber_deinit(&repeater->absorber);
    profile_deinit(&repeater->unnamed);
    array_each (image, repeater->images)
        image_destroy(*image);
    arrfree(repeater->images);
    arrfree(repeater->heat);
    generated_destroy(repeater->generated);
}

struct error *repeater_begin_run(struct repeater *repeater, struct store_writer **writer)
{
    return store_writer_create_part(repeater->output.descriptor, repeater->output.path,
                                    PART_BEGINS_RUN, writer);
}

struct error *repeater_keep_file(struct repeater *repeater)
{
    TRY(output_keep(&repeater->output));
    repeater->has_run = true;
    return NULL;
}

void repeater_add_heat(struct repeater *repeater, const struct frame_heat *heat)
{
    array_each (row, heat)
        arrput(repeater->heat, *row);
}

void repeater_add_frames(struct repeater *repeater, struct catalog *catalog)
{
    const struct profile *profile = catalog->profile;
    CLEANUP(frame_rows_deinit) struct frame_rows rows;
    profile_absorb_names(&repeater->absorber, profile, &rows);
    for (module_id id = 1; id < arrlenu(profile->modules); id++)
        if (rows.modules[id] == arrlenu(repeater->images))
            arrput(repeater->images, catalog_take_image(catalog, id));
    for (size_t *i = &repeater->settled_heat; *i < arrlenu(repeater->heat); ++*i)
        repeater->heat[*i].frame.module = rows.modules[repeater->heat[*i].frame.module];
    repeater->unnamed.run.sees_kernel |= profile->run.sees_kernel;
}

struct error *repeater_count_run(struct repeater *repeater)
{
    TRY(store_end_part(repeater->output.descriptor, repeater->output.path));
    repeater->run_count++;
    return NULL;
}

static struct error *write_names(struct repeater *repeater, struct store_writer *writer,
                                 const struct symbolize_options *naming, struct progress *progress)
{
    TRY(store_write_profile(writer, &repeater->unnamed));
    struct namer *namer;
    TRY(namer_start(writer, naming, &namer));
    arrsetlen(repeater->heat, repeater->settled_heat);
    namer_submit(namer, &repeater->unnamed, (const struct image **)repeater->images,
                 repeater->heat);
    namer_finish(namer, progress);
    // This reports a write of the namer's that has failed.
    return store_write_profile(writer, &repeater->unnamed);
}

struct error *repeater_finish(struct repeater *repeater, struct symbolize_options naming,
                              struct progress *progress)
{
    const struct output *output = &repeater->output;
    struct store_writer *writer;
    TRY(store_writer_create_part(output->descriptor, output->path, PART_BEGINS_NAMES, &writer));
    naming.kernel = naming.keeps_code ? kernel_reader_open_for(&repeater->unnamed.run) : NULL;
    naming.generated = repeater->generated;
    struct error *error = write_names(repeater, writer, &naming, progress);
    kernel_reader_close(naming.kernel);
    store_writer_destroy(writer);
    return error ? error : store_end_part(output->descriptor, output->path);
}
