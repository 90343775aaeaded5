#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/array.h"

static bool take_unsigned(const char **text, uint64_t maximum, uint64_t *value)
{
    *text += strspn(*text, " \t\r\n");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(*text, &end, 10);
    *text = end + strspn(end, " \t\r\n");
    return errno == 0 && *value <= maximum;
}

bool parse_unsigned(const char *text, uint64_t maximum, uint64_t *value)
{
    return take_unsigned(&text, maximum, value) && !*text;
}

bool parse_seconds(const char *text, uint64_t *duration_ns)
{
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"m", 60e9}, {"h", 3600e9}};
    char *end;
    double value = strtod(text, &end);
    for (size_t i = 0; end != text && i < COUNT_OF(units); i++) {
        double ns = value * units[i].ns;
        if (strcasecmp(end, units[i].suffix) == 0 && ns >= 0 && ns < 4e18) {
            *duration_ns = (uint64_t)(ns + 0.5);
            return true;
        }
    }
    return false;
}

bool parse_bytes(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "kmgt";
    char *end;
    double value = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        value *= (double)(UINT64_C(1024) << 10 * (prefix - prefixes));
        unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
    }
    unit += tolower((unsigned char)*unit) == 'b';
    if (end == text || unit[strspn(unit, " \t\r\n")] || !(value >= 0 && value < 4e18))
        return false;
    *bytes = (uint64_t)(value + 0.5);
    return true;
}

bool parse_cpu_list(const char *text, uint32_t **cpus)
{
    do {
        uint64_t first;
        if (!take_unsigned(&text, PARSE_MAX_CPU, &first))
            return false;
        uint64_t last = first;
        if (*text == '-') {
            text++;
            if (!take_unsigned(&text, PARSE_MAX_CPU, &last) || last < first)
                return false;
        }
        if (arrlenu(*cpus) > PARSE_MAX_CPU)
            return false;
        for (uint64_t cpu = first; cpu <= last; cpu++)
            arrput(*cpus, (uint32_t)cpu);
    } while (*text == ',' && *++text);
    return !*text;
}
