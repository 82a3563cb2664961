/* A motion-adaptive temporal filter. */
#ifndef DELCORE_DENOISE_H
#define DELCORE_DENOISE_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** Start from delcore_denoise_settings_init(). */
typedef struct {
    gdouble noise;    /**< its standard deviation in 8-bit levels, 0 to 25. More change is motion */
    gdouble strength; /**< the previous output's share where nothing moves, 0 to 0.95 */
    gpointer reserved[8];
} DelcoreDenoiseSettings;

/** Sets a noise of 8 and a strength of 0.8. */
DELCORE_API void delcore_denoise_settings_init(DelcoreDenoiseSettings *settings);

/** Makes the operation, whose input and output are both @info: any format but RGB16. @settings may
 * be NULL. */
DELCORE_API DelcoreOp *delcore_op_new_denoise(const DelcoreVideoInfo *info,
                                              const DelcoreDenoiseSettings *settings,
                                              GError **error);

/** Changes the settings of @op, from delcore_op_new_denoise(). It keeps what it has seen. */
DELCORE_API gboolean delcore_denoise_set(DelcoreOp *op, const DelcoreDenoiseSettings *settings,
                                         GError **error);

/** The first name of delcore_denoise_set(). */
DELCORE_API gboolean delcore_denoise_configure(DelcoreOp *op,
                                               const DelcoreDenoiseSettings *settings,
                                               GError **error);

G_END_DECLS

#endif
