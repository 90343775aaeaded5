// The agent that tells dogfish of a JVM's generated code (abi/java_agent.h). It has no thread and
// no signal handler, and changes no class. Once dogfish is gone, it asks for no more events.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "abi/java_agent.h"
#include "dump.h"
#include "methods.h"

static char detail;
// The thread that is being told of the code which was there before the agent, or 0.
static _Atomic pthread_t catching_up;

static bool set_events(jvmti *tool, bool is_on)
{
    bool is_set = true;
    for (int event = JVMTI_EVENT_METHOD_LOAD; event <= JVMTI_EVENT_STUB; event++)
        is_set &= (*tool)->set_event_mode(tool, is_on, event, NULL) == 0;
    return is_set;
}

static void see_method(jvmti *tool, struct jvmti_method *method, int32_t size, const void *code,
                       int32_t map_size, const void *map, const struct jvmti_info *info)
{
    (void)map_size, (void)map;
    bool is_new = catching_up != pthread_self();
    bool is_detailed = detail == JAVA_DETAIL_ALL || (detail == JAVA_DETAIL_NEW && is_new);
    if (dump_is_wanted())
        methods_dump(tool, &(struct compiled_method){method, code, size, info, is_detailed});
    else
        set_events(tool, false);
}

static void see_unload(jvmti *tool, struct jvmti_method *method, const void *code)
{
    (void)tool, (void)method;
    if (dump_is_wanted())
        dump_note_unload(code);
}

// These come after the stubs that lie in them, and would hide those.
static bool holds_stubs(const char *name)
{
    static const char prefix[] = "StubRoutines";
    return strncmp(name, prefix, sizeof prefix - 1) == 0;
}

// The JVM may hold its locks here, so nothing is asked of it.
static void see_stub(jvmti *tool, const char *name, const void *code, int32_t size)
{
    (void)tool;
    if (!name || size <= 0 || holds_stubs(name) || !dump_is_wanted())
        return;
    if (strcmp(name, "Interpreter") == 0) {
        dump_add(&(struct dump_code){JAVA_INTERPRETER, code, (size_t)size});
        return;
    }
    // An adapter's name goes on with its signature and address, which would make each a function.
    struct block label = {0};
    block_append_text(&label, "[JVM: ");
    block_append(&label, name, strcspn(name, "("));
    block_append(&label, "]", sizeof "]");
    if (!label.has_failed)
        dump_add(&(struct dump_code){label.data, code, (size_t)size, .has_bytes = true});
    free(label.data);
}

static bool start(jvmti *tool)
{
    static const uint32_t capabilities[4] = {JVMTI_CAN_GET_SOURCE_FILES | JVMTI_CAN_GET_LINES |
                                             JVMTI_CAN_SEE_METHOD_LOADS};
    static const struct jvmti_callbacks callbacks = {
        .method_load = see_method, .method_unload = see_unload, .stub = see_stub};
    catching_up = pthread_self();
    bool has_started = (*tool)->add_capabilities(tool, capabilities) == 0 &&
                       (*tool)->set_callbacks(tool, &callbacks, sizeof callbacks) == 0 &&
                       set_events(tool, true) &&
                       (*tool)->generate_events(tool, JVMTI_EVENT_STUB) == 0 &&
                       (*tool)->generate_events(tool, JVMTI_EVENT_METHOD_LOAD) == 0;
    catching_up = 0;
    if (!has_started)
        set_events(tool, false);
    return has_started;
}

__attribute__((visibility("default"))) int Agent_OnAttach(java_vm *vm, const char *options,
                                                          void *reserved);

int Agent_OnAttach(java_vm *vm, const char *options, void *reserved)
{
    (void)reserved;
    jvmti *tool;
    if (detail || !options || !*options || (*vm)->get_environment(vm, &tool, JVMTI_VERSION_1) != 0)
        return -1;
    detail = *options;
    if (dump_open(options + 1) && start(tool))
        return 0;
    dump_close();
    return -1;
}
