# The library that a malloc trace preloads. It needs libc alone.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(runtime MODULE ${sources})
set_target_properties(runtime PROPERTIES
    OUTPUT_NAME dogfish-runtime LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# It is optimised in every build, as its hooks rely on tail calls. Exceptions pass through them.
target_compile_options(runtime PRIVATE -O2 -mprfchw -fvisibility=hidden -ftls-model=initial-exec -fno-plt
                       -fasynchronous-unwind-tables -fno-stack-protector -U_FORTIFY_SOURCE
                       -fno-delete-null-pointer-checks)
target_link_options(runtime PRIVATE
                    LINKER:-Bsymbolic-functions,-z,now,-z,initfirst,-z,separate-code,-z,defs,--strip-debug,--build-id)

# As a file, so that it is never stripped: dogfish takes only the very bytes that it has embedded.
install(FILES $<TARGET_FILE:runtime> DESTINATION ${CMAKE_INSTALL_LIBDIR}/dogfish)

# The agent that dogfish loads into a JVM. It names no libc, so that it binds to whichever is there.
file(GLOB agent_sources CONFIGURE_DEPENDS java/*.c)
add_library(java_agent MODULE ${agent_sources})
set_target_properties(java_agent PROPERTIES OUTPUT_NAME dogfish-java)
target_compile_options(java_agent PRIVATE -O2 -fvisibility=hidden -fasynchronous-unwind-tables
                       -fno-stack-protector -U_FORTIFY_SOURCE)
target_link_options(java_agent PRIVATE -nostdlib
                    LINKER:-z,now,-z,nodelete,-z,noexecstack,--strip-debug,--build-id)
