#include "capture/marks/signature.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define NAMELESS "(anonymous namespace)"

char *signature_shorten(const char *signature)
{
    const char *start = signature, *end = signature;
    for (int depth = 0; *end && (depth || *end != '(' || text_starts_with(end, NAMELESS)); end++) {
        if (text_starts_with(end, NAMELESS))
            end += strlen(NAMELESS) - 1;
        depth += (*end == '<') - (*end == '>');
        if (!depth && strchr(" *&", *end))
            start = end + 1;
    }
    if (!*end || start == end || strstr(signature, "<lambda") || strstr(signature, "operator"))
        return memory_copy_string(signature);
    const char *arguments = text_ends_with(end, "]") ? strstr(end, " [") : NULL;
    return memory_format("%.*s%s", (int)(end - start), start, arguments ? arguments : "");
}
