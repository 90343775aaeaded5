// Gives a JVM commands through the socket that jcmd uses. No program is run for it, so a JRE needs
// no jcmd. The calls block, and are for one thread at a time.
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "capture/languages/java/jvm.h"

#define CHANNEL_NO_ANSWER "it did not answer in time"

struct channel {
    const struct jvm *jvm;
    _Atomic uint64_t deadline_ns; // no wait goes past it. Another thread may bring it forward
};

// These two return NULL for success, or else the cause as a clause about the JVM.

// Makes it listen, unless it does.
const char *channel_open(struct channel *channel);
// `words` are the command and three arguments. Whether it worked is in the reply.
const char *channel_ask(struct channel *channel, const char *const words[4], struct buffer *reply);
// A new file that only the JVM's user may open, or -1.
int channel_create_file(const struct jvm *jvm, int folder, const char *name);
// Removes the socket that a killed JVM leaves.
void channel_remove_dead_socket(const struct jvm *jvm);
