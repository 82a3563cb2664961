/* Between any format's packings and wide samples. */
#include "dsp_kernels/deep/strip.h"

static bool holds_bytes(const Packing *packing)
{
    return packing->kind < PACKING_WORDS;
}

void deep_packer_init(DeepPacker *packer, DeepWork *work, const DeepFormat *format, int32_t index,
                      int32_t n_groups)
{
    const Packing *packing = &format->packings[index];

    packer->packing = packing;
    packer->sample = &format->sample;
    packer->n_groups = n_groups;
    packer->bytes =
        scratch_take_plane(&work->scratch, n_groups * packing_count_samples(packing, 0),
                           holds_bytes(packing) && packing->step > 1 ? N_COMPONENTS : 0);
}

void deep_unpack(const DeepWork *work, const DeepPacker *packer, int16_t *const *components,
                 const uint8_t *in)
{
    const DeepRows *rows = work->rows;
    const Packing *packing = packer->packing;
    const int32_t n = packer->n_groups;
    int16_t *outs[2];
    uint8_t *bytes[N_COMPONENTS];

    outs[0] = components[packing->components[0]];
    outs[1] = components[packing->components[1]];
    if (packing->kind == PACKING_WORDS) {
        (packing->step == 2 ? rows->read_words : rows->read_pairs)(outs, in, packer->sample, n);
    } else if (!holds_bytes(packing)) {
        (packing->kind == PACKING_V210 ? rows->read_v210 : rows->read_422)(components, in,
                                                                           packer->sample, n);
    } else if (packing->step == 1) {
        rows->widen(outs[0], in, n);
    } else {
        for (int32_t c = 0; c < N_COMPONENTS; c++)
            bytes[c] = plane_row(packer->bytes, c);
        packing_unpack(&rows->planes, packing, bytes, in, n);
        for (int32_t c = 0; c < N_COMPONENTS; c++)
            if (components[c])
                rows->widen(components[c], bytes[c], n * packing_count_samples(packing, c));
    }
}

void deep_pack(const DeepWork *work, const DeepPacker *packer, uint8_t *out,
               const int16_t *const *components)
{
    const DeepRows *rows = work->rows;
    const Packing *packing = packer->packing;
    const int32_t n = packer->n_groups;
    const int16_t *ins[2];
    const uint8_t *bytes[N_COMPONENTS];

    ins[0] = components[packing->components[0]];
    ins[1] = components[packing->components[1]];
    if (packing->kind == PACKING_WORDS) {
        (packing->step == 2 ? rows->write_words : rows->write_pairs)(out, ins, packer->sample, n,
                                                                     work->bypass_cache);
    } else if (!holds_bytes(packing)) {
        (packing->kind == PACKING_V210 ? rows->write_v210 : rows->write_422)(
            out, components, packer->sample, n, work->bypass_cache);
    } else if (packing->kind == PACKING_BYTES && packing->step <= 2) {
        (packing->step == 1 ? rows->narrow : rows->narrow_pairs)(out, ins, n, work->bypass_cache);
    } else {
        for (int32_t c = 0; c < N_COMPONENTS; c++) {
            const int32_t count = n * packing_count_samples(packing, c);

            bytes[c] = plane_row(packer->bytes, c);
            if (packing_holds(packing, c))
                rows->narrow(plane_row(packer->bytes, c), &components[c], count, false);
        }
        packing_pack(&rows->planes, packing, out, bytes, n);
    }
}
