# dogfish-recorder, which `record --host` sends to a host that has no dogfish. It is linked from the
# objects of dogfish itself, and takes only those that its few commands reach.

add_executable(dogfish-recorder cli/lean/main.c)
set_target_properties(dogfish-recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_options(dogfish-recorder PRIVATE LINKER:--strip-all)
add_dependencies(dogfish dogfish-recorder)
install(TARGETS dogfish-recorder DESTINATION ${CMAKE_INSTALL_LIBDIR}/dogfish)

# The sanitizers need the dynamic loader.
if(DOGFISH_SANITIZE)
    target_link_libraries(dogfish-recorder PRIVATE cli)
    return()
endif()

# By their files, as the targets would bring their shared libraries along.
get_directory_property(rooms DOGFISH_ROOMS)
list(REMOVE_ITEM rooms server)
list(PREPEND rooms cli)
list(TRANSFORM rooms REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_dependencies(dogfish-recorder ${rooms})

foreach(name IN ITEMS bpf deflate dw elf iberty inih lzma xxhash z zstd Zydis)
    if(NOT TARGET dep::${name})
        continue()
    endif()
    find_library(ARCHIVE_${name} lib${name}.a)
    if(ARCHIVE_${name})
        list(APPEND archives ${ARCHIVE_${name}})
    elseif(name STREQUAL Zydis) # Debian has it only as a shared library
        set(script ${PROJECT_SOURCE_DIR}/cmake/freeze_library.cmake)
        add_custom_command(
            OUTPUT ${name}.o
            COMMAND ${CMAKE_COMMAND} -DLIBRARY=${LIBRARY_${name}} -DREADELF=${CMAKE_READELF}
                    -DOUTPUT=${name}.s -P ${script}
            COMMAND ${CMAKE_C_COMPILER} -c ${name}.s -o ${name}.o
            DEPENDS ${script} ${LIBRARY_${name}}
            VERBATIM)
        target_sources(dogfish-recorder PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    else()
        message(FATAL_ERROR "lib${name}.a was not found. Install it, or build with -DDOGFISH_LEAN_RECORDER=OFF: "
                            "`record --host` then needs dogfish on the host.")
    endif()
endforeach()

target_sources(dogfish-recorder PRIVATE cli/lean/static_libc.c)
target_link_options(dogfish-recorder PRIVATE -static
                    LINKER:--gc-sections,--wrap=dlopen,--wrap=getpwuid_r,--wrap=getpwnam,--wrap=getgrouplist)
target_link_libraries(dogfish-recorder PRIVATE -Wl,--start-group ${archives} -Wl,--end-group m Threads::Threads)
set_target_properties(dogfish-recorder PROPERTIES LINK_DEPENDS "${archives}")
