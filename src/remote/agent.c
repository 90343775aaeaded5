#include "remote/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "remote/agent_state.h"

enum { USUAL_WAIT_MS = 50, EAGER_WAIT_MS = 3 };

static void take_order(struct agent *agent, struct bytes payload)
{
    if (agent->order.preset_name)
        return;
    agent->error = order_decode(payload, &agent->order) ? agent_start_recorder(agent)
                                                        : error_new("the desk's order is garbled");
}

static void obey(struct agent *agent, enum wire_type type, struct bytes payload)
{
    struct reader reader = reader_of(payload);
    uint64_t first = reader_varint(&reader), second = reader_varint(&reader);
    bool names_output = first == PIPE_OUTPUT || first == PIPE_ERRORS;
    switch (type) {
    case WIRE_CLOCK:
        WIRE_PUT(&agent->to_desk, WIRE_CLOCK, clock_now_ns());
        break;
    case WIRE_TAKEN:
        if (names_output)
            agent->under_way[first] -= MINIMUM(second, agent->under_way[first]);
        break;
    case WIRE_CLOSED:
        if (names_output)
            file_close(&agent->pipes[first]);
        break;
    case WIRE_ORDER:
        take_order(agent, payload);
        break;
    case WIRE_INPUT:
        queue_add(&agent->input, payload);
        agent->has_input_ended |= !payload.size;
        break;
    case WIRE_SIGNAL:
        agent_signal(agent, (int)first);
        break;
    case WIRE_CONTROL:
        arrput(agent->requests, (enum control_request)first);
        break;
    default:
        break;
    }
}

void agent_hear_frames(struct agent *agent)
{
    enum wire_type type;
    struct bytes payload;
    enum wire_outcome outcome;
    while ((outcome = wire_take(&agent->from_desk, &type, &payload)) == WIRE_GOT_FRAME)
        obey(agent, type, payload);
    agent->is_dropped |= outcome == WIRE_IS_GARBLED;
}

static void hear_desk(struct agent *agent)
{
    ssize_t count = queue_read(&agent->from_desk, STDIN_FILENO);
    if (count > 0)
        agent->heard_ns = clock_now_ns();
    agent_hear_frames(agent);
    agent->is_dropped |= count < 0;
}

static void beat(struct agent *agent)
{
    bool has_begun = agent->post->has_begun;
    if (has_begun && !agent->told_begun)
        agent_send_flight(agent);
    agent->told_begun = has_begun;
    struct recorder_status status = agent->post->status;
    uint64_t flags = has_begun * WIRE_HAS_BEGUN | status.is_sampling * WIRE_IS_SAMPLING |
                     status.is_paused * WIRE_IS_PAUSED | status.takes_samples * WIRE_TAKES_SAMPLES;
    WIRE_PUT(&agent->to_desk, WIRE_BEAT, flags, status.elapsed_ns, status.recorded_ns,
             status.samples, status.other_events, status.lost);
    agent->beaten_ns = clock_now_ns();
}

static void *run_errand(void *context)
{
    struct errand *errand = context;
    error_free(control_send(errand->pid, errand->request, &errand->reply));
    memory_replace_string(&errand->reply.path, NULL);
    errand->is_done = true;
    return NULL;
}

// An answer follows the bytes that it speaks of.
static void answer(struct agent *agent)
{
    const struct errand *errand = &agent->errand;
    agent_move_streams(agent, true);
    agent_send_copies(agent);
    if (errand->reply.is_complete && errand->request == CONTROL_STOP)
        agent_send_flight(agent);
    WIRE_PUT(&agent->to_desk, WIRE_ANSWER, errand->reply.is_sampling, errand->reply.has_sampled,
             errand->reply.is_complete, errand->reply.has_saved);
}

static void tend_requests(struct agent *agent)
{
    struct errand *errand = &agent->errand;
    if (errand->is_under_way && errand->is_done) {
        pthread_join(errand->thread, NULL);
        errand->is_under_way = false;
        // WIRE_RECORDED answers that one.
        if (errand->request != CONTROL_FINISH)
            answer(agent);
    }
    if (errand->is_under_way || !arrlenu(agent->requests) || !agent->told_begun)
        return;
    *errand = (struct errand){.pid = (uint32_t)agent->recorder, .request = agent->requests[0]};
    arrdel(agent->requests, 0);
    errand->is_under_way = pthread_create(&errand->thread, NULL, run_errand, errand) == 0;
    if (!errand->is_under_way)
        answer(agent);
}

