# One target for each room. scripts/check-includes holds the order that they may use each other in.

function(add_room name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY DOGFISH_ROOMS ${name})
endfunction()

add_compile_definitions(DOGFISH_BPF=$<BOOL:${DOGFISH_BPF}> DOGFISH_VIEWER=$<BOOL:${DOGFISH_VIEWER}>)

add_room(base dep::xxhash Threads::Threads m ${CMAKE_DL_LIBS})
set_source_files_properties(base/version.c PROPERTIES COMPILE_DEFINITIONS DOGFISH_VERSION="${PROJECT_VERSION}")
add_library(abi INTERFACE)
add_room(model base m)
add_room(store model dep::zstd)
add_room(binary model dep::elf dep::dw dep::z dep::zstd dep::lzma dep::Zydis)
target_link_libraries(binary PRIVATE $<TARGET_NAME_IF_EXISTS:dep::deflate>)
add_room(query model)
add_room(unwind abi binary)
add_room(symbolize binary dep::iberty)
add_room(capture store unwind symbolize dep::inih $<TARGET_NAME_IF_EXISTS:bpf_programs>)
add_dependencies(capture runtime java_agent)
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.ini)
set_source_files_properties(capture/presets/built_in.c PROPERTIES OBJECT_DEPENDS "${preset_files}"
    COMPILE_DEFINITIONS DOGFISH_PRESETS="${PROJECT_SOURCE_DIR}/presets")
set(runtime_file ${PROJECT_BINARY_DIR}/libdogfish-runtime.so)
file(RELATIVE_PATH runtime_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/dogfish)
set_source_files_properties(capture/runtime/library.c PROPERTIES OBJECT_DEPENDS ${runtime_file}
    COMPILE_DEFINITIONS "DOGFISH_RUNTIME_FILE=\"${runtime_file}\";DOGFISH_RUNTIME_FOLDER=\"${runtime_folder}\"")
set_source_files_properties(capture/lean.c PROPERTIES COMPILE_DEFINITIONS DOGFISH_RUNTIME_FOLDER="${runtime_folder}")
set(java_agent_file ${PROJECT_BINARY_DIR}/runtime/libdogfish-java.so)
set_source_files_properties(capture/languages/java/visit.c PROPERTIES OBJECT_DEPENDS ${java_agent_file}
    COMPILE_DEFINITIONS DOGFISH_JAVA_AGENT_FILE="${java_agent_file}")
if(NOT DOGFISH_BPF)
    file(GLOB_RECURSE bpf_engine capture/bpf/*.c)
    set_source_files_properties(${bpf_engine} PROPERTIES HEADER_FILE_ONLY ON)
endif()
add_room(advice binary query)
add_room(formats advice capture query)
add_room(remote capture)
find_path(HEADER_avahi avahi-client/lookup.h) # the library is loaded at run time
set_source_files_properties(remote/avahi.c cli/version.c PROPERTIES
    COMPILE_DEFINITIONS DOGFISH_AVAHI=$<BOOL:${HEADER_avahi}>)
add_room(views advice query formats m)
if(DOGFISH_VIEWER)
    require_header(microhttpd.h libmicrohttpd-dev) # the library is loaded at run time
    add_room(server capture remote views)
    add_dependencies(server web)
    set_source_files_properties(server/assets.c PROPERTIES
        COMPILE_DEFINITIONS DOGFISH_ASSETS="${WEB_FOLDER}" OBJECT_DEPENDS "${WEB_ASSETS}")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(cli STATIC ${cli_sources})
target_link_libraries(cli PUBLIC capture remote views $<TARGET_NAME_IF_EXISTS:server>)
add_executable(dogfish cli/main.c)
target_link_libraries(dogfish PRIVATE cli)
set_target_properties(dogfish PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The manual pages. Their date follows $SOURCE_DATE_EPOCH.
string(TIMESTAMP today %Y-%m-%d UTC)
add_custom_command(TARGET dogfish POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E rm -rf man1
    COMMAND ${CMAKE_COMMAND} -E make_directory man1
    COMMAND dogfish --write-manual man1 ${today}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
if(DOGFISH_LEAN_RECORDER)
    include(${PROJECT_SOURCE_DIR}/cmake/lean_recorder.cmake)
endif()
