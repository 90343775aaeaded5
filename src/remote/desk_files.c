#include <errno.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/private_file.h"
#include "base/text.h"
#include "base/trust.h"
#include "remote/desk.h"

#define SUFFIX ".dogfish"

// A host's name may be a URI, with slashes, and the file must not be hidden.
static char *name_member(const char *host)
{
    char *name = memory_format("%s" SUFFIX, host);
    for (char *next = name; *next; next++)
        if (*next == '/' || (*next == '.' && next == name))
            *next = '_';
    return name;
}

// Any other recording would be opened with ours, as one set.
static struct error *check_folder(const struct desk *desk)
{
    CLEANUP(array_free_strings) char **names = file_list_names("%s", desk->path);
    array_each (name, names) {
        bool is_replaced = false;
        array_each (host, desk->request.hosts) {
            AUTO_FREE char *member = name_member(*host);
            is_replaced |= strcmp(member, *name) == 0;
        }
        if (!is_replaced && text_ends_with(*name, SUFFIX))
            return error_advise(error_new("%s holds another recording, %s", desk->path, *name),
                                "Several hosts need a folder of their own: give -o a new name.");
    }
    return NULL;
}

static struct error *make_folder(struct desk *desk)
{
    const char *wanted = desk->request.output_path;
    if (wanted) {
        size_t size = strlen(wanted);
        while (size > 1 && wanted[size - 1] == '/')
            size--;
        desk->path = memory_copy_text(wanted, size);
    } else {
        struct output claim;
        struct error *error = output_open(NULL, desk->request.title, &claim);
        desk->path = memory_copy_string(claim.path);
        output_close(&claim);
        TRY(error);
    }
    desk->has_made_folder = private_folder_create(desk->path);
    if (desk->has_made_folder)
        return NULL;
    int number = errno;
    if (number == EEXIST && trust_is_intruder(desk->path))
        return error_advise(error_new("%s is another user's", desk->path), "Give -o a new name.");
    struct stat status;
    if (number == EEXIST && stat(desk->path, &status) == 0 && S_ISDIR(status.st_mode))
        return check_folder(desk);
    errno = number;
    return trust_explain("make the folder", desk->path,
                         "With several hosts, -o names a folder, which gets a file for each.");
}

static struct error *open_link(struct desk *desk, const char *host, const char *path)
{
    struct link *link = arraddnptr(desk->links, 1);
    TRY(link_init(link, host, &desk->request.setting, path, desk->request.title));
    if (desk->request.order->is_flight && !output_is_draft(&link->recording.output))
        return error_advise(
            error_new("--last writes its file again and again, and %s is no file", path),
            "Give -o the name of a file.");
    return NULL;
}

struct error *desk_open_links(struct desk *desk)
{
    char *const *hosts = desk->request.hosts;
    if (arrlenu(hosts) == 1) {
        TRY(open_link(desk, hosts[0], desk->request.output_path));
        desk->path = memory_copy_string(desk->links[0].recording.output.path);
        return NULL;
    }
    TRY(make_folder(desk));
    array_each (host, hosts) {
        AUTO_FREE char *member = name_member(*host);
        AUTO_FREE char *path = memory_format("%s/%s", desk->path, member);
        TRY(open_link(desk, *host, path));
        // Copies overlap the recording, so they lie beside the set.
        memory_replace_string(&arrlast(desk->links).copy_stem,
                              memory_format("%s-%s", desk->path, member));
    }
    return NULL;
}
