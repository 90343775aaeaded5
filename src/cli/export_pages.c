#include "cli/export_pages.h"

#include "server/assets.h"
#include "server/snapshot/snapshot.h"
#include "views/flame_svg.h"

#if DOGFISH_VIEWER

#define WRITE_HTML snapshot_write

static struct error *check_html(const struct export_options *options)
{
    if (options->shows_processes || options->shows_threads)
        return error_advise(error_usage("html has no process or thread frames"),
                            "Export one with --process or --thread, or use `--format svg`.");
    return NULL;
}

static struct error *write_svg(const struct analysis *analysis,
                               const struct export_options *options, FILE *out)
{
    flame_svg_write(analysis, options, assets_bytes("flame.js"), out);
    return NULL;
}

#else

#define WRITE_HTML NULL

static struct error *check_html(UNUSED const struct export_options *options)
{
    return error_advise(error_new("this dogfish was built without the viewer, which html holds"),
                        "Use `--format svg`, or build with -DDOGFISH_VIEWER=ON.");
}

static struct error *write_svg(const struct analysis *analysis,
                               const struct export_options *options, FILE *out)
{
    flame_svg_write(analysis, options, (struct bytes){0}, out);
    if (options->message)
        buffer_append_string(options->message,
                             "The picture has no zoom and no search, as this dogfish "
                             "was built without the viewer.");
    return NULL;
}

#endif

const struct export_format html_export = {
    "html", "one page to send: summary, advice, trees, flame graph and code", WRITE_HTML,
    check_html, .shows_code = true};
const struct export_format svg_export = {"svg", "a flame graph, with zoom and search", write_svg};
