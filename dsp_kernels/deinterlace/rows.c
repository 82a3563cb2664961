/* The adaptive method estimates a sample as if the picture moved, and then keeps the estimate as
 * near to the still picture's value as the signs of motion allow. Its weights were fitted to twelve
 * progressive clips, woven into fields. */
#include "dsp_kernels/deinterlace/deinterlace.h"

static int32_t mean(int32_t a, int32_t b)
{
    return (a + b + 1) >> 1;
}

static int32_t distance(int32_t a, int32_t b)
{
    return a > b ? a - b : b - a;
}

void deinterlace_average_c(uint8_t *out, const uint8_t *above, const uint8_t *below, int32_t n,
                           bool bypass_cache)
{
    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++)
        out[i] = (uint8_t)mean(above[i], below[i]);
}

/* How far the rows of the other fields stand out from those of this one, all to the same side. */
static int32_t measure_comb(int32_t upper, int32_t above, int32_t still, int32_t below,
                            int32_t lower)
{
    const int32_t brighter =
        min32(still - max32(above, below), max32(upper - above, lower - below));
    const int32_t darker = min32(min32(above, below) - still, max32(above - upper, below - lower));

    return max32(max32(brighter, darker), 0);
}

void deinterlace_adapt_c(uint8_t *out, const DeinterlaceWindow *window, int32_t n,
                         bool bypass_cache)
{
    const uint8_t *const *before = window->before, *const *after = window->after;
    const uint8_t *const *earliest = window->earliest, *const *latest = window->latest;
    const bool is_outermost = window->is_outermost;

    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++) {
        const int32_t above = window->own[1][i], below = window->own[2][i];
        const int32_t still = mean(before[1][i], after[1][i]);
        const int32_t came = mean(distance(earliest[0][i], above), distance(earliest[1][i], below));
        const int32_t goes = mean(distance(latest[0][i], above), distance(latest[1][i], below));
        const int32_t drift = max32(came, goes);
        /* Seen from one side, most motion is hidden: the little that shows counts for more. */
        const int32_t change =
            is_outermost ? min32(4 * drift, 255) : distance(before[1][i], after[1][i]);
        const int32_t motion = max32(change, drift) >> 1;

        if (motion == 0 && !is_outermost) {
            out[i] = (uint8_t)still;
            continue;
        }

        const int32_t upper = mean(before[0][i], after[0][i]);
        const int32_t lower = mean(before[2][i], after[2][i]);
        /* Fine stripes look like a comb too, so one counts only as far as there is motion. */
        const int32_t leeway = motion + min32(measure_comb(upper, above, still, below, lower),
                                              is_outermost ? 255 : 4 * motion);
        const int32_t own_curve = above + below - window->own[0][i] - window->own[3][i];
        const int32_t other_curve = 2 * still - upper - lower;
        const int32_t sharpening = distance(above, below) >= change + DEINTERLACE_DETAIL_MARGIN
                                       ? own_curve + 5 * other_curve
                                       : 2 * own_curve + other_curve;
        const int32_t estimate = clamp_u8((16 * (above + below) + sharpening + 16) >> 5);

        out[i] = (uint8_t)clamp32(estimate, still - leeway, still + leeway);
    }
}

void deinterlace_rows_init(DeinterlaceRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->average = deinterlace_average_c;
    rows->adapt = deinterlace_adapt_c;
}
