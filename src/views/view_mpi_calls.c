// The view of each rank's stretches in MPI calls.
#include "base/quantity.h"
#include "query/rank_lanes.h"
#include "views/rank_views.h"

struct stretch_row {
    struct row_head head;
    const char *name;
    const char *host;
    uint64_t rank;
    uint64_t tid;
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t seen_ns;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct stretch_row, member)

static const struct column columns[] = {
    FIELD("name", NULL, COLUMN_TEXT, name),
    FIELD("rank", "rank", COLUMN_NUMBER, rank),
    FIELD("host", NULL, COLUMN_TEXT, host),
    FIELD("tid", "tid", COLUMN_NUMBER, tid),
    FIELD("start_ns", "start", COLUMN_MOMENT, start_ns),
    FIELD("duration_ns", "lasted", COLUMN_DURATION, duration_ns),
    FIELD("seen_ns", "seen", COLUMN_DURATION, seen_ns),
    FIELD(NULL, "call", COLUMN_NAME, name),
    FIELD(NULL, "host", COLUMN_TEXT, host),
    {0},
};

// A page is a rank.
struct stretch_pages {
    struct table_pages pages;
    const struct profile *profile;
    struct efforts efforts;
    struct rank_lanes lanes;
    size_t next_lane;
};

// Adds those of the next lane while the table has fewer rows than `limit`, and counts the rest.
static void add_lane(struct stretch_pages *pages, size_t limit, struct table *table)
{
    const struct rank_lane *lane = &pages->lanes.lanes[pages->next_lane++];
    CLEANUP(lane_course_deinit) struct lane_course course = lane_course_make(&pages->lanes, lane);
    array_each (stretch, course.stretches) {
        if (table_row_count(table) >= limit) {
            table->omitted++;
            table->is_cut = true;
            continue;
        }
        table_add(table,
                  &(struct stretch_row){
                      .name = efforts_call_name(&pages->efforts, stretch->mpi_call),
                      .host = pages->profile->cluster.hosts[lane->host].name,
                      .rank = lane->rank->number,
                      .tid = pages->profile->threads[stretch->thread].tid,
                      .start_ns = stretch->start_ns,
                      .duration_ns = stretch->end_ns - stretch->start_ns,
                      .seen_ns = MINIMUM(stretch->seen_ns, stretch->end_ns - stretch->start_ns),
                  });
    }
}

static void fill_page(struct table *table)
{
    struct stretch_pages *pages = CONTAINER_OF(table->pages, struct stretch_pages, pages);
    while (!table_row_count(table) && pages->next_lane < arrlenu(pages->lanes.lanes))
        add_lane(pages, SIZE_MAX, table);
}

static void free_pages(struct table_pages *base)
{
    struct stretch_pages *pages = CONTAINER_OF(base, struct stretch_pages, pages);
    rank_lanes_deinit(&pages->lanes);
    efforts_deinit(&pages->efforts);
    free(pages);
}

static char *write_caption(const struct stretch_pages *pages)
{
    const struct sample_filter *filter = &pages->lanes.spans.filter;
    AUTO_FREE char *clocks = cluster_describe_clocks(&pages->profile->cluster);
    uint64_t period_ns = pages->profile->series[0].period_ns;
    return memory_format(
        "These stretches come from samples, %s apart: a shorter call may be missing, and one row "
        "may be several calls. %s%s%s",
        quantity_duration(period_ns).text,
        filter->is_timed ? "Waits are timed exactly."
                         : "`seen` is the time on a CPU; a call that sleeps is not seen.",
        clocks ? " " : "", clocks ? clocks : "");
}

struct error *view_mpi_calls(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct profile *profile = analysis->index->profile;
    TRY(view_require_ranks(profile));
    if (analysis->query->cover || analysis->query->cpus || analysis->query->kinds)
        return error_advise(
            error_usage("the mpi-calls view takes no --zone, --no-zone, --cpu or --kind"),
            "They would cut a call into pieces. Narrow it with --rank, --from and --to.");
    struct stretch_pages *pages = ALLOCATE(struct stretch_pages, 1);
    *pages = (struct stretch_pages){{fill_page, free_pages}, profile};
    table->pages = &pages->pages;
    table->columns = columns;
    table->row_size = sizeof(struct stretch_row);
    efforts_init(&pages->efforts, analysis->index);
    TRY(rank_lanes_init(&pages->lanes, profile, &pages->efforts, analysis->query));
    table->caption = write_caption(pages);
    if (!request->limit)
        fill_page(table);
    while (request->limit && pages->next_lane < arrlenu(pages->lanes.lanes))
        add_lane(pages, request->limit, table);
    return NULL;
}
