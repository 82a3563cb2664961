/* The types that the plugin registers. */
#pragma once

#include <gst/gst.h>

GType gst_delcore_balance_get_type(void);
GType gst_delcore_biquad_get_type(void);
GType gst_delcore_blur_get_type(void);
GType gst_delcore_compositor_get_type(void);
GType gst_delcore_convert_get_type(void);
GType gst_delcore_convolve_get_type(void);
GType gst_delcore_debayer_get_type(void);
GType gst_delcore_deinterlace_get_type(void);
GType gst_delcore_denoise_get_type(void);
GType gst_delcore_edge_get_type(void);
GType gst_delcore_fir_get_type(void);
GType gst_delcore_kernel_get_type(void);
GType gst_delcore_link_mon_get_type(void);
GType gst_delcore_median_get_type(void);
GType gst_delcore_motion_get_type(void);
GType gst_delcore_multiscale_get_type(void);
GType gst_delcore_overlay_get_type(void);
GType gst_delcore_tensor_get_type(void);
GType gst_delcore_warp_get_type(void);
