// All that the unwinder knows about the processor. One folder for each architecture implements it.
#pragma once

#include "abi/unwind_rule.h"
#include "binary/cfi.h"
#include "binary/go_table.h"

// A thread's registers in user space, by their DWARF numbers.
struct registers {
    uint64_t values[CFI_REGISTER_COUNT];
    unsigned word_size; // 4 or 8
};

struct register_roles {
    uint32_t pc;
    uint32_t sp;
    uint32_t fp;
};

struct register_roles architecture_roles(unsigned word_size);

// The same as `row`, in three registers; UNWIND_ALL_REGISTERS where that cannot be.
struct unwind_rule architecture_rule_of_row(const struct cfi_entry *entry,
                                            const struct cfi_row *row);
// Whether the instruction at `address` is part of a jump to another frame, as at the end of a
// throw. `row` then leads to that frame, or to a mixture of it and the real caller.
bool architecture_is_jumping(const struct image *image, const struct cfi_entry *entry,
                             const struct cfi_row *row, uint64_t address);
// For a stub that the linker gave no unwind data.
struct unwind_rule architecture_rule_of_stub(const struct image *image,
                                             const struct image_section *section, uint64_t address);
// Works out the rule for the instruction at `address` by following the code around it.
// `function_start` is 0 where it is not known.
struct unwind_rule architecture_infer_rule(const struct image *image, uint64_t function_start,
                                           uint64_t address);
// False unless `pc` lies in a function of `table`, which may be NULL.
bool architecture_rule_of_go(const struct image *image, const struct go_table *table, uint64_t pc,
                             struct unwind_rule *rule);

// Reads up to `size` bytes of a process's code, and returns how many.
typedef size_t code_reader(void *context, uint64_t runtime_address, uint8_t *bytes, size_t size);
// For an interrupted instruction in a JVM that keeps frame pointers. False if it cannot be read.
bool architecture_rule_of_hotspot(code_reader *read, void *context, uint64_t pc,
                                  struct unwind_rule *rule);

// Whether a call ends just before `address`, as one does before every real return address.
bool architecture_follows_call(const struct image *image, uint64_t address);
// The function that the code at a return address hands the result straight on to, or 0.
uint64_t architecture_taker_of_result(const struct image *image, uint64_t address);
// Whether a thread at `address` was just created, so that its stack is still empty.
bool architecture_is_new_thread(const struct image *image, uint64_t address,
                                const struct registers *registers);
