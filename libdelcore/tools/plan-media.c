#include "libdelcore/tools/plan-media.h"

#include "libdelcore/ops/format.h"

#include <delcore/error.h>

static const char *const sample_formats[] = {
    [DELCORE_SAMPLE_S16] = "S16", [DELCORE_SAMPLE_F32] = "F32"};

static gboolean read_pair(const char *text, gint32 most, gint32 *first, gint32 *second)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", -1);
    guint64 values[2];

    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, most, &values[0], NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, most, &values[1], NULL))
        return FALSE;
    *first = (gint32)values[0];
    *second = (gint32)values[1];
    return TRUE;
}

static gboolean read_size(const char *text, DelcoreVideoInfo *info)
{
    return read_pair(text, DELCORE_MAX_SIZE, &info->width, &info->height);
}

gboolean plan_medium_read_picture(PlanMedium *medium, const char *text, const PlanMedium *like,
                                  GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    DelcoreVideoInfo *info = &medium->video;

    *medium = (PlanMedium){.video = {.format = like ? like->video.format : 0}};
    if (g_strv_length(parts) == 2
            ? !delcore_format_from_name(parts[0], &info->format) || !read_size(parts[1], info)
            : !like || !(delcore_format_from_name(text, &info->format) || read_size(text, info))) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "\"%s\" is not a picture such as NV12:1920x1080, in one of the elements' "
                    "formats and with sides from 1 to %d",
                    text, DELCORE_MAX_SIZE);
        return FALSE;
    }

    /* Chroma's siting decides which samples a tile needs. These are GStreamer's defaults. */
    const gboolean is_hd = (like ? like : medium)->video.height > 576;

    info->cosited_x = is_hd;
    info->matrix = is_hd ? DELCORE_MATRIX_BT709 : DELCORE_MATRIX_BT601;
    return TRUE;
}

gboolean plan_medium_read_audio(PlanMedium *medium, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);

    *medium = (PlanMedium){.is_audio = TRUE};
    for (guint i = 0; g_strv_length(parts) == 2 && i < G_N_ELEMENTS(sample_formats); i++) {
        medium->audio.format = i;
        if (g_str_equal(parts[0], sample_formats[i]) &&
            read_pair(parts[1], DELCORE_MAX_AUDIO_SIZE, &medium->audio.channels,
                      &medium->n_samples))
            return TRUE;
    }
    g_set_error(
        error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
        "\"%s\" is not audio such as F32:2x1024: S16 or F32, the channels, and the samples of each",
        text);
    return FALSE;
}

const char *plan_medium_get_format(const PlanMedium *medium)
{
    if (medium->tensor_type)
        return medium->tensor_type;
    return medium->is_audio ? sample_formats[medium->audio.format]
                            : delcore_format_get_name(medium->video.format);
}

guint plan_medium_count_frames(const PlanMedium *medium)
{
    return medium->is_audio || medium->tensor_type
               ? 1
               : delcore_format_count_frames(medium->video.format);
}

guint64 plan_medium_count_bytes(const PlanMedium *medium)
{
    guint64 bytes = 0;

    if (medium->tensor_type)
        return medium->tensor_bytes;
    if (medium->is_audio)
        return (guint64)medium->n_samples * medium->audio.channels *
               (medium->audio.format == DELCORE_SAMPLE_S16 ? sizeof(gint16) : sizeof(float));
    for (guint frame = 0; frame < plan_medium_count_frames(medium); frame++) {
        const DelcoreLayout layout = delcore_video_info_get_frame_layout(&medium->video, frame);

        for (guint i = 0; i < layout.n_planes; i++)
            bytes += (guint64)layout.planes[i].row_bytes * layout.planes[i].rows;
    }
    return bytes;
}
