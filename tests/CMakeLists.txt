# `ctest -L unit`, `-L e2e`, `-L web` and `-L fuzz` run each kind. Each file of the first two is one CTest test.

require_library(cmocka cmocka.h libcmocka-dev)
# The system's Python comes first: the tests also profile it.
find_program(PYTHON3 python3 HINTS /usr/bin)
require_program(PYTHON3 python3 python3)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
if(NOT DOGFISH_BPF)
    list(REMOVE_ITEM unit_tests ${CMAKE_CURRENT_SOURCE_DIR}/unit/test_btf.c)
endif()
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "/test_[^/]*$")

add_library(unit_support STATIC ${unit_support})
target_link_libraries(unit_support PUBLIC capture views dep::cmocka)
target_link_options(unit_support INTERFACE $<$<BOOL:${HAS_LLD}>:-fuse-ld=lld>)

foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE unit_support)
    string(REGEX REPLACE "^test_" "unit." test ${name})
    add_test(NAME ${test} COMMAND ${name})
    set_tests_properties(${test} PROPERTIES
        LABELS unit TIMEOUT 120 ENVIRONMENT "DEBUGINFOD_URLS=")
endforeach()

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/main_[^/]*$")
if(NOT DOGFISH_VIEWER)
    list(FILTER fuzz_sources EXCLUDE REGEX "/target_viewer\\.c$")
endif()
add_executable(fuzz ${fuzz_sources})
set_target_properties(fuzz PROPERTIES OUTPUT_NAME dogfish-fuzz)
target_include_directories(fuzz PRIVATE unit)
target_link_libraries(fuzz PRIVATE unit_support cli)
# Two targets stand in for the machine.
target_link_options(fuzz PRIVATE -Wl,--wrap=file_read_text,--wrap=event_catalog_open)
set_source_files_properties(fuzz/targets.c fuzz/target_queries.c fuzz/target_system.c PROPERTIES
    COMPILE_DEFINITIONS "DOGFISH_VIEWER=$<BOOL:${DOGFISH_VIEWER}>;DOGFISH_BPF=$<BOOL:${DOGFISH_BPF}>")
# The program that some fuzzed files are about.
set(specimen ${CMAKE_CURRENT_BINARY_DIR}/specimen)
add_custom_command(OUTPUT ${specimen} DEPENDS recordings/example.c
    COMMAND ${CMAKE_C_COMPILER} -O1 -g -w -fno-inline -nostdlib -static -Wl,--build-id=0x5eed5eed
            ${CMAKE_CURRENT_SOURCE_DIR}/recordings/example.c -o ${specimen})
set_source_files_properties(fuzz/specimen.c PROPERTIES
    OBJECT_DEPENDS ${specimen} COMPILE_DEFINITIONS DOGFISH_SPECIMEN="${specimen}")
# The seeds of the target `dwarf`, in two versions of it.
set(typed ${CMAKE_CURRENT_BINARY_DIR}/typed)
foreach(version IN ITEMS 4 5)
    add_custom_command(OUTPUT ${typed}-${version} DEPENDS programs/typed.cpp
        COMMAND ${CMAKE_C_COMPILER} -O2 -gdwarf-${version} -w -fno-rtti -fno-exceptions -nostdlib -static
                -Wl,-z,max-page-size=16,-z,norelro,--build-id=none,--unresolved-symbols=ignore-all
                -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -fdebug-prefix-map=${CMAKE_CURRENT_BINARY_DIR}=.
                ${CMAKE_CURRENT_SOURCE_DIR}/programs/typed.cpp -o ${typed}-${version})
endforeach()
set_source_files_properties(fuzz/target_dwarf.c PROPERTIES
    OBJECT_DEPENDS "${typed}-4;${typed}-5" COMPILE_DEFINITIONS DOGFISH_TYPED="${typed}")
if(DOGFISH_FUZZ)
    target_sources(fuzz PRIVATE fuzz/main_libfuzzer.c)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
    target_sources(fuzz PRIVATE fuzz/main_seeded.c)
    add_test(NAME fuzz COMMAND fuzz --tests=${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(fuzz PROPERTIES LABELS fuzz TIMEOUT 900 COST 20)
    # Compiled all the same, for the warnings and for scripts/lint.
    add_library(fuzz_unlinked OBJECT fuzz/main_libfuzzer.c)
    target_include_directories(fuzz_unlinked PRIVATE unit)
endif()

add_executable(list_fields tools/list_fields.c)
target_link_libraries(list_fields PRIVATE symbolize)

file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
if(NOT DOGFISH_VIEWER)
    list(FILTER e2e_tests EXCLUDE REGEX "/test_view_[^/]*$")
endif()
foreach(script IN LISTS e2e_tests)
    cmake_path(GET script STEM name)
    string(REGEX REPLACE "^test_" "e2e." test ${name})
    add_test(NAME ${test} COMMAND ${PYTHON3} ${script} --verbose)
    set_tests_properties(${test} PROPERTIES
        LABELS e2e TIMEOUT 900 COST 10
        ENVIRONMENT "DOGFISH=$<TARGET_FILE:dogfish>;PYTHONDONTWRITEBYTECODE=1")
    # Losses and waiting are only what a test expects while its target has a core.
    if(name MATCHES "^test_(tracing|unprivileged|advice_cores)$")
        set_tests_properties(${test} PROPERTIES RUN_SERIAL TRUE)
    endif()
endforeach()

if(DOGFISH_VIEWER)
    require_program(NODE node nodejs)
    # Each share starts Playwright and Chromium once.
    foreach(share 1 2)
        add_test(NAME web.${share} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/web/run.js ${share} 2)
        set_tests_properties(web.${share} PROPERTIES
            LABELS web TIMEOUT 900 COST 200 ENVIRONMENT "DOGFISH=$<TARGET_FILE:dogfish>")
    endforeach()
endif()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(e2e.stacks e2e.names e2e.crash_safety PROPERTIES COST 100)
