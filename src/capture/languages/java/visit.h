// Gets a JVM to name its code, on a thread of its own, as the JVM may be slow or hang. It loads our
// agent (abi/java_agent.h), or failing that asks for a perf map now and then. All calls come from
// the recorder's thread.
#pragma once

#include <pthread.h>

#include "capture/languages/java/channel.h"

#define VISIT_AGENT_NAME "libdogfish-java.so"

struct visit {
    struct channel channel;
    pthread_t thread;
    bool has_thread;
    char folder_name[32]; // in the JVM's /tmp: where the agent and its dump lie for a moment
    atomic_bool is_ending;

    // What the thread has found out so far.
    atomic_bool keeps_frames;    // it has frame pointers
    atomic_bool is_coarse;       // some of the dump's methods have lines only at their calls
    atomic_bool has_made_map;    // the perf map was not there before
    atomic_int dump;             // a descriptor, or -1
    const char *_Atomic failure; // why there are no names; see channel.h
    const char *_Atomic refusal; // why they come from perf maps
};

// `keeps_frames` is what the JVM's options suggest.
void visit_init(struct visit *visit, const struct jvm *jvm, bool keeps_frames);
void visit_start(struct visit *visit);
// Whether the agent has begun to write.
bool visit_has_dump(const struct visit *visit);
// The JVM has mapped the agent, whose file is then of no more use.
void visit_remove_agent(struct visit *visit);
// Gives a command that is under way a little time, and removes our files. May be called again.
void visit_end(struct visit *visit);
// The agent stops once this and every copy of the dump's descriptor are closed.
void visit_deinit(struct visit *visit);
