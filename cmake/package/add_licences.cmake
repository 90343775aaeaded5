# CPack runs this on the staged files. It adds the licences of the code that is inside the programs,
# from the very packages that they were built with, and the versions of those.

set(folder ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/doc/dogfish/licences)
file(MAKE_DIRECTORY ${folder})

function(add_licence path name)
    configure_file(${path} ${folder}/${name}.txt COPYONLY NO_SOURCE_PERMISSIONS)
endfunction()

set(versions "")
foreach(package IN LISTS CPACK_DOGFISH_BUILT_USING)
    execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}=\${source:Version}\n" ${package}
                    OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^([^=]+)=[^\n]+" source "${found}")
    add_licence(/usr/share/doc/${package}/copyright ${CMAKE_MATCH_1})
    list(APPEND versions ${source})
endforeach()
list(SORT versions)
list(JOIN versions "\n" lines)
file(WRITE ${folder}/debian-sources.txt "${lines}\n")

# Those files only point to these.
foreach(name IN ITEMS GPL-2 GPL-3 LGPL-2.1 LGPL-3)
    add_licence(/usr/share/common-licenses/${name} ${name})
endforeach()
if(CPACK_DOGFISH_PREACT)
    add_licence(${CPACK_DOGFISH_PREACT}/LICENSE preact)
endif()
