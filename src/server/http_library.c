#include "server/http_library.h"

#include <dlfcn.h>

#define BIND(name) (http.name = (__typeof__(http.name))dlsym(library, "MHD_" #name))

struct http_library http;

struct error *http_library_load(void)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);
    if (library && BIND(start_daemon) && BIND(stop_daemon) && BIND(get_connection_info) &&
        BIND(get_connection_values) && BIND(lookup_connection_value) &&
        BIND(create_response_from_buffer) && BIND(add_response_header) && BIND(queue_response) &&
        BIND(destroy_response))
        return NULL;
    return error_advise(error_new("cannot load the HTTP library: %s", dlerror()),
                        "Install libmicrohttpd12, or use `dogfish export --format html`.");
}
