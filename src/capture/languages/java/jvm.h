// What can be learnt of a HotSpot JVM from outside, without its help. Any thread may call.
#pragma once

#include "capture/jit/files.h"

#define JVM_TOOL_VARIABLE "JAVA_TOOL_OPTIONS"
#define JVM_LAUNCHER_VARIABLE "JDK_JAVA_OPTIONS"

struct jvm {
    const struct jit_home *home; // borrowed
    char *options;               // from its environment and command line, in the order that counts
    bool has_launcher;           // `java` of version 9 or later, which reads JVM_LAUNCHER_VARIABLE
};

// `library` is the path of its libjvm.so.
void jvm_init(struct jvm *jvm, const struct jit_home *home, const char *library);
void jvm_deinit(struct jvm *jvm);
// '+' or '-' as its options last set a flag, or 0. Files of options are not looked into.
char jvm_flag(const struct jvm *jvm, const char *name);
bool jvm_is_gone(const struct jvm *jvm);
// `name` as the kernel has it, in at most 15 bytes.
bool jvm_has_thread(const struct jvm *jvm, const char *name);
bool jvm_has_started(const struct jvm *jvm);
// NULL if SIGQUIT is sure to make it listen for commands. Else why not: it would print its threads,
// or die.
const char *jvm_forbids_signal(const struct jvm *jvm);
