#include "base/pipe.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>

#include "base/endings.h"
#include "base/file.h"

static bool await_room(int descriptor)
{
    struct pollfd room = {descriptor, POLLOUT};
    for (unsigned seconds = 1; poll(&room, 1, 1000) == 0; seconds++) {
        if (seconds >= PIPE_PATIENCE_SECONDS && endings_are_pending()) {
            errno = ETIMEDOUT;
            return false;
        }
    }
    return true;
}

// A pipe that has any room takes PIPE_BUF bytes without waiting.
bool pipe_write_fully(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size; done += PIPE_BUF)
        if (!await_room(descriptor) || !file_write_fully(descriptor, (const char *)data + done,
                                                         MINIMUM(size - done, (size_t)PIPE_BUF)))
            return false;
    return true;
}
