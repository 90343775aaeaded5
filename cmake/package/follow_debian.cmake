# CPack runs this on the staged files. It arranges those of the .deb as Debian's policy asks.

if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip --best --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

file(READ ${share}/doc/dogfish/LICENSE licence)
file(WRITE ${share}/doc/dogfish/copyright "${licence}
The programs also hold code of others, which NOTICES.md in this folder lists.
Some is under /usr/share/common-licenses/LGPL-2.1, LGPL-3 and GPL-2.
")
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${share}/lintian/overrides/dogfish
               COPYONLY NO_SOURCE_PERMISSIONS)
