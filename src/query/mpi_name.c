#include "query/mpi_name.h"

#include <ctype.h>

#include "base/text.h"
#include "query/ownership.h"

// Programs have functions such as mpi_setup, so outside an MPI library a name must be one that the
// standard reserves, in its own mixed case.
static bool is_reserved(const char *name, const char *rest)
{
    return text_starts_with(name, "pmpi") || text_starts_with(name, "PMPI") ||
           (text_starts_with(name, "MPI") && isupper((unsigned char)rest[0]) &&
            (islower((unsigned char)rest[1]) || rest[1] == '_'));
}

static void cut_fortran_endings(char *name)
{
    static const char *const endings[] = {"_", "_", "_f08ts", "_f08", "_fts", "_f"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
}

struct mpi_name mpi_name_of(const struct profile_index *index, function_id function)
{
    const struct names *names = &index->profile->names;
    const char *name = names_text(names, names->functions[function].name);
    // Open MPI's call jumps to this, and so leaves no frame.
    if (strcmp(name, "ompi_mpi_finalize") == 0)
        return (struct mpi_name){"MPI_Finalize"};
    // Open MPI's Fortran bindings are aliases of functions such as ompi_send_f.
    bool is_binding = text_starts_with(name, "ompi_") &&
                      (text_ends_with(name, "_f") || text_ends_with(name, "_f08"));
    const char *prefix = name + (is_binding || *name == 'p' || *name == 'P');
    bool is_extension = strncasecmp(prefix, "mpix_", strlen("mpix_")) == 0;
    struct mpi_name result = {""};
    if (!is_extension && strncasecmp(prefix, "mpi_", strlen("mpi_")) != 0)
        return result;
    const char *rest = strchr(prefix, '_') + 1;
    size_t size = strcspn(rest, "@.");
    if (!isalpha((unsigned char)*rest) || size >= sizeof result.text - strlen("MPIX_") ||
        !(is_reserved(name, rest) || index_is_stub(index, function) ||
          module_is_mpi(index_module_of(index, function))))
        return result;
    char *out = stpcpy(result.text, is_extension ? "MPIX_" : "MPI_");
    for (size_t i = 0; i < size; i++)
        out[i] = (char)(i ? tolower((unsigned char)rest[i]) : toupper((unsigned char)rest[i]));
    cut_fortran_endings(out);
    return result;
}
