#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/debayer/debayer.h"
#include "dsp_kernels/runtime/specialise.h"

/* What has a @size serves samples of one byte and of two. */
SPECIALISED int32_t get(const uint8_t *row, int32_t i, int32_t size)
{
    return size == 1 ? row[i] : ((const uint16_t *)row)[i];
}

SPECIALISED void set(uint8_t *row, int32_t i, int32_t size, int32_t value)
{
    if (size == 1)
        row[i] = (uint8_t)value;
    else
        ((uint16_t *)row)[i] = (uint16_t)value;
}

/* By bytes, since a frame need not be aligned. */
SPECIALISED int32_t get_raw(const uint8_t *row, int32_t i, int32_t size, bool big_endian)
{
    return size == 1 ? row[i] : row[2 * i + big_endian] | row[2 * i + !big_endian] << 8;
}

void debayer_level_c(uint8_t *out, const uint8_t *in, DebayerSensor sensor, const uint16_t *gains,
                     int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t lit = max32(in[i] - sensor.black, 0);

        out[i] = (uint8_t)min32(
            (lit * gains[i & 1] + (1 << DEBAYER_GAIN_BITS) / 2) >> DEBAYER_GAIN_BITS, UINT8_MAX);
    }
}

/* A sample beyond the sensor's depth is white. */
void debayer_deep_level_c(uint8_t *out, const uint8_t *in, DebayerSensor sensor,
                          const uint16_t *gains, int32_t n)
{
    const int32_t white = (1 << sensor.depth) - 1;

    for (int32_t i = 0; i < n; i++) {
        const int32_t raw = min32(get_raw(in, i, 2, sensor.big_endian), white);
        const uint32_t lit = (uint32_t)max32(raw - sensor.black, 0) << (16 - sensor.depth);
        const uint32_t amplified =
            (lit * gains[i & 1] + (1 << DEBAYER_GAIN_BITS) / 2) >> DEBAYER_GAIN_BITS;

        set(out, i, 2, min32((int32_t)amplified, UINT16_MAX));
    }
}

static int32_t mean_up(int32_t a, int32_t b)
{
    return (a + b + 1) >> 1;
}

/* A mean of four is rounded up and then down, which needs no wider lanes and has no bias. */
SPECIALISED void bilinear(uint8_t *const *outs, int32_t step, const uint8_t *const *lines,
                          bool green_first, int32_t n, int32_t size)
{
    uint8_t *own = outs[0], *green = outs[1], *other = outs[2];
    const uint8_t *up = lines[-1], *here = lines[0], *down = lines[1];
    int32_t left = mean_up(get(up, -1, size), get(down, -1, size));
    int32_t along = mean_up(get(up, 0, size), get(down, 0, size));

    for (int32_t i = 0; i < n; i++) {
        const int32_t right = mean_up(get(up, i + 1, size), get(down, i + 1, size));
        const int32_t across = mean_up(get(here, i - 1, size), get(here, i + 1, size));
        const int32_t centre = get(here, i, size);
        const bool is_green = (i & 1) != green_first;

        set(own, i * step, size, is_green ? across : centre);
        set(green, i * step, size, is_green ? centre : (across + along) >> 1);
        set(other, i * step, size, is_green ? along : (left + right) >> 1);
        left = along;
        along = right;
    }
}

void debayer_bilinear_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                        int32_t n)
{
    bilinear(outs, 1, lines, green_first, n, 1);
}

void debayer_deep_bilinear_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                             int32_t n)
{
    bilinear(outs, 1, lines, green_first, n, 2);
}

void debayer_to_rgb32_c(uint8_t *out, const uint8_t *const *lines, bool green_first,
                        DebayerPixels pixels, int32_t n)
{
    uint8_t *green = out + (pixels.alpha_first ? 2 : 1);
    uint8_t *const outs[3] = {pixels.own_last ? green + 1 : green - 1, green,
                              pixels.own_last ? green - 1 : green + 1};

    bilinear(outs, 4, lines, green_first, n, 1);
    for (int32_t i = 0; i < n; i++)
        out[4 * i + (pixels.alpha_first ? 0 : 3)] = 255;
}

SPECIALISED void set_sixteenths(uint8_t *row, int32_t i, int32_t size, int32_t sum)
{
    set(row, i, size, min32(max32((sum + 8) >> 4, 0), size == 1 ? UINT8_MAX : UINT16_MAX));
}

