// libmicrohttpd, loaded when a server starts. Linking it would make every command load and set up
// GnuTLS and its ten libraries, which doubles the time to start.
#pragma once

#include <microhttpd.h>

#include "base/error.h"

// Each is the library's function of that name after `MHD_`.
extern struct http_library {
    __typeof__(MHD_start_daemon) *start_daemon;
    __typeof__(MHD_stop_daemon) *stop_daemon;
    __typeof__(MHD_get_connection_info) *get_connection_info;
    __typeof__(MHD_get_connection_values) *get_connection_values;
    __typeof__(MHD_lookup_connection_value) *lookup_connection_value;
    __typeof__(MHD_create_response_from_buffer) *create_response_from_buffer;
    __typeof__(MHD_add_response_header) *add_response_header;
    __typeof__(MHD_queue_response) *queue_response;
    __typeof__(MHD_destroy_response) *destroy_response;
} http;

// Fills `http`. No server may be running.
struct error *http_library_load(void);
