#include "base/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

struct quantity quantity_print(const char *format, ...)
{
    struct quantity quantity;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(quantity.text, sizeof quantity.text, format, arguments);
    va_end(arguments);
    return quantity;
}

uint64_t quantity_round(uint64_t number)
{
    uint64_t step = 1;
    while (number / step >= 1000)
        step *= 10;
    return (number / step + (number % step > (step - 1) / 2)) * step;
}

struct quantity quantity_count(uint64_t count)
{
    if (count < 1000)
        return quantity_print("%" PRIu64, count);
    return quantity_print("%s,%03" PRIu64, quantity_count(count / 1000).text, count % 1000);
}

struct quantity quantity_of(uint64_t count, const char *noun)
{
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return quantity_print("%s %s%s", quantity_count(count).text, noun, count == 1 ? "" : plural);
}

struct quantity quantity_in(uint64_t count, const char *unit)
{
    return quantity_print("%s %s", quantity_count(count).text, unit);
}

// Three significant digits in the first of `units`, each 1000 times the last, that can hold them.
static struct quantity scale(uint64_t amount, const char *const *units, size_t unit_count)
{
    double value = (double)amount;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < unit_count; unit++)
        value /= 1000;
    if (value >= 999.5)
        return quantity_in((uint64_t)(value + 0.5), units[unit]);
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return quantity_print("%.*f %s", decimals, value, units[unit]);
}

struct quantity quantity_duration(uint64_t duration_ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return duration_ns ? scale(duration_ns, units, COUNT_OF(units)) : quantity_print("0 ms");
}

struct quantity quantity_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    return scale(bytes, units, COUNT_OF(units));
}

struct quantity quantity_binary(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    static const char *const quarters[] = {"", ".25", ".5", ".75"};
    size_t unit = 0;
    for (; bytes >= 1024 && bytes % 1024 == 0; bytes /= 1024)
        unit++;
    if (bytes > 1024 && bytes % 256 == 0)
        return quantity_print("%s%s %s", quantity_count(bytes / 1024).text,
                              quarters[bytes % 1024 / 256], units[unit + 1]);
    return quantity_in(bytes, units[unit]);
}

struct quantity quantity_real(double value)
{
    double size = value < 0 ? -value : value;
    if (size < 1e18 && (size >= 1e5 || size == (double)(uint64_t)size))
        return quantity_print("%s%s", value < 0 ? "-" : "",
                              quantity_count((uint64_t)(2 * size + 1) / 2).text);
    return quantity_print("%g", value);
}

struct quantity quantity_share(uint64_t part, uint64_t whole)
{
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part > 0 && percent < 0.05)
        return quantity_print("<0.1%%");
    if (part < whole && percent >= 99.95)
        return quantity_print(">99.9%%");
    return quantity_print("%.1f%%", percent);
}

// At worst, a share has a standard error of 50 / sqrt(n) points; this is twice that.
char *quantity_describe_few_samples(uint64_t count)
{
    if (count < 10)
        return memory_format("With %s there is too little to go by.",
                             quantity_of(count, "sample").text);
    return memory_format("With only %s, a share may be off by %.0f points.",
                         quantity_of(count, "sample").text, 100 / sqrt((double)count));
}
