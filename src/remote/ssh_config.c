#include "remote/ssh_config.h"

#include <glob.h>
#include <pwd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

enum { MOST_FILES = 1000, MOST_HOSTS = 5000, MOST_FILE_BYTES = 16 << 20 };

#define BLANKS " \t\r"

struct search {
    const char *home;
    const char *folder; // what a relative Include starts from
    char **files;       // an array: read, and still to read
    char **hosts;       // an array
};

static void add_once(char ***texts, const char *text, size_t most)
{
    if (arrlenu(*texts) >= most)
        return;
    array_each (known, *texts)
        if (strcmp(*known, text) == 0)
            return;
    arrput(*texts, memory_copy_string(text));
}

static void add_files(struct search *search, const char *pattern)
{
    AUTO_FREE char *whole = *pattern == '/' ? memory_copy_string(pattern)
                            : text_starts_with(pattern, "~/")
                                ? memory_format("%s%s", search->home, pattern + 1)
                                : memory_format("%s/%s", search->folder, pattern);
    glob_t found = {0};
    if (glob(whole, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_once(&search->files, found.gl_pathv[i], MOST_FILES);
    globfree(&found);
}

// NULL at the end of the line, or at a comment.
static char *take_argument(char **rest)
{
    if (!*rest)
        return NULL;
    *rest += strspn(*rest, BLANKS);
    if (!**rest || **rest == '#')
        return NULL;
    char quote[] = {**rest, '\0'};
    bool is_quoted = *quote == '"' || *quote == '\'';
    *rest += is_quoted;
    return strsep(rest, is_quoted ? quote : BLANKS);
}

static void read_line(struct search *search, char *line)
{
    line += strspn(line, BLANKS);
    const char *keyword = strsep(&line, BLANKS "=");
    if (line)
        line += strspn(line, BLANKS "=");
    for (const char *word; (word = take_argument(&line));) {
        if (strcasecmp(keyword, "Include") == 0)
            add_files(search, word);
        else if (strcasecmp(keyword, "Host") == 0 && *word && *word != '-' && !strpbrk(word, "*?!"))
            add_once(&search->hosts, word, MOST_HOSTS);
    }
}

static void read_files(struct search *search, const char *folder, const char *first)
{
    search->folder = folder;
    add_files(search, first);
    for (size_t i = 0; i < arrlenu(search->files); i++) {
        struct stat status;
        if (stat(search->files[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size > MOST_FILE_BYTES)
            continue;
        AUTO_FREE char *text = file_read_text("%s", search->files[i]);
        for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
            read_line(search, line);
    }
    array_free_strings(&search->files);
}

char **ssh_config_hosts_in(const char *home, const char *machine)
{
    struct search search = {.home = home ? home : ""};
    AUTO_FREE char *own = memory_format("%s/.ssh", search.home);
    if (home)
        read_files(&search, own, "config");
    read_files(&search, machine, "ssh_config");
    return search.hosts;
}

char **ssh_config_hosts(void)
{
    // As ssh does, it ignores $HOME.
    char space[4096];
    struct passwd entry, *user = NULL;
    getpwuid_r(getuid(), &entry, space, sizeof space, &user);
    return ssh_config_hosts_in(user ? user->pw_dir : NULL, "/etc/ssh");
}
