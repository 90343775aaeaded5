// How the rows of each table in `struct profile` are encoded and checked.
#include "base/array.h"
#include "store/access_chunks.h"
#include "store/call_chunks.h"
#include "store/counted_chunks.h"
#include "store/event_chunks.h"
#include "store/fact_chunks.h"
#include "store/heap_chunks.h"
#include "store/mark_chunks.h"
#include "store/reading_chunks.h"
#include "store/rename_chunks.h"

// The index has a table of all stacks for each.
enum { MOST_SERIES = 4096 };

static size_t count_run(UNUSED const struct row_encoder *encoder)
{
    return run_field_count;
}

static void encode_run(struct row_encoder *encoder, size_t row)
{
    fact_encode(encoder->columns, &encoder->profile->run, &run_fields[row]);
}

static bool decode_run(struct row_decoder *decoder)
{
    return fact_decode(decoder->columns, &decoder->profile->run, &decoder->previous);
}

static size_t count_modules(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->modules);
}

static void encode_module(struct row_encoder *encoder, size_t row)
{
    const struct module *module = &encoder->profile->modules[row];
    buffer_varint(encoder->columns, module->kind);
    store_encode_text(encoder->columns, module->path);
    buffer_sized(encoder->columns, module->build_id.bytes, module->build_id.size);
    buffer_varint(encoder->columns, module->size);
    buffer_varint(encoder->columns, module->modified_unix_ns);
}

static bool decode_module(struct row_decoder *decoder)
{
    struct module module = {.kind = reader_index(decoder->columns, MODULE_KIND_COUNT)};
    struct bytes path = reader_sized(decoder->columns);
    module.build_id = build_id_of(reader_sized(decoder->columns));
    module.size = reader_varint(decoder->columns);
    module.modified_unix_ns = reader_varint(decoder->columns);
    if (!row_decoder_ok(decoder))
        return false;
    module.path = store_copy_text(path);
    arrput(decoder->profile->modules, module);
    return true;
}

static size_t count_frames(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->frames);
}

static void encode_frame(struct row_encoder *encoder, size_t row)
{
    buffer_varint(&encoder->columns[0], encoder->profile->frames[row].module);
    encode_difference(encoder, &encoder->columns[1], encoder->profile->frames[row].address);
}

static bool decode_frame(struct row_decoder *decoder)
{
    struct frame frame = {
        .module = reader_index(&decoder->columns[0], arrlenu(decoder->profile->modules)),
        .address = decode_difference(decoder, &decoder->columns[1]),
    };
    if (!row_decoder_ok(decoder))
        return false;
    arrput(decoder->profile->frames, frame);
    return true;
}

static size_t count_nodes(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->nodes);
}

static void encode_node(struct row_encoder *encoder, size_t row)
{
    struct node node = encoder->profile->nodes[row];
    buffer_varint(&encoder->columns[0], row - 1 - node.parent);
    encode_fresh_id(encoder, &encoder->columns[1], node.frame);
}

static bool decode_node(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    size_t row = arrlenu(profile->nodes);
    struct node node = {
        .parent = (node_id)(row - 1 - reader_index(&decoder->columns[0], row)),
        .frame = decode_fresh_id(decoder, &decoder->columns[1], arrlenu(profile->frames)),
    };
    uint32_t depth = decoder->node_depths[node.parent] + 1;
    bool is_misplaced_marker = node.frame == FRAME_TRUNCATED && node.parent;
    if (!row_decoder_ok(decoder) || depth > PROFILE_MAX_STACK_DEPTH || is_misplaced_marker)
        return false;
    arrput(decoder->node_depths, depth);
    arrput(profile->nodes, node);
    return true;
}

static size_t count_stacks(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->stacks);
}

static void encode_stack(struct row_encoder *encoder, size_t row)
{
    encode_difference(encoder, encoder->columns, encoder->profile->stacks[row]);
}

static bool decode_stack(struct row_decoder *decoder)
{
    uint64_t leaf = decode_difference(decoder, decoder->columns);
    if (!row_decoder_ok(decoder) || leaf == 0 || leaf >= arrlenu(decoder->profile->nodes))
        return false;
    arrput(decoder->profile->stacks, (node_id)leaf);
    return true;
}

static size_t count_processes(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->processes);
}