SPECIALISED void malvar(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                        int32_t n, int32_t size)
{
#define AT(row, column) get(lines[row], i + (column), size)
    for (int32_t i = 0; i < n; i++) {
        const int32_t centre = AT(0, 0);
        const int32_t across = AT(0, -1) + AT(0, 1), along = AT(-1, 0) + AT(1, 0);
        const int32_t far_across = AT(0, -2) + AT(0, 2), far_along = AT(-2, 0) + AT(2, 0);
        const int32_t corners = AT(-1, -1) + AT(-1, 1) + AT(1, -1) + AT(1, 1);

        if ((i & 1) != green_first) {
            set_sixteenths(outs[0], i, size,
                           MALVAR_BESIDE(centre, corners, across, far_across, far_along));
            set(outs[1], i, size, centre);
            set_sixteenths(outs[2], i, size,
                           MALVAR_BESIDE(centre, corners, along, far_along, far_across));
        } else {
            const int32_t far = far_across + far_along;

            set(outs[0], i, size, centre);
            set_sixteenths(outs[1], i, size, MALVAR_GREEN(centre, across + along, far));
            set_sixteenths(outs[2], i, size, MALVAR_OPPOSITE(centre, corners, far));
        }
    }
#undef AT
}

void debayer_malvar_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                      int32_t n)
{
    malvar(outs, lines, green_first, n, 1);
}

void debayer_deep_malvar_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                           int32_t n)
{
    malvar(outs, lines, green_first, n, 2);
}

/* Samples are centred, so that the sum fits 32 bits. */
void debayer_deep_mix_c(uint16_t *out, const uint16_t *const *ins, const int16_t *factors,
                        int32_t n)
{
    const uint16_t *red = ins[0], *green = ins[1], *blue = ins[2];
    const int32_t middle = (factors[0] + factors[1] + factors[2]) * (32768 >> CONVERT_MIX_BITS);

    for (int32_t i = 0; i < n; i++) {
        const int32_t sum = (red[i] - 32768) * factors[0] + (green[i] - 32768) * factors[1] +
                            (blue[i] - 32768) * factors[2] + (1 << CONVERT_MIX_BITS) / 2;

        out[i] = (uint16_t)clamp32((sum >> CONVERT_MIX_BITS) + middle, 0, UINT16_MAX);
    }
}

void debayer_deep_narrow_c(uint8_t *out, const uint16_t *in, const uint8_t *curve, int32_t n)
{
    for (int32_t i = 0; curve && i < n; i++)
        out[i] = curve[debayer_curve_index(in[i])];
    /* The nearest to a 257th. */
    for (int32_t i = 0; !curve && i < n; i++)
        out[i] = (uint8_t)((in[i] + 128 - ((in[i] + 128) >> 8)) >> 8);
}

SPECIALISED void measure(DebayerSums *sums, const uint8_t *top, const uint8_t *bottom,
                         DebayerSensor sensor, int32_t width, int32_t size)
{
    for (int32_t x = 0; x + 1 < width; x += 2) {
        const int32_t a = get_raw(top, x, size, sensor.big_endian);
        const int32_t b = get_raw(top, x + 1, size, sensor.big_endian);
        const int32_t c = get_raw(bottom, x, size, sensor.big_endian);
        const int32_t d = get_raw(bottom, x + 1, size, sensor.big_endian);

        if (max32(max32(a, b), max32(c, d)) >= DEBAYER_CLIPPED << (sensor.depth - 8))
            continue;
        sums->sites[0] += a;
        sums->sites[1] += b;
        sums->sites[2] += c;
        sums->sites[3] += d;
        sums->count++;
    }
}

void debayer_measure_c(DebayerSums *sums, Plane zone, DebayerSensor sensor, int32_t width,
                       int32_t height)
{
    for (int32_t y = 0; y + 1 < height; y += DEBAYER_MEASURED_ROW_STEP) {
        if (debayer_sample_size(sensor) == 1)
            measure(sums, plane_row(zone, y), plane_row(zone, y + 1), sensor, width, 1);
        else
            measure(sums, plane_row(zone, y), plane_row(zone, y + 1), sensor, width, 2);
    }
}

void debayer_rows_init(DebayerRows *rows)
{
    convert_rows_init(&rows->convert);
    rows->bytes.level = debayer_level_c;
    rows->bytes.bilinear = debayer_bilinear_c;
    rows->bytes.malvar = debayer_malvar_c;
    rows->deep.level = debayer_deep_level_c;
    rows->deep.bilinear = debayer_deep_bilinear_c;
    rows->deep.malvar = debayer_deep_malvar_c;
    rows->to_rgb32 = debayer_to_rgb32_c;
    rows->mix = convert_mix8_c;
    rows->deep_mix = debayer_deep_mix_c;
    rows->deep_narrow = debayer_deep_narrow_c;
    rows->measure = debayer_measure_c;
}
