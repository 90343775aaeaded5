#include "server/assets.h"

#include "base/embed.h"
#include "base/memory.h"

EMBED(page, DOGFISH_ASSETS "/index.html");
EMBED(script, DOGFISH_ASSETS "/main.js");
EMBED(style, DOGFISH_ASSETS "/main.css");
EMBED(icon, DOGFISH_ASSETS "/icon.svg");
EMBED(policy, DOGFISH_ASSETS "/policy.txt");
EMBED(flame, DOGFISH_ASSETS "/flame.js");

static const struct asset assets[] = {
    {"", "text/html; charset=utf-8", page_start, page_end},
    {"main.js", "text/javascript; charset=utf-8", script_start, script_end},
    {"main.css", "text/css; charset=utf-8", style_start, style_end},
    {"icon.svg", "image/svg+xml", icon_start, icon_end},
    {"policy.txt", "text/plain", policy_start, policy_end},
    {"flame.js", "text/javascript; charset=utf-8", flame_start, flame_end},
};

const struct asset *assets_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(assets); i++)
        if (strcmp(assets[i].name, name) == 0)
            return &assets[i];
    return NULL;
}

struct bytes assets_bytes(const char *name)
{
    const struct asset *asset = assets_find(name);
    return asset ? (struct bytes){asset->start, (size_t)(asset->end - asset->start)}
                 : (struct bytes){0};
}
