#include "remote/bootstrap.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/version.h"
#include "capture/lean.h"
#include "remote/wire.h"

#define INSTALL_REMEDY \
    "Install this version of dogfish there, in the $PATH that ssh gives commands."

// The agent is a child and not an exec, so that a login script's jobs do not become its children.
char *bootstrap_first_script(const char *token, uint64_t silence_ns)
{
    return memory_format("{ dogfish_token=%s\n"
                         "say() { printf '%%s %%s\\n' $dogfish_token \"$*\"; }\n"
                         "speaks() { [ \"$(\"$1\" " BOOTSTRAP_FLAG
                         " 2>/dev/null </dev/null)\" = '" WIRE_VERSION_FORMAT "' ]; }\n"
                         "serve() { speaks \"$1\" && { \"$1\" " BOOTSTRAP_FLAG
                         " $dogfish_token %" PRIu64 "; exit; }; }\n"
                         "say hello\n"
                         "serve dogfish\n"
                         "if command -v dogfish >/dev/null; then say differs \"$(uname -sm)\"\n"
                         "else say lacks \"$(uname -sm)\"; fi; }\n",
                         token, dogfish_version, silence_ns);
}

// Every way through it ends in `exit`, or sh would read what is left of the file as commands.
static const char second_script[] =
    "fail() { say fails $1; exit; }\n"
    "is_whole() { [ -f \"$1\" ] && [ \"$(cksum <\"$1\")\" = \"$dogfish_sum $dogfish_size\" ]; }\n"
    "is_fit() (\n"
    "  [ -d \"$1\" ] && [ ! -L \"$1\" ] && [ -O \"$1\" ] && chmod 700 \"$1\" || exit\n"
    "  probe=$1/probe-$dogfish_token; trap 'rm -f \"$probe\"' EXIT\n"
    "  echo '#!/bin/sh' >\"$probe\" && chmod 700 \"$probe\" && \"$probe\"\n"
    ") 2>/dev/null </dev/null\n"
    "receive() {\n"
    "  dogfish_part=$1/part-$dogfish_token\n"
    "  head -c $dogfish_size >\"$dogfish_part\" && is_whole \"$dogfish_part\" &&\n"
    "    chmod 700 \"$dogfish_part\" && mv -f \"$dogfish_part\" \"$1/$dogfish_name\" || fail copy\n"
    "  serve \"$1/$dogfish_name\"; fail run\n"
    "}\n"
    "dogfish_part= dogfish_temporary=\n"
    "trap 'rm -rf ${dogfish_part:+\"$dogfish_part\"} ${dogfish_temporary:+\"$dogfish_temporary\"}' "
    "EXIT\n"
    "trap exit HUP PIPE TERM\n"
    "dogfish_cache=${XDG_CACHE_HOME:-$HOME/.cache}/dogfish/recorders\n"
    "if (umask 077; mkdir -p \"$dogfish_cache\") 2>/dev/null && is_fit \"$dogfish_cache\"; then\n"
    "  is_whole \"$dogfish_cache/$dogfish_name\" && serve \"$dogfish_cache/$dogfish_name\"\n"
    "  find \"$dogfish_cache\" -type f -mtime +7 -exec rm -f {} + 2>/dev/null\n"
    "  say send \"$dogfish_cache\"; receive \"$dogfish_cache\"\n"
    "fi\n"
    "for dogfish_base in \"${TMPDIR:-/tmp}\" \"${XDG_RUNTIME_DIR:-/tmp}\" /var/tmp /dev/shm; do\n"
    "  dogfish_temporary=$(mktemp -d \"$dogfish_base/dogfish-XXXXXX\" 2>/dev/null) || continue\n"
    "  is_fit \"$dogfish_temporary\" && say send && receive \"$dogfish_temporary\"\n"
    "  rmdir \"$dogfish_temporary\"\n"
    "done\n"
    "fail folder\n";

char *bootstrap_second_script(const struct lean_copy *recorder)
{
    return memory_format("{ dogfish_name=dogfish-%016" PRIx64 " dogfish_sum=%" PRIu32
                         " dogfish_size=%zu\n%s}\n",
                         recorder->hash, recorder->checksum, recorder->bytes.size, second_script);
}

// POSIX's cksum: a CRC of the bytes, and then of their count.
static uint32_t sum_as_cksum(struct bytes bytes)
{
    uint32_t table[256], sum = 0;
    for (uint32_t i = 0; i < COUNT_OF(table); i++) {
        table[i] = i << 24;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] << 1 ^ (table[i] >> 31 ? 0x04c11db7 : 0);
    }
    for (size_t i = 0; i < bytes.size; i++)
        sum = sum << 8 ^ table[sum >> 24 ^ bytes.data[i]];
    for (size_t size = bytes.size; size; size >>= 8)
        sum = sum << 8 ^ table[sum >> 24 ^ (size & 0xff)];
    return ~sum;
}

static struct error *read_recorder(struct lean_copy *recorder)
{
    AUTO_FREE char *path = NULL;
    TRY(lean_recorder_find(&path));
    struct stat status = {0};
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    size_t size = (size_t)status.st_size;
    if (descriptor < 0 ||
        file_read_fully(descriptor, buffer_reserve(&recorder->bytes, size), size) != (ssize_t)size)
        return error_advise(error_from_errno(errno, "cannot read %s", path), INSTALL_REMEDY);
    recorder->bytes.size = size;
    recorder->checksum = sum_as_cksum(buffer_bytes(&recorder->bytes));
    recorder->hash = XXH3_64bits(recorder->bytes.data, size);
    return NULL;
}

static const char *system_of(struct bytes program)
{
    struct reader header = reader_of(program);
    reader_bytes(&header, offsetof(Elf64_Ehdr, e_machine));
    uint16_t machine = reader_u16(&header);
    return machine == EM_X86_64    ? "Linux x86_64"
           : machine == EM_AARCH64 ? "Linux aarch64"
                                   : "an unknown system";
}

struct error *bootstrap_load(const char *host, const char *system, struct lean_copy *recorder)
{
    struct error *error = recorder->bytes.size ? NULL : read_recorder(recorder);
    if (error) {
        memory_replace_string(
            &error->cause,
            memory_format("%s lacks this version of dogfish, and %s", host, error->cause));
        return error;
    }
    const char *own = system_of(buffer_bytes(&recorder->bytes));
    if (strcmp(own, system) == 0)
        return NULL;
    return error_advise(
        error_new("%s is %s, and the recorder that could be sent is for %s", host, system, own),
        "Only hosts of that architecture can be recorded.");
}

struct error *bootstrap_explain(const char *host, const char *why)
{
    if (strcmp(why, "folder") == 0)
        return error_advise(
            error_new("%s has no private folder from which a program may run", host),
            "Set $TMPDIR there to one that is not mounted noexec. Or: " INSTALL_REMEDY);
    if (strcmp(why, "copy") == 0)
        return error_advise(error_new("the recorder did not arrive whole on %s", host),
                            "Check the free space and the quota of its ~/.cache, and that it has "
                            "head and cksum.");
    return error_advise(error_new("the recorder that was sent does not run on %s", host),
                        INSTALL_REMEDY);
}