static void encode_process(struct row_encoder *encoder, size_t row)
{
    buffer_varint(encoder->columns, row);
    buffer_varint(encoder->columns, encoder->profile->processes[row].pid);
    store_encode_text(encoder->columns, encoder->profile->processes[row].name);
    const struct process *process = &encoder->profile->processes[row];
    buffer_varint(&encoder->columns[1], process->has_rank ? process->rank + 1 : 0);
}

static bool decode_process(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    process_id id = reader_index(decoder->columns, arrlenu(profile->processes) + 1);
    uint32_t pid = reader_index(decoder->columns, (size_t)UINT32_MAX + 1);
    struct bytes name = reader_sized(decoder->columns);
    struct reader *ranks = &decoder->columns[1];
    uint32_t rank = ranks->left ? reader_index(ranks, CLUSTER_MAX_RANKS + 1) : 0;
    if (!row_decoder_ok(decoder) || id == 0)
        return false;
    if (id == arrlenu(profile->processes))
        arrput(profile->processes, (struct process){0});
    profile->processes[id].pid = pid;
    profile->processes[id].has_rank = rank;
    profile->processes[id].rank = rank ? rank - 1 : 0;
    memory_replace_string(&profile->processes[id].name, store_copy_text(name));
    return true;
}

static size_t count_threads(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->threads);
}

static void encode_thread(struct row_encoder *encoder, size_t row)
{
    const struct thread *thread = &encoder->profile->threads[row];
    buffer_varint(encoder->columns, row);
    buffer_varint(encoder->columns, thread->process);
    buffer_varint(encoder->columns, thread->tid);
    buffer_varint(encoder->columns, thread->cpu_ns);
    store_encode_text(encoder->columns, thread->name);
}

static bool decode_thread(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    thread_id id = reader_index(decoder->columns, arrlenu(profile->threads) + 1);
    struct thread thread = {.process = reader_index(decoder->columns, arrlenu(profile->processes))};
    thread.tid = reader_index(decoder->columns, (size_t)UINT32_MAX + 1);
    // It is that of the whole run.
    thread.cpu_ns = reader_varint(decoder->columns) * !profile->run.dropped_ns;
    struct bytes name = reader_sized(decoder->columns);
    if (!row_decoder_ok(decoder) || id == 0 ||
        (id < arrlenu(profile->threads) && profile->threads[id].process != thread.process))
        return false;
    if (id == arrlenu(profile->threads))
        arrput(profile->threads, (struct thread){0});
    free(profile->threads[id].name);
    thread.name = store_copy_text(name);
    profile->threads[id] = thread;
    return true;
}

static size_t count_series(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->series);
}

static void encode_series(struct row_encoder *encoder, size_t row)
{
    store_encode_text(encoder->columns, encoder->profile->series[row].name);
    buffer_varint(encoder->columns, encoder->profile->series[row].period_ns);
}

static bool decode_series(struct row_decoder *decoder)
{
    struct bytes name = reader_sized(decoder->columns);
    uint64_t period_ns = reader_index(decoder->columns, UINT32_MAX);
    if (!row_decoder_ok(decoder) || (!period_ns && name.size && !decoder->profile->series) ||
        arrlenu(decoder->profile->series) == MOST_SERIES)
        return false;
    AUTO_FREE char *text = store_copy_text(name);
    profile_add_series(decoder->profile, text, period_ns);
    return true;
}

static size_t count_pauses(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->pauses);
}

static void encode_pause(struct row_encoder *encoder, size_t row)
{
    buffer_varint(encoder->columns, encoder->profile->pauses[row].start_ns);
    buffer_varint(encoder->columns, encoder->profile->pauses[row].end_ns);
}

static bool decode_pause(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    struct pause pause = {.start_ns = reader_varint(decoder->columns)};
    pause.end_ns = reader_varint(decoder->columns);
    if (!row_decoder_ok(decoder) || pause.end_ns < pause.start_ns ||
        (arrlenu(profile->pauses) && pause.start_ns < arrlast(profile->pauses).end_ns))
        return false;
    arrput(profile->pauses, pause);
    return true;
}

static size_t count_details(const struct row_encoder *encoder)
{
    return intern_count(&encoder->profile->details);
}

static void encode_detail(struct row_encoder *encoder, size_t row)
{
    struct bytes detail = intern_get(&encoder->profile->details, (detail_id)row);
    buffer_sized(encoder->columns, detail.data, detail.size);
}

