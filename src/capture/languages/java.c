// Java, on a HotSpot JVM. An agent that is named in a variable stops every JVM that cannot read its
// file, so ours is loaded from outside once the JVM runs: alike if it was launched or attached to.
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/exports.h"
#include "capture/languages/java/visit.h"
#include "capture/languages/language.h"
#include "capture/launch.h"
#include "capture/procfs.h"
#include "unwind/architecture.h"

// Java knows them from version 9 on. With the last two, it needs no signal to take the
// agent, and prints no warning of it.
#define OPTIONS                                                                         \
    "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints " \
    "-XX:+StartAttachListener -XX:+EnableDynamicAgentLoading"

struct java {
    struct generated_rules rules;
    struct jvm jvm;
    struct visit visit;
    int memory; // its /proc/PID/mem, or -1
    bool has_run_code;
    bool has_cut_stacks;
    bool has_given_dump;
};

// As javac is: another program than `java` in the folder of Java 12 or later.
static bool is_jdk_tool(const char *command)
{
    AUTO_FREE char *found = launch_find_program(command);
    AUTO_FREE char *path = found ? realpath(found, NULL) : NULL;
    if (!path || strcmp(file_base_name(path), "java") == 0)
        return false;
    AUTO_FREE char *library =
        memory_format("%.*s../lib/libjli.so", (int)(file_base_name(path) - path), path);
    return access(library, F_OK) == 0;
}

// Every JVM reads the tools' variable, and an old one would not start with these options.
static struct language_setting choose_setting(char *const *command)
{
    return (struct language_setting){is_jdk_tool(command[0]) ? JVM_TOOL_VARIABLE
                                                             : JVM_LAUNCHER_VARIABLE,
                                     memory_copy_string(OPTIONS)};
}

static bool recognize(const struct module *module, const struct image *image, char **version)
{
    (void)version;
    return strcmp(module_name(module), "libjvm.so") == 0 && exports_find(image, "gHotSpotVMTypes");
}

static size_t read_code(void *java, uint64_t runtime_address, uint8_t *bytes, size_t size)
{
    ssize_t count = pread(((struct java *)java)->memory, bytes, size, (off_t)runtime_address);
    return (size_t)MAXIMUM(count, 0);
}

// Without frame pointers rbp may still be that of an interpreted frame further up.
static bool find_rule(struct generated_rules *rules, uint64_t pc, bool is_return_address,
                      struct unwind_rule *rule)
{
    struct java *java = CONTAINER_OF(rules, struct java, rules);
    bool keeps_frames = java->visit.keeps_frames;
    java->has_run_code = true;
    java->has_cut_stacks |= !keeps_frames;
    *rule = keeps_frames ? UNWIND_FRAME_POINTER_RULE : (struct unwind_rule){UNWIND_UNKNOWN};
    return !keeps_frames || is_return_address ||
           architecture_rule_of_hotspot(read_code, java, pc, rule);
}

static void begin(struct language_process *process)
{
    struct java *java = process->state = ALLOCATE(struct java, 1);
    *java = (struct java){{find_rule}, .memory = procfs_open(process->home.pid, "mem", O_RDONLY)};
    process->program.space->generated = &java->rules;
    jvm_init(&java->jvm, &process->home, process->module);
    bool has_options =
        process->setting && (process->was_gone || strstr(java->jvm.options, OPTIONS));
    if (has_options && !process->was_gone)
        language_note_setting(process);
    visit_init(&java->visit, &java->jvm,
               process->was_gone ? has_options
                                 : jvm_flag(&java->jvm, "PreserveFramePointer") == '+');
    if (process->may_be_asked && !process->is_fork && !process->was_gone)
        visit_start(&java->visit);
}

static void see_mapping(struct language_process *process, const struct event *event)
{
    struct java *java = process->state;
    if (strstr(event->text, java->visit.folder_name))
        visit_remove_agent(&java->visit);
}

static void tend(struct language_process *process)
{
    struct java *java = process->state;
    struct visit *visit = &java->visit;
    if (!java->has_given_dump && process->program.jit && visit_has_dump(visit)) {
        jit_adopt_dump(process->program.jit, fcntl(visit->dump, F_DUPFD_CLOEXEC, 0));
        java->has_given_dump = true;
    }
    if (!java->has_run_code || process->is_fork)
        return;
    if (java->has_cut_stacks)
        language_note(process, "no-frame-pointers", NULL);
    if (java->has_given_dump && visit->is_coarse)
        language_note(process, "coarse", NULL);
    if (visit->refusal)
        language_note(process, "maps", visit->refusal);
}

static void end(struct language_process *process)
{
    struct java *java = process->state;
    visit_end(&java->visit);
    tend(process);
    bool is_gone = jvm_is_gone(&java->jvm);
    if (is_gone && process->may_be_asked)
        channel_remove_dead_socket(&java->jvm);
    if (!java->has_run_code || process->is_fork || java->has_given_dump || java->visit.refusal ||
        language_has_map(process))
        return;
    const char *failure = java->visit.failure;
    if (!process->may_be_asked)
        language_note(process, "unasked", NULL);
    else if (!failure || (is_gone && strcmp(failure, CHANNEL_NO_ANSWER) == 0))
        language_note(process, "brief", NULL);
    else
        language_note(process, "unnamed", failure);
}

static void clean(struct language_process *process)
{
    struct java *java = process->state;
    visit_deinit(&java->visit);
    if (java->visit.has_made_map)
        language_remove_map(process);
    jvm_deinit(&java->jvm);
    file_close(&java->memory);
    free(java);
}

const struct language language_java = {
    .name = "Java",
    .choose_setting = choose_setting,
    .recognize = recognize,
    .begin = begin,
    .see_mapping = see_mapping,
    .tend = tend,
    .end = end,
    .clean = clean,
};
