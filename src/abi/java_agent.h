// What dogfish and its agent in a JVM (runtime/java) agree on.
//
// The agent's options are one letter of `enum java_detail`, and the path of an empty file that
// dogfish holds an exclusive flock() on. It writes a jitdump there for as long as the lock lasts.
// A method is named "CLASS.NAME(PARAMETERS)RESULT" in the JVM's own descriptors.
#pragma once

#include <stdint.h>

// All frames of the interpreter have this name.
#define JAVA_INTERPRETER "[interpreted Java]"

// Which methods the JVM has mapped to their source at every instruction, and not just at calls.
enum java_detail { JAVA_DETAIL_ALL = 'a', JAVA_DETAIL_NEW = 'n', JAVA_DETAIL_NONE = '0' };

// A record of our own, in the place of a debug record. After the usual header it has:
//   the code's address in 8 bytes, and the number of methods in 4;
//   for each method its first line in 4 bytes, its name and its file. The code's own comes first;
//   `struct jitdump_scope`s in the order of their offsets, up to the record's end.
enum { JITDUMP_RECORD_SCOPES = 0x646f6701, JITDUMP_MOST_SCOPE_DEPTH = 128 };

// The JVM tells of a method some time after it began to run, so the time of that event would leave
// its first samples to the code that lay there before. So all code has the earliest stamp, and
// this record, with the address of some code in 8 bytes, says from when that code's room is free.
enum { JITDUMP_RECORD_UNLOAD = 0x646f6702, JITDUMP_EARLIEST_STAMP = 1 };

// From `offset` on, the code is this line of this method. Of several at one offset, the last holds.
struct jitdump_scope {
    uint32_t offset;
    uint32_t depth; // above 0, it was inlined at the latest scope that is one less deep
    uint32_t method;
    uint32_t line; // 0 where unknown
};
