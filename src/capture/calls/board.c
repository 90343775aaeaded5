#include "capture/calls/board.h"

#include <errno.h>
#include <sys/shm.h>

enum { FEWEST_KEYS = 1 << 13, MOST_KEYS = 1 << 18, KEYS_PER_FUNCTION = 8 };

struct board_shape board_choose_shape(size_t function_count, bool by_caller)
{
    uint32_t key_count = FEWEST_KEYS;
    while (key_count < MOST_KEYS && key_count < function_count * KEYS_PER_FUNCTION)
        key_count *= 2;
    return (struct board_shape){(uint32_t)function_count, by_caller ? key_count : 0};
}

struct error *board_open(struct board_shape shape, struct board *board)
{
    size_t size = board_lanes_offset(shape) + BOARD_LANES * board_lane_bytes(shape);
    int id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    if (id < 0)
        return error_from_errno(errno, "there is no shared memory for the counters");
    void *memory = shmat(id, NULL, SHM_RDONLY);
    int number = errno;
    // It now goes with its last user, and until then Linux still lets the target attach.
    shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)memory == -1)
        return error_from_errno(number, "the counters cannot be mapped");
    *board = (struct board){shape, id, memory};
    return NULL;
}

void board_close(struct board *board)
{
    if (board->words)
        shmdt((const void *)board->words);
    board->words = NULL;
}

static uint64_t word_at(const struct board *board, size_t offset)
{
    return atomic_load_explicit(&board->words[offset / sizeof(uint64_t)], memory_order_relaxed);
}

uint64_t board_key(const struct board *board, uint32_t index)
{
    return word_at(board, BOARD_KEYS_OFFSET + index * sizeof(uint64_t));
}

uint64_t board_sum(const struct board *board, uint32_t counter)
{
    uint64_t taken = word_at(board, 0);
    size_t first = board_lanes_offset(board->shape) + counter * sizeof(uint64_t);
    uint64_t sum = 0;
    for (size_t lane = 0; lane <= taken && lane < BOARD_LANES; lane++)
        sum += word_at(board, first + lane * board_lane_bytes(board->shape));
    return sum;
}
