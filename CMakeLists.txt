cmake_minimum_required(VERSION 3.25)
project(dogfish VERSION 1.0.0 DESCRIPTION "A profiler for Linux" LANGUAGES C)

option(DOGFISH_BPF "Use BPF programs when privileged (needs clang, bpftool and libbpf)" ON)
option(DOGFISH_VIEWER "Build `dogfish view` (needs npm and libmicrohttpd)" ON)
option(DOGFISH_LEAN_RECORDER "Build the recorder for hosts without dogfish (needs static libraries)" ON)
option(DOGFISH_TESTS "Build the tests and the benchmarks' tools" ON)
option(DOGFISH_WERROR "Treat warnings as errors" OFF)
option(DOGFISH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(DOGFISH_UBSAN_MESSAGES "Have that build describe undefined behaviour, not only locate it" OFF)
option(DOGFISH_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${DOGFISH_WERROR}>:-Werror>
                    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wshadow;-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
include_directories(src include)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=lld HAS_LLD)

# Profiled as a user's program would be, so never built with sanitizers.
add_subdirectory(examples)
# It runs inside the user's program, so the same holds.
add_subdirectory(runtime)

if(DOGFISH_FUZZ)
    if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT DOGFISH_TESTS)
        message(FATAL_ERROR "DOGFISH_FUZZ needs clang and DOGFISH_TESTS. Run scripts/fuzz.")
    endif()
    # Clang's check of pointers takes NULL + 0, the end of every empty array, for an overflow.
    add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow
                        -fno-sanitize-recover=all -O1 -g1 -w)
    add_link_options(-fsanitize=address,undefined $<$<BOOL:${HAS_LLD}>:-fuse-ld=lld>)
elseif(DOGFISH_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    # The tests start thousands of processes. These halve the time to compile, and shorten each start.
    # Warnings are left to the usual build, as those that follow data flow are often false here.
    add_compile_options(-Og -g1 -w -fno-pie)
    add_link_options(-no-pie "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
    # UBSan's messages are megabytes of data, which every process would set up and scan for leaks.
    if(NOT DOGFISH_UBSAN_MESSAGES)
        add_compile_options(-fsanitize-undefined-trap-on-error)
    endif()
    add_library(sanitizer_options OBJECT cmake/sanitizer_options.c)
    link_libraries($<TARGET_OBJECTS:sanitizer_options>)
    add_link_options($<$<BOOL:${HAS_LLD}>:-fuse-ld=lld>)
endif()

if(DOGFISH_BPF)
    add_subdirectory(bpf)
endif()
if(DOGFISH_VIEWER)
    add_subdirectory(web)
endif()
add_subdirectory(src)
if(DOGFISH_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()

include(cmake/install.cmake)
include(cmake/package/package.cmake)
