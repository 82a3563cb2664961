/* What the tests of the convert operation share. */
#pragma once

#include "tests/support/op.h"

typedef struct {
    DelcoreVideoInfo input, output;
    DelcoreConvertSettings settings;
    DelcoreConvertExtras extras;
} Conversion;

extern const DelcoreMethod methods[10];

/* With the default settings. */
Conversion conversion_of(DelcoreVideoInfo input, DelcoreVideoInfo output);
/* @data is a Conversion. */
DelcoreOp *make_op(gconstpointer data);
TestFrame *convert(DelcoreStream *stream, const Conversion *conversion, const TestFrame *input);
TestFrame *noise(const DelcoreVideoInfo *info);
/* Any format that this GStreamer knows, from the @first on. */
DelcoreFormat random_format(GRand *rand, DelcoreFormat first);
DelcoreBalance random_balance(GRand *rand);
