#include "dsp_kernels/host/family.h"
#include "dsp_kernels/motion/motion.h"

DEFINE_FAMILY(motion, MotionRows, IF_ORC(motion_rows_use_orc), IF_SIMD(motion_rows_use_simd))
