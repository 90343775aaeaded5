#include "formats/perf_data/command.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

// The kernel keeps so many bytes of a program's name.
enum { KEPT_NAME_BYTES = 15 };

static bool names_program(const char *word, const char *program)
{
    AUTO_FREE char *path = memory_copy_text(word, strcspn(word, " "));
    return program && *path != '-' && strncmp(file_base_name(path), program, KEPT_NAME_BYTES) == 0;
}

void perf_command_drop_recorder(struct run *run)
{
    const char *last = run->command;
    for (const char *word = last; word && (word = strchr(word, ' ')); last = word) {
        bool is_output = text_starts_with(last, "-o ") || text_starts_with(last, "--output ");
        word++;
        if (text_starts_with(last, "-- ") || (!is_output && names_program(word, run->title))) {
            memory_replace_string(&run->command, memory_copy_string(word));
            return;
        }
    }
}
