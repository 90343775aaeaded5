#include "store/window.h"

#include <pthread.h>

#include "base/buffer.h"
#include "store/mark_chunks.h"
#include "store/writer.h"

// Past that, the stretch is shorter than was asked.
#define MOST_EVENT_BYTES (UINT64_C(1) << 30)

struct slice {
    uint64_t start_ns;
    struct run run; // as it was then. Its texts are not to be used
    struct buffer events;
    struct raw_mark *open; // an array: the starts of the zones that were open then, by thread
};

struct store_window {
    pthread_mutex_t lock; // guards what follows
    struct buffer tables;
    struct buffer renewed_tables; // which may refer to those
    struct slice *slices;         // an array, oldest first
    uint64_t event_bytes;
};

struct store_window *store_window_create(void)
{
    struct store_window *window = ALLOCATE(struct store_window, 1);
    pthread_mutex_init(&window->lock, NULL);
    arrput(window->slices, (struct slice){0});
    return window;
}

static void slice_deinit(struct slice *slice)
{
    buffer_deinit(&slice->events);
    arrfree(slice->open);
}

static void drop_renewed(struct store_window *window)
{
    array_each (slice, window->slices)
        slice_deinit(slice);
    arrfree(window->slices);
    buffer_deinit(&window->renewed_tables);
    window->event_bytes = 0;
}

void store_window_destroy(struct store_window *window)
{
    if (!window)
        return;
    drop_renewed(window);
    buffer_deinit(&window->tables);
    pthread_mutex_destroy(&window->lock);
    free(window);
}

void store_window_add(struct store_window *window, enum chunk_age age, struct bytes chunk)
{
    pthread_mutex_lock(&window->lock);
    struct buffer *places[] = {
        [CHUNK_LASTS] = &window->tables,
        [CHUNK_LASTS_UNTIL_RENEWAL] = &window->renewed_tables,
        [CHUNK_AGES] = &arrlast(window->slices).events,
        [CHUNK_IS_MADE_ANEW] = NULL,
    };
    if (places[age])
        buffer_append(places[age], chunk.data, chunk.size);
    window->event_bytes += age == CHUNK_AGES ? chunk.size : 0;
    pthread_mutex_unlock(&window->lock);
}

static void begin_slice(struct store_window *window, struct window_moment moment)
{
    struct slice slice = {moment.time_ns, *moment.run};
    array_each (start, moment.open->marks)
        arrput(slice.open, *start);
    arrput(window->slices, slice);
}

void store_window_renew(struct store_window *window, struct window_moment moment)
{
    pthread_mutex_lock(&window->lock);
    drop_renewed(window);
    begin_slice(window, moment);
    pthread_mutex_unlock(&window->lock);
}

// A pause does not age anything, so that what came before it can still be saved.
void store_window_advance(struct store_window *window, struct window_moment moment,
                          uint64_t length_ns)
{
    const struct run *run = moment.run;
    pthread_mutex_lock(&window->lock);
    struct slice *slices = window->slices;
    size_t dropped = 0;
    while (dropped + 1 < arrlenu(slices) &&
           (run->recorded_ns - slices[dropped + 1].run.recorded_ns >= length_ns ||
            window->event_bytes > MOST_EVENT_BYTES)) {
        window->event_bytes -= slices[dropped].events.size;
        slice_deinit(&slices[dropped++]);
    }
    if (dropped)
        arrdeln(window->slices, 0, dropped);
    if (run->recorded_ns > arrlast(window->slices).run.recorded_ns)
        begin_slice(window, moment);
    pthread_mutex_unlock(&window->lock);
}

// Every number that changes is a sum, or is 0 until the end.
static void describe_stretch(const struct profile *whole, const struct slice *first,
                             struct profile *stretch)
{
    struct run *run = &stretch->run;
    for (const struct run_field *field = run_fields; field < run_fields + run_field_count;
         field++) {
        if (field->type == RUN_TEXT) {
            const char *text = *run_text(&whole->run, field);
            *run_text(run, field) = text ? memory_copy_string(text) : NULL;
            continue;
        }
        uint64_t now = *run_number(&whole->run, field);
        uint64_t before =
            field->changes && field->type == RUN_NUMBER ? *run_number(&first->run, field) : 0;
        *run_number(run, field) = now - MINIMUM(now, before);
    }
    uint64_t start_ns = run->dropped_ns = first->start_ns;
    run->started_unix_ns += start_ns;
    run->started_monotonic_ns += run->started_monotonic_ns ? start_ns : 0;
    run->job_size = whole->run.job_size;
    run->elapsed_ns = whole->run.elapsed_ns - MINIMUM(whole->run.elapsed_ns, start_ns);
    run->recorded_ns = MINIMUM(run->recorded_ns, run->elapsed_ns);
    if (start_ns)
        run->is_whole_run = run->command_ns = 0;
    array_each (pause, whole->pauses) {
        if (pause->end_ns > start_ns)
            arrput(stretch->pauses, ((struct pause){MAXIMUM(pause->start_ns, start_ns) - start_ns,
                                                    pause->end_ns - start_ns}));
        else
            run->dropped_pauses++;
    }
}

// They keep their times, by which a reader knows them to be from before the stretch.
static void write_open_zones(struct store_writer *writer, const struct raw_mark *starts)
{
    struct mark_batch batch = {0};
    array_each (start, starts) {
        mark_batch_add(&batch, start->time_ns, start->name, false);
        if (start == &arrlast(starts) || start[1].thread != start->thread)
            error_free(store_write_marks(writer, start->thread, &batch));
    }
}

struct error *store_window_save(struct store_window *window, const struct profile *profile,
                                int descriptor, const char *path)
{
    struct store_writer *writer;
    TRY(store_writer_create(descriptor, path, &writer));
    CLEANUP(profile_deinit) struct profile stretch;
    profile_init(&stretch);
    pthread_mutex_lock(&window->lock);
    describe_stretch(profile, window->slices, &stretch);
    stretch.run.complete = false;
    error_free(store_write_profile(writer, &stretch));
    store_write_chunks(writer, buffer_bytes(&window->tables));
    store_write_chunks(writer, buffer_bytes(&window->renewed_tables));
    write_open_zones(writer, window->slices->open);
    array_each (slice, window->slices)
        store_write_chunks(writer, buffer_bytes(&slice->events));
    pthread_mutex_unlock(&window->lock);
    stretch.run.complete = profile->run.complete;
    struct error *error = store_write_profile(writer, &stretch);
    store_writer_destroy(writer);
    return error;
}
