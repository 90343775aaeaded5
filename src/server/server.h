// The viewer's HTTP server. It answers on threads of its own, so block signals before starting it.
#pragma once

#include "formats/exports/export.h"
#include "formats/recording.h"
#include "formats/source.h"

// All borrowed for as long as the server lives.
struct server_options {
    const char *path; // of the recording to begin with, or NULL
    uint16_t port;    // 0 for any that is free
    struct open_options opening;
    struct source_rule *source_map; // an array
    const char *editor;             // a command or URL, or NULL for the environment's
    const struct export_format *const *formats;
    size_t format_count;
    // For a page that opens on a comparison. The last recording is `path`.
    const char **compared;     // an array
    const char *sizes;         // as they were typed, or NULL
    const char *element_bytes; // the same
};

struct server;

struct error *server_start(const struct server_options *options, struct server **server);
// The address to give to the user. Whoever knows it can run programs.
const char *server_url(const struct server *server);
// Opens the recordings of the options ahead of the first request for them.
struct error *server_preload(struct server *server, struct progress *progress);
struct error *server_open_browser(struct server *server);
// Also ends a recording that was started from the page.
void server_stop(struct server *server);
