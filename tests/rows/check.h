/* One body for each row function: it is run at every SIMD level on the same random arguments. */
#pragma once

#include <glib.h>

typedef struct RowCheck RowCheck;

/* These give the same values, in the same order, at each level. Arrays are misaligned at random,
 * and end where their allocation does, so that a sanitizer sees any read beyond. */
gint32 row_check_length(RowCheck *check);
gint32 row_check_int(RowCheck *check, gint32 low, gint32 high);
guint8 *row_check_bytes(RowCheck *check, gsize n);
gint16 *row_check_words(RowCheck *check, gsize n, gint32 low, gint32 high);
/* Compared between the levels afterwards, with the bytes around it. */
void *row_check_output(RowCheck *check, gsize n, gsize element_size);

typedef struct {
    const char *name;
    gsize offset; /* of the function in the family's table */
    void (*call)(RowCheck *check, const void *rows, gint32 n);
} RowCase;

#define ROW_CASE(Rows, member, call)                                                               \
    {                                                                                              \
#member, G_STRUCT_OFFSET(Rows, member), call                                               \
    }

/* Each ends with an empty case. */
extern const RowCase audio_row_cases[];
extern const RowCase blend_row_cases[];
extern const RowCase convert_row_cases[], deep_row_cases[];
extern const RowCase debayer_row_cases[], denoise_row_cases[], motion_row_cases[];
extern const RowCase deinterlace_row_cases[];
extern const RowCase filter_row_cases[];
extern const RowCase tensor_row_cases[];
extern const RowCase warp_row_cases[];
