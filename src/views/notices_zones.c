// The notices about zones: what is missing from them, and what bends their times.
#include "base/clock.h"
#include "base/quantity.h"
#include "views/notices.h"

enum {
    ZONE_COST_NS = 25,
    SHORT_ZONE_NS = 10 * ZONE_COST_NS,
    LONG_ZONE_PERIODS = 10, // beside which the stretch that a sample stands for is small
};

#define TEXT memory_copy_string

static void note_losses(const struct profile *profile, struct notice **notices)
{
    if (profile->run.lost_marks)
        notices_add(
            notices, "lost-marks",
            memory_format("At least %s of zones, frames and counters could not be recorded. Counts "
                          "are too low, and a zone or frame that lost a mark may seem "
                          "longer than it was.",
                          quantity_of(profile->run.lost_marks, "mark").text),
            TEXT("Mark fewer threads, use fewer distinct names, or reload libraries less. If all "
                 "are few, the program wrote over the memory that it shares with dogfish: "
                 "`-fsanitize=address` finds stray writes."));
    if (profile->run.misses_new_marks && zones_exist(&profile->zones))
        notices_add(notices, "new-marks",
                    TEXT("Programs that had made no mark before recording began have no zones "
                         "here: another recorder of the whole machine was listening for them."),
                    TEXT("Run one `dogfish record -a` at a time."));
    if (profile->run.misses_marks_abroad)
        notices_add(
            notices, "marks-abroad",
            TEXT("A program uses dogfish.h in another PID or network namespace, and dogfish "
                 "reached it late or not at all. Its first zones, or all, may be missing."),
            TEXT("Run dogfish inside those namespaces, or attach to the program as root."));
    if (profile->run.marks_held_ns)
        notices_add(notices, "marks-held",
                    memory_format("Threads waited %s in all for the recorder to take their marks. "
                                  "That time counts in the zones and frames that were open.",
                                  quantity_duration(profile->run.marks_held_ns).text),
                    TEXT("Leave the recorder a free core, or take out the most frequent zones."));
}

static void note_pairing(const struct profile *profile, struct notice **notices)
{
    const struct zones *zones = &profile->zones;
    const struct run *run = &profile->run;
    bool began_late = run->target != RUN_LAUNCHED || run->dropped_pauses || profile->pauses;
    if (zones->cut_count)
        notices_add(notices, "cut-zones",
                    memory_format("%s began before the stretch that was kept, and %s cut to it.",
                                  quantity_of(zones->cut_count, "zone").text,
                                  zones->cut_count == 1 ? "is" : "are"),
                    NULL);
    if (zones->unfinished_count)
        notices_add(
            notices, "unfinished-zones",
            memory_format(
                "%s began or ended unseen. What was seen adds to total and self, but not to the "
                "count or the statistics.",
                quantity_of(zones->unfinished_count, "zone").text),
            began_late || run->dropped_ns || profile->foreign_format
                ? NULL
                : TEXT("That is normal where the program or the recording stopped in "
                       "mid-zone. Otherwise look for a missing DOGFISH_END, or a longjmp."));
    if (began_late && zones->spans.count)
        notices_add(notices, "outer-zones",
                    TEXT("A zone that began before recording did or resumed, and ended after it, "
                         "is missing: "
                         "its time counts as in no zone."),
                    NULL);
    if (zones->unmatched_ends)
        notices_add(
            notices, "unmatched-ends",
            memory_format("%s ended whose start was not seen. Such zones are left out.",
                          quantity_of(zones->unmatched_ends, "zone").text),
            TEXT(run->misses_marks_abroad
                     ? "That is to be expected where dogfish reached a program late."
                     : "A forked child ends the zones that its parent began. Otherwise look for "
                       "a DOGFISH_END without its DOGFISH_BEGIN on the same thread."));
}

struct zone_sum {
    uint64_t count;
    uint64_t time_ns;
};

// By name, for free().
static struct zone_sum *sum_zones(const struct zones *zones)
{
    struct zone_sum *sums = ALLOCATE(struct zone_sum, arrlenu(zones->names));
    for (size_t row = 0; row < zones->spans.count; row++) {
        struct zone zone = zone_table_get(&zones->spans, row);
        sums[zone.name].count += !zone.is_unfinished;
        sums[zone.name].time_ns += zone.is_unfinished ? 0 : zone.duration_ns;
    }
    return sums;
}

static void note_cost(const struct zones *zones, const struct zone_sum *sums,
                      struct notice **notices)
{
    size_t worst = 0;
    uint64_t count = 0;
    for (size_t name = 1; name < arrlenu(zones->names); name++) {
        if (sums[name].time_ns >= sums[name].count * SHORT_ZONE_NS)
            continue;
        count += sums[name].count;
        worst = sums[name].count > sums[worst].count ? name : worst;
    }
    if (count * ZONE_COST_NS < NS_PER_MS)
        return;
    notices_add(notices, "short-zones",
                memory_format("Zones such as '%s' (%s on average) are so short that their own "
                              "cost matters: at about %d ns each, %s of them add about %s to "
                              "their times and to the zones around them.",
                              zones->names[worst].name,
                              quantity_duration(sums[worst].time_ns / sums[worst].count).text,
                              ZONE_COST_NS, quantity_count(count).text,
                              quantity_duration(quantity_round(count * ZONE_COST_NS)).text),
                TEXT("Put the zone around the loop, and leave the inside to samples."));
}

// Wall time spreads a sample over the time around it, which a zone's edge may cut.
static void note_blur(const struct analysis *analysis, const struct zone_sum *sums,
                      struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    if (!analysis->query->cover || analysis->filter.series->type != SERIES_WALL)
        return;
    uint64_t period_ns = profile->series[0].period_ns;
    bool is_blurred = analysis->query->takes_no_zone;
    array_each (typed, analysis->query->zones)
        for (size_t name = 1; name < arrlenu(profile->zones.names); name++)
            is_blurred |= sums[name].time_ns < sums[name].count * LONG_ZONE_PERIODS * period_ns &&
                          strcmp(profile->zones.names[name].name, *typed) == 0;
    if (is_blurred)
        notices_add(notices, "zone-edges",
                    memory_format("In wall time a sample stands for the %s around it, so some "
                                  "running time goes to functions from across a zone's edge. "
                                  "Waits and the total are exact.",
                                  quantity_duration(period_ns).text),
                    TEXT("`--metric cpu-ns` takes only the samples that pass the filter."));
}

void notices_add_zones(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    note_losses(profile, notices);
    note_pairing(profile, notices);
    AUTO_FREE struct zone_sum *sums = sum_zones(&profile->zones);
    note_cost(&profile->zones, sums, notices);
    note_blur(analysis, sums, notices);
}
