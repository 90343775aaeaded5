#include "server/assets.h"

#include "base/embed.h"
#include "base/memory.h"

EMBED(page, DOGFISH_ASSETS "/index.html");
EMBED(script, DOGFISH_ASSETS "/main.js");
EMBED(style, DOGFISH_ASSETS "/main.css");
EMBED(icon, DOGFISH_ASSETS "/icon.svg");

static const struct asset assets[] = {
    {"", "text/html; charset=utf-8", page_start, page_end},
    {"main.js", "text/javascript; charset=utf-8", script_start, script_end},
    {"main.css", "text/css; charset=utf-8", style_start, style_end},
    {"icon.svg", "image/svg+xml", icon_start, icon_end},
};

const struct asset *assets_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(assets); i++)
        if (strcmp(assets[i].name, name) == 0)
            return &assets[i];
    return NULL;
}
