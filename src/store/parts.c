#include "store/parts.h"

#include "base/clock.h"

void part_reader_init(struct part_reader *reader, struct profile *profile)
{
    *reader = (struct part_reader){0};
    absorber_init(&reader->absorber, profile);
    profile_init(&reader->part);
}

void part_reader_deinit(struct part_reader *reader)
{
    absorber_deinit(&reader->absorber);
    profile_deinit(&reader->part);
}

static bool add_run(struct part_reader *reader, bool counts)
{
    struct profile *profile = reader->absorber.profile;
    if (!reader->part.series || arrlenu(profile->repeats) == REPEATS_MAX_COUNT)
        return false;
    renames_apply(&reader->part);
    struct repeat place;
    struct error *error = profile_absorb(&reader->absorber, &reader->part, &place);
    bool fits = !error;
    error_free(error);
    if (fits && counts)
        arrput(profile->repeats, place);
    profile->run.complete = false;
    return fits;
}

// A run that does not count is still worth seeing if there is no other.
static void leave_run_out(struct part_reader *reader)
{
    struct profile *profile = reader->absorber.profile;
    const struct run *run = &reader->part.run;
    if (!reader->absorber.part_count) {
        add_run(reader, false);
        return;
    }
    bool was_paused = run->recorded_ns + NS_PER_MS < run->elapsed_ns;
    profile->left_out = (struct left_out_run){true, run->ending, run->is_full != 0, was_paused};
}

static void add_names(struct part_reader *reader)
{
    CLEANUP(frame_rows_deinit) struct frame_rows rows;
    profile_absorb_names(&reader->absorber, &reader->part, &rows);
    struct run *run = &reader->absorber.profile->run;
    if (reader->part.run.no_kernel_code)
        memory_replace_string(&run->no_kernel_code,
                              memory_copy_string(reader->part.run.no_kernel_code));
}

void part_reader_finish(struct part_reader *reader)
{
    if (reader->is_open && reader->kind == PART_BEGINS_RUN)
        leave_run_out(reader);
    else if (reader->is_open)
        add_names(reader);
    reader->is_open = false;
}

static bool may_follow(const struct part_reader *reader, uint64_t mark)
{
    if (mark == PART_ENDS)
        return reader->is_open;
    return !reader->has_names &&
           (mark == PART_BEGINS_NAMES || (mark == PART_BEGINS_RUN && !reader->is_open));
}

bool part_reader_mark(struct part_reader *reader, uint64_t mark)
{
    if (!may_follow(reader, mark))
        return false;
    if (mark != PART_ENDS || reader->has_names)
        part_reader_finish(reader);
    else if (!add_run(reader, true))
        return false;
    reader->is_open = mark != PART_ENDS;
    reader->kind = (enum part_mark)mark;
    reader->absorber.profile->run.complete = reader->has_names;
    reader->has_names |= mark == PART_BEGINS_NAMES;
    profile_deinit(&reader->part);
    profile_init(&reader->part);
    return true;
}
