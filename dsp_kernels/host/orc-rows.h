/* What the Orc routines share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Orc's code takes an array to be aligned to its elements, and a user's frame need not be. */
static inline bool orc_can_address(const void *array, uintptr_t element_size)
{
    return (uintptr_t)array % element_size == 0;
}
