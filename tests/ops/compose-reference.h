/* Blending and masking in floating point. Each call rounds @canvas once. */
#pragma once

#include "tests/support/frame.h"

/* @picture is not scaled, and has the canvas's colours: its format, or one with alpha. */
void reference_blend(TestFrame *canvas, const TestFrame *picture, const DelcoreLayer *layer);

void reference_paint_background(TestFrame *canvas, DelcoreBackground background);

/* A fill's @components are the canvas's own. */
void reference_mask(TestFrame *canvas, const DelcoreMask *mask, const gint *components);
