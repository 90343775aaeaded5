# CPack's settings for the .deb and the tarball. scripts/package makes both.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The dogfish authors" CACHE STRING "The .deb's maintainer: NAME <ADDRESS>")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME dogfish-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler of time, waiting and memory, with advice")
set(CPACK_PACKAGE_DESCRIPTION
"Dogfish records complete stacks of a program as it is, with no rebuild and no
frame pointers. It shows where time and memory go, down to the line and the
instruction, in a terminal or a browser, and advises on what to change.")
set(CPACK_STRIP_FILES ON)
set(CPACK_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what dlopen loads, which are the libraries below.
if(DOGFISH_VIEWER)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libmicrohttpd12)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libavahi-client3, libdebuginfod1, libpfm4, openssh-client")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "avahi-daemon, bash-completion, libc6-dbg, valgrind, www-browser, xdg-utils")

# The packages whose code is inside ours, as NOTICES.md lists them.
set(CPACK_DOGFISH_BUILT_USING libiberty-dev libstb-dev libzycore-dev libzydis-dev libxxhash-dev)
if(DOGFISH_BPF)
    list(APPEND CPACK_DOGFISH_BUILT_USING libbpf-dev)
endif()
if(DOGFISH_LEAN_RECORDER)
    list(APPEND CPACK_DOGFISH_BUILT_USING libc6-dev libelf-dev libinih-dev liblzma-dev libzstd-dev zlib1g-dev)
    if(TARGET dep::deflate)
        list(APPEND CPACK_DOGFISH_BUILT_USING libdeflate-dev)
    endif()
endif()
if(DOGFISH_VIEWER)
    set(CPACK_DOGFISH_PREACT ${WEB_FOLDER}/node_modules/preact)
endif()
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/add_licences.cmake ${CMAKE_CURRENT_LIST_DIR}/follow_debian.cmake)

include(CPack)
