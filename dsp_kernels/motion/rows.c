#include "dsp_kernels/motion/motion.h"

typedef struct {
    int32_t background, deviation, candidate, age, support;
} Model;

void motion_shrink_c(uint16_t *out, const uint8_t *const *lines, const uint8_t *weights,
                     int32_t step, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t brightness = 0;

        for (int32_t k = 0; k < step; k++) {
            int32_t sum = 0;

            for (int32_t y = 0; weights[k] != 0 && y < MOTION_CELL; y++) {
                const uint8_t *in = lines[y] + i * MOTION_CELL * step + k;

                for (int32_t x = 0; x < MOTION_CELL; x += 4, in += 4 * step)
                    sum += in[0] + in[step] + in[2 * step] + in[3 * step];
            }
            brightness += sum * weights[k];
        }
        out[i] = (uint16_t)brightness;
    }
}

static int32_t approach(int32_t from, int32_t to, int32_t shift)
{
    return from + ((to - from + (1 << shift) / 2) >> shift);
}

static int32_t distance(int32_t a, int32_t b)
{
    return max32(a - b, b - a);
}

static MotionMark update_model(const MotionCompare *params, Model *model, int32_t seen)
{
    const int32_t known = model->background, shifted = known + params->shift;
    const int32_t scaled = known * params->gain >> MOTION_GAIN_BITS;
    /* The nearest to what is seen that the change of light can have made of the background. */
    const int32_t expected =
        clamp32(seen, min32(known, min32(shifted, scaled)), max32(known, max32(shifted, scaled)));
    const int32_t surprise = distance(seen, expected);
    const int32_t noise = MOTION_DEVIATIONS_IN_THRESHOLD * model->deviation;
    const int32_t threshold = max32(params->threshold, noise);

    if (surprise <= threshold) {
        model->background = approach(expected, seen, MOTION_LEARNING_SHIFT);
        model->deviation = approach(model->deviation, surprise, MOTION_LEARNING_SHIFT);
        model->age = 0;
        model->support = min32(model->support + 1, params->settle_frames);
        return surprise > max32(threshold / 2, noise) ? MOTION_MARK_FAINT : MOTION_MARK_STILL;
    }
    if (model->age == 0 || distance(seen, model->candidate) > threshold) {
        model->deviation = approach(model->deviation, threshold, MOTION_RESTLESS_SHIFT);
        model->candidate = seen;
        model->age = 0;
    }
    /* So whoever stood in the first frame leaves no ghost for long. */
    if (model->age >= min32(params->settle_frames, model->support + MOTION_LEAD_FRAMES)) {
        model->support = 0;
        model->background = seen;
        model->age = 0;
        return MOTION_MARK_STILL;
    }
    /* The hidden background still follows the light. */
    model->background = clamp32((shifted + scaled) / 2, 0, MOTION_WHITE);
    model->age++;
    return MOTION_MARK_MOVING;
}

void motion_compare_c(Plane next, uint8_t *marks, Plane past, const uint16_t *seen,
                      const MotionCompare *params, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        Model model = {motion_field(past, MOTION_BACKGROUND)[i],
                       motion_field(past, MOTION_DEVIATION)[i],
                       motion_field(past, MOTION_CANDIDATE)[i], motion_field(past, MOTION_AGE)[i],
                       motion_field(past, MOTION_SUPPORT)[i]};

        marks[i] = (uint8_t)update_model(params, &model, seen[i]);
        motion_field(next, MOTION_BACKGROUND)[i] = (uint16_t)model.background;
        motion_field(next, MOTION_DEVIATION)[i] = (uint16_t)model.deviation;
        motion_field(next, MOTION_CANDIDATE)[i] = (uint16_t)model.candidate;
        motion_field(next, MOTION_AGE)[i] = (uint16_t)model.age;
        motion_field(next, MOTION_SUPPORT)[i] = (uint16_t)model.support;
    }
}

void motion_rows_init(MotionRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->shrink = motion_shrink_c;
    rows->compare = motion_compare_c;
}
