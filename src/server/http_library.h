// libmicrohttpd, loaded when a server starts. Linking it would make every command load and set up
// GnuTLS and its ten libraries, which doubles the time to start.
#pragma once

#include <microhttpd.h>

#include "base/error.h"
#include "base/library.h"

#define HTTP_FUNCTIONS(EACH)                \
    EACH(MHD_, start_daemon)                \
    EACH(MHD_, stop_daemon)                 \
    EACH(MHD_, get_connection_info)         \
    EACH(MHD_, get_connection_values)       \
    EACH(MHD_, lookup_connection_value)     \
    EACH(MHD_, create_response_from_buffer) \
    EACH(MHD_, add_response_header)         \
    EACH(MHD_, queue_response)              \
    EACH(MHD_, destroy_response)

extern struct http_library {
    HTTP_FUNCTIONS(LIBRARY_POINTER)
} http;

// Fills `http`. No server may be running.
struct error *http_library_load(void);
