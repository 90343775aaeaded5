# Tools for bench/run.

foreach(tool advice generate generate_ranks generate_trace queries)
    add_executable(bench_${tool} ${tool}.c)
    target_link_libraries(bench_${tool} PRIVATE views)
endforeach()

add_executable(bench_stolen_time stolen_time.c)
add_executable(bench_calls calls.c)
add_executable(bench_allocations allocations.c)
add_executable(bench_cpu_time cpu_time.c)
add_executable(bench_zones zones.c)
