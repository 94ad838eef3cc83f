//! Stands in for the vDSO's clocks on aarch64, by reading the dial that `handlers/time/dial.rs` describes,
//! and the table of leads in `handlers/time/leads/table.rs`.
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
// The coarse clocks have no lead, and neither has any in mode 0.
    sub x3, x2, #5
    cmp x3, #1
    b.ls 7f
    add x10, x5, #8192
    add x3, x2, #1
    ldr x9, [x5, #104]
    cmp x9, #1
    b.lo 7f
    b.eq 3f
    cmp x9, #3
    b.eq 5f
    mrs x11, tpidr_el0
    orr x3, x3, x11, lsl #4
// Finds the entry with the key x3, and takes a step within its limit.
3:  ldr x11, [x10]
    cmp x11, x3
    b.eq 4f
    add x10, x10, #32
    cbnz x11, 3b
    b 2f
4:  ldp x11, x12, [x10, #8]
    ldr x13, [x10, #24]
    add x11, x11, x12
    cmp x11, x13
    b.hi 2f
    str x11, [x10, #8]
    add x4, x4, x11
    b 7f
// In Go, only a reading that follows one of the date on the same stack is followed by a step.
// The number below is MOST_ON_A_STEADY_CLOCK.
5:  ldp x11, x12, [x10, #8]
    ldr x13, [x10, #24]
    add x4, x4, x11
    mov x9, sp
    cbnz x2, 6f
    str x9, [x5, #112]
    b 7f
6:  ldr x3, [x5, #112]
    sub x3, x3, x9
    add x3, x3, #128
    cmp x3, #256
    b.hi 7f
    str xzr, [x5, #112]
    cmp x11, x13
    b.lo 8f
    mov w14, #(330000 & 0xffff)
    movk w14, #(330000 >> 16), lsl #16
    cmp x11, x14
    b.hs 7f
    mov x12, #1
8:  add x11, x11, x12
    str x11, [x10, #8]
7:  mov w5, #0xca00
    movk w5, #0x3b9a, lsl #16
    udiv x2, x4, x5
    msub x3, x2, x5, x4
    ret x7
2:  mov x4, #0
    ret x7

.org session_runner_vdso_stubs + 504
.Lsession_runner_dial:
    .quad 0
