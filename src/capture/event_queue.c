#include "capture/event_queue.h"

#include "base/array.h"

// A larger event gets a block of its own size.
enum { BLOCK_BYTES = 1 << 20, SPARE_BLOCKS = 8 };

struct entry {
    size_t size;
    struct event event;
    uint8_t data[];
};

static struct bytes copy_bytes(uint8_t **out, struct bytes bytes)
{
    struct bytes copy = {*out, bytes.size};
    if (bytes.size)
        *out = mempcpy(*out, bytes.data, bytes.size);
    return copy;
}

static struct entry *add_entry(struct event_queue *queue, size_t data_size)
{
    size_t size = sizeof(struct entry) + data_size;
    size += -size % _Alignof(struct entry);
    if (!queue->used_blocks || queue->blocks[queue->used_blocks - 1].size + size > BLOCK_BYTES) {
        if (queue->used_blocks == arrlenu(queue->blocks))
            arrput(queue->blocks, (struct buffer){0});
        buffer_reserve(&queue->blocks[queue->used_blocks++], MAXIMUM(size, (size_t)BLOCK_BYTES));
    }
    struct buffer *block = &queue->blocks[queue->used_blocks - 1];
    struct entry *entry = (struct entry *)(block->data + block->size);
    block->size += size;
    entry->size = size;
    return entry;
}

void event_queue_push(struct event_queue *queue, const struct event *event)
{
    const struct sample_event *sample = &event->sample;
    size_t text_size = event->text ? strlen(event->text) + 1 : 0;
    size_t size = sample->kernel_stack.size + sample->user.memory.size + sample->user.outer.size;
    for (size_t i = 0; i < SYSCALL_MAX_PATHS; i++)
        size += event->paths[i].size;
    struct entry *entry = add_entry(queue, size + text_size);
    entry->event = *event;
    uint8_t *out = entry->data;
    entry->event.sample.kernel_stack = copy_bytes(&out, sample->kernel_stack);
    entry->event.sample.user.memory = copy_bytes(&out, sample->user.memory);
    entry->event.sample.user.outer = copy_bytes(&out, sample->user.outer);
    for (size_t i = 0; i < SYSCALL_MAX_PATHS; i++)
        if (event->paths[i].data)
            entry->event.paths[i] = copy_bytes(&out, event->paths[i]);
    if (event->text)
        entry->event.text = memcpy(out, event->text, text_size);
}

size_t event_queue_bytes(const struct event_queue *queue)
{
    return queue->used_blocks * BLOCK_BYTES;
}

const struct event *event_queue_next(const struct event_queue *queue, struct event_cursor *cursor,
                                     uint64_t time_ns)
{
    if (cursor->block >= queue->used_blocks)
        return NULL;
    const struct buffer *block = &queue->blocks[cursor->block];
    const struct entry *entry = (const struct entry *)(block->data + cursor->offset);
    if (entry->event.time_ns > time_ns)
        return NULL;
    cursor->offset += entry->size;
    if (cursor->offset == block->size)
        *cursor = (struct event_cursor){cursor->block + 1};
    return &entry->event;
}

void event_queue_drain(struct event_queue *queue, event_handler *handler, void *context)
{
    struct event_cursor cursor = {0};
    for (const struct event *event; (event = event_queue_next(queue, &cursor, UINT64_MAX));)
        handler(context, event);
    event_queue_clear(queue);
}

void event_queue_clear(struct event_queue *queue)
{
    array_each (block, queue->blocks)
        block->size = 0;
    queue->used_blocks = 0;
    while (arrlenu(queue->blocks) > SPARE_BLOCKS)
        free(arrpop(queue->blocks).data);
}

void event_queue_deinit(struct event_queue *queue)
{
    array_each (block, queue->blocks)
        buffer_deinit(block);
    arrfree(queue->blocks);
}
