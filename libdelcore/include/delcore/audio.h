/* Audio filters. */
#ifndef DELCORE_AUDIO_H
#define DELCORE_AUDIO_H

#include <delcore/stream.h>

G_BEGIN_DECLS

/** The most channels. */
#define DELCORE_MAX_CHANNELS 8
/** The longest FIR kernel. */
#define DELCORE_MAX_TAPS 8192
/** The longest cascade. */
#define DELCORE_MAX_SECTIONS 16
/** The most bytes of audio in one run. */
#define DELCORE_MAX_AUDIO_SIZE (1 << 28)

/** Sample formats, in the host's byte order. */
typedef enum {
    DELCORE_SAMPLE_S16,
    DELCORE_SAMPLE_F32,
} DelcoreSampleFormat;

/**
 * Interleaved audio. A DelcoreFrame holds a run of it in its first plane, whose size gives the
 * length and may differ from run to run; the stride is not used.
 *
 * An input with neither a buffer nor data asks for the filter's tail: the output is filled with
 * what silence would bring out, and the filter's history stays as it is.
 */
typedef struct {
    DelcoreSampleFormat format;
    gint32 channels;
} DelcoreAudioInfo;

/** A second-order section, (b0 + b1/z + b2/z^2) / (a0 + a1/z + a2/z^2). */
typedef struct {
    gdouble b0, b1, b2, a0, a1, a2;
} DelcoreBiquad;

/** The responses that delcore_biquad_design() knows. */
typedef enum {
    DELCORE_BIQUAD_LOW_PASS,
    DELCORE_BIQUAD_HIGH_PASS,
    DELCORE_BIQUAD_BAND_PASS, /**< 0 dB at its centre */
    DELCORE_BIQUAD_NOTCH,
    DELCORE_BIQUAD_PEAK,
    DELCORE_BIQUAD_LOW_SHELF,
    DELCORE_BIQUAD_HIGH_SHELF,
} DelcoreBiquadType;

/**
 * Fills @section by the bilinear transform. @frequency and @rate are in hertz; @gain, in decibels,
 * counts for a peak or a shelf, and a shelf has half of it at @frequency.
 */
DELCORE_API gboolean delcore_biquad_design(DelcoreBiquad *section, DelcoreBiquadType type,
                                           gdouble frequency, gdouble q, gdouble gain, gdouble rate,
                                           GError **error);

/** Makes an FIR filter, which takes one input. The first tap weighs the newest sample. */
DELCORE_API DelcoreOp *delcore_op_new_fir(const DelcoreAudioInfo *info, const gdouble *taps,
                                          guint n_taps, GError **error);

/**
 * Gives an FIR filter other taps, and keeps its history: as many frames as the old kernel had taps,
 * rounded up to a multiple of 1024. A failure changes nothing.
 */
DELCORE_API gboolean delcore_fir_set(DelcoreOp *op, const gdouble *taps, guint n_taps,
                                     GError **error);

/** The first name of delcore_fir_set(). */
DELCORE_API gboolean delcore_op_set_taps(DelcoreOp *op, const gdouble *taps, guint n_taps,
                                         GError **error);

/** Makes a cascade, which takes one input. An unstable section is refused. */
DELCORE_API DelcoreOp *delcore_op_new_biquad(const DelcoreAudioInfo *info,
                                             const DelcoreBiquad *sections, guint n_sections,
                                             GError **error);

/** Gives a cascade other sections, and keeps its state. A failure changes nothing. */
DELCORE_API gboolean delcore_biquad_set(DelcoreOp *op, const DelcoreBiquad *sections,
                                        guint n_sections, GError **error);

/** The first name of delcore_biquad_set(). */
DELCORE_API gboolean delcore_op_set_sections(DelcoreOp *op, const DelcoreBiquad *sections,
                                             guint n_sections, GError **error);

G_END_DECLS

#endif
