// What a machine instruction does to data, in terms that hold for any architecture. Any thread may
// call.
#pragma once

#include "binary/instruction.h"

// A whole register, whatever part of it an instruction names. Each class is in the order in which
// the architecture encodes it.
typedef uint8_t register_id;
enum {
    REGISTER_NONE,
    REGISTER_FIRST_GENERAL,
    REGISTER_FIRST_VECTOR = REGISTER_FIRST_GENERAL + 16,
    REGISTER_FIRST_MASK = REGISTER_FIRST_VECTOR + 32,
    REGISTER_FLAGS = REGISTER_FIRST_MASK + 8,
    REGISTER_OTHER, // all the rest as one, such as x87's stack
    REGISTER_COUNT,
    // These stand for the operands that are no registers.
    OPERAND_MEMORY = REGISTER_COUNT,
    OPERAND_IMMEDIATE,
};

typedef uint64_t register_set;
#define REGISTER_BIT(id) ((register_set)1 << (id))

extern const register_id register_stack_pointer;
extern const register_id register_frame_pointer; // where a function has one
// Those that pass the first integers and pointers to a function.
enum { REGISTER_ARGUMENT_COUNT = 6 };
extern const register_id register_arguments[REGISTER_ARGUMENT_COUNT];
extern const register_set registers_of_results; // where a call may leave something

enum operation_kind {
    OPERATION_OTHER,
    OPERATION_NOTHING,
    OPERATION_MOVE,     // copies, loads or stores one source, and may widen it
    OPERATION_CONSTANT, // the result is `immediate`; also for idioms such as xor with itself
    OPERATION_ADDRESS,  // the result is the address of `access`, which is not touched
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_NEGATE,
    OPERATION_MULTIPLY,
    OPERATION_MULTIPLY_ADD, // what is added is the third source
    OPERATION_DIVIDE,       // the divisor is the last source
    OPERATION_SQUARE_ROOT,
    OPERATION_MINIMUM_MAXIMUM,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_AND,
    OPERATION_LOGIC, // the other work on bits
    OPERATION_COMPARE,
    OPERATION_SELECT, // by flags or by a mask, with no branch
    OPERATION_CONVERT,
    OPERATION_SHUFFLE, // moves elements between lanes: also to insert, extract and broadcast
    OPERATION_EXCHANGE,
    OPERATION_STACK,  // pushes or pops; it has no `access`
    OPERATION_STRING, // repeats itself over memory
    OPERATION_PREFETCH,
    OPERATION_PAUSE, // the hint of a spin loop
    OPERATION_FENCE,
    OPERATION_CONTROL, // see `instruction.flow`
};

// The memory operand, at base + index * scale + displacement.
struct access {
    bool reads;
    bool writes;
    bool is_thread_local;
    register_id base;
    register_id index; // a vector register in a gather or scatter
    uint8_t scale;
    uint16_t size;
    int64_t displacement; // with neither base nor index, the address itself
};

struct element {
    bool is_float;
    uint8_t size; // in bytes; 0 where it has none
};

enum { OPERATION_MAX_SOURCES = 4 };

struct operation {
    struct instruction instruction;
    enum operation_kind kind;
    struct element element;        // of the result. Moves and logic on vectors often misstate it
    struct element source_element; // of the last source; differs in a conversion
    uint8_t vector_size;           // in bytes; 0 for a scalar, even in a vector register
    uint8_t latency;               // rough cycles from sources to result, without the load
    bool is_atomic;
    register_id destination; // the main one: a register, OPERAND_MEMORY or none
    // In the order of the formula, so `a -= b` has a and then b. A register that only lends the
    // upper lanes of a scalar result is none.
    register_id sources[OPERATION_MAX_SOURCES];
    uint8_t source_count;
    register_set reads;  // as data, and not for the address
    register_set writes; // for a call, all that the callee may change
    int64_t immediate;   // also the 1 of an increment, and what a push adds to the stack pointer
    struct access access;
};

// Decodes the first instruction of 64-bit `code`, which lies at `address`.
bool operation_decode(struct bytes code, uint64_t address, struct operation *operation);

static inline bool operation_touches_memory(const struct operation *operation)
{
    return operation->access.reads || operation->access.writes;
}

static inline bool register_is_vector(register_id id)
{
    return id >= REGISTER_FIRST_VECTOR && id < REGISTER_FIRST_MASK;
}
