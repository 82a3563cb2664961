/* Conversions that need more than 8 bits. */
#pragma once

#include "libdelcore/ops/mapping.h"
#include "libdelcore/stream/pass.h"

#include <delcore/convert.h>

/* Gives @pass, whose ports and area are set, the deep kernel and its parameters. */
void delcore_deep_design_pass(DelcorePass *pass, const DelcoreVideoInfo *input,
                              const DelcoreVideoInfo *output,
                              const DelcoreConvertSettings *settings,
                              const DelcoreConvertExtras *extras, const FieldMapping *field);
