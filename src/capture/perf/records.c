#include "capture/perf/records.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/array.h"
#include "capture/perf/registers.h"

static const struct record_format engine_format = {PERF_ID_FIELDS | PERF_SAMPLE_ADDR,
                                                   .has_identity = true};

void record_sources_add_id(struct record_sources *sources, uint64_t id)
{
    map_put(&sources->by_id, id, arrlenu(sources->items));
}

const struct record_source *record_sources_find(const struct record_sources *sources, uint64_t id)
{
    uint64_t number = map_get(&sources->by_id, id);
    return number ? &sources->items[number - 1] : NULL;
}

void record_sources_deinit(struct record_sources *sources)
{
    arrfree(sources->items);
    map_deinit(&sources->by_id);
}

size_t record_time_offset(const struct perf_event_header *header)
{
    // It follows the task, and at the end of a record it precedes the id and the CPU.
    return header->type == PERF_RECORD_SAMPLE ? sizeof *header + sizeof(uint64_t)
                                              : header->size - 3 * sizeof(uint64_t);
}

uint32_t record_pid(struct bytes record)
{
    return record_identity(record, &engine_format).pid;
}

uint64_t record_lost_count(struct bytes record, bool is_swapped)
{
    struct reader body = record_body(record);
    reader_u64(&body);
    return record_u64(&body, is_swapped);
}

static void begin_event(struct record_identity identity, struct event *event)
{
    memset(event, 0, sizeof *event);
    event->pid = identity.pid;
    event->tid = identity.tid;
    event->cpu = identity.cpu;
    event->time_ns = identity.time_ns;
    event->is_sketchy = true;
}

static void decode_file(struct reader *body, uint16_t misc, bool is_swapped, struct map_event *map)
{
    enum { FILE_ID_BYTES = 24, BUILD_ID_OFFSET = 4 };
    struct bytes file_id = reader_bytes(body, FILE_ID_BYTES);
    struct reader fields = reader_of(file_id);
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        map->build_id = build_id_of(bytes_slice(file_id, BUILD_ID_OFFSET, reader_u8(&fields)));
    } else {
        uint32_t major = record_u32(&fields, is_swapped);
        map->device = makedev(major, record_u32(&fields, is_swapped));
        map->inode = record_u64(&fields, is_swapped);
        map->generation = record_u64(&fields, is_swapped);
    }
    uint32_t protection = record_u32(body, is_swapped);
    map->is_data = !(protection & PROT_EXEC);
    map->is_writable = protection & PROT_WRITE;
    map->is_shared = record_u32(body, is_swapped) & MAP_SHARED;
}

static void decode_map(struct reader *body, struct perf_event_header header, bool is_swapped,
                       struct event *event)
{
    event->map.start = record_u64(body, is_swapped);
    event->map.size = record_u64(body, is_swapped);
    event->map.file_offset = record_u64(body, is_swapped);
    event->map.is_data = header.misc & PERF_RECORD_MISC_MMAP_DATA;
    if (header.type == PERF_RECORD_MMAP2)
        decode_file(body, header.misc, is_swapped, &event->map);
    event->text = reader_string(body);
}

static void read_task(struct reader *body, bool is_swapped, struct event *event)
{
    event->pid = record_u32(body, is_swapped);
    event->tid = record_u32(body, is_swapped);
}

bool record_decode_news(struct bytes record, const struct record_format *format,
                        struct event *event)
{
    bool is_swapped = format->is_swapped;
    struct perf_event_header header = record_header(record, is_swapped);
    struct reader body = record_body(record);
    begin_event(record_identity(record, format), event);
    switch (header.type) {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        event->kind =
            header.misc & PERF_RECORD_MISC_SWITCH_OUT ? EVENT_SWITCH_OUT : EVENT_SWITCH_IN;
        event->body.change.departure =
            header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? DEPART_PREEMPTED : DEPART_ASLEEP;
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        event->kind = EVENT_MAP;
        read_task(&body, is_swapped, event);
        decode_map(&body, header, is_swapped, event);
        break;
    case PERF_RECORD_COMM:
        event->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? EVENT_EXEC : EVENT_RENAME;
        read_task(&body, is_swapped, event);
        event->text = reader_string(&body);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->kind = header.type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
        event->pid = record_u32(&body, is_swapped);
        event->parent.pid = record_u32(&body, is_swapped);
        event->tid = record_u32(&body, is_swapped);
        event->parent.tid = record_u32(&body, is_swapped);
        break;
    case PERF_RECORD_READ:
        event->kind = EVENT_CPU_TIME;
        read_task(&body, is_swapped, event);
        event->cpu_time.part_ns = record_u64(&body, is_swapped);
        break;
    case PERF_RECORD_LOST:
        event->kind = EVENT_GAP;
        event->gap.count = record_lost_count(record, is_swapped);
        event->gap.may_hide_mappings = true;
        break;
    default:
        return false;
    }
    return !body.failed;
}

void record_decode_user_stack(const struct record_sample *fields,
                              const struct record_format *format, struct sample_event *sample)
{
    if (fields->registers.size)
        perf_registers_read(fields->registers, format->register_mask, fields->register_abi, sample);
    sample->user.memory = fields->stack;
    sample->user_stack_limit = fields->stack_room;
}

const struct record_source *record_source_of(struct bytes record,
                                             const struct record_layout *layout)
{
    return record_sources_find(layout->sources, record_identity(record, &engine_format).id);
}

static bool decode_sample(struct bytes record, const struct record_layout *layout,
                          struct event *event)
{
    const struct record_source *source = record_source_of(record, layout);
    struct record_sample fields;
    if (!source || !record_parse_sample(record, &source->format, &fields))
        return false;
    begin_event(fields.identity, event);
    static const enum event_kind kinds[] = {
        [ROLE_TIMER] = EVENT_SAMPLE,
        [ROLE_FAULT] = EVENT_FAULT,
        [ROLE_MINOR_FAULT_END] = EVENT_FAULT_END,
        [ROLE_MAJOR_FAULT_END] = EVENT_FAULT_END,
        [ROLE_STACK] = EVENT_SAMPLE,
        [ROLE_COUNT] = EVENT_SAMPLE,
    };
    event->kind = kinds[source->role];
    event->body.fault.address = fields.address;
    event->body.fault.is_major = source->role == ROLE_MAJOR_FAULT_END;
    struct sample_event *sample = &event->sample;
    sample->series = source->series;
    sample->is_only_stack = source->role == ROLE_STACK;
    sample->is_copy_dropped = source->role == ROLE_COUNT;
    sample->period = fields.period;
    // Only the kernel's part was asked for, so the one context marker comes first.
    sample->kernel_stack = bytes_slice(fields.chain, sizeof(uint64_t), fields.chain.size);
    sample->is_kernel_stack_cut = fields.chain.size / sizeof(uint64_t) > layout->max_kernel_frames;
    record_decode_user_stack(&fields, &source->format, sample);
    return true;
}

bool record_decode(struct bytes record, const struct record_layout *layout, struct event *event)
{
    if (!(record_header(record, false).type == PERF_RECORD_SAMPLE
              ? decode_sample(record, layout, event)
              : record_decode_news(record, &engine_format, event)))
        return false;
    if (event->kind == EVENT_CPU_TIME)
        event->cpu_time.part_count = layout->cpu_count;
    // Pid 0 is a process outside our namespace.
    return event->pid != 0 || event->kind == EVENT_GAP;
}
