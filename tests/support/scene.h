/* A fixed camera's frames: sensor noise, light, and things in front of a background. */
#pragma once

#include "tests/support/frame.h"

/* Multiplies luma, or R, G and B, by @gain, then adds Gaussian noise to all but alpha. */
void test_frame_expose(TestFrame *frame, gdouble gain, gdouble sigma, GRand *rand);

/* Adds @levels to luma, or to R, G and B, within @rect. */
void test_frame_add_patch(TestFrame *frame, DelcoreRect rect, gint levels);
