//! Stands in for the vDSO's clocks on aarch64, by reading the dial that `handlers/time/dial.rs` describes.
// Each function begins with `hint #34`, which is `bti c`: some kernels allow a call to land nowhere else.

// clock_gettime(clock, timespec)
    hint #34
    cmp w0, #11
    b.hi 2f
    mov w2, w0
    adr x7, 1f
    b .Lsession_runner_read
1:  cbz x4, 2f
    stp x2, x3, [x1]
    mov x0, #0
    ret
2:  mov x8, #113
    svc #0
    ret

.org session_runner_vdso_stubs + 64
// gettimeofday(timeval, timezone)
    hint #34
    cbz x0, 3f
    mov x2, #0
    adr x7, 1f
    b .Lsession_runner_read
1:  cbz x4, 3f
    mov x4, #1000
    udiv x3, x3, x4
    stp x2, x3, [x0]
    cbz x1, 2f
    str xzr, [x1]
2:  mov x0, #0
    ret
3:  mov x8, #169
    svc #0
    ret

// Gives the seconds of the clock x2 in x2, and its nanoseconds in x3, and returns to x7. Gives 0
// in x4 if the real call must be made instead.
.Lsession_runner_read:
    ldr x5, .Lsession_runner_dial
    add x6, x5, #8
    ldr x4, [x6, x2, lsl #3]
    cbz x4, 2f
1:  ldxr x3, [x5]
    sub x3, x3, #1
    stxr w6, x3, [x5]
    cbnz w6, 1b
    tbnz x3, #63, 2f
    mov w5, #0xca00
    movk w5, #0x3b9a, lsl #16
    udiv x2, x4, x5
    msub x3, x2, x5, x4
    ret x7
2:  mov x4, #0
    ret x7

.org session_runner_vdso_stubs + 248
.Lsession_runner_dial:
    .quad 0
