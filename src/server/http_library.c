#include "server/http_library.h"

#include <dlfcn.h>

struct http_library http;

struct error *http_library_load(void)
{
    if (LIBRARY_LOAD("libmicrohttpd.so.12", HTTP_FUNCTIONS, &http))
        return NULL;
    return error_advise(error_new("cannot load the HTTP library: %s", dlerror()),
                        "Install libmicrohttpd12, or use `dogfish export --format html`.");
}
