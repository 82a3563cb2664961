/* A kernel whose every sample depends on all that it is told. It has its own copy of version 1 of
 * the interface, as kernels built in the past do: never change that to follow the header. */
#include <stdint.h>

typedef struct {
    const uint8_t *in;
    uint8_t *out;
    int32_t in_stride, out_stride, width, height, x, y, full_width, full_height;
} Plane;

typedef struct {
    Plane planes[3];
    int32_t n_planes;
    uint32_t model;
    const float *params;
    float amount;
    void *scratch;
} Tile;

const struct {
    uint32_t interface, models;
    int32_t halo, scratch, n_params;
    float defaults[64];
} delcore_kernel_info = {1, MODELS, HALO, 8, 3, {5, 7, 0}};

void delcore_kernel_process(const Tile *tile);

void delcore_kernel_process(const Tile *tile)
{
    const int32_t area = (tile->planes[0].width + 2 * HALO) * (tile->planes[0].height + 2 * HALO);
    const int32_t bias = (int32_t)(tile->params[0] + 2 * tile->params[1] + 4 * tile->amount);
    volatile uint64_t *scratch = tile->scratch;

    for (volatile float hang = tile->params[2]; hang != 0;) {
    }
    for (int32_t i = 0; i < area; i++)
        scratch[i] = UINT64_MAX;
    for (int32_t i = 0; i < tile->n_planes; i++) {
        const Plane *p = &tile->planes[i];

        for (int32_t y = 0; y < p->height; y++) {
            for (int32_t x = 0; x < p->width; x++) {
                const uint8_t *above = p->in + (y - HALO) * p->in_stride + x;
                const uint8_t *below = p->in + (y + HALO) * p->in_stride + x;

                p->out[y * p->out_stride + x] =
                    (uint8_t)(above[-HALO] + 3 * above[HALO] + 5 * below[-HALO] + 8 * below[HALO] +
                              11 * (p->x + x) + 13 * (p->y + y) + 17 * p->full_width +
                              19 * p->full_height + 23 * i + 29 * tile->model + bias);
            }
        }
    }
}
