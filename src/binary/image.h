// An ELF file in memory: its segments, sections and identity. It holds no descriptor, and stays
// readable after the file is deleted or replaced. Once made (and detached) it does not change, so
// any thread may read it.
#pragma once

#include <libelf.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/root.h"
#include "model/profile.h"

struct image_segment {
    uint64_t address;
    uint64_t file_offset;
    uint64_t file_size;
    bool is_code;
};

struct image_section {
    char *name;
    uint64_t address;
    uint64_t file_offset;
    uint64_t size;
    uint64_t entry_size;
    uint64_t flags;
    uint32_t type;
};

struct image {
    char *path;
    struct stat status;     // zeroed unless it came from a file
    struct root_set *roots; // where the paths in it lead; its members may grow. NULL for our own
    struct build_id build_id;
    unsigned word_size; // 4 or 8
    uint64_t entry;
    uint64_t eh_frame_header; // its ELF address, or 0
    struct image_segment *segments;
    struct image_section *sections; // by section number
    uint8_t *data;
    size_t size;
    bool is_mapped;
};

// Each returns NULL unless it is given an ELF file.
struct image *image_open(const char *path);
// The same in a set of roots, which the image then shares.
struct image *image_open_in(struct root_set *roots, const char *path);
// From a descriptor of file_open_regular(), which stays open and may be -1.
struct image *image_from_file(const char *path, int descriptor, const struct stat *status);
struct image *image_from_bytes(const char *name, struct bytes bytes);
// The vDSO of this kernel, as 64-bit processes see it.
struct image *image_of_vdso(void);
void image_destroy(struct image *image);

// Copies a file of modest size into memory, where overwriting the file cannot change it. Call it
// before anything keeps pointers into the image.
void image_detach(struct image *image);
// Whether the file was overwritten in place under a mapped image.
bool image_is_overwritten(const struct image *image);
// Whether this is the file that `module` was recorded from.
bool image_matches(const struct image *image, const struct module *module);

// The contents from an ELF address to the end of its segment; empty if there are none.
struct bytes image_at(const struct image *image, uint64_t address);
// The code segment that overlaps a range of file offsets, or NULL.
const struct image_segment *image_code_segment(const struct image *image, uint64_t file_offset,
                                               uint64_t size);
// A runtime address minus the ELF address, in a mapping of code at `start`. Where there is no image
// or no such code, minus the file offset.
uint64_t image_bias(const struct image *image, uint64_t start, uint64_t file_offset, uint64_t size);
// A section that has contents, or NULL.
const struct image_section *image_section(const struct image *image, const char *name);
// The contents of a section (which may be NULL). A compressed one is expanded into `storage`.
struct bytes image_section_bytes(const struct image *image, const struct image_section *section,
                                 struct buffer *storage);
// A libelf handle, for elf_end(), or NULL.
Elf *image_elf(const struct image *image);
