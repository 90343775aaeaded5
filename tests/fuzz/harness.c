#include "harness.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

// Of CPU time, so that a busy machine makes no hang of a usual input.
enum { HANG_SECONDS = 20, USUAL_MAX_BYTES = 4096 };

static char *folder;
static const char *tests_folder;
static struct buffer *seeds;
static bool replays;

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: ERROR: this does not hold: %s\n", file, line, condition);
    abort();
}

void fuzz_add_seed(struct bytes seed)
{
    struct buffer copy = {0};
    buffer_append(&copy, seed.data, seed.size);
    arrput(seeds, copy);
}

void fuzz_add_text(const char *seed)
{
    fuzz_add_seed(bytes_of_string(seed));
}

const char *fuzz_tests_folder(void)
{
    return tests_folder ? tests_folder : "tests";
}

bool fuzz_is_replay(void)
{
    return replays;
}

void harness_set_replay(bool is_replay)
{
    replays = is_replay;
}

const char *fuzz_folder(void)
{
    return folder;
}

char *fuzz_write_file(const char *name, struct bytes content)
{
    char *path = memory_format("%s/%s", folder, name);
    // A file that is truncated and written again is flushed to the disk when it is closed.
    unlink(path);
    harness_write(path, content);
    return path;
}

bool fuzz_succeeds(struct error *error)
{
    if (!error)
        return true;
    fuzz_check(error->cause && *error->cause);
    error_free(error);
    return false;
}

const struct fuzz_row *harness_find(const char *name)
{
    for (const struct fuzz_row *row = fuzz_rows; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    errx(2, "there is no target '%s'. `scripts/fuzz --list` names them", name);
}

const char *harness_option(char **arguments, const char *prefix)
{
    for (; *arguments; arguments++)
        if (text_starts_with(*arguments, prefix))
            return *arguments + strlen(prefix);
    return NULL;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void report_hang(UNUSED int signal)
{
    static const char message[] = "ERROR: one input has taken too much CPU time\n";
    UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

void harness_init(char **arguments)
{
    tests_folder = harness_option(arguments, "--tests=");
    const char *parent = getenv("TMPDIR");
    folder = memory_format("%s/dogfish-fuzz-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        err(2, "cannot create %s", folder);
    atexit(remove_folder);
    setenv("HOME", folder, true);
    static const char *const outside[] = {"DEBUGINFOD_URLS", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                          "XDG_DATA_HOME", "XDG_RUNTIME_DIR"};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        unsetenv(outside[i]);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = report_hang}, NULL);
}

size_t harness_max_bytes(const struct fuzz_target *target)
{
    return target->max_bytes ? target->max_bytes : USUAL_MAX_BYTES;
}

struct buffer *harness_seeds(void)
{
    return seeds;
}

void harness_run(const struct fuzz_target *target, struct bytes input)
{
    AUTO_FREE uint8_t *copy = memory_resize(NULL, input.size);
    if (input.size)
        memcpy(copy, input.data, input.size);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    target->run((struct bytes){copy, input.size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

void harness_write(const char *path, struct bytes content)
{
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0 || !file_write_fully(descriptor, content.data, content.size))
        err(2, "cannot write %s", path);
}

struct buffer fuzz_read_file(const char *path)
{
    struct stat status;
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    if (descriptor < 0)
        err(2, "cannot open %s", path);
    struct buffer content = {0};
    size_t size = (size_t)status.st_size;
    if (file_read_fully(descriptor, buffer_reserve(&content, size + 1), size) != (ssize_t)size)
        err(2, "cannot read %s", path);
    content.size = size;
    return content;
}
