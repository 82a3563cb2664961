/* The one place where pixels are taken apart into components, and put together again. */
#include "dsp_kernels/planes/packing.h"

void packing_unpack(const PlaneRows *rows, const Packing *packing, uint8_t *const *components,
                    const uint8_t *in, int32_t n)
{
    uint8_t *outs[N_COMPONENTS];

    outs[0] = components[packing_get_component(packing, 0)];
    for (int32_t k = 1; k < packing_count_components(packing); k++)
        outs[k] = components[packing_get_component(packing, k)];
    if (packing->kind == PACKING_422)
        rows->split_422(outs, in, packing_find_luma_byte(packing), n);
    else if (packing->kind == PACKING_RGB16)
        rows->split_rgb16(outs, in, n);
    else if (packing->step > 1)
        plane_rows_get_split(rows, packing->step)(outs, in, n);
    else if (outs[0] != in)
        rows->copy(outs[0], in, n);
}

void packing_pack(const PlaneRows *rows, const Packing *packing, uint8_t *out,
                  const uint8_t *const *components, int32_t n)
{
    const uint8_t *ins[N_COMPONENTS];

    ins[0] = components[packing_get_component(packing, 0)];
    for (int32_t k = 1; k < packing_count_components(packing); k++)
        ins[k] = components[packing_get_component(packing, k)];
    if (packing->kind == PACKING_422)
        rows->merge_422(out, ins, packing_find_luma_byte(packing), n);
    else if (packing->kind == PACKING_RGB16)
        rows->merge_rgb16(out, ins, n);
    else if (packing->step > 1)
        plane_rows_get_merge(rows, packing->step)(out, ins, n);
    else if (ins[0] != out)
        rows->copy(out, ins[0], n);
}
