#pragma once

/* For portable code that is compiled anew for each constant it is given. Unoptimised, the copies
 * would be no faster and would only fill the DSP's program memory. */
#ifdef __OPTIMIZE__
#define SPECIALISED static inline __attribute__((always_inline))
#else
#define SPECIALISED static
#endif
