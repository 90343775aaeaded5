#include "capture/languages/java/jvm.h"

#include <fcntl.h>
#include <signal.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/languages/language.h"
#include "capture/procfs.h"

// For a JVM that has no sign of having started.
#define LONGEST_START_NS (3 * NS_PER_SECOND)

enum { MOST_READ_BYTES = 2 << 20 };

static void append_file(struct buffer *out, int descriptor)
{
    ssize_t count =
        file_read_fully(descriptor, buffer_reserve(out, MOST_READ_BYTES), MOST_READ_BYTES);
    out->size += (size_t)MAXIMUM(count, 0);
}

static void append_variable(struct buffer *out, uint32_t pid, const char *name)
{
    AUTO_FREE char *value = language_read_variable(pid, name);
    buffer_format(out, " %s ", value ? value : "");
}

static void append_arguments(struct buffer *out, uint32_t pid)
{
    AUTO_CLOSE int descriptor = procfs_open(pid, "cmdline", O_RDONLY);
    AUTO_BUFFER struct buffer words = {0};
    append_file(&words, descriptor);
    const char *text = buffer_text(&words);
    for (const char *word = text; word < text + words.size; word += strlen(word) + 1)
        buffer_format(out, " %s ", word);
}

void jvm_init(struct jvm *jvm, const struct jit_home *home, const char *library)
{
    // Up to Java 8, the libraries lay in a folder that was named after the processor.
    AUTO_FREE char *name = procfs_name(home->pid);
    *jvm = (struct jvm){home, .has_launcher = name && strcmp(name, "java") == 0 &&
                                              !strstr(library, "/lib/amd64/")};
    struct buffer options = {0};
    append_variable(&options, home->pid, JVM_TOOL_VARIABLE);
    if (jvm->has_launcher)
        append_variable(&options, home->pid, JVM_LAUNCHER_VARIABLE);
    append_arguments(&options, home->pid);
    append_variable(&options, home->pid, "_JAVA_OPTIONS");
    jvm->options = buffer_take_text(&options);
}

void jvm_deinit(struct jvm *jvm)
{
    free(jvm->options);
}

char jvm_flag(const struct jvm *jvm, const char *name)
{
    char sign = 0;
    for (const char *at = jvm->options; (at = strstr(at, "-XX:"));) {
        at += strlen("-XX:");
        if ((*at == '+' || *at == '-') && text_starts_with(at + 1, name))
            sign = *at;
    }
    return sign;
}

bool jvm_is_gone(const struct jvm *jvm)
{
    return procfs_is_dead(jvm->home->pid);
}

bool jvm_has_thread(const struct jvm *jvm, const char *name)
{
    AUTO_ARRAY uint32_t *threads = procfs_threads(jvm->home->pid);
    for (size_t i = arrlenu(threads); i-- > 0;) {
        AUTO_FREE char *found = procfs_name(threads[i]);
        if (found && strcmp(found, name) == 0)
            return true;
    }
    return false;
}

// It listens for commands before it can take an agent. This thread comes last, since Java 14.
bool jvm_has_started(const struct jvm *jvm)
{
    return clock_read_ns(CLOCK_REALTIME) > jvm->home->started_unix_ns + LONGEST_START_NS ||
           jvm_has_thread(jvm, "Notification Th");
}

static void find_counters(void *context, const struct event *event)
{
    const char *folder = strstr(event->text, "/hsperfdata_");
    if (folder)
        memory_replace_string(context, memory_copy_string(folder + 1));
}

// From the counters that it shares for jstat: '1' if it takes commands, '0' if not, or else 0.
static char read_attach_counter(const struct jvm *jvm)
{
    static const char name[] = "sun.rt.jvmCapabilities";
    AUTO_FREE char *file = NULL;
    procfs_mappings(jvm->home->pid, find_counters, &file);
    if (!file)
        return 0;
    AUTO_FREE char *path =
        memory_format("%s/%s", file_link_of(jvm->home->temporary_folder).path, file);
    struct stat status;
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    AUTO_BUFFER struct buffer counters = {0};
    append_file(&counters, descriptor);
    const char *at = memmem(counters.data, counters.size, name, sizeof name);
    const char *end = (const char *)counters.data + counters.size;
    for (at = at ? at + sizeof name : end; at < end; at++)
        if (*at)
            return *at;
    return 0;
}

static bool has_hidden_options(const struct jvm *jvm)
{
    return !jvm->has_launcher || strstr(jvm->options, " @") || strstr(jvm->options, "-XX:Flags=") ||
           strstr(jvm->options, "-XX:VMOptionsFile=");
}

const char *jvm_forbids_signal(const struct jvm *jvm)
{
    char counter = read_attach_counter(jvm);
    if (counter == '0' || jvm_flag(jvm, "DisableAttachMechanism") == '+')
        return "it runs with -XX:+DisableAttachMechanism";
    if (counter != '1' && has_hidden_options(jvm))
        return "it does not show whether it may be asked to listen";
    if (!(procfs_status_number(jvm->home->pid, "SigCgt:", 16) >> (SIGQUIT - 1) & 1) ||
        !jvm_has_thread(jvm, "Signal Dispatch"))
        return "it is not listening, and does not handle the signal that would make it, as with "
               "-Xrs";
    return procfs_thread_state(jvm->home->pid) == 'T' ? "it is stopped" : NULL;
}
