//! Stands in for the vDSO's clocks on x86-64, by reading the dial that `handlers/time/dial.rs` describes,
//! and the table of leads in `handlers/time/leads/table.rs`.

// clock_gettime(clock, timespec)
    cmp edi, 11
    ja 2f
    mov eax, edi
    call .Lsession_runner_read
    jz 2f
    mov [rsi], rax
    mov [rsi + 8], rdx
    xor eax, eax
    ret
2:  mov eax, 228
    syscall
    ret

.org session_runner_vdso_stubs + 64
// gettimeofday(timeval, timezone)
    test rdi, rdi
    jz 3f
    xor eax, eax
    call .Lsession_runner_read
    jz 3f
    mov [rdi], rax
    mov eax, edx
    xor edx, edx
    mov ecx, 1000
    div ecx
    mov [rdi + 8], rax
    xor eax, eax
    test rsi, rsi
    jz 2f
    mov [rsi], rax
2:  ret
3:  mov eax, 96
    syscall
    ret

.org session_runner_vdso_stubs + 128
// time(seconds), which reads the coarse date
    mov eax, 5
    call .Lsession_runner_read
    jz 3f
    test rdi, rdi
    jz 2f
    mov [rdi], rax
2:  ret
3:  mov eax, 201
    syscall
    ret

// Gives the seconds of the clock rax in rax, and its nanoseconds in rdx. Sets the zero flag if
// the real call must be made instead.
.Lsession_runner_read:
    mov rcx, [rip + .Lsession_runner_dial]
    mov r8, [rcx + 8 + 8 * rax]
    test r8, r8
    jz 2f
    lock dec qword ptr [rcx]
    js 2f
// The coarse clocks have no lead, and neither has any in mode 0.
    lea edx, [rax - 5]
    cmp edx, 1
    jbe 7f
    lea r10, [rcx + 8192]
    lea rdx, [rax + 1]
    cmp qword ptr [rcx + 104], 1
    jb 7f
    je 3f
    cmp qword ptr [rcx + 104], 3
    je 5f
    mov r11, qword ptr fs:[0]
    shl r11, 4
    or rdx, r11
// Finds the entry with the key rdx, and takes a step within its limit.
3:  mov r11, [r10]
    cmp r11, rdx
    je 4f
    add r10, 32
    test r11, r11
    jnz 3b
    jmp 2f
4:  mov r11, [r10 + 8]
    add r11, [r10 + 16]
    cmp r11, [r10 + 24]
    ja 2f
    mov [r10 + 8], r11
    add r8, r11
    jmp 7f
// In Go, only a reading that follows one of the date on the same stack is followed by a step.
// The number below is MOST_ON_A_STEADY_CLOCK.
5:  mov r11, [r10 + 8]
    add r8, r11
    test eax, eax
    jnz 6f
    mov [rcx + 112], rsp
    jmp 7f
6:  mov rdx, [rcx + 112]
    sub rdx, rsp
    add rdx, 128
    cmp rdx, 256
    ja 7f
    mov qword ptr [rcx + 112], 0
    mov rdx, [r10 + 16]
    cmp r11, [r10 + 24]
    jb 8f
    cmp r11, 330000
    jae 7f
    mov edx, 1
8:  add [r10 + 8], rdx
7:  mov rax, r8
    xor edx, edx
    mov ecx, 1000000000
    div rcx
    test ecx, ecx
    ret
2:  xor eax, eax
    ret

.org session_runner_vdso_stubs + 504
.Lsession_runner_dial:
    .quad 0
