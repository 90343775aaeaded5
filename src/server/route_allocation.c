// The route about one allocation of a malloc trace.
#include "server/routes.h"
#include "server/stack_json.h"

static struct error *find_block(const struct request *request, const struct heap_order *order,
                                uint64_t *row)
{
    uint64_t number = UINT64_MAX, count = 1, depth = 0;
    *row = UINT64_MAX;
    TRY(request_number(request, "block", 0, HEAP_ORDER_MOST, row));
    TRY(request_number(request, "number", 0, HEAP_ORDER_MOST, &number));
    TRY(request_number(request, "count", 1, HEAP_ORDER_MOST, &count));
    TRY(request_number(request, "depth", 0, UINT32_MAX, &depth));
    if (number < order->count)
        *row = heap_order_pick(order, number, count, (uint32_t)depth);
    if (*row >= heap_block_count(order->sites->heap))
        return error_usage("this needs the `block` or the `number` of an allocation of the heap");
    return NULL;
}

// One end of a block's life. Its stack is as recorded.
static void write_event(const struct request *request, const char *key, uint64_t id,
                        uint64_t time_ns)
{
    const struct profile_index *index = request->index;
    const struct origin *origin = &index->profile->origins[id];
    const struct thread *thread = &index->profile->threads[origin->thread];
    const struct process *process = &index->profile->processes[thread->process];
    struct json *json = request->json;
    json_open(json, key, '{');
    json_text(json, "kind", series_kind_name(SERIES_ORIGINS, origin->kind).text);
    json_number(json, "time_ns", time_ns);
    json_text(json, "thread", thread->name);
    json_number(json, "tid", thread->tid);
    json_text(json, "process", process->name);
    json_number(json, "pid", process->pid);
    request_write_whereabouts(index->profile, process, json);
    // The stack of an unseen free is that of a later allocation.
    stack_write_json(index, &index->calls,
                     origin->kind == ORIGIN_UNSEEN_FREE ? 0 : index->calls.leaf[origin->stack],
                     json);
    json_close(json, '}');
}

static const char *fate_of(const struct profile *profile, const struct heap *heap, size_t row)
{
    const struct origin *end = &profile->origins[packed_get(&heap->end_origin, row)];
    if (packed_get(&heap->lifetime_ns, row))
        return end->kind == ORIGIN_RESIZED       ? "resized"
               : end->kind == ORIGIN_TRIMMED     ? "trimmed"
               : end->kind == ORIGIN_UNSEEN_FREE ? "unseen"
                                                 : "freed";
    thread_id thread = profile->origins[packed_get(&heap->origin, row)].thread;
    const struct process *process = &profile->processes[profile->threads[thread].process];
    return !process->ended_ns || process->has_outlived_run ? "outlived"
           : process->has_execed                           ? "exec"
                                                           : "exit";
}

struct error *route_allocation(const struct request *request)
{
    TRY(document_order_heap(request->document));
    const struct heap_order *order = &request->document->heap_order;
    const struct heap *heap = order->sites->heap;
    uint64_t row, number;
    TRY(find_block(request, order, &row));
    struct json *json = request->json;
    json_number(json, "block", row);
    if (heap_order_number(order, row, &number)) {
        json_number(json, "number", number);
        const struct origin_site *origin = heap_sites_of(order->sites, row);
        json_number(json, "depth", origin->depth);
        json_open(json, "site", '{');
        call_site_write_json(request->index, order->sites->found.rows[origin->site - 1], json);
        json_close(json, '}');
    }
    json_number(json, "bytes", packed_get(&heap->size, row));
    json_text(json, "fate", fate_of(request->index->profile, heap, row));
    uint64_t time_ns = packed_get(&heap->time_ns, row);
    uint64_t lifetime_ns = packed_get(&heap->lifetime_ns, row);
    write_event(request, "made", packed_get(&heap->origin, row), time_ns);
    if (lifetime_ns)
        write_event(request, "ended", packed_get(&heap->end_origin, row), time_ns + lifetime_ns);
    return NULL;
}
