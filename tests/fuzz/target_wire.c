// What passes through ssh, as the end that the first byte picks hears it. The second says how many
// bytes come at a time.
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "remote/agent_state.h"
#include "remote/link.h"
#include "store_fixture.h"

#define TOKEN "0123456789abcdef"

enum { TO_AGENT = 1, IS_FLIGHT = 2, IS_RUNNING = 4 };

static void check_order(struct bytes payload)
{
    CLEANUP(order_deinit) struct order order, again = {0};
    if (!order_decode(payload, &order))
        return;
    AUTO_BUFFER struct buffer first = {0}, second = {0};
    order_encode(&order, &first);
    fuzz_check(order_decode(buffer_bytes(&first), &again));
    order_encode(&again, &second);
    fuzz_check(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
}

// An agent that has an order already starts nothing, so orders are decoded beside it.
static void play_desk(struct reader stream, size_t piece_size)
{
    struct agent agent = {.order.preset_name = "", .folder_watch = -1};
    memset(agent.pipes, -1, sizeof agent.pipes);
    CLEANUP(queue_deinit) struct queue copy = {0};
    queue_add(&copy, (struct bytes){stream.next, stream.left});
    enum wire_type type;
    for (struct bytes payload; wire_take(&copy, &type, &payload) == WIRE_GOT_FRAME;)
        if (type == WIRE_ORDER)
            check_order(payload);
    while (stream.left && !agent.is_dropped) {
        queue_add(&agent.from_desk, reader_bytes(&stream, MINIMUM(piece_size, stream.left)));
        agent_hear_frames(&agent);
        agent_move_streams(&agent, false);
    }
    queue_deinit(&agent.from_desk);
    queue_deinit(&agent.to_desk);
    queue_deinit(&agent.input);
    arrfree(agent.requests);
}

static void tell(UNUSED void *context, const char *text)
{
    fuzz_check(!strchr(text, '\n'));
}

static void report(UNUSED void *context, struct error *error)
{
    fuzz_check(!fuzz_succeeds(error));
}

// Nothing but recordings may stay, named after the one that was asked for.
static void clear_folder(void)
{
    CLEANUP(array_free_strings) char **names = file_list_names("%s", fuzz_folder());
    array_each (name, names) {
        AUTO_FREE char *path = memory_format("%s/%s", fuzz_folder(), *name);
        fuzz_check(strncmp(*name, "far", 3) == 0 && unlink(path) == 0);
    }
}

static void play_host(struct reader stream, size_t piece_size, uint8_t choices)
{
    static uint8_t recorder[] = {[18] = 62, [19] = 0}; // the machine in an ELF header
    struct link_setting setting = {UINT64_MAX / 8, {{recorder, sizeof recorder}}, tell, report};
    AUTO_FREE char *path = memory_format("%s/far.dogfish", fuzz_folder());
    struct link link;
    int ends[2];
    fuzz_check(!link_init(&link, "far", &setting, path, "") && pipe2(ends, O_NONBLOCK) == 0);
    memcpy(link.token, TOKEN, sizeof link.token);
    link.ssh.output = ends[0];
    link.stage = choices & IS_RUNNING ? LINK_READY : LINK_LOGGING_IN;
    while (link.stage != LINK_OVER) {
        if (link.stage == LINK_SERVED)
            link_time(&link);
        if (link.stage == LINK_READY)
            link_order(&link, (struct order){.is_flight = choices & IS_FLIGHT});
        struct bytes piece = reader_bytes(&stream, MINIMUM(piece_size, stream.left));
        if (!piece.size || !file_write_fully(ends[1], piece.data, piece.size))
            file_close(&ends[1]);
        link_step(&link);
    }
    file_close(&ends[1]);
    link_deinit(&link);
    clear_folder();
}

static void run(struct bytes input)
{
    struct reader stream = reader_of(input);
    uint8_t choices = reader_u8(&stream);
    size_t piece_size = 5 + 16 * (size_t)reader_u8(&stream);
    if (choices & TO_AGENT)
        play_desk(stream, piece_size);
    else
        play_host(stream, piece_size, choices);
}

static void put_text(struct queue *queue, enum wire_type type, const char *text)
{
    wire_put(queue, type, (struct bytes){(const uint8_t *)text, strlen(text)});
}

static void add_desk_seed(void)
{
    CLEANUP(queue_deinit) struct queue queue = {0};
    buffer_format(&queue.buffer, "%c%c", TO_AGENT, 1);
    AUTO_BUFFER struct buffer payload = {0};
    AUTO_ARRAY char **arguments = NULL;
    arrput(arguments, "true");
    order_encode(&(struct order){arguments, "time", .desk_offset_ns = -5}, &payload);
    put_text(&queue, WIRE_CLOCK, "");
    wire_put(&queue, WIRE_ORDER, buffer_bytes(&payload));
    put_text(&queue, WIRE_INPUT, "in");
    static const enum wire_type types[] = {WIRE_TAKEN, WIRE_CLOSED, WIRE_SIGNAL, WIRE_CONTROL};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        WIRE_PUT(&queue, types[i], 1, 2);
    fuzz_add_seed(queue_bytes(&queue));
}

static void add_host_seed(uint8_t choices)
{
    CLEANUP(queue_deinit) struct queue queue = {0};
    AUTO_BUFFER struct buffer file = example_file();
    file.size = HEADER_BYTES;
    append_chunk(&file, "none", (struct bytes){(const uint8_t *)"", 1});
    buffer_repeat(&queue.buffer, (char)choices, 2);
    if (!(choices & IS_RUNNING))
        buffer_append_string(&queue.buffer, "Welcome\r\n" TOKEN " lacks Linux x86_64\n" TOKEN
                                            " send ~/.cache\n$ " TOKEN " serves\n");
    // Beats fill the gaps between the stages, which begin between two readings.
    for (int i = 0; !(choices & IS_RUNNING) && i < 26; i++)
        put_text(&queue, i % 25 ? WIRE_CLOCK : WIRE_BEAT, "");
    wire_put(&queue, WIRE_RECORDING, buffer_bytes(&file));
    WIRE_PUT(&queue, WIRE_BEAT, WIRE_HAS_BEGUN | WIRE_IS_SAMPLING, 1, 2, 3, 4, 5);
    for (int i = 0; choices & IS_FLIGHT && i < 2; i++) {
        put_text(&queue, WIRE_FILE, i ? "" : "/copy");
        wire_put(&queue, WIRE_RECORDING, buffer_bytes(&file));
        put_text(&queue, WIRE_FILE_END, "");
    }
    put_text(&queue, WIRE_WORDS, "Saved /copy.\n");
    static const enum wire_type types[] = {WIRE_TAKEN,  WIRE_CLOSED,   WIRE_OUTPUT, WIRE_ERRORS,
                                           WIRE_ANSWER, WIRE_RECORDED, WIRE_EXIT};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        WIRE_PUT(&queue, types[i], 1, 0);
    fuzz_add_seed(queue_bytes(&queue));
}

static void make_seeds(void)
{
    add_desk_seed();
    add_host_seed(0);
    add_host_seed(IS_RUNNING);
    add_host_seed(IS_RUNNING | IS_FLIGHT);
}

static const char *const words[] = {TOKEN " differs ", TOKEN " fails ", "folder", "copy", NULL};

const struct fuzz_target fuzz_wire = {run, make_seeds, words, 10000, .seeded_mutations = 800};
