/* Programs that behave as the four test images on a board do, for the emulator. */
#pragma once

#include <delcore/kernel-env.h>

/* Arguments: data, result. result[thread] = data[2 thread] + data[2 thread + 1]. */
int32_t delcore_sum_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);

/* Arguments: counter, value, 16 KiB of scratch. Computes one number again and again, for ever. */
int32_t delcore_fibonacci_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);

/* Inverts an image tile by tile through SDMA. Its arguments: */
enum {
    INVERSION_SOURCE,
    INVERSION_TILE_0,
    INVERSION_CHANNELS, /* two words: input, output */
    INVERSION_TILE_1,
    INVERSION_INPUT_CHAIN,
    INVERSION_OUTPUT_CHAIN,
    INVERSION_TABLE, /* two words: tiles, bytes in a full one */
    INVERSION_DESTINATION,
    INVERSION_INPUT_CODE,
    INVERSION_OUTPUT_CODE,
    INVERSION_ARGUMENTS,
};

int32_t delcore_inversion_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);

/* The same, with these profile tags: */
enum {
    INVERSION_TAG_WAIT = 1,
    INVERSION_TAG_INTERRUPT = 2,
    INVERSION_TAG_COMPUTE = 0xABAB,
};

int32_t delcore_inversion_profile_main(const DelcoreKernelEnv *env, uint32_t thread,
                                       void *const *args);
