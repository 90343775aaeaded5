#include "recorder_rig.h"

#include "base/clock.h"
#include "capture/shared_memory.h"
#include "examine.h"
#include "store_fixture.h"

enum { SCRIPTS_PER_REPORT = 8 };

void rig_init(struct rig *rig, const char *kind, bool is_flight)
{
    static const struct engine_type idle_type = {"none"};
    static struct engine idle = {&idle_type, NS_PER_MS};
    *rig = (struct rig){.engine = &idle, .file = memfd_create("recording", MFD_CLOEXEC)};
    profile_init(&rig->profile);
    arrput(rig->target.pids, (uint32_t)getpid());
    rig->request = (struct engine_request){&rig->target, preset_kinds, .starts_at_exec = true};
    while (strcmp(rig->request.preset->kind, kind) != 0)
        rig->request.preset++;
    fuzz_check(!store_writer_create(rig->file, "rig", &rig->writer));
    if (is_flight)
        store_writer_divert(rig->writer, rig->window = store_window_create());
}

void rig_start(struct rig *rig)
{
    collector_init(&rig->collector, &rig->profile, rig->writer, &rig->request, rig->engine);
    rig->collector.origin_ns = clock_now_ns();
}

void rig_flush(struct rig *rig)
{
    struct run *run = &rig->profile.run;
    if (rig->engine->type->totals)
        run->lost = rig->engine->type->totals(rig->engine).lost;
    run->elapsed_ns = run->recorded_ns = clock_now_ns() - rig->collector.origin_ns;
    fuzz_check(!store_write_profile(rig->writer, &rig->profile));
}

void rig_renew(struct rig *rig)
{
    if (!rig->window)
        return;
    rig_flush(rig);
    collector_renew(&rig->collector, rig->engine);
    store_writer_renew(rig->writer,
                       (struct window_moment){rig->profile.run.elapsed_ns, &rig->profile.run,
                                              &(struct open_zones){0}});
}

static void check_file(int descriptor, struct bytes script)
{
    AUTO_BUFFER struct buffer file = read_back(descriptor);
    AUTO_PROFILE struct profile profile;
    fuzz_check(!load(buffer_bytes(&file), &profile));
    fuzz_check(!profile.damage && profile.run.complete);
    struct dice dice = dice_of(script);
    if (dice_roll(&dice, SCRIPTS_PER_REPORT) && !fuzz_is_replay())
        return;
    CLEANUP(recording_close) struct recording recording;
    fuzz_check(examine_open(buffer_bytes(&file), &examine_warily, &recording));
    examine(&recording, script);
}

void rig_finish(struct rig *rig, struct bytes script)
{
    rig->profile.run.complete = true;
    rig_flush(rig);
    if (rig->engine->type->close)
        rig->engine->type->close(rig->engine);
    if (rig->window) {
        file_close(&rig->file);
        rig->file = memfd_create("saved", MFD_CLOEXEC);
        fuzz_check(!store_window_save(rig->window, &rig->profile, rig->file, "rig"));
    }
    check_file(rig->file, script);
    collector_deinit(&rig->collector);
    store_writer_destroy(rig->writer);
    store_window_destroy(rig->window);
    profile_deinit(&rig->profile);
    arrfree(rig->target.pids);
    file_close(&rig->file);
}

void rig_confine(uint32_t *id)
{
    if (shared_is_task_id(*id) && *id != (uint32_t)getpid())
        *id = RIG_ABSENT_PID;
}

void rig_scribble(struct reader *script, void *region, size_t size)
{
    size_t offset = reader_varint(script) % size;
    struct bytes bytes = reader_bytes(script, reader_u8(script) % 8 + 1U);
    if (bytes.size)
        memcpy((char *)region + offset, bytes.data, MINIMUM(bytes.size, size - offset));
}
