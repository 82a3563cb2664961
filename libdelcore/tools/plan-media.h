/* The pictures and audio that `delcore plan` is told of. */
#pragma once

#include <delcore/audio.h>
#include <delcore/video.h>

typedef struct {
    gboolean is_audio;
    DelcoreVideoInfo video;
    DelcoreAudioInfo audio;
    gint32 n_samples;        /* of each channel */
    const char *tensor_type; /* NULL unless it is a tensor, of the size in video */
    gsize tensor_bytes;
} PlanMedium;

/* FORMAT:WxH. With a picture that it is @like, which may be NULL, either half may be left out; the
 * size is then 0. */
gboolean plan_medium_read_picture(PlanMedium *medium, const char *text, const PlanMedium *like,
                                  GError **error);
/* FORMAT:CHANNELSxSAMPLES. */
gboolean plan_medium_read_audio(PlanMedium *medium, const char *text, GError **error);

const char *plan_medium_get_format(const PlanMedium *medium);
guint plan_medium_count_frames(const PlanMedium *medium);
guint64 plan_medium_count_bytes(const PlanMedium *medium);
