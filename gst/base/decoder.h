/* Frames from gst-libav's decoders. */
#pragma once

#include <gst/gst.h>

/* Offered a video meta, such a decoder keeps its reference pictures in our buffers, where a board's
 * CPU reads slowly. It then copies each frame out to system memory, and we copy it back. Without
 * the offer it writes each frame into our pool once. So if one feeds @sink, this takes the meta out
 * of the answer @query. */
void gst_delcore_suit_decoder(GstPad *sink, GstQuery *query);
