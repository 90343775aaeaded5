#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static struct error *create(const char *format, va_list arguments)
{
    struct error *error = ALLOCATE(struct error, 1);
    error->cause = memory_format_list(format, arguments);
    return error;
}

struct error *error_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(format, arguments);
    va_end(arguments);
    error->is_usage = true;
    return error;
}

struct error *error_from_errno(int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(format, arguments);
    va_end(arguments);
    error->number = number;
    memory_replace_string(&error->cause, memory_format("%s: %s", error->cause, strerror(number)));
    return error;
}

struct error *error_advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    memory_replace_string(&error->remedy, memory_format_list(format, arguments));
    va_end(arguments);
    return error;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->cause);
    free(error->remedy);
    free(error->excerpt);
    free(error);
}
