/* All that a kernel of your own includes. `delcore kernel new NAME` writes an example. */
#ifndef DELCORE_KERNEL_H
#define DELCORE_KERNEL_H

#include <stdint.h>

/** The version of this interface. Later libraries go on running kernels built for earlier ones. */
#define DELCORE_KERNEL_INTERFACE 1

/** The limits of DelcoreKernelInfo. */
#define DELCORE_KERNEL_MAX_HALO 32
#define DELCORE_KERNEL_MAX_SCRATCH 8
#define DELCORE_KERNEL_MAX_PARAMS 64
/** The bytes of a core's 4 KiB stack that are the kernel's. */
#define DELCORE_KERNEL_MAX_STACK 2048
/** How deep its calls may go on the DSP, its own function included. */
#define DELCORE_KERNEL_MAX_CALLS 8
/** The bytes at DelcoreKernelTile.table. */
#define DELCORE_KERNEL_MAX_TABLE 4096

/** What the planes of a picture are. */
typedef enum {
    DELCORE_KERNEL_GRAY = 1, /**< one plane */
    DELCORE_KERNEL_YUV = 2,  /**< Y, U and V; the last two may be smaller */
    DELCORE_KERNEL_RGB = 4,  /**< R, G and B */
} DelcoreKernelModel;

/** One component of a tile, a byte for each sample, however the format packs it. */
typedef struct {
    /** The tile's first sample. The halo lies around it; beyond the picture, edges repeat. */
    const uint8_t *in;
    uint8_t *out; /**< write all width x height samples, and no others */
    int32_t in_stride, out_stride;
    int32_t width, height;
    int32_t x, y;                    /**< where the tile lies in the whole plane */
    int32_t full_width, full_height; /**< of the whole plane */
} DelcoreKernelPlane;

/** One piece of a picture. Tiles come in any size and order, and several at a time. */
typedef struct {
    DelcoreKernelPlane planes[3];
    int32_t n_planes;
    uint32_t model;      /**< a DelcoreKernelModel */
    const float *params; /**< as many as the kernel declares */
    float amount;        /**< one more parameter, which a controller can move; 1 unless set */
    void *scratch;       /**< aligned to 32 bytes; nothing in it lasts from one tile to the next */
    /** The element's table, then zeroes; aligned to 4 bytes. The DSP cannot read `static const`. */
    const uint8_t *table;
    int32_t table_size; /**< the bytes that were given */
} DelcoreKernelTile;

/** What a kernel needs. Declare it with DELCORE_KERNEL(). */
typedef struct {
    uint32_t interface;
    uint32_t models; /**< the DelcoreKernelModel values that it takes, ORed; 0 for all */
    int32_t halo;    /**< how many samples it reads beyond each side of a tile, in each plane */
    int32_t scratch; /**< bytes of scratch for each sample of the first plane, halo included */
    int32_t n_params;
    float defaults[DELCORE_KERNEL_MAX_PARAMS]; /**< of the parameters that are not given */
} DelcoreKernelInfo;

/** Declares a kernel, as in `DELCORE_KERNEL(.halo = 1, .n_params = 1, .defaults = {0.5f});`. */
#define DELCORE_KERNEL(...)                                                                        \
    const DelcoreKernelInfo delcore_kernel_info = {.interface = DELCORE_KERNEL_INTERFACE,          \
                                                   __VA_ARGS__}
extern const DelcoreKernelInfo delcore_kernel_info;

/** The function that you write. */
void delcore_kernel_process(const DelcoreKernelTile *tile);

/** Returns the input at @x, @y from the tile's corner. Both may reach into the halo. */
static inline int32_t delcore_kernel_get(const DelcoreKernelPlane *plane, int32_t x, int32_t y)
{
    return plane->in[(intptr_t)y * plane->in_stride + x];
}

/** Writes @value, held to between 0 and 255, to the output at @x, @y from the tile's corner. */
static inline void delcore_kernel_put(const DelcoreKernelPlane *plane, int32_t x, int32_t y,
                                      int32_t value)
{
    const int32_t positive = value < 0 ? 0 : value;

    plane->out[(intptr_t)y * plane->out_stride + x] = (uint8_t)(positive > 255 ? 255 : positive);
}

/** Passes @plane through unchanged. */
static inline void delcore_kernel_copy(const DelcoreKernelPlane *plane)
{
    const int32_t width = plane->width, height = plane->height;

    for (int32_t y = 0; y < height; y++) {
        const uint8_t *in = plane->in + (intptr_t)y * plane->in_stride;
        uint8_t *out = plane->out + (intptr_t)y * plane->out_stride;

        for (int32_t x = 0; x < width; x++)
            out[x] = in[x];
    }
}

#endif
