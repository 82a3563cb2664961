/* How a format lays its components out in a plane. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* Y, U, V and A, or R, G, B and A. */
#define N_COMPONENTS 4
#define COMPONENT_ALPHA 3
/* A byte that is not wanted. Whoever unpacks it gives a fifth row to put it in. */
#define COMPONENT_NONE 4
/* A fourth plane is the first of a second frame, on the next port. */
#define MAX_PACKINGS 4

typedef enum {
    PACKING_BYTES,
    PACKING_RGB16, /* three fields in two bytes */
    PACKING_422,   /* luma twice in four bytes, on the chroma's grid */
    /* Only the deep kernel takes the rest. */
    PACKING_WORDS,
    PACKING_WORDS_422, /* Y, U, Y and V */
    PACKING_V210,      /* six pixels of 4:2:2 in four words of 32 bits */
} PackingKind;

typedef enum {
    SAMPLE_BYTE,
    SAMPLE_WORD_LE,
    SAMPLE_WORD_BE,
    SAMPLE_FIELD, /* shares a word with others, as the packing's kind says */
} SampleType;

/* How a format stores one value of a component. */
typedef struct {
    uint8_t type;  /* a SampleType */
    uint8_t depth; /* in bits; of the deepest component */
    uint8_t shift; /* unused bits below them */
} Sample;

/* The components that share a plane and a grid. */
typedef struct {
    uint8_t kind; /* a PackingKind */
    uint8_t plane;
    uint8_t step; /* bytes from one sample to the next */
    uint8_t x_shift, y_shift;
    /* M420 keeps all its rows in one plane: sample row r is at r * row_halves / 2 + first_row. */
    uint8_t row_halves, first_row;
    int8_t components[4]; /* of each byte or field */
} Packing;

/* Takes @n of the packing's samples apart. @components has a row for Y, U, V and A, or R, G, B and
 * A, of which only the packing's own are used. The luma of packed 4:2:2 gets 2 * @n samples. */
void packing_unpack(const PlaneRows *rows, const Packing *packing, uint8_t *const *components,
                    const uint8_t *in, int32_t n);
void packing_pack(const PlaneRows *rows, const Packing *packing, uint8_t *out,
                  const uint8_t *const *components, int32_t n);

static inline int32_t packing_count_components(const Packing *packing)
{
    return packing->kind == PACKING_BYTES ? packing->step : 3;
}

/* Of packed 4:2:2. */
static inline int32_t packing_find_luma_byte(const Packing *packing)
{
    return packing->components[0] != 0;
}

/* In the order of the bytes, but packed 4:2:2 has its luma first, and once. */
static inline int32_t packing_get_component(const Packing *packing, int32_t index)
{
    if (packing->kind != PACKING_422)
        return packing->components[index];
    return index == 0 ? 0 : packing->components[2 * index - 1 - packing_find_luma_byte(packing)];
}

static inline int32_t packing_row(const Packing *packing, int32_t row)
{
    return ((row * packing->row_halves) >> 1) + packing->first_row;
}

static inline bool packing_is_planar(const Packing *packing)
{
    return packing->step == 1 && packing->row_halves == 2;
}

/* The samples under @pixels, and as many of @halo more on each side as @picture has. */
static inline DelcoreRect packing_samples(const Packing *packing, DelcoreRect pixels, int32_t halo,
                                          DelcoreRect picture)
{
    const DelcoreRect under = rect_subsample(pixels, packing->x_shift, packing->y_shift);

    return rect_intersect((DelcoreRect){under.x - halo, under.y - halo, under.width + 2 * halo,
                                        under.height + 2 * halo},
                          rect_subsample(picture, packing->x_shift, packing->y_shift));
}

static inline bool packing_holds(const Packing *packing, int32_t component)
{
    const int32_t count = packing->kind == PACKING_BYTES   ? packing->step
                          : packing->kind == PACKING_WORDS ? packing->step >> 1
                                                           : 4;

    for (int32_t k = 0; k < count; k++)
        if (packing->components[k] == component)
            return true;
    return false;
}

/* How many samples of @component there are in one step. */
static inline int32_t packing_count_samples(const Packing *packing, int32_t component)
{
    const bool has_two_lumas = packing->x_shift > 0 && component == 0 && packing_holds(packing, 0);

    return (packing->kind == PACKING_V210 ? 3 : 1) << has_two_lumas;
}

/* The steps that hold @samples of the packing's grid. Only v210 has several in one. */
static inline DelcoreRect packing_groups(const Packing *packing, DelcoreRect samples)
{
    /* The DSP does not divide. This is exact below 32768. */
    const int32_t third = 21846;

    if (packing->kind != PACKING_V210)
        return samples;
    return rect_from_edges(mulhi16(samples.x, third), samples.y,
                           mulhi16(samples.x + samples.width + 2, third),
                           samples.y + samples.height);
}

/* The views of the picture whose first frame is on @port, by Packing.plane. */
static inline const DelcoreView *packing_get_views(const DelcoreTile *tile, int32_t port)
{
    return (const DelcoreView *)&tile->views + port * DELCORE_MAX_PLANES;
}

/* The bytes and rows of the plane that hold @samples. */
static inline DelcoreRect packing_window(const Packing *packing, DelcoreRect samples)
{
    return rect_from_edges(samples.x * packing->step, packing_row(packing, samples.y),
                           (samples.x + samples.width) * packing->step,
                           packing_row(packing, samples.y + samples.height - 1) + 1);
}

/* Widens @windows, one for each plane, to hold those samples of every packing. */
static inline void packings_cover(const Packing *packings, int32_t n_packings, DelcoreRect pixels,
                                  int32_t halo, DelcoreRect picture, DelcoreRect *windows)
{
    for (const Packing *packing = packings; packing < packings + n_packings; packing++)
        windows[packing->plane] =
            rect_union(windows[packing->plane],
                       packing_window(packing, packing_samples(packing, pixels, halo, picture)));
}

static inline uint8_t *packing_address(const Packing *packing, const DelcoreView *views, int32_t x,
                                       int32_t y)
{
    return delcore_view_at(&views[packing->plane], x * packing->step, packing_row(packing, y));
}
