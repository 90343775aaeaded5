#include "capture/jit/scopes.h"

#include <limits.h>

#include "abi/java_agent.h"
#include "base/array.h"
#include "base/file.h"
#include "capture/jit/history.h"

// A class knows its file only from its package's folder on. These are where such folders lie.
static char *find_source(const char *file)
{
    static const char *const folders[] = {"src/main/java/", "src/test/java/", "src/"};
    for (size_t i = 0; *file && i < COUNT_OF(folders); i++) {
        char *path = memory_format("%s%s", folders[i], file);
        struct stat status;
        if (stat(path, &status) == 0)
            return path;
        free(path);
    }
    return memory_copy_string(file);
}

static void read_methods(struct reader *body, struct generated_piece *piece)
{
    for (uint32_t count = reader_u32(body); count > 0; count--) {
        uint32_t line = reader_u32(body);
        const char *name = reader_string(body);
        const char *file = reader_string(body);
        if (body->failed)
            return;
        struct generated_method method = {
            memory_copy_text(name, strnlen(name, JIT_MOST_NAME_BYTES)), line};
        arrput(piece->methods, method);
        arrput(piece->files, find_source(strlen(file) < PATH_MAX ? file : ""));
    }
}

void jit_scopes_read(struct reader body, struct generated_piece *piece)
{
    reader_u64(&body); // the code's address
    read_methods(&body, piece);
    uint32_t open[JITDUMP_MOST_SCOPE_DEPTH]; // numbers of lines
    uint32_t open_count = 0;
    while (body.left) {
        struct generated_line line = {.offset = reader_u32(&body)};
        uint32_t depth = reader_u32(&body);
        line.file = reader_u32(&body);
        line.line = reader_u32(&body);
        if (body.failed || line.offset >= piece->size || line.file >= arrlenu(piece->methods) ||
            depth > open_count || depth >= JITDUMP_MOST_SCOPE_DEPTH || (!depth && line.file) ||
            (piece->lines && line.offset < arrlast(piece->lines).offset))
            return;
        line.inlined_at = depth ? open[depth - 1] : 0;
        arrput(piece->lines, line);
        open[depth] = (uint32_t)arrlenu(piece->lines);
        open_count = depth + 1;
    }
}
