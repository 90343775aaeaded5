#include "views/site_columns.h"

#include "model/members.h"

static bool is_id(const struct column *column)
{
    return column->title &&
           (strcmp(column->title, "pid") == 0 || strcmp(column->title, "tid") == 0 ||
            strcmp(column->title, "cpu") == 0);
}

void site_columns_add(struct table *table, const struct profile *profile, enum site_subject subject,
                      size_t offset)
{
    struct column *columns = NULL;
    size_t place = SIZE_MAX;
    column_each (column, table) {
        place = is_id(column) ? MINIMUM(place, arrlenu(columns)) : place;
        arrput(columns, *column);
    }
    place = MINIMUM(place, arrlenu(columns));
    arrput(columns, (struct column){0});
    const struct column rank = {"rank", "rank", COLUMN_OPTIONAL,
                                offset + offsetof(struct site_cells, rank)};
    const struct column host = {"host", "host", COLUMN_TEXT,
                                offset + offsetof(struct site_cells, host)};
    if (members_have_hosts(profile))
        arrins(columns, place, host);
    if (subject == SITE_OF_TASKS && profile->cluster.ranks)
        arrins(columns, place, rank);
    arrfree(table->own_columns);
    table->columns = table->own_columns = columns;
}

size_t site_columns_width(const struct profile *profile)
{
    size_t host = 0;
    for (host_id id = 0; members_have_hosts(profile) && id < arrlenu(profile->cluster.hosts); id++)
        host = MAXIMUM(host, MAXIMUM(strlen(profile->cluster.hosts[id].name), strlen("host")) + 2);
    return host + (profile->cluster.ranks ? strlen("  rank") : 0);
}

struct site_cells site_of_thread(const struct profile *profile, thread_id thread)
{
    const struct process *process = &profile->processes[profile->threads[thread].process];
    return (struct site_cells){thread ? members_host_name(profile, process->host) : NULL,
                               process->has_rank ? process->rank : CELL_UNKNOWN};
}

struct site_cells site_of_cpu(const struct profile *profile, uint32_t cpu)
{
    return (struct site_cells){
        members_host_name(profile, cluster_host_of_cpu(&profile->cluster, cpu)), CELL_UNKNOWN};
}
