#include "capture/marks/abroad.h"

#include <dogfish/shared.h>

#include "base/array.h"

enum { UNSEEN, PLAIN, MARKING };

bool abroad_has_other(uint32_t pid, const char *kind)
{
    AUTO_FREE char *theirs = memory_format("/proc/%u/ns/%s", pid, kind);
    AUTO_FREE char *ours = memory_format("/proc/self/ns/%s", kind);
    struct stat a, b;
    return stat(theirs, &a) == 0 && stat(ours, &b) == 0 && a.st_ino != b.st_ino;
}

// Even a stripped program has the name of the socket.
static bool uses_marks(const struct image *image)
{
    const struct image_section *section = image_section(image, ".rodata");
    if (!section)
        return false;
    struct bytes bytes = bytes_slice(image_at(image, section->address), 0, section->size);
    return bytes.size &&
           memmem(bytes.data, bytes.size, DOGFISH_SOCKET_PREFIX_, strlen(DOGFISH_SOCKET_PREFIX_));
}

void abroad_see_image(struct abroad *abroad, uint32_t pid, const struct image *image)
{
    uint64_t verdict = image ? map_get(&abroad->verdicts, (uintptr_t)image) : PLAIN;
    if (verdict == PLAIN || !(abroad_has_other(pid, "pid") || abroad_has_other(pid, "net")))
        return;
    if (verdict == UNSEEN)
        map_put(&abroad->verdicts, (uintptr_t)image, verdict = uses_marks(image) ? MARKING : PLAIN);
    if (verdict == MARKING)
        arrput(abroad->pids, pid);
}

void abroad_deinit(struct abroad *abroad)
{
    map_deinit(&abroad->verdicts);
    arrfree(abroad->pids);
}
