// Row numbers of the tables in a profile. Row 0 of every table is a placeholder that is never
// stored, so 0 means "none".
#pragma once

#include <stdint.h>

typedef uint32_t string_id;
typedef uint32_t module_id;
typedef uint32_t frame_id;
typedef uint32_t node_id;
typedef uint32_t stack_id;
typedef uint32_t process_id;
typedef uint32_t thread_id;
typedef uint32_t function_id;
typedef uint32_t location_id;
typedef uint32_t detail_id;
typedef uint16_t mark_name_id;
typedef uint32_t origin_id;
typedef uint32_t heap_id; // has no placeholder row
typedef uint32_t host_id; // nor has this

// Frame 0 stands at the root of a stack that did not reach its real root.
enum { FRAME_TRUNCATED = 0 };

// Functions that every profile has.
enum {
    FUNCTION_TRUNCATED,
    FUNCTION_NO_CALLER, // receives a sample whose every frame was charged away
    FIRST_STORED_FUNCTION
};
