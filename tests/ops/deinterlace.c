/* Deinterlacing and weaving against their definitions, and the invariant. */
#include "tests/support/op.h"

typedef struct {
    DelcoreVideoInfo info;
    DelcoreDeinterlaceMethod method;
    DelcoreField field, first;
    gboolean is_outermost;
} Job;

#define FOR_EACH_SAMPLE(frame)                                                                     \
    for (gint c = 0; c < test_frame_count_components(frame); c++)                                  \
        for (gint y = 0; y < test_frame_get_height(frame, c); y++)                                 \
            for (gint x = 0; x < test_frame_get_width(frame, c); x++)

#define N_JOBS (4 * TEST_N_FORMATS)

/* Goes through the formats and the fields by @number. */
static Job random_job(GRand *rand, DelcoreDeinterlaceMethod method, gint number, gint longest)
{
    Job job = {test_random_video_info(rand, longest), method, number & 1, number >> 1 & 1, FALSE};

    job.info.format = number / 4 % TEST_N_FORMATS;
    if (job.info.format == DELCORE_FORMAT_RGB16)
        job.info.format = DELCORE_FORMAT_M420;
    return job;
}

static DelcoreOp *make_op(gconstpointer data)
{
    const Job *job = data;
    DelcoreOp *op = delcore_op_new_deinterlace(&job->info, job->method, NULL);

    delcore_deinterlace_set_field(op, job->field, job->first, job->is_outermost);
    return op;
}

static DelcoreOp *make_weave(gconstpointer info)
{
    return delcore_op_new_weave(info, NULL);
}

/* Frees @op. */
static TestFrame *run(DelcoreOp *op, const DelcoreVideoInfo *info, const TestFrame *const *inputs,
                      guint n_inputs)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    TestFrame *output = test_frame_new(info, NULL, NULL);
    DelcoreFrame frames[3];

    for (guint i = 0; i < n_inputs; i++)
        frames[i] = inputs[i]->frame;
    g_assert_true(delcore_stream_run(stream, op, frames, n_inputs, &output->frame, NULL));
    delcore_op_free(op);
    return output;
}

static TestFrame *adapt(const Job *job, const TestFrame *before, const TestFrame *frame,
                        const TestFrame *after)
{
    return run(make_op(job), &job->info, (const TestFrame *[]){before, frame, after}, 3);
}

static TestFrame *new_noise(const DelcoreVideoInfo *info, GRand *rand)
{
    TestFrame *frame = test_frame_new(info, NULL, NULL);

    test_frame_fill_with_noise(frame, g_rand_int(rand));
    return frame;
}

/* M420 stores a row more than an odd height shows, which these references do not know of. */
static void make_m420_even(DelcoreVideoInfo *info)
{
    if (info->format == DELCORE_FORMAT_M420)
        info->height = GST_ROUND_UP_2(info->height);
}

static void test_linear(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gint i = 0; i < N_JOBS; i++) {
        Job job = random_job(rand, DELCORE_DEINTERLACE_LINEAR, i, 60);

        make_m420_even(&job.info);

        g_autoptr(TestFrame) in = new_noise(&job.info, rand);
        g_autoptr(TestFrame) out = run(make_op(&job), &job.info, (const TestFrame *[]){in}, 1);

        FOR_EACH_SAMPLE(in)
        {
            const gint above = test_frame_get(in, c, x, y > 0 ? y - 1 : 1);
            const gint below =
                test_frame_get(in, c, x, y + 1 < test_frame_get_height(in, c) ? y + 1 : y - 1);

            g_assert_cmpint(test_frame_get(out, c, x, y), ==,
                            y % 2 == (gint)job.field ? test_frame_get(in, c, x, y)
                                                     : (above + below + 1) / 2);
        }
    }
}

static void test_weave(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (gint i = 0; i < N_JOBS; i++) {
        const DelcoreVideoInfo info = random_job(rand, 0, i, 60).info;
        const DelcoreVideoInfo half = test_video(info.format, info.width, (info.height + 1) / 2);
        g_autoptr(TestFrame) top = new_noise(&half, rand), bottom = new_noise(&half, rand);
        g_autoptr(TestFrame) out =
            run(make_weave(&info), &info, (const TestFrame *[]){top, bottom}, 2);

        FOR_EACH_SAMPLE(out)
        g_assert_cmpint(test_frame_get(out, c, x, y), ==,
                        test_frame_get(y % 2 ? bottom : top, c, x, y / 2));
    }
}

/* Even noise, which is all comb. */
static void test_still_picture_comes_back(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);

    for (gint i = 0; i < N_JOBS; i++) {
        const Job job = random_job(rand, DELCORE_DEINTERLACE_ADAPTIVE, i, 60);
        g_autoptr(TestFrame) in = new_noise(&job.info, rand);
        g_autoptr(TestFrame) out = adapt(&job, in, in, in);

        g_assert_cmpint(test_frame_max_difference(in, out), ==, 0);
    }
}

/* The picture changes at once from one flat level to another, before each of six fields in turn.
 * Whenever that is, nothing of the other level may show. */
