// Appends to a recording what is new in a profile. One thread may write the profile while another
// writes its names.
#pragma once

#include "base/error.h"
#include "model/profile.h"
#include "store/format.h"
#include "store/window.h"

struct mark_batch;
struct store_writer;

// Writes the file header. The descriptor stays the caller's; `path` is for messages.
struct error *store_writer_create(int descriptor, const char *path, struct store_writer **writer);
// The same for a file of several parts: its header; the start of a part, with a writer for that;
// and once the writer is done, the end of the part.
struct error *store_begin_parts(int descriptor, const char *path);
struct error *store_writer_create_part(int descriptor, const char *path, enum part_mark mark,
                                       struct store_writer **writer);
struct error *store_end_part(int descriptor, const char *path);
// The same for a merged file, which merged_file.h fills.
struct error *store_writer_create_merged(int descriptor, const char *path,
                                         struct store_writer **writer);
// From now on, chunks go to the window, which it borrows, and no longer to the file.
void store_writer_divert(struct store_writer *writer, struct store_window *window);
// Empties that window at `time_ns`, for a profile that profile_renew() has emptied.
void store_writer_renew(struct store_writer *writer, struct window_moment moment);
void store_writer_destroy(struct store_writer *writer);

// Has a row that changed after it was written go out again.
void store_touch_process(struct store_writer *writer, process_id process);
void store_touch_thread(struct store_writer *writer, thread_id thread);
// The two facts that say when the recording began.
void store_touch_start(struct store_writer *writer);
// `event` counts from the first counted series.
void store_touch_counting(struct store_writer *writer, size_t event);

// After a write has failed, nothing more is written and each of these returns the same error.

// Writes the new rows and the run's facts, and then drops the events from `profile`.
struct error *store_write_profile(struct store_writer *writer, struct profile *profile);
// The same without the facts, for rows that a chunk is about to refer to. A failure is left for the
// next call to report.
void store_write_rows(struct store_writer *writer, struct profile *profile);
// Finished ones. A failure is left for the next call to report.
void store_write_chunks(struct store_writer *writer, struct bytes chunks);
// All rows of a table. The same.
void store_write_table(struct store_writer *writer, const struct chunk_type *type,
                       const struct profile *profile);
// A chunk that is not compressed any further.
struct error *store_write_payload(struct store_writer *writer, const char *tag,
                                  struct bytes payload);
// Writes the batch, which it leaves empty. Its thread and its names must have been written.
struct error *store_write_marks(struct store_writer *writer, thread_id thread,
                                struct mark_batch *batch);
// Writes the new rows, and then drops code and source from `names`. The frames and modules that
// they name must have been written.
struct error *store_write_names(struct store_writer *writer, struct names *names);
