#include "capture/languages/java/visit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "abi/java_agent.h"
#include "base/clock.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

#define DUMP_NAME "jit.dump"
#define GRACE_NS (2 * NS_PER_SECOND)
// Each map lists all the code again, so the time between two doubles.
#define FIRST_MAP_INTERVAL_NS (100 * NS_PER_MS)

enum { PAUSE_MS = 20 };

EMBED(java_agent, DOGFISH_JAVA_AGENT_FILE);

static int open_folder(const struct visit *visit)
{
    return openat(visit->channel.jvm->home->temporary_folder, visit->folder_name,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_file(const struct visit *visit, const char *name)
{
    AUTO_CLOSE int folder = open_folder(visit);
    if (folder < 0)
        return;
    unlinkat(folder, name, 0);
    unlinkat(visit->channel.jvm->home->temporary_folder, visit->folder_name, AT_REMOVEDIR);
}

// Returns the dump's descriptor, or -1.
static int place_files(const struct visit *visit)
{
    const struct jvm *jvm = visit->channel.jvm;
    if (mkdirat(jvm->home->temporary_folder, visit->folder_name, 0700) != 0)
        return -1;
    AUTO_CLOSE int folder = open_folder(visit);
    AUTO_CLOSE int agent = channel_create_file(jvm, folder, VISIT_AGENT_NAME);
    int dump = channel_create_file(jvm, folder, DUMP_NAME);
    size_t size = (uintptr_t)java_agent_end - (uintptr_t)java_agent_start;
    if (agent < 0 || !file_write_fully(agent, java_agent_start, size) ||
        fchmod(folder, 0711) != 0 || flock(dump, LOCK_EX | LOCK_NB) != 0)
        file_close(&dump);
    return dump;
}

bool visit_has_dump(const struct visit *visit)
{
    struct stat status;
    return fstat(visit->dump, &status) == 0 && status.st_size;
}

// NULL if the agent runs, or may yet; else why not.
static const char *load_agent(struct visit *visit, enum java_detail detail)
{
    AUTO_FREE char *agent = memory_format("/tmp/%s/" VISIT_AGENT_NAME, visit->folder_name);
    AUTO_FREE char *options = memory_format("%c/tmp/%s/" DUMP_NAME, detail, visit->folder_name);
    AUTO_BUFFER struct buffer reply = {0};
    visit->is_coarse = detail != JAVA_DETAIL_ALL;
    visit->dump = place_files(visit);
    if (visit->dump >= 0)
        visit->failure =
            channel_ask(&visit->channel, (const char *[]){"load", agent, "true", options}, &reply);
    remove_file(visit, DUMP_NAME);
    if (visit->failure || visit_has_dump(visit))
        return NULL;
    remove_file(visit, VISIT_AGENT_NAME);
    return visit->dump < 0 ? "its /tmp cannot be written to"
           : strstr(buffer_text(&reply), "EnableDynamicAgentLoading")
               ? "it runs with -XX:-EnableDynamicAgentLoading"
               : "it could not load a library from its /tmp";
}

static void ask_for_maps(struct visit *visit, const char *refusal)
{
    const struct jit_home *home = visit->channel.jvm->home;
    AUTO_FREE char *name = memory_format("perf-%u.map", home->own_pid);
    visit->has_made_map = faccessat(home->temporary_folder, name, F_OK, 0) != 0;
    AUTO_BUFFER struct buffer reply = {0};
    for (uint64_t interval_ns = FIRST_MAP_INTERVAL_NS;; interval_ns *= 2) {
        bool is_last = visit->is_ending;
        if (channel_ask(&visit->channel, (const char *[4]){"jcmd", "Compiler.perfmap"}, &reply) ||
            faccessat(home->temporary_folder, name, F_OK, 0) != 0)
            break;
        visit->refusal = refusal;
        if (is_last)
            break;
        uint64_t next_ns = clock_now_ns() + interval_ns;
        while (!visit->is_ending && clock_now_ns() < next_ns)
            poll(NULL, 0, PAUSE_MS);
    }
    if (!visit->refusal)
        visit->failure = refusal;
}

static const char *ask_flag(struct visit *visit, const char *name, bool *is_set)
{
    AUTO_BUFFER struct buffer reply = {0};
    const char *failure =
        channel_ask(&visit->channel, (const char *[4]){"printflag", name}, &reply);
    *is_set = text_starts_with(buffer_text(&reply), "0\n-XX:+");
    return failure;
}

static void *run(void *context)
{
    struct visit *visit = context;
    bool keeps_frames = false, is_detailed = false;
    const char *failure = channel_open(&visit->channel);
    failure = failure ? failure : ask_flag(visit, "PreserveFramePointer", &keeps_frames);
    failure = failure ? failure : ask_flag(visit, "DebugNonSafepoints", &is_detailed);
    visit->failure = failure;
    if (failure)
        return NULL;
    visit->keeps_frames = keeps_frames;
    // An agent such as ours turns that flag on, unless it was set.
    bool is_forbidden = jvm_flag(visit->channel.jvm, "DebugNonSafepoints") == '-';
    const char *refusal = load_agent(visit, is_detailed    ? JAVA_DETAIL_ALL
                                            : is_forbidden ? JAVA_DETAIL_NONE
                                                           : JAVA_DETAIL_NEW);
    if (refusal)
        ask_for_maps(visit, refusal);
    return NULL;
}

void visit_init(struct visit *visit, const struct jvm *jvm, bool keeps_frames)
{
    *visit = (struct visit){{jvm, UINT64_MAX}, .keeps_frames = keeps_frames, .dump = -1};
    snprintf(visit->folder_name, sizeof visit->folder_name, "dogfish-%016" PRIx64, random_number());
}

void visit_start(struct visit *visit)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    visit->has_thread = pthread_create(&visit->thread, NULL, run, visit) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (!visit->has_thread)
        visit->failure = "dogfish could not start a thread for it";
}

void visit_remove_agent(struct visit *visit)
{
    remove_file(visit, VISIT_AGENT_NAME);
}

void visit_end(struct visit *visit)
{
    if (!visit->has_thread)
        return;
    visit->channel.deadline_ns = clock_now_ns() + GRACE_NS;
    visit->is_ending = true;
    pthread_join(visit->thread, NULL);
    visit->has_thread = false;
    visit_remove_agent(visit);
}

void visit_deinit(struct visit *visit)
{
    visit_end(visit);
    // The agent holds the file open until the JVM next compiles something.
    AUTO_CLOSE int dump = visit->dump;
    if (dump >= 0 && !jvm_is_gone(visit->channel.jvm) && ftruncate(dump, 0) != 0)
        return;
}
