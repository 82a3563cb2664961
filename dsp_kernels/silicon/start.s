; The start-up stub for an ELcore-30M, and its way to words outside XYRAM.
; UNTRIED: neither assembled nor run, for want of the vendor's toolchain and a board.

.text
.type _start,@function

.globl __entry
.type __entry,@function
__entry:
    ; Setting a chain up unmasks its interrupt, but kernels poll INTMIS.
    move 0, IMASKR.l
    bs _start
    nop
    stop
    nop

; A5 is given back as it was found: the driver reads it after a profiled job.

; uint32_t silicon_read(uint32_t word_address)
.globl _silicon_read
.type _silicon_read,@function
_silicon_read:
    move a5.l, r4.l
    move r0.l, a5.l
    move (a5.l), r0.l
    move r4.l, a5.l
    rts
    nop

; void silicon_write(uint32_t word_address, uint32_t value)
.globl _silicon_write
.type _silicon_write,@function
_silicon_write:
    move a5.l, r4.l
    move r0.l, a5.l
    move r2.l, (a5.l)
    move r4.l, a5.l
    rts
    nop
