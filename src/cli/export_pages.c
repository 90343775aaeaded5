#include "cli/export_pages.h"

#include "server/assets.h"
#include "server/snapshot/snapshot.h"
#include "views/flame_svg.h"

#if DOGFISH_VIEWER

#define write_html snapshot_write

static struct error *write_svg(const struct analysis *analysis,
                               const struct export_options *options, FILE *out)
{
    flame_svg_write(analysis, options, assets_bytes("flame.js"), out);
    return NULL;
}

#else

static struct error *write_html(UNUSED const struct analysis *analysis,
                                UNUSED const struct export_options *options, UNUSED FILE *out)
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
    "html", "one page to send: summary, advice, trees, flame graph and code", write_html,
    .shows_code = true};
const struct export_format svg_export = {"svg", "a flame graph, with zoom and search", write_svg};
