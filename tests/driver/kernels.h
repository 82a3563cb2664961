/* Kernels that tests load as a shared object. */
#pragma once

#include <delcore/kernel-env.h>

typedef enum {
    STEP_RETURN, /* a: the result */
    STEP_LOCK,
    STEP_UNLOCK,
    STEP_EVENT,    /* a: channel */
    STEP_AWAIT,    /* a: channel. Polls for its interrupt, and clears it */
    STEP_TRANSFER, /* a: channel. The four above, b + 1 times */
    STEP_READ,     /* a: register. Gives a result */
    STEP_WRITE,    /* a: register, b: value */
    STEP_PEEK,     /* a: argument, b: word. Gives a result */
    STEP_READ_DDR, /* a: argument, b: byte offset. Gives a result */
    STEP_TAG,      /* a: tag, b + 1 times */
    STEP_DELAY,    /* a: clock ticks */
    STEP_HOLD,     /* sets held, and waits for released */
    STEP_SPIN,     /* sets held, and loops for ever with no register access */
} StepKind;

typedef struct {
    uint32_t kind, a, b;
} Step;

#define MAX_STEPS 32

typedef struct {
    uint32_t held, released;
    uint32_t n_results, results[MAX_STEPS];
    Step steps[MAX_STEPS];
} Script;

/* The first argument has a Script for each thread. */
int32_t run_script(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);

/* Adds n to the first word of argument n, of 30. */
int32_t number_arguments(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);
