/* The arithmetic of demosaicing. A row of the mosaic has green and one more colour, its "own".
 *
 * A mosaic of 8 bits is developed in bytes. A "deep" one, of 10 to 16 bits, is stretched to
 * uint16_t with white at 65535, and stays so until gamma has been applied. */
#pragma once

#include "dsp_kernels/convert/rows.h"

#define DEBAYER_GAIN_BITS 12

/* The curve of a deep mosaic has an entry for every value in the shadows, where gamma is steep,
 * and from there on one for each step of 1 << DEBAYER_CURVE_SHIFT. */
#define DEBAYER_CURVE_SHADOWS 1024
#define DEBAYER_CURVE_SHIFT 4
#define DEBAYER_CURVE_OFFSET                                                                       \
    (DEBAYER_CURVE_SHADOWS - (DEBAYER_CURVE_SHADOWS >> DEBAYER_CURVE_SHIFT))
#define DEBAYER_CURVE_SIZE (DEBAYER_CURVE_OFFSET + (65536 >> DEBAYER_CURVE_SHIFT))

/* The pixels behind one DebayerSums. */
#define DEBAYER_ZONE_WIDTH 128
#define DEBAYER_ZONE_HEIGHT 32
/* From one measured pair of rows to the next. */
#define DEBAYER_MEASURED_ROW_STEP 8
/* In 8 bits. */
#define DEBAYER_CLIPPED 250

/* Malvar, He and Cutler's filters in sixteenths, for numbers and for vectors. A neighbour is the
 * sum of all samples at that distance. */
#define MALVAR_GREEN(centre, near, far) (8 * (centre) + 4 * (near)-2 * (far))
#define MALVAR_OPPOSITE(centre, corners, far) (12 * (centre) + 4 * (corners)-3 * (far))
/* At a green site, the colour that lies @beside it. */
#define MALVAR_BESIDE(centre, corners, beside, far_beside, far_aside)                              \
    (10 * (centre)-2 * (corners) + 8 * (beside)-2 * (far_beside) + (far_aside))

/* The samples of a mosaic as the sensor gives them. */
typedef struct {
    uint8_t depth;   /* 8 in a byte, or more in the low bits of two */
    bool big_endian; /* of those two */
    uint16_t black;
} __attribute__((aligned(4))) DebayerSensor;

typedef struct {
    bool own_last; /* the own colour comes after green */
    bool alpha_first;
    /* A hint. An atomic operation must then come before another thread reads the pixels. */
    bool bypass_cache;
} __attribute__((aligned(4))) DebayerPixels;

/* Over a sample of a zone's 2x2 groups, leaving out those that are clipped. */
typedef struct {
    uint32_t sites[4]; /* in reading order */
    uint32_t count;
} DebayerSums;

/* Takes off black and amplifies. @gains are those of the even and the odd samples. */
typedef void DebayerLevel(uint8_t *out, const uint8_t *in, DebayerSensor sensor,
                          const uint16_t *gains, int32_t n);
/* Makes the row's own colour, green and the other colour. @lines points at the row among its
 * neighbours, all of which reach as far beyond both ends as the method looks. */
typedef void DebayerInterpolate(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                                int32_t n);
/* Bilinear, straight to opaque pixels of four bytes. */
typedef void DebayerToRgb32(uint8_t *out, const uint8_t *const *lines, bool green_first,
                            DebayerPixels pixels, int32_t n);
/* One colour from three, by @factors whose magnitudes add up to less than 7.99. */
typedef void DebayerDeepMix(uint16_t *out, const uint16_t *const *ins, const int16_t *factors,
                            int32_t n);
/* To 8 bits, through a @curve of DEBAYER_CURVE_SIZE unless that is NULL. */
typedef void DebayerDeepNarrow(uint8_t *out, const uint16_t *in, const uint8_t *curve, int32_t n);
/* Adds to @sums what a zone holds, or a part of one. */
typedef void DebayerMeasure(DebayerSums *sums, Plane zone, DebayerSensor sensor, int32_t width,
                            int32_t height);

/* The routines that bytes and deep samples each have. */
typedef struct {
    DebayerLevel *level;
    DebayerInterpolate *bilinear; /* looks 1 sample away */
    DebayerInterpolate *malvar;   /* looks 2 */
} DebayerMosaicRows;

typedef struct {
    ConvertRows convert;
    DebayerMosaicRows bytes, deep;
    DebayerToRgb32 *to_rgb32;
    ConvertMix8 *mix; /* unlike the converter's, it takes odd factors */
    DebayerDeepMix *deep_mix;
    DebayerDeepNarrow *deep_narrow;
    DebayerMeasure *measure;
} DebayerRows;

DebayerLevel debayer_level_c, debayer_deep_level_c;
DebayerInterpolate debayer_bilinear_c, debayer_malvar_c;
DebayerInterpolate debayer_deep_bilinear_c, debayer_deep_malvar_c;
DebayerToRgb32 debayer_to_rgb32_c;
DebayerDeepMix debayer_deep_mix_c;
DebayerDeepNarrow debayer_deep_narrow_c;
DebayerMeasure debayer_measure_c;

void debayer_rows_use_orc(DebayerRows *rows);
void debayer_rows_use_simd(DebayerRows *rows);

static inline int32_t debayer_sample_size(DebayerSensor sensor)
{
    return sensor.depth > 8 ? 2 : 1;
}

static inline int32_t debayer_curve_index(int32_t value)
{
    return min32(value, DEBAYER_CURVE_OFFSET + (value >> DEBAYER_CURVE_SHIFT));
}
