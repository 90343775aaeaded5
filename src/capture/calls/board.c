#include "capture/calls/board.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { FEWEST_KEYS = 1 << 13, MOST_KEYS = 1 << 18, KEYS_PER_FUNCTION = 8 };

struct board_shape board_choose_shape(size_t function_count, bool by_caller)
{
    uint32_t key_count = FEWEST_KEYS;
    while (key_count < MOST_KEYS && key_count < function_count * KEYS_PER_FUNCTION)
        key_count *= 2;
    return (struct board_shape){(uint32_t)function_count, by_caller ? key_count : 0};
}

// In another namespace, the id would name other memory.
static struct error *enter_namespace(uint32_t tid)
{
    AUTO_FREE char *path = memory_format("/proc/%u/ns/ipc", tid);
    struct stat ours;
    struct stat theirs;
    if (stat("/proc/thread-self/ns/ipc", &ours) != 0 ||
        (stat(path, &theirs) == 0 && ours.st_ino == theirs.st_ino))
        return NULL;
    CLEANUP(file_close) int namespace = open(path, O_RDONLY | O_CLOEXEC);
    return namespace >= 0 && setns(namespace, CLONE_NEWIPC) == 0
               ? NULL
               : error_new("it has an IPC namespace of its own, which only root can enter");
}

static void share_with(uint32_t tid, int id)
{
    AUTO_FREE char *path = memory_format("/proc/%u", tid);
    struct stat process;
    struct shmid_ds memory;
    if (stat(path, &process) == 0 && shmctl(id, IPC_STAT, &memory) == 0) {
        memory.shm_perm.uid = process.st_uid;
        shmctl(id, IPC_SET, &memory);
    }
}

struct segment {
    size_t size;
    bool is_tried;
    int id;
    void *memory;
    int failure;
};

static void make_segment(struct segment *segment)
{
    segment->id = shmget(IPC_PRIVATE, segment->size, IPC_CREAT | SHM_NORESERVE | 0600);
    segment->memory = segment->id < 0 ? NULL : shmat(segment->id, NULL, SHM_RDONLY);
    segment->failure = errno;
    // It now goes with its last user, and until then Linux still lets the target attach.
    if (segment->id >= 0)
        shmctl(segment->id, IPC_RMID, NULL);
    segment->is_tried = true;
}

static int run_helper(void *segment)
{
    setsid();
    make_segment(segment);
    return 0;
}

// A segment that is not marked for removal stays until the next boot. So that is done by a process
// which shares our memory, and which a kill of the recorder or its group does not reach.
static void make_segment_safely(struct segment *segment)
{
    enum { STACK_BYTES = 256 << 10 };
    AUTO_FREE char *stack = memory_resize(NULL, STACK_BYTES);
    pid_t helper = clone(run_helper, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, segment);
    while (helper > 0 && waitpid(helper, NULL, __WALL) < 0 && errno == EINTR)
        continue;
    if (!segment->is_tried)
        make_segment(segment);
}

struct error *board_open(struct board_shape shape, uint32_t tid, struct board *board)
{
    TRY(enter_namespace(tid));
    struct segment segment = {board_bytes(shape)};
    make_segment_safely(&segment);
    if (segment.id < 0)
        return error_from_errno(segment.failure, "there is no shared memory for the counters");
    if ((intptr_t)segment.memory == -1)
        return error_from_errno(segment.failure, "the counters cannot be mapped");
    share_with(tid, segment.id);
    *board = (struct board){shape, segment.id, segment.memory};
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

size_t board_lane_count(const struct board *board)
{
    uint64_t taken = word_at(board, 0);
    return MINIMUM(taken, BOARD_LANES - BOARD_MAIN_LANE - 1) + BOARD_MAIN_LANE + 1;
}

uint64_t board_count(const struct board *board, size_t lane, uint32_t counter)
{
    return word_at(board, board_counter_offset(board->shape, lane, counter));
}

uint64_t board_sum(const struct board *board, uint32_t counter)
{
    uint64_t sum = 0;
    for (size_t lane = board_lane_count(board); lane-- > 0;)
        sum += board_count(board, lane, counter);
    return sum;
}
