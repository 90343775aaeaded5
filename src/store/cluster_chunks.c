#include "store/cluster_chunks.h"

#include "model/members.h"
#include "store/fact_chunks.h"

static size_t count_hosts(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->cluster.hosts);
}

static void encode_host(struct row_encoder *encoder, size_t row)
{
    const struct host *host = &encoder->profile->cluster.hosts[row];
    store_encode_text(encoder->columns, host->name);
    buffer_varint(encoder->columns, host->basis);
    buffer_signed_varint(encoder->columns, host->offset_ns);
    buffer_varint(encoder->columns, host->uncertainty_ns);
    buffer_varint(encoder->columns, host->first_cpu);
}

static bool decode_host(struct row_decoder *decoder)
{
    struct host **hosts = &decoder->profile->cluster.hosts;
    struct reader *column = decoder->columns;
    struct bytes name = reader_sized(column);
    struct host host = {.basis = reader_index(column, CLOCK_UNBOUNDED + 1)};
    host.offset_ns = reader_signed_varint(column);
    host.uncertainty_ns = reader_varint(column);
    host.first_cpu = reader_index(column, *hosts ? UINT16_MAX + 1 : 1);
    if (column->failed || host.uncertainty_ns > STORE_LATEST_NS ||
        arrlenu(*hosts) == CLUSTER_MAX_MEMBERS ||
        (*hosts && host.first_cpu < arrlast(*hosts).first_cpu))
        return false;
    host.name = store_copy_text(name);
    arrput(*hosts, host);
    return true;
}

static size_t count_members(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->cluster.members);
}

static bool is_known(const struct run *run, const struct run_field *field)
{
    return field->type == RUN_TEXT ? *run_text(run, field) != NULL : *run_number(run, field) != 0;
}

static void encode_member(struct row_encoder *encoder, size_t row)
{
    const struct cluster_member *member = &encoder->profile->cluster.members[row];
    store_encode_text(encoder->columns, member->name);
    size_t facts = 0;
    for (size_t i = 0; i < run_field_count; i++) {
        if (is_known(&member->run, &run_fields[i])) {
            fact_encode(&encoder->columns[1], &member->run, &run_fields[i]);
            facts++;
        }
    }
    const uint64_t values[] = {member->host,
                               member->start_ns,
                               member->end_ns,
                               member->end_process - member->first_process,
                               member->period_ns,
                               member->is_damaged,
                               facts};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        buffer_varint(encoder->columns, values[i]);
}

static bool decode_member(struct row_decoder *decoder)
{
    struct cluster *cluster = &decoder->profile->cluster;
    struct reader *column = decoder->columns;
    struct bytes name = reader_sized(column);
    struct cluster_member member = {.host = reader_index(column, arrlenu(cluster->hosts))};
    member.start_ns = reader_varint(column);
    member.end_ns = reader_varint(column);
    member.first_process = cluster->members ? arrlast(cluster->members).end_process : 1;
    member.end_process =
        member.first_process + reader_index(column, UINT32_MAX - member.first_process);
    member.period_ns = reader_varint(column);
    member.is_damaged = reader_index(column, 2);
    uint64_t guess = 0;
    uint64_t facts = reader_varint(column);
    while (facts && fact_decode(&decoder->columns[1], &member.run, &guess))
        facts--;
    if (!row_decoder_ok(decoder) || member.start_ns > member.end_ns ||
        member.end_ns > STORE_LATEST_NS || arrlenu(cluster->members) == CLUSTER_MAX_MEMBERS) {
        run_deinit(&member.run);
        return false;
    }
    member.name = store_copy_text(name);
    arrput(cluster->members, member);
    return true;
}

const struct chunk_type cluster_chunks[CLUSTER_CHUNK_COUNT] = {
    {"HOST", 1, 0, count_hosts, encode_host, decode_host},
    {"MEMB", 2, 0, count_members, encode_member, decode_member},
};

void cluster_chunks_finish(struct profile *profile)
{
    if (!profile->run.complete && !profile->damage)
        profile->damage =
            memory_copy_string("The merged file is cut off, and only what comes before was read.");
    process_id count = (process_id)arrlenu(profile->processes);
    array_each (member, profile->cluster.members) {
        bool is_last = member == &arrlast(profile->cluster.members);
        member->first_process = MINIMUM(member->first_process, count);
        member->end_process = is_last ? count : MINIMUM(member->end_process, count);
        profile->run.complete &= member->run.complete && !member->is_damaged;
    }
}
