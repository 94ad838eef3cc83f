//! Stands in for the vDSO's clocks on x86-64, by reading the dial that `handlers/time/dial.rs` describes.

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
// time(seconds)
    xor eax, eax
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
    mov rax, [rcx + 8 + 8 * rax]
    test rax, rax
    jz 2f
    lock dec qword ptr [rcx]
    js 2f
    xor edx, edx
    mov ecx, 1000000000
    div rcx
    test ecx, ecx
    ret
2:  xor eax, eax
    ret

.org session_runner_vdso_stubs + 248
.Lsession_runner_dial:
    .quad 0
