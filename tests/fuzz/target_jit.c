// A jitdump or a perf map, read as it grows, and its codes placed and named. What follows
// MAP_FOLLOWS in a dump is the map that completes it.
#include <sys/mman.h>
#include <unistd.h>

#include "abi/java_agent.h"
#include "base/file.h"
#include "capture/jit/sites.h"
#include "fuzz.h"
#include "mutate.h"
#include "symbolize/symbolizer.h"

#define MAP_FOLLOWS "\n-map-\n"

enum { PIECE_COUNT = 3, MOST_SITES = 64, STEP_NS = 1000 };

struct process_log {
    struct jit_lineage *lineage;
    struct jit_sites sites;
};

static void see_codes(const struct jit_history *history, struct process_log *process,
                      const struct jit_output *output, uint64_t time_ns)
{
    module_id module = known_module_row(output->module, output->builder->profile, output->images);
    for (size_t i = 0; i < MINIMUM(arrlenu(history->codes), MOST_SITES); i++) {
        const struct jit_code *code = &history->codes[i];
        frame_id frame = stack_builder_frame(output->builder, module, code->start + code->size / 2);
        jit_sites_see(&process->sites, output, frame, time_ns, time_ns + STEP_NS);
    }
    jit_sites_match(&process->sites, output, process->lineage);
}

static void add_tail(struct jit_log *dump, struct bytes text)
{
    CLEANUP(jit_log_deinit) struct jit_log map = {memfd_create("map", MFD_CLOEXEC)};
    fuzz_check(file_write_fully(map.descriptor, text.data, text.size));
    perf_map_read(&map, STEP_NS);
    jitdump_add_tail(dump, &map, (uint64_t)PIECE_COUNT * STEP_NS);
}

// The child is forked after the first piece.
static void follow(struct bytes input, const struct jit_output *output)
{
    struct process_log parent = {jit_lineage_create(NULL, (struct jit_fork_time){0}), {1}};
    struct jit_fork_time forked = {STEP_NS, STEP_NS * 3 / 2};
    struct process_log child = {jit_lineage_create(parent.lineage, forked), {2, STEP_NS}};
    struct jit_log *log = &parent.lineage->log;
    *log = (struct jit_log){memfd_create("log", MFD_CLOEXEC), input.size && *input.data == 'D'};
    const uint8_t *tail = memmem(input.data, input.size, MAP_FOLLOWS, strlen(MAP_FOLLOWS));
    struct bytes own = {input.data, tail ? (size_t)(tail - input.data) : input.size};
    size_t piece_size = own.size / PIECE_COUNT + 1;
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        struct bytes piece = bytes_slice(own, i * piece_size, piece_size);
        uint64_t now_ns = (i + 1) * STEP_NS;
        fuzz_check(file_write_fully(log->descriptor, piece.data, piece.size));
        if (log->is_dump)
            jitdump_read(log, (struct jit_clocks){{1, 1}, {now_ns, now_ns}});
        else
            perf_map_read(log, now_ns);
        if (tail && log->is_dump && i + 1 == PIECE_COUNT)
            add_tail(log, bytes_slice(input, own.size, input.size));
        see_codes(&log->history, &parent, output, now_ns - STEP_NS);
        see_codes(&log->history, &child, output, now_ns);
    }
    jit_sites_deinit(&parent.sites);
    jit_sites_deinit(&child.sites);
    jit_lineage_release(child.lineage);
    jit_lineage_release(parent.lineage);
}

// Source is not kept, as the input chooses its paths.
static void name_frames(struct profile *profile, struct generated *generated)
{
    struct names *names = &profile->names;
    struct symbolizer *symbolizer = symbolizer_create(
        names, &(struct symbolize_options){.keeps_code = true, .generated = generated});
    symbolizer_add_module(symbolizer, &(struct module){MODULE_ANONYMOUS, .path = GENERATED_MODULE},
                          NULL);
    array_each (rename, profile->renames)
        fuzz_check(symbolizer_locate(symbolizer, profile->frames[rename->meant]) <
                   arrlenu(names->locations));
    array_each (code, names->codes)
        array_each (line, code->lines)
            fuzz_check(line->offset < code->size &&
                       (line == code->lines || line[-1].offset <= line->offset));
    symbolizer_destroy(symbolizer);
}

