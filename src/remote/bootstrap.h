// Gets a recorder running on a host. The login shell only has to understand BOOTSTRAP_COMMAND; the
// scripts go to that sh's input, each when the last has answered, so it never reads too far.
//
// An answer is a line "TOKEN WORD [DETAIL]". All else that comes is a login script's.
//   hello                     sh runs
//   lacks, differs  SYSTEM    there is no dogfish, or one of another version
//   send            FOLDER    it waits for the lean recorder, which it will keep there; or remove
//   fails           WHY       a word that bootstrap_explain() knows
//   serves                    from the agent: frames follow
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define BOOTSTRAP_COMMAND "exec sh"
#define BOOTSTRAP_FLAG "--serve-desk"

// The lean recorder. A zeroed one is not loaded yet.
struct lean_copy {
    struct buffer bytes;
    uint32_t checksum; // as cksum prints it
    uint64_t hash;
};

// The agent gives up after `silence_ns` without a word from the desk.
char *bootstrap_first_script(const char *token, uint64_t silence_ns);
// Loads it if need be, and checks that it runs on `system`, which is what `uname -sm` prints.
struct error *bootstrap_load(const char *host, const char *system, struct lean_copy *recorder);
char *bootstrap_second_script(const struct lean_copy *recorder);
struct error *bootstrap_explain(const char *host, const char *why);
