// Functions whose first bytes are hard to patch. Each takes a number and returns it plus 1.
#define BEGIN(name) .globl name; .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

    .text
    .p2align 4
BEGIN(padded)
    lea 1(%rdi), %eax
    ret
END(padded)

    .p2align 4
BEGIN(crowded)
    lea 1(%rdi), %eax
    ret
END(crowded)
BEGIN(reads_global)
    mov one(%rip), %eax
    add %edi, %eax
    ret
END(reads_global)

    .p2align 4
BEGIN(branches)
    test %edi, %edi
    jz 1f
    lea 1(%rdi), %eax
    ret
1:  mov $1, %eax
    ret
END(branches)

    .p2align 4
BEGIN(calls_at_once)
    push %rbx
    .cfi_adjust_cfa_offset 8
    call reads_global
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
END(calls_at_once)

    .p2align 4
BEGIN(calls_by_pointer)
    call *pointer(%rip)
    ret
END(calls_by_pointer)

    .p2align 4
BEGIN(loops_inside)
    xor %eax, %eax
1:  inc %eax
    cmp %edi, %eax
    jle 1b
    ret
END(loops_inside)

    .p2align 4
BEGIN(loops_to_start)
1:  xchg %edi, %eax
    mov %eax, %edi
    btc $30, %edi
    jnc 1b
    inc %edi
    mov %edi, %eax
    ret
END(loops_to_start)

// Only its jump table leads to its third byte.
    .p2align 4
BEGIN(switches)
    xor %ecx, %ecx
.Lagain:
    lea table(%rip), %rdx
    movslq (%rdx,%rcx,4), %rax
    add %rdx, %rax
    inc %ecx
    jmp *%rax
.Ldone:
    lea 1(%rdi), %eax
    ret
END(switches)

    .section .rodata
    .p2align 2
table: .long .Lagain - table, .Ldone - table
one: .long 1
    .data
pointer: .quad reads_global
    .section .note.GNU-stack, "", @progbits
