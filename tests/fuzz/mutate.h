// Mutations that know how a format writes its numbers. Those of bytes seldom make an extreme number
// and keep the rest of the input whole. Each is a `mutate` of a target, or a step of one.
#pragma once

#include "fuzz.h"

// Mostly small, or next to a power of two that ends the range of some type.
uint64_t mutate_pick_number(uint64_t *random);
// Puts `with`, which may lie in `input`, in place of `size` bytes.
void mutate_replace(struct buffer *input, size_t at, size_t size, struct bytes with);
// Changes one of the varints that the `size` bytes from `at` on are taken for.
void mutate_varint(uint64_t *random, struct buffer *input, size_t at, size_t size);

// Changes a number, or repeats, moves or drops a line.
void mutate_text(uint64_t *random, struct buffer *input);
// Changes a number of 2, 4 or 8 bytes at a multiple of its size.
void mutate_word(uint64_t *random, struct buffer *input);
// Changes, repeats or drops a field of Protocol Buffers, and mends the lengths around it.
void mutate_message(uint64_t *random, struct buffer *input);
