/* How a program under qemu-user reads the counter. */
#pragma once

/* A system call with this first argument and a descriptor as its second has the counter write a
 * uint64_t there: the instructions that all threads have run. close() takes it, and fails. */
#define COUNTER_REQUEST 0x7DE1C030
