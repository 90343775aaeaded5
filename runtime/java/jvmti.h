// The little that the agent needs of the JVM Tool Interface, so that the build needs no JDK.
// Functions, events and capabilities have the numbers that its specification gives them.
#pragma once

#include <stdint.h>

enum {
    JVMTI_VERSION_1 = 0x30010000,
    JVMTI_EVENT_METHOD_LOAD = 68,
    JVMTI_EVENT_STUB = 70,
    JVMTI_CAN_GET_SOURCE_FILES = 1 << 11,
    JVMTI_CAN_GET_LINES = 1 << 12,
    JVMTI_CAN_SEE_METHOD_LOADS = 1 << 27,
    JVMTI_INFO_INLINING = 2,
};

struct jvmti_method;
struct jvmti_class;
typedef const struct jvmti_functions *jvmti;
typedef const struct java_vm_functions *java_vm;

struct java_vm_functions {
    void *before[6];
    int (*get_environment)(java_vm *vm, jvmti **tool, int version);
};

struct jvmti_line {
    int64_t bytecode;
    int32_t line;
};

// HotSpot's own extension: what the code before `end` was compiled from, innermost method first.
struct jvmti_place {
    const char *end;
    int32_t depth;
    struct jvmti_method **methods;
    int32_t *bytecodes;
};

struct jvmti_info {
    int32_t kind;
    int32_t versions[2];
    const struct jvmti_info *next;
    int32_t place_count; // these two only for JVMTI_INFO_INLINING
    const struct jvmti_place *places;
};

struct jvmti_callbacks {
    void *from_50[JVMTI_EVENT_METHOD_LOAD - 50];
    void (*method_load)(jvmti *tool, struct jvmti_method *method, int32_t size, const void *code,
                        int32_t map_size, const void *map, const struct jvmti_info *info);
    void (*method_unload)(jvmti *tool, struct jvmti_method *method, const void *code);
    void (*stub)(jvmti *tool, const char *name, const void *code, int32_t size);
};

// Each returns 0 for success.
struct jvmti_functions {
    void *from_1[1];
    int (*set_event_mode)(jvmti *tool, int is_on, int event, void *thread, ...);
    void *from_3[47 - 3];
    int (*deallocate)(jvmti *tool, void *memory);
    int (*get_class_signature)(jvmti *tool, struct jvmti_class *type, char **name, char **generic);
    void *from_49[1];
    int (*get_source_file)(jvmti *tool, struct jvmti_class *type, char **name);
    void *from_51[64 - 51];
    int (*get_method_name)(jvmti *tool, struct jvmti_method *method, char **name, char **descriptor,
                           char **generic);
    int (*get_method_class)(jvmti *tool, struct jvmti_method *method, struct jvmti_class **type);
    void *from_66[70 - 66];
    int (*get_lines)(jvmti *tool, struct jvmti_method *method, int32_t *count,
                     struct jvmti_line **lines);
    void *from_71[122 - 71];
    int (*set_callbacks)(jvmti *tool, const struct jvmti_callbacks *callbacks, int32_t size);
    int (*generate_events)(jvmti *tool, int event);
    void *from_124[142 - 124];
    int (*add_capabilities)(jvmti *tool, const uint32_t capabilities[4]);
};
