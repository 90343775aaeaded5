#include "capture/flight.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/private_file.h"
#include "base/quantity.h"
#include "base/text.h"

#define LONGEST_FRAME_NS (60 * NS_PER_SECOND)
#define SUFFIX ".dogfish"

struct error *flight_start(struct flight *flight, uint64_t length_ns, uint64_t spike_ns,
                           const struct output *output, struct store_writer *writer)
{
    if (!output->provisional_path)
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

struct error *flight_save_output(struct flight *flight, const struct profile *profile)
{
    const struct output *output = flight->output;
    if (ftruncate(output->descriptor, 0) != 0 || lseek(output->descriptor, 0, SEEK_SET) != 0)
        return error_advise(error_from_errno(errno, "cannot write %s", output->path),
                            "Record to another disk with -o.");
    return store_window_save(flight->window, profile, output->descriptor, output->path);
}

int flight_open_copy(const char *original, char **path)
{
    size_t length = strlen(original) - (text_ends_with(original, SUFFIX) ? strlen(SUFFIX) : 0);
    int descriptor = -1;
    for (unsigned number = 1; descriptor < 0 && (number == 1 || errno == EEXIST); number++) {
        memory_replace_string(path,
                              memory_format("%.*s-save-%u" SUFFIX, (int)length, original, number));
        descriptor = private_file_create(*path);
    }
    return descriptor;
}

char *flight_save_copy(struct flight *flight, struct profile *profile, bool is_for_spike)
{
    char *path = NULL;
    AUTO_CLOSE int descriptor = flight_open_copy(flight->output->path, &path);
    uint64_t was_complete = profile->run.complete;
    profile->run.complete = true;
    struct error *error = descriptor < 0
                              ? error_from_errno(errno, "cannot create %s", path)
                              : store_window_save(flight->window, profile, descriptor, path);
    profile->run.complete = was_complete;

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
    if (error)
        memory_replace_string(&path, NULL);
    error_free(error);
    return path;
}
