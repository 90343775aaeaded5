#include "store/merged_file.h"

#include "store/cluster_chunks.h"
#include "store/mark_chunks.h"
#include "store/sample_blocks.h"
#include "store/writer.h"

static struct error *write_marks(struct store_writer *writer, const struct zones *zones)
{
    CLEANUP(mark_batch_deinit) struct mark_batch batch = {0};
    struct mark_walk walk = {&zones->marks};
    thread_id thread = 0;
    for (struct raw_mark mark; mark_walk_next(&walk, &mark); thread = mark.thread) {
        if (batch.count && (mark.thread != thread || mark.time_ns < batch.last_ns ||
                            batch.count == STORE_MAX_CHUNK_ROWS))
            TRY(store_write_marks(writer, thread, &batch));
        mark_batch_add(&batch, mark.time_ns, mark.name, mark.is_end);
        if (zones->names[mark.name].kind == MARK_COUNTER)
            mark_batch_add_value(&batch, mark.value);
    }
    return batch.count ? store_write_marks(writer, thread, &batch) : NULL;
}

static struct error *write_samples(struct store_writer *writer, const struct series *samples,
                                   struct progress *progress)
{
    ZSTD_CCtx *compressor = memory_require(ZSTD_createCCtx());
    AUTO_BUFFER struct buffer payload = {0};
    struct error *error = NULL;
    for (size_t row = 0; !error && row < series_count(samples); payload.size = 0) {
        progress_update(progress, "Writing", row, series_count(samples));
        row += sample_block_encode(samples, row, compressor, &payload);
        error = store_write_payload(writer, SAMPLE_BLOCK_TAG, buffer_bytes(&payload));
    }
    ZSTD_freeCCtx(compressor);
    return error;
}

// What says where events are from comes before them, and that it is complete comes last.
static struct error *write_all(struct store_writer *writer, struct profile *profile,
                               const struct series *samples, struct progress *progress)
{
    profile->run.complete = false;
    store_write_table(writer, &profile_chunks[CHUNK_RUN], profile);
    for (size_t i = 0; i < CLUSTER_CHUNK_COUNT; i++)
        store_write_table(writer, &cluster_chunks[i], profile);
    TRY(store_write_profile(writer, profile));
    TRY(store_write_names(writer, &profile->names));
    TRY(write_marks(writer, &profile->zones));
    TRY(write_samples(writer, samples, progress));
    profile->run.complete = true;
    return store_write_profile(writer, profile);
}

struct error *store_write_merged(int descriptor, const char *path, struct profile *profile,
                                 struct progress *progress)
{
    struct store_writer *writer;
    TRY(store_writer_create_merged(descriptor, path, &writer));
    struct series samples = *profile->series;
    *profile->series = (struct series){samples.name, samples.type, samples.period_ns};
    uint64_t was_complete = profile->run.complete;
    progress_update(progress, "Writing", 0, 1);
    struct error *error = write_all(writer, profile, &samples, progress);
    profile->run.complete = was_complete;
    series_drop_rows(&samples);
    store_writer_destroy(writer);
    return error;
}
