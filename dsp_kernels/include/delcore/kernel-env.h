/* What a program on a DSP core sees of the machine, on silicon and in the emulator alike. */
#ifndef DELCORE_KERNEL_ENV_H
#define DELCORE_KERNEL_ENV_H

#include <stdint.h>

#define DELCORE_REG_TOTAL_CLK_CNTR 0x3700100Cu
#define DELCORE_REG_INTMIS 0x37220028u
#define DELCORE_REG_INTCLR 0x3722002Cu
#define DELCORE_REG_DBGSTATUS 0x37220D00u
#define DELCORE_REG_DBGCMD 0x37220D04u
#define DELCORE_REG_DBGINST0 0x37220D08u
#define DELCORE_REG_DBGINST1 0x37220D0Cu
#define DELCORE_REG_SPINLOCK 0x38081804u

/** The DBGINST0 word that sends an SDMA channel its event. */
#define DELCORE_SDMA_EVENT(channel) ((8u + (uint32_t)(channel)) << 27 | 0x340000u)

typedef struct DelcoreKernelEnv DelcoreKernelEnv;

/** A kernel has no globals, so everything that it calls comes from here. */
struct DelcoreKernelEnv {
    uint32_t (*read_register)(const DelcoreKernelEnv *env, uint32_t address);
    void (*write_register)(const DelcoreKernelEnv *env, uint32_t address, uint32_t value);
    /** Reads a word of a DDR argument, which the DSP reaches as it does a register. */
    uint32_t (*read_ddr)(const DelcoreKernelEnv *env, const uint32_t *word);
    /** The row functions of the kernel's family, or NULL if it has none. */
    const void *rows;
    /** Begins or ends the stretch @tag (not 0) of a profiled job. Does nothing on silicon. */
    void (*profile_tag)(const DelcoreKernelEnv *env, uint32_t tag);
};

/** A program: @args has a pointer for each input buffer, then each output. 0 is success. */
typedef int32_t (*DelcoreKernelEntry)(const DelcoreKernelEnv *env, uint32_t thread,
                                      void *const *args);

#endif
