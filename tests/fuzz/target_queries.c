// Queries of a small recording, which the first byte picks. Each line after that is a request of
// the viewer's, as in `rows?tree=heavy&thread=102`, or the options of `dogfish report`.
#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "fuzz.h"
#include "mutate.h"
#include "query_files.h"
#include "server/routes.h"
#include "views/view.h"

enum { MOST_LINES = 4 };

// These would end the process, or look at files that the input names.
static bool is_out_of_bounds(const char *word)
{
    return strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0 ||
           text_starts_with(word, "--debug-dir") || text_starts_with(word, "--binary");
}

static void report(const char *path, char *line)
{
    AUTO_ARRAY char **words = NULL;
    arrput(words, (char *)path);
    for (char *word; (word = strsep(&line, " "));)
        if (!is_out_of_bounds(word))
            arrput(words, word);
    arrput(words, NULL);
    FILE *kept[] = {stdout, stderr}, *sink = fopen("/dev/null", "we");
    stdout = stderr = sink;
    int status = report_command.run(words);
    stdout = kept[0];
    stderr = kept[1];
    fclose(sink);
    fuzz_check(status >= 0 && status <= 2);
}

#if DOGFISH_VIEWER
// The HTTP library has taken the escapes out by the time that we see a parameter.
static void request(struct workspace *workspace, char *line)
{
    const struct route *route = routes_find(strsep(&line, "?"));
    if (!route || route->changes_state ||
        (route->need == NEEDS_NOTHING && route->handle != route_instruction))
        return;
    AUTO_ARRAY struct parameter *parameters = NULL;
    for (char *value; (value = strsep(&line, "&"));) {
        struct parameter parameter = {strsep(&value, "=")};
        parameter.value = value ? value : "";
        if (strcmp(parameter.name, "file") == 0 || strcmp(parameter.name, "compare") == 0)
            parameter.value = query_file(*parameter.value);
        if (*parameter.name)
            arrput(parameters, parameter);
    }
    AUTO_BUFFER struct buffer answer = {0};
    if (fuzz_succeeds(routes_answer(route, workspace, parameters, &answer)) && !route->gives_file)
        fuzz_check(text_is_utf8(buffer_text(&answer)) &&
                   strlen(buffer_text(&answer)) == answer.size);
}

static void serve(const char *path, char **lines)
{
    static const struct export_format *const formats[] = {&folded_export,     &pprof_export,
                                                          &callgrind_export,  &chrome_export,
                                                          &speedscope_export, &firefox_export};
    struct server_options options = {path, .formats = formats, .format_count = COUNT_OF(formats)};
    for (int i = 0; i < QUERY_FILE_COUNT; i++)
        arrput(options.compared, query_file((char)('a' + i)));
    CLEANUP(workspace_deinit) struct workspace workspace;
    workspace_init(&workspace, &options);
    array_each (line, lines)
        request(&workspace, *line);
    arrfree(options.compared);
}
#endif

static void run(struct bytes input)
{
    AUTO_FREE char *text = memory_copy_text(input.data, input.size);
    const char *path = query_file(*text);
    AUTO_ARRAY char **requests = NULL;
    char *rest = text + (*text != '\0'), *line;
    for (int i = 0; i < MOST_LINES && (line = strsep(&rest, "\n")); i++) {
        if (*line == '-')
            report(path, line);
        else
            arrput(requests, line);
    }
#if DOGFISH_VIEWER
    serve(path, requests);
#endif
}

