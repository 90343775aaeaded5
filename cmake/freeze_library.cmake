# Turns a shared library into assembly that links statically, for one that has no archive:
#   cmake -DLIBRARY=libx.so -DREADELF=readelf -DOUTPUT=x.s -P freeze_library.cmake
#
# The segments keep their distances in one read-only section, and the linker applies the relocations
# that the loader would have. So it suits only a library with no variables and no constructors, such
# as Zydis, in an executable with a fixed address. Any other is refused.

function(read_elf option pattern result)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${READELF} --wide ${option} ${LIBRARY}
                    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "${pattern}" lines "${text}")
    set(${result} "${lines}" PARENT_SCOPE)
endfunction()

function(refuse reason)
    message(FATAL_ERROR "${LIBRARY} cannot be linked statically: it has ${reason}. "
                        "Install its static archive, or build with -DDOGFISH_LEAN_RECORDER=OFF.")
endfunction()

set(hex "[0-9a-f]+")

# The C runtime's own start-up files bring one word of each.
set(pattern " (\\.t?data|\\.t?bss|\\.init_array) +[A-Z_]+ +${hex} ${hex} (${hex})")
read_elf(--section-headers "${pattern}" sections)
foreach(section IN LISTS sections)
    string(REGEX MATCH "${pattern}" _ "${section}")
    math(EXPR size "0x${CMAKE_MATCH_2}")
    if(size GREATER 8)
        refuse("${size} bytes of ${CMAKE_MATCH_1}")
    endif()
endforeach()

set(code ".section .note.GNU-stack, \"\", @progbits\n.text\n.balign 4096\nimage:\n")

set(pattern "LOAD +(0x${hex}) (0x${hex}) 0x${hex} (0x${hex})")
read_elf(--program-headers "${pattern}" segments)
foreach(segment IN LISTS segments)
    string(REGEX REPLACE "${pattern}" ".org image + \\2\n.incbin \"${LIBRARY}\", \\1, \\3\n" line "${segment}")
    string(APPEND code "${line}")
endforeach()

set(pattern "(${hex}) +[0-9a-fx]+ (FUNC|OBJECT) +(GLOBAL|WEAK) +[A-Z]+ +[0-9]+ ([A-Za-z0-9_]+)")
read_elf(--dyn-syms "${pattern}" exports)
foreach(export IN LISTS exports)
    string(REGEX REPLACE "${pattern}" ".globl \\4\n.set \\4, image + 0x\\1\n" line "${export}")
    string(APPEND code "${line}")
endforeach()

set(pattern "WEAK +[A-Z]+ +UND ([A-Za-z0-9_]+)")
read_elf(--dyn-syms "${pattern}" optional_imports)
foreach(import IN LISTS optional_imports)
    string(REGEX REPLACE "${pattern}" ".weak \\1\n" line "${import}")
    string(APPEND code "${line}")
endforeach()

read_elf(--relocs "${hex} +${hex} R_[^\n]*" relocations)
foreach(relocation IN LISTS relocations)
    if(relocation MATCHES "^(${hex}) .* R_X86_64_RELATIVE +(${hex})$")
        set(target "image + 0x${CMAKE_MATCH_2}")
    elseif(relocation MATCHES "^(${hex}) .* R_X86_64_(64|GLOB_DAT|JUMP_SLOT) +${hex} ([^@ ]+)[^ ]* \\+ (${hex})$")
        set(target "${CMAKE_MATCH_3} + 0x${CMAKE_MATCH_4}")
    else()
        refuse("the relocation ${relocation}")
    endif()
    string(APPEND code ".reloc image + 0x${CMAKE_MATCH_1}, R_X86_64_64, ${target}\n")
endforeach()

file(WRITE ${OUTPUT} "${code}")