static void tell_progress(struct agent *agent)
{
    if (agent->post->has_begun != agent->told_begun ||
        clock_now_ns() - agent->beaten_ns >= WIRE_BEAT_NS)
        beat(agent);
    if (agent->post->is_recorded && !agent->told_recorded) {
        agent_move_streams(agent, true);
        agent_send_copies(agent);
        agent_send_flight(agent);
        wire_put(&agent->to_desk, WIRE_RECORDED, (struct bytes){0});
        agent->told_recorded = true;
    }
    if (!agent->has_ended)
        return;
    agent_move_streams(agent, true);
    bool was_killed = agent->exit_status < 0;
    WIRE_PUT(&agent->to_desk, WIRE_EXIT, (uint64_t)abs(agent->exit_status), was_killed);
    agent->told_exit = true;
}

static void await_work(const struct agent *agent)
{
    struct pollfd waits[PIPE_COUNT + 4] = {
        wire_wait_for(agent->pipes[PIPE_INPUT], POLLOUT,
                      !agent->told_exit && queue_bytes(&agent->input).size),
        [PIPE_COUNT] = {STDIN_FILENO, POLLIN},
        wire_wait_for(STDOUT_FILENO, POLLOUT, queue_bytes(&agent->to_desk).size),
        {agent->signals, POLLIN},
        wire_wait_for(agent->folder_watch, POLLIN, !agent->told_exit),
    };
    for (enum agent_pipe which = PIPE_OUTPUT; which < PIPE_COUNT; which++)
        waits[which] = wire_wait_for(agent->pipes[which], POLLIN,
                                     !agent->told_exit && agent_has_room(agent, which));
    poll(waits, COUNT_OF(waits), agent->errand.is_under_way ? EAGER_WAIT_MS : USUAL_WAIT_MS);
}

static void step(struct agent *agent, uint64_t silence_ns)
{
    await_work(agent);
    for (struct signalfd_siginfo info; read(agent->signals, &info, sizeof info) > 0;)
        agent->is_dropped |= info.ssi_signo != SIGCHLD;
    hear_desk(agent);
    agent->is_dropped |= clock_now_ns() - agent->heard_ns > silence_ns;
    agent_reap(agent);
    if (!agent->told_exit) {
        agent_move_streams(agent, false);
        agent_send_copies(agent);
        tend_requests(agent);
        tell_progress(agent);
    }
    agent->is_dropped |= queue_write(&agent->to_desk, STDOUT_FILENO, SIZE_MAX) < 0;
}

static struct error *open_agent(struct agent *agent)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&taken, numbers[i]);
        signal(numbers[i], SIG_DFL);
    }
    sigprocmask(SIG_BLOCK, &taken, &agent->first_mask);
    signal(SIGPIPE, SIG_IGN);
    agent->signals = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
    agent->post =
        mmap(NULL, sizeof *agent->post, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (agent->signals < 0 || agent->post == MAP_FAILED)
        return error_from_errno(errno, "cannot serve the desk");
    for (int i = 0; i < PIPE_COUNT; i++)
        agent->pipes[i] = -1;
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    return NULL;
}

static void close_agent(struct agent *agent)
{
    if (agent->errand.is_under_way)
        pthread_join(agent->errand.thread, NULL);
    agent_remove_folder(agent);
    queue_deinit(&agent->from_desk);
    queue_deinit(&agent->to_desk);
    queue_deinit(&agent->input);
    arrfree(agent->requests);
    order_deinit(&agent->order);
}

struct error *agent_serve(const char *token, uint64_t silence_ns, agent_recorder *record)
{
    struct agent agent = {.record = record, .heard_ns = clock_now_ns(), .folder_watch = -1};
    TRY(open_agent(&agent));
    buffer_format(&agent.to_desk.buffer, "%s serves\n", token);
    while (!agent.is_dropped && !agent.error &&
           !(agent.told_exit && !queue_bytes(&agent.to_desk).size))
        step(&agent, silence_ns);
    // After an orderly end, what the command left running stays, as it would without dogfish.
    if (!agent.told_exit || agent.exit_status < 0)
        agent_end_family(&agent);
    close_agent(&agent);
    return agent.error;
}