static const char *const seeds[] = {
    "a--view=heavy --depth=3 --limit=5 --thread=101,102 --cpu=0,2-3 --from=1ms --to=0.06",
    "a--view=tree --focus=solve --charge=dot --collapse-recursion --flatten-library=libc "
    "--format=csv",
    "a--view=callers --function=dot --process=app --charge-library=libm --charge-no-debug",
    "b--view=trace --type=syscall,wait --search=a --sort=-duration,name --format=json --kind=read",
    "e--view=counters --by=interval,thread --formula=a=cycles/instructions",
    "h--view=ranks --host=node[0-1] --rank=0,1-2",
    "aoverview\ntotals?search=s&stacks=0\nreport?view=lines&function=solve&limit=3&depth=2",
    "arows?tree=tree&open=1.2-3&sort=name&reversed=1&first=1&count=5&path=1.2&search=o",
    "aexpand?tree=heavy&path=3&action=all\nexpand?tree=tree&action=find&function=3&open=1",
    "aflame?tree=tree&path=1&width=100&search=a\nneighbours?function=2&limit=3",
    "acode?function=2&syntax=att\ninstruction?bytes=4889e5&address=0x10&syntax=intel",
    "atasks?by=process\nactivity?bins=10&lanes=1\nexport?format=pprof&thread-frames=1",
    "bstacks?limit=2&metric=wall-ns\nevents?type=run&sort=-cpu&first=1&count=2&event=1\nevent?"
    "event=1",
    "btimeline?by=cpu&order=busiest&start=5&end=300&pixels=40&first=0&count=2&colour=cpu",
    "blocate?by=thread&lane=1&time=50&back=1\nexport?format=chrome&from=0.00000001",
    "csites?limit=2&metric=peak-bytes&heap=malloc\nmemory?start=1&end=30&bins=4&sites=1",
    "corder?first=1&step=2&columns=3&levels=2&sites=1\nallocation?number=1&count=2&depth="
    "1\nallocation?block=0",
    "dzone?span=1\nframe?number=1\nframe-times?start=0&end=9000000&pixels=5\nplots?pixels=9&first="
    "0&count=1",
    "dtimeline?levels=1&pixels=20\nrows?zone=x&no-zone&frame=1\nexport?format=firefox&zone=y",
    "ecounters?by=thread&first=1&count=2&formula=a=cycles*2\ncounter-charts?pixels=2\ncounter-csv?"
    "by=process",
    "frows?sort=calls&metric=cycles\nrows?sort=self-each&formula=a=cycles/"
    "calls\nactivity?metric=cycles",
    "grank-split?start=0&end=400&pixels=9\nrank-timeline?pixels=30&first=0&count=2&order=compute",
    "hrank-timeline?pixels=300&rank=1-2\nreport?view=mpi-calls&host=node1\nrank-split?run=1",
    "adiff?compare=d&compare=f&sizes=1,2&element-bytes=8\ndiff-overview?compare=d&compare=f",
    "adiff-rows?compare=d&compare=e&figure=total&sort=percent&sure=0&first=0&count=3&function=1\n"
    "diff-flame?compare=d&compare=e&widths=after&path=1&width=90\ndiff-function?compare=d&compare="
    "e&function=1",
    "adiff-extras?compare=d&compare=d\ndiff-series?compare=d&compare=e&compare=f&sizes=1,2,4k&"
    "limit=2",
};

static void make_seeds(void)
{
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_add_text(seeds[i]);
    // Each view of the first recording that has something for it.
    for (size_t i = 0; i < view_count; i++) {
        const struct view *view = &views[i];
        const char *letters = view->is_of_marks ? "d" : view->ignores_stacks ? "bc" : "h";
        for (; *letters; letters++) {
            AUTO_FREE char *seed = memory_format("%c--view=%s", *letters, view->name);
            fuzz_add_text(seed);
        }
    }
}

static const char *const words[] = {"18446744073709551615",
                                    "4294967295",
                                    "2147483647",
                                    "65536",
                                    "1e9",
                                    "...",
                                    "…",
                                    " --metric=",
                                    "&metric=",
                                    "leaked-bytes",
                                    "live-bytes",
                                    "syscall-ns",
                                    " --from=",
                                    "&from=",
                                    " --to=",
                                    "&to=",
                                    " --limit=",
                                    " --depth=",
                                    " --frame=",
                                    " --zone=",
                                    "&focus=",
                                    "&charge-interpreter",
                                    "&kind=",
                                    "&cpu=",
                                    "&heap=",
                                    "&format=speedscope",
                                    "&format=callgrind",
                                    NULL};

const struct fuzz_target fuzz_queries = {
    run, make_seeds, words, 512, .seeded_mutations = 800, mutate_text};
