# Tools for bench/run.

foreach(tool advice generate generate_ranks generate_trace queries)
    add_executable(bench_${tool} ${tool}.c)
    target_link_libraries(bench_${tool} PRIVATE views)
endforeach()

# The tests use only the generators, and the rest is there to be timed.
if(DOGFISH_SANITIZE)
    return()
endif()

add_executable(bench_stolen_time stolen_time.c)
add_executable(bench_calls calls.c)
add_executable(bench_allocations allocations.c)
add_executable(bench_cpu_time cpu_time.c)
add_executable(bench_zones zones.c)
add_executable(bench_workload workload.c)
target_link_libraries(bench_workload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_library(bench_workload_module MODULE workload_module.c)
set_target_properties(bench_workload_module PROPERTIES PREFIX "" SUFFIX "")
# Without a build id, each copy is a module of its own.
target_link_options(bench_workload_module PRIVATE LINKER:--build-id=none)
add_executable(bench_bare_count bare_count.c)
add_library(bench_bare_hooks MODULE bare_hooks.c)
target_compile_options(bench_bare_hooks PRIVATE -fno-plt -fno-builtin)
set_target_properties(bench_bare_hooks PROPERTIES PREFIX "" SUFFIX "")
