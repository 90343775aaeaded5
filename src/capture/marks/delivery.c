#include "capture/marks/delivery.h"

static thread_id find_row(struct mark_delivery *delivery, const struct parcel *parcel)
{
    struct engine *engine = delivery->engine;
    struct tasks *tasks = &delivery->collector->tasks;
    return engine->type->find_thread
               ? engine->type->find_thread(engine, parcel->pid, parcel->tid)
               : tasks_row(tasks, tasks_find(tasks, parcel->pid, parcel->tid));
}

// Returns whether there were any. The engine must first have told of their births, or they would
// get one row for their marks and another for their samples.
static bool add_new_threads(struct mark_delivery *delivery, const struct parcel *parcels)
{
    bool is_any_new = false;
    array_each (parcel, parcels) {
        if (map_get(&delivery->rows, parcel->ring))
            continue;
        if (!is_any_new)
            delivery->engine->type->drain(delivery->engine, true, collector_handle,
                                          delivery->collector);
        is_any_new = true;
        map_put(&delivery->rows, parcel->ring, find_row(delivery, parcel));
    }
    return is_any_new;
}

uint64_t mark_delivery_run(struct mark_delivery *delivery, bool is_thorough)
{
    struct profile *profile = delivery->collector->profile;
    struct store_writer *writer = delivery->collector->tasks.writer;
    array_each (pid, delivery->collector->abroad.pids)
        mark_pump_reach(delivery->pump, *pid);
    array_clear(delivery->collector->abroad.pids);
    struct mark_news news = mark_pump_take(delivery->pump, is_thorough);
    delivery->mark_count = news.mark_count;
    profile->run.lost_marks = news.lost;
    profile->run.misses_marks_abroad = news.has_missed;
    profile->run.marks_held_ns = news.held_ns;
    array_each (name, news.yield.names)
        arrput(profile->zones.names, *name);
    if (add_new_threads(delivery, news.yield.parcels) || news.yield.names)
        store_write_rows(writer, profile);
    arrfree(news.yield.names);
    array_each (parcel, news.yield.parcels) {
        thread_id thread = (thread_id)map_get(&delivery->rows, parcel->ring);
        if (delivery->follows_zones)
            mark_batch_follow(&parcel->batch, thread, profile->zones.names, &delivery->open);
        if (delivery->follows_zones && parcel->is_last)
            open_zones_end_thread(&delivery->open, thread);
        if (parcel->batch.count)
            error_free(store_write_marks(writer, thread, &parcel->batch));
        if (parcel->is_last)
            map_remove(&delivery->rows, parcel->ring);
    }
    mark_yield_deinit(&news.yield);
    return news.yield.slowest_frame_ns;
}

struct parcel *mark_delivery_forget_rows(struct mark_delivery *delivery)
{
    const struct profile *profile = delivery->collector->profile;
    AUTO_ARRAY struct raw_mark *starts = delivery->open.marks;
    delivery->open.marks = NULL;
    struct parcel *owners = NULL;
    array_each (start, starts) {
        const struct thread *thread = &profile->threads[start->thread];
        struct parcel owner = {profile->processes[thread->process].pid, thread->tid};
        // After an exec, those numbers are of another program.
        if (find_row(delivery, &owner) != start->thread)
            continue;
        arrput(delivery->open.marks, *start);
        arrput(owners, owner);
    }
    map_deinit(&delivery->rows);
    return owners;
}

void mark_delivery_find_rows(struct mark_delivery *delivery, const struct parcel *owners)
{
    for (size_t i = 0; i < arrlenu(owners); i++)
        delivery->open.marks[i].thread = find_row(delivery, &owners[i]);
}

void mark_delivery_deinit(struct mark_delivery *delivery)
{
    mark_pump_stop(delivery->pump);
    delivery->pump = NULL;
    open_zones_deinit(&delivery->open);
    map_deinit(&delivery->rows);
}
