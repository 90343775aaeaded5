// CPython. From 3.12 on it can call each function through a trampoline of its own, and lists those
// in a perf map.
#include "base/file.h"
#include "base/text.h"
#include "binary/exports.h"
#include "capture/languages/language.h"

// Py_Version, which 3.11 added, holds a byte each for major, minor and micro, and one for the rest.
static char *read_version(const struct module *module, const struct image *image)
{
    struct reader reader = reader_of(image_at(image, exports_find(image, "Py_Version")));
    uint32_t number = exports_find(image, "Py_Version") ? reader_u32(&reader) : 0;
    if (number)
        return memory_format("%u.%u.%u", number >> 24, number >> 16 & 0xff, number >> 8 & 0xff);
    const char *name = strstr(module_name(module), "python");
    name = name ? name + strlen("python") : "";
    size_t length = strspn(name, "0123456789.");
    length -= length && name[length - 1] == '.';
    return length > 1 ? memory_copy_text(name, length) : NULL;
}

static bool recognize(const struct module *module, const struct image *image, char **version)
{
    if (!exports_find(image, "PyEval_EvalCode"))
        return false;
    *version = read_version(module, image);
    return true;
}

const struct language language_python = {
    .name = "Python",
    .recognize = recognize,
};
