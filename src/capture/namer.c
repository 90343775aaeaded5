#include "capture/namer.h"

#include <pthread.h>

#include "base/array.h"
#include "base/clock.h"

#define PROGRESS_INTERVAL_NS (50 * NS_PER_MS)
#define WRITE_INTERVAL_NS (250 * NS_PER_MS)

struct queued_module {
    struct module module; // its path is the profile's
    const struct image *image;
};

struct batch {
    struct queued_module *modules;
    struct frame *frames;
    struct frame_heat *heat;
};

struct namer {
    pthread_t thread;
    struct store_writer *writer;
    struct names names;
    struct symbolizer *symbolizer;
    size_t submitted_modules;
    size_t submitted_frames;
    size_t submitted_heat;
    size_t source_count;
    atomic_size_t named_frames;
    atomic_size_t written_frames;
    atomic_size_t written_heat;

    pthread_mutex_t lock; // guards what follows
    pthread_cond_t has_work;
    struct batch pending;
    bool is_closed;
};

static void write_names(struct namer *namer)
{
    namer->source_count += arrlenu(namer->names.sources);
    // The recorder meets the same error at its next write, and reports it.
    error_free(store_write_names(namer->writer, &namer->names));
    namer->written_frames = namer->named_frames;
}

static void name_batch(struct namer *namer, const struct batch *batch, bool is_last)
{
    array_each (queued, batch->modules)
        symbolizer_add_module(namer->symbolizer, &queued->module, queued->image);
    symbolizer_check_files(namer->symbolizer);
    // The target needs no core any more, and the user is waiting.
    if (is_last)
        symbolizer_prepare(namer->symbolizer, batch->frames);
    uint64_t written_ns = clock_now_ns();
    array_each (frame, batch->frames) {
        location_id location = symbolizer_locate(namer->symbolizer, *frame);
        arrput(namer->names.frame_locations, location);
        namer->named_frames++;
        if (clock_now_ns() - written_ns > WRITE_INTERVAL_NS) {
            write_names(namer);
            written_ns = clock_now_ns();
        }
    }
    symbolizer_add_heat(namer->symbolizer, batch->heat);
    write_names(namer);
}

static void *run(void *context)
{
    struct namer *namer = context;
    for (bool is_closed = false; !is_closed;) {
        pthread_mutex_lock(&namer->lock);
        while (!namer->pending.frames && !namer->pending.heat && !namer->is_closed)
            pthread_cond_wait(&namer->has_work, &namer->lock);
        struct batch batch = namer->pending;
        namer->pending = (struct batch){0};
        is_closed = namer->is_closed;
        pthread_mutex_unlock(&namer->lock);

        name_batch(namer, &batch, is_closed);
        arrfree(batch.modules);
        arrfree(batch.frames);
        namer->written_heat += arrlenu(batch.heat);
        arrfree(batch.heat);
    }
    return NULL;
}

static void destroy(struct namer *namer)
{
    symbolizer_destroy(namer->symbolizer);
    names_deinit(&namer->names);
    pthread_cond_destroy(&namer->has_work);
    pthread_mutex_destroy(&namer->lock);
    free(namer);
}

struct error *namer_start(struct store_writer *writer, const struct symbolize_options *options,
                          struct namer **namer)
{
    struct namer *created = ALLOCATE(struct namer, 1);
    created->writer = writer;
    created->submitted_modules = created->submitted_frames = 1;
    created->named_frames = 1;
    created->written_frames = 1;
    names_init(&created->names);
    created->symbolizer = symbolizer_create(&created->names, options);
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->has_work, NULL);
    int number = pthread_create(&created->thread, NULL, run, created);
    if (number) {
        destroy(created);
        return error_advise(error_from_errno(number, "cannot start a thread"),
                            "Check `ulimit -u`.");
    }
    pthread_setname_np(created->thread, "dogfish-names");
    *namer = created;
    return NULL;
}

void namer_submit(struct namer *namer, const struct profile *profile, const struct image **images,
                  const struct frame_heat *heat)
{
    pthread_mutex_lock(&namer->lock);
    for (size_t *i = &namer->submitted_modules; *i < arrlenu(profile->modules); ++*i)
        arrput(namer->pending.modules, ((struct queued_module){profile->modules[*i], images[*i]}));
    for (size_t *i = &namer->submitted_frames; *i < arrlenu(profile->frames); ++*i)
        arrput(namer->pending.frames, profile->frames[*i]);
    array_each (row, heat)
        arrput(namer->pending.heat, *row);
    namer->submitted_heat += arrlenu(heat);
    pthread_cond_signal(&namer->has_work);
    pthread_mutex_unlock(&namer->lock);
}

bool namer_is_idle(const struct namer *namer)
{
    return namer->written_frames == namer->submitted_frames &&
           namer->written_heat == namer->submitted_heat;
}

size_t namer_finish(struct namer *namer, struct progress *progress)
{
    if (!namer)
        return 0;
    pthread_mutex_lock(&namer->lock);
    namer->is_closed = true;
    pthread_cond_signal(&namer->has_work);
    pthread_mutex_unlock(&namer->lock);

    size_t first = namer->named_frames;
    for (;;) {
        uint64_t until_ns = clock_read_ns(CLOCK_REALTIME) + PROGRESS_INTERVAL_NS;
        struct timespec until = {(time_t)(until_ns / NS_PER_SECOND),
                                 (long)(until_ns % NS_PER_SECOND)};
        if (pthread_timedjoin_np(namer->thread, NULL, &until) == 0)
            break;
        progress_update(progress, "Looking up names", namer->named_frames - first,
                        namer->submitted_frames - first);
    }
    size_t source_count = namer->source_count;
    destroy(namer);
    return source_count;
}