static void run(struct bytes input)
{
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    CLEANUP(stack_builder_deinit) struct stack_builder builder = {&profile};
    AUTO_ARRAY const struct image **images = NULL;
    struct known_module module = {.module = {MODULE_ANONYMOUS, .path = GENERATED_MODULE}};
    struct jit_output output = {&builder, &module, &images, generated_create()};
    follow(input, &output);
    name_frames(&profile, output.generated);
    generated_destroy(output.generated);
}

#define WORDS(out, type, ...) \
    buffer_append(out, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define STRING(out, text) buffer_append(out, text, sizeof(text))

// Empties `body`.
static void put_record(struct buffer *dump, uint32_t type, uint64_t stamp, struct buffer *body)
{
    WORDS(dump, uint64_t, map_pair((uint32_t)body->size + 16, type), stamp);
    buffer_append(dump, body->data, body->size);
    body->size = 0;
}

static void put_load(struct buffer *dump, uint64_t stamp, const char *name)
{
    AUTO_BUFFER struct buffer body = {0};
    WORDS(&body, uint64_t, 7, 0x1000, 0x1000, 4, 9);
    buffer_append(&body, name, strlen(name) + 1);
    buffer_append_string(&body, "\x90\x90\x90\xc3");
    put_record(dump, 0, stamp, &body);
}

static void add_v8_dump(void)
{
    AUTO_BUFFER struct buffer dump = {0}, body = {0};
    WORDS(&dump, uint32_t, 0x4a695444, 1, 40, 62, 0xdeadbeef, 7, 0, 0, 0, 0);
    WORDS(&body, uint64_t, 0x1000, 2, 0x1040, 5);
    STRING(&body, "a.js");
    WORDS(&body, uint64_t, 0x1042, 6);
    STRING(&body, "b.js");
    put_record(&dump, 2, 90, &body);
    put_load(&dump, 100, "JS:*f a.js:4:1");
    WORDS(&body, uint64_t, 7, 0x2000, 0x1000, 0x2000, 4, 9);
    put_record(&dump, 1, 1200, &body);
    put_load(&dump, 1300, "_ZN1a1fEv");
    buffer_append_string(&dump, MAP_FOLLOWS "1000 4 f\n3000 8 g\n");
    fuzz_add_seed(buffer_bytes(&dump));
}

static void add_java_dump(void)
{
    AUTO_BUFFER struct buffer dump = {0}, body = {0};
    WORDS(&dump, uint32_t, 0x4a695444, 1, 40, 62, 0, 7, 0, 0, 1, 0);
    WORDS(&body, uint32_t, 0x1000, 0, 2, 10);
    STRING(&body, "Ldemo/A;.f([DI)V\0demo/A.java");
    WORDS(&body, uint32_t, 20);
    STRING(&body, "Ldemo/B$$Lambda$1.0x08;.<init>(Ldemo/A;)V\0demo/B.java");
    WORDS(&body, struct jitdump_scope, {0, 0, 0, 11}, {1, 1, 1, 21}, {3, 0, 0, 12});
    put_record(&dump, JITDUMP_RECORD_SCOPES, 90, &body);
    put_load(&dump, 100, "Ldemo/A;.f([DI)V");
    WORDS(&body, uint64_t, 0x1000);
    put_record(&dump, JITDUMP_RECORD_UNLOAD, 150, &body);
    put_load(&dump, 0, JAVA_INTERPRETER);
    fuzz_add_seed(buffer_bytes(&dump));
}

static void make_seeds(void)
{
    add_v8_dump();
    add_java_dump();
    fuzz_add_text("0x1000 0x10 py::A.f:/a.py\r\n1008 200 JS:~g file:///a%20b.js:1:2\n"
                  "1000 8 Builtin:Add\n2000 1 \n1000 20 RegExp:a*\n");
}

static const char *const words[] = {MAP_FOLLOWS, "JS:^", "py::", "file://", "LazyCompile:", NULL};

const struct fuzz_target fuzz_jit = {run, make_seeds, words, .seeded_mutations = 1500, mutate_word};