static bool decode_detail(struct row_decoder *decoder)
{
    struct intern_table *details = &decoder->profile->details;
    struct bytes detail = reader_sized(decoder->columns);
    size_t row = intern_count(details);
    return row_decoder_ok(decoder) && intern_bytes(details, detail.data, detail.size) == row;
}

const struct chunk_type profile_chunks[PROFILE_CHUNK_COUNT] = {
    [CHUNK_RUN] = {"INFO", 1, 0, count_run, encode_run, decode_run, .age = CHUNK_IS_MADE_ANEW},
    [CHUNK_MODULES] = {"MODS", 1, 1, count_modules, encode_module, decode_module},
    [CHUNK_FRAMES] = {"FRAM", 2, 1, count_frames, encode_frame, decode_frame},
    [CHUNK_NODES] = {"NODE", 2, 1, count_nodes, encode_node, decode_node,
                     .age = CHUNK_LASTS_UNTIL_RENEWAL},
    [CHUNK_STACKS] = {"STAK", 1, 1, count_stacks, encode_stack, decode_stack,
                      .age = CHUNK_LASTS_UNTIL_RENEWAL},
    [CHUNK_PROCESSES] = {"PROC", 2, 1, count_processes, encode_process, decode_process,
                         .age = CHUNK_LASTS_UNTIL_RENEWAL, .optional_columns = 1},
    [CHUNK_THREADS] = {"THRD", 1, 1, count_threads, encode_thread, decode_thread,
                       .age = CHUNK_LASTS_UNTIL_RENEWAL},
    [CHUNK_SERIES] = {"SERI", 1, 0, count_series, encode_series, decode_series},
    [CHUNK_COUNTINGS] = {"CNTD", 1, 0, countings_count, countings_encode, countings_decode},
    [CHUNK_PAUSES] = {"PAUS", 1, 0, count_pauses, encode_pause, decode_pause,
                      .age = CHUNK_IS_MADE_ANEW},
    [CHUNK_DETAILS] = {"DETL", 1, 1, count_details, encode_detail, decode_detail,
                       .age = CHUNK_LASTS_UNTIL_RENEWAL},
    [CHUNK_CALL_ENTRIES] = {"ENTR", 2, 0, call_entries_count, call_entries_encode,
                            call_entries_decode},
    [CHUNK_CALL_COUNTS] = {"CALL", 4, 0, call_rows_count, call_rows_encode, call_rows_decode,
                           .age = CHUNK_AGES},
    [CHUNK_RENAMES] = {"RENM", 4, 0, rename_rows_count, rename_rows_encode, rename_rows_decode},
    [CHUNK_READ_EVENTS] = {"RDEV", 1, 0, read_events_count, read_events_encode, read_events_decode},
    [CHUNK_READINGS] = {"READ", 4, 0, readings_count, readings_encode, readings_decode,
                        .age = CHUNK_AGES},
    [CHUNK_ACCESSES] = {"ACCS", 4, 0, accesses_count, accesses_encode, accesses_decode},
    [CHUNK_MARK_NAMES] = {"MNAM", 1, 1, mark_names_count, mark_names_encode, mark_names_decode},
    [CHUNK_MARKS] = {"MARK", 3, 0, NULL, NULL, marks_decode, true, CHUNK_AGES},
    [CHUNK_HEAPS] = {"HEAP", 1, 0, heaps_count, heaps_encode, heaps_decode},
    [CHUNK_ORIGINS] = {"ORIG", 3, 1, origins_count, origins_encode, origins_decode,
                       .age = CHUNK_LASTS_UNTIL_RENEWAL},
    [CHUNK_HEAP_EVENTS] = {"ALOC", 3, 0, heap_events_count, heap_events_encode, heap_events_decode,
                           true, CHUNK_AGES},
    [CHUNK_SAMPLES] = {"SAMP", 4, 0, events_count, events_encode_sample, events_decode_sample,
                       .age = CHUNK_AGES},
    [CHUNK_WEIGHTED] = {"WSMP", 5, 0, events_count, weighted_encode, weighted_decode,
                        .age = CHUNK_AGES},
    [CHUNK_SPANS] = {"SPAN", 9, 0, events_count, events_encode_span, events_decode_span,
                     .age = CHUNK_AGES},
};
