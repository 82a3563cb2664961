/* The whole of libdelcore: `pkg-config delcore`. */
#ifndef DELCORE_H
#define DELCORE_H

#include <delcore/audio.h>
#include <delcore/buffer.h>
#include <delcore/compose.h>
#include <delcore/convert.h>
#include <delcore/debayer.h>
#include <delcore/deinterlace.h>
#include <delcore/denoise.h>
#include <delcore/device.h>
#include <delcore/error.h>
#include <delcore/filter.h>
#include <delcore/job.h>
#include <delcore/link-monitor.h>
#include <delcore/motion.h>
#include <delcore/multiscale.h>
#include <delcore/polygon.h>
#include <delcore/profile.h>
#include <delcore/resource.h>
#include <delcore/stream.h>
#include <delcore/tensor.h>
#include <delcore/training.h>
#include <delcore/user-kernel.h>
#include <delcore/video.h>
#include <delcore/warp.h>

#endif