static void test_cut_leaves_no_comb(void)
{
    for (gint i = 0; i < 4 * 6; i++) {
        const Job job = {test_video(DELCORE_FORMAT_NV12, 70, 24), DELCORE_DEINTERLACE_ADAPTIVE,
                         i & 1, i >> 1 & 1, FALSE};
        const gint cut = i / 4, shown = 2 + (job.field != job.first);
        TestFrame *frames[3];

        for (gint k = 0; k < 3; k++) {
            frames[k] = test_frame_new(&job.info, NULL, NULL);
            FOR_EACH_SAMPLE(frames[k])
            test_frame_set(frames[k], c, x, y, 2 * k + (y % 2 != (gint)job.first) < cut ? 30 : 220);
        }

        g_autoptr(TestFrame) out = adapt(&job, frames[0], frames[1], frames[2]);

        FOR_EACH_SAMPLE(out)
        g_assert_cmpint(test_frame_get(out, c, x, y), ==, shown < cut ? 30 : 220);
        for (gint k = 0; k < 3; k++)
            test_frame_free(frames[k]);
    }
}

/* Something that only the second field of a stream shows gives no sign of motion in the first. */
static void test_flash_after_the_first_field(void)
{
    const Job job = {test_video(DELCORE_FORMAT_GRAY8, 70, 24), DELCORE_DEINTERLACE_ADAPTIVE,
                     DELCORE_FIELD_TOP, DELCORE_FIELD_TOP, TRUE};
    g_autoptr(TestFrame) first = test_frame_new(&job.info, NULL, NULL);
    g_autoptr(TestFrame) dark = test_frame_new(&job.info, NULL, NULL);

    FOR_EACH_SAMPLE(first)
    {
        test_frame_set(first, c, x, y, y % 2 ? 220 : 30);
        test_frame_set(dark, c, x, y, 30);
    }

    g_autoptr(TestFrame) out = adapt(&job, first, first, dark);

    g_assert_cmpint(test_frame_max_difference(out, dark), ==, 0);
}

/* Of the six fields, the one that is three away from the shown one must not count. */
static void test_reach_in_time(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);

    for (gint i = 0; i < 4; i++) {
        const Job job = {test_video(DELCORE_FORMAT_I420, 70, 24), DELCORE_DEINTERLACE_ADAPTIVE,
                         i & 1, i >> 1, FALSE};
        const gboolean is_second = job.field != job.first;
        g_autoptr(TestFrame) still = new_noise(&job.info, rand), other = new_noise(&job.info, rand);

        FOR_EACH_SAMPLE(still)
        if (y % 2 == (gint)job.field)
            test_frame_set(other, c, x, y, test_frame_get(still, c, x, y));

        g_autoptr(TestFrame) far =
            adapt(&job, is_second ? other : still, still, is_second ? still : other);
        g_autoptr(TestFrame) near =
            adapt(&job, is_second ? still : other, still, is_second ? other : still);

        g_assert_cmpint(test_frame_max_difference(still, far), ==, 0);
        g_assert_cmpint(test_frame_max_difference(still, near), >, 50);
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);

    for (gint i = 0; i < N_JOBS; i++) {
        const guint n_inputs = 1 + i % 3;
        Job job = random_job(
            rand, n_inputs == 1 ? DELCORE_DEINTERLACE_LINEAR : DELCORE_DEINTERLACE_ADAPTIVE, i,
            300);
        DelcoreVideoInfo input = job.info;

        job.is_outermost = i % 5 == 0;
        if (n_inputs == 2)
            input.height = (input.height + 1) / 2;
        test_check_invariant(&(TestCase){"deinterlace",
                                         n_inputs,
                                         {input, input, input},
                                         job.info,
                                         1,
                                         n_inputs == 2 ? make_weave : make_op,
                                         &job,
                                         FALSE},
                             rand);
    }
}

static void test_refusals(void)
{
    const DelcoreVideoInfo rgb16 = test_video(DELCORE_FORMAT_RGB16, 8, 8);
    const DelcoreVideoInfo nv12 = test_video(DELCORE_FORMAT_NV12, 8, 8);
    g_autoptr(GError) format = NULL, method = NULL;

    g_assert_null(delcore_op_new_deinterlace(&rgb16, DELCORE_DEINTERLACE_LINEAR, &format));
    test_assert_invalid(format, "RGB16");
    g_assert_null(delcore_op_new_deinterlace(&nv12, 7, &method));
    test_assert_invalid(method, "method 7");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/deinterlace/linear", test_linear);
    g_test_add_func("/deinterlace/weave", test_weave);
    g_test_add_func("/deinterlace/still-picture-comes-back", test_still_picture_comes_back);
    g_test_add_func("/deinterlace/cut-leaves-no-comb", test_cut_leaves_no_comb);
    g_test_add_func("/deinterlace/flash-after-the-first-field", test_flash_after_the_first_field);
    g_test_add_func("/deinterlace/reach-in-time", test_reach_in_time);
    g_test_add_func("/deinterlace/invariant", test_invariant);
    g_test_add_func("/deinterlace/refusals", test_refusals);
    return g_test_run();
}
