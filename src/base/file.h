// Small helpers for files, /proc and /sys. Any thread may call.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/buffer.h"

#define AUTO_CLOSE CLEANUP(file_close)

// Closes `*descriptor` unless it is negative, and sets it to -1. Keeps errno.
void file_close(int *descriptor);
// The same for each of an array, which it frees.
void file_close_all(int **descriptors);
struct file_link {
    char path[sizeof "/proc/self/fd/-2147483648"];
};

// The path that leads to what a descriptor is open on, for calls that take no descriptor.
struct file_link file_link_of(int descriptor);
// Opens anew what `descriptor` is open on. Without /proc, it opens `name` in `folder` with
// `name_flags` as well, which may be another file by now. Returns -1 with errno set.
int file_reopen(int descriptor, int flags, int folder, const char *name, int name_flags);
// Opens a regular file for reading. Devices and pipes, which a path from outside may name, are not
// opened at all. Returns -1 with errno set.
int file_open_regular(const char *path, struct stat *status);
// Reads until `size` bytes or the end. Returns how many, or -1 with errno set.
ssize_t file_read_fully(int descriptor, void *data, size_t size);
// Returns false with errno set.
bool file_write_fully(int descriptor, const void *data, size_t size);
// A whole text file for free(), or NULL with errno set. The arguments make its path.
char *file_read_text(const char *format, ...) PRINTF_LIKE(1);
// The number that a file such as a sysctl starts with, or `fallback`.
long file_read_number(const char *path, long fallback);
// The numbers that name a folder's entries, such as the pids in /proc, as an array (base/array.h).
uint32_t *file_list_numbers(const char *format, ...) PRINTF_LIKE(1);
// The names in a folder but for hidden ones, as an array of strings, with "a2" before "a10".
char **file_list_names(const char *format, ...) PRINTF_LIKE(1);
bool file_is_same(const struct stat *a, const struct stat *b);
// Whether both lead to one file, which exists.
bool file_paths_are_same(const char *path, const char *other);
// What follows the last slash.
const char *file_base_name(const char *path);
// Over a Unix socket, with a message that must not be empty. The other side may be gone.
void file_send_descriptor(int channel, int descriptor, const void *data, size_t size);
// Zeroed, sparse memory that nobody who gets the descriptor can resize. NULL with errno set.
void *file_map_shared_memory(const char *name, size_t size, int *descriptor);
// How much of that the process's limits leave room for: they count all of it.
uint64_t file_most_shared_memory(void);
