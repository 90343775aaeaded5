#include "capture/flight.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"

#define LONGEST_FRAME_NS (60 * NS_PER_SECOND)

struct error *flight_start(struct flight *flight, uint64_t length_ns, uint64_t spike_ns,
                           const struct output *output, struct store_writer *writer)
{
    if (!output_is_draft(output))
        return error_advise(
            error_new("--last writes its file again and again, and %s is no file", output->path),
            "Give -o the name of a file.");
    *flight = (struct flight){store_window_create(), output, length_ns, spike_ns};
    store_writer_divert(writer, flight->window);
    return NULL;
}

void flight_deinit(struct flight *flight)
{
    store_window_destroy(flight->window);
    free(flight->news);
}

void flight_note_frame(struct flight *flight, const struct run *run, uint64_t duration_ns)
{
    if (!flight->spike_ns || !duration_ns)
        return;
    flight->framed_ns = run->recorded_ns;
    if (duration_ns <= flight->spike_ns || flight->spike_save_count == FLIGHT_MOST_SPIKE_SAVES)
        return;
    if (!flight->unsaved_ns)
        flight->unsaved_since_ns = run->recorded_ns - MINIMUM(run->recorded_ns, duration_ns);
    flight->unsaved_ns = MAXIMUM(flight->unsaved_ns, duration_ns);
}

// The stretch counts back from the start of a frame that is, or may yet turn out, slow.
void flight_advance(struct flight *flight, struct window_moment moment)
{
    const struct run *run = moment.run;
    uint64_t since_ns = flight->unsaved_ns ? flight->unsaved_since_ns : flight->framed_ns;
    uint64_t more_ns =
        flight->framed_ns
            ? MINIMUM(run->recorded_ns - MINIMUM(run->recorded_ns, since_ns), LONGEST_FRAME_NS)
            : 0;
    if (flight->window)
        store_window_advance(flight->window, moment, flight->length_ns + more_ns);
}

bool flight_is_spike_due(const struct flight *flight, const struct run *run)
{
    return flight->unsaved_ns && run->recorded_ns >= flight->next_spike_ns;
}

bool flight_is_renewal_due(const struct flight *flight, const struct profile *profile)
{
    enum { MOST_ROWS = 1000000, FEWEST_STRETCHES = 20 };
    return flight->window && !flight->unsaved_ns && profile_count_renewable(profile) > MOST_ROWS &&
           (profile->run.recorded_ns - flight->renewed_ns) / FEWEST_STRETCHES > flight->length_ns;
}

static bool is_larger(const struct output *later, const char *path)
{
    struct stat new, old;
    return fstat(later->descriptor, &new) == 0 && stat(path, &old) == 0 &&
           new.st_size > old.st_size;
}

struct error *flight_save_output(struct flight *flight, const struct profile *profile)
{
    const struct output *first = flight->output;
    if (output_is_draft(first)) {
        // Over the header, which is all that it has.
        lseek(first->descriptor, 0, SEEK_SET);
        return store_window_save(flight->window, profile, first->descriptor, first->path);
    }
    CLEANUP(output_close) struct output later;
    TRY(output_open(first->path, NULL, &later));
    struct error *error = store_window_save(flight->window, profile, later.descriptor, later.path);
    // What a full disk has cut short may still hold more than the last save.
    if (error && is_larger(&later, first->path))
        error_free(output_keep(&later));
    return error ? error : output_keep(&later);
}

static struct error *write_copy(struct flight *flight, struct profile *profile, char **path)
{
    CLEANUP(output_close) struct output copy;
    TRY(output_open_copy(flight->output->path, &copy));
    uint64_t was_complete = profile->run.complete;
    profile->run.complete = true;
    struct error *error = store_window_save(flight->window, profile, copy.descriptor, copy.path);
    profile->run.complete = was_complete;
    TRY(error ? error : output_keep(&copy));
    *path = memory_copy_string(copy.path);
    return NULL;
}

char *flight_save_copy(struct flight *flight, struct profile *profile, bool is_for_spike)
{
    char *path = NULL;
    struct error *error = write_copy(flight, profile, &path);
    struct buffer news = {0};
    if (is_for_spike) {
        buffer_format(&news, "A frame took %s. ", quantity_duration(flight->unsaved_ns).text);
        flight->next_spike_ns = profile->run.recorded_ns + flight->length_ns / 2;
        flight->spike_save_count++;
    }
    if (error)
        buffer_format(&news, "The last stretch was not saved: %s.", error->cause);
    else
        buffer_format(&news, "Saved the last stretch as %s.", path);
    if (is_for_spike && flight->spike_save_count == FLIGHT_MOST_SPIKE_SAVES)
        buffer_format(&news, " After these %d, slow frames save nothing.", FLIGHT_MOST_SPIKE_SAVES);
    memory_replace_string(&flight->news, buffer_take_text(&news));
    flight->unsaved_ns = 0;
    flight->save_count++;
    error_free(error);
    return path;
}
