# Each dependency becomes a target `dep::NAME`. What is missing is reported with its Debian package.

function(report_missing what package)
    message(FATAL_ERROR "${what} was not found. Run scripts/setup, or install ${package}.")
endfunction()

function(require_header header package)
    string(MAKE_C_IDENTIFIER "HEADER_${header}" variable)
    find_path(${variable} ${header})
    if(NOT ${variable})
        report_missing(${header} ${package})
    endif()
endfunction()

function(require_library name header package)
    require_header(${header} ${package})
    find_library(LIBRARY_${name} ${name})
    if(NOT LIBRARY_${name})
        report_missing(lib${name} ${package})
    endif()
    add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(dep::${name} PROPERTIES IMPORTED_LOCATION ${LIBRARY_${name}})
endfunction()

function(require_program variable name package)
    find_program(${variable} ${name} PATHS /usr/sbin /sbin)
    if(NOT ${variable})
        report_missing(${name} ${package})
    endif()
endfunction()

find_package(Threads REQUIRED)
require_header(stb/stb_ds.h libstb-dev)
require_header(elfutils/debuginfod.h libdebuginfod-dev) # the library is loaded at run time
require_header(perfmon/pfmlib.h libpfm4-dev)            # likewise
require_library(xxhash xxhash.h libxxhash-dev)
require_library(zstd zstd.h libzstd-dev)
require_library(z zlib.h zlib1g-dev)
# Where it is installed, it expands compressed debug info in zlib's place, and faster.
find_path(HEADER_libdeflate_h libdeflate.h)
if(HEADER_libdeflate_h)
    require_library(deflate libdeflate.h libdeflate-dev)
    target_compile_definitions(dep::deflate INTERFACE DOGFISH_LIBDEFLATE)
endif()
require_library(lzma lzma.h liblzma-dev)
require_library(elf libelf.h libelf-dev)
require_library(dw elfutils/libdw.h libdw-dev)
require_library(iberty libiberty/demangle.h libiberty-dev)
require_library(Zydis Zydis/Zydis.h libzydis-dev)
