#include "libdelcore/driver/copy.h"

#include <string.h>

#define CACHE_LINE ((gsize)64)
#define CHUNK ((gsize)16)
#define BYTES_AHEAD ((gsize)2048)

#ifdef __SSE2__
#include <emmintrin.h>

/* In shorter rows, the partial lines at the ends take back the gain. */
#define MIN_STREAMED_BYTES (8 * CACHE_LINE)

/* Like real DMA, this does not first read the lines that it overwrites. */
static void stream_row(guint8 *destination, const guint8 *source, gsize size)
{
    gsize done = -(guintptr)destination % CACHE_LINE;

    memcpy(destination, source, done);
    for (; done + CACHE_LINE <= size; done += CACHE_LINE) {
        const __m128i *from = (const __m128i *)(source + done);
        __m128i *to = (__m128i *)(destination + done);

        _mm_stream_si128(to, _mm_loadu_si128(from));
        _mm_stream_si128(to + 1, _mm_loadu_si128(from + 1));
        _mm_stream_si128(to + 2, _mm_loadu_si128(from + 2));
        _mm_stream_si128(to + 3, _mm_loadu_si128(from + 3));
    }
    memcpy(destination + done, source + done, size - done);
}
#endif

/* A processor does not read ahead across the gaps between rows by itself. */
static void copy_rows_with_gaps(const RowCopy *copy)
{
    const gsize size = copy->row_bytes;
    const gboolean scatters = copy->destination_stride > size;
    const gsize stride = scatters ? copy->destination_stride : copy->source_stride;
    guintptr ahead = (guintptr)(scatters ? copy->destination : copy->source) +
                     (BYTES_AHEAD + size - 1) / size * stride;

    for (gsize row = 0; row < copy->rows; row++, ahead += stride) {
        guint8 *to = copy->destination + row * copy->destination_stride;
        const guint8 *from = copy->source + row * copy->source_stride;
        gsize done = 0;

        for (; done + CACHE_LINE <= size; done += CACHE_LINE) {
            __builtin_prefetch((const void *)(ahead + done));
            memcpy(to + done, from + done, CACHE_LINE);
        }
        __builtin_prefetch((const void *)(ahead + MIN(done, size - 1)));
        __builtin_prefetch((const void *)(ahead + size - 1));
        for (; done + CHUNK <= size; done += CHUNK)
            memcpy(to + done, from + done, CHUNK);
        memcpy(to + size - CHUNK, from + size - CHUNK, CHUNK);
    }
}

void delcore_copy_rows(RowCopy copy, G_GNUC_UNUSED gboolean bypass_cache)
{
    if (copy.source_stride == copy.row_bytes && copy.destination_stride == copy.row_bytes) {
        copy.row_bytes *= copy.rows;
        copy.rows = 1;
    }
#ifdef __SSE2__
    if (bypass_cache && copy.row_bytes >= MIN_STREAMED_BYTES) {
        for (gsize row = 0; row < copy.rows; row++)
            stream_row(copy.destination + row * copy.destination_stride,
                       copy.source + row * copy.source_stride, copy.row_bytes);
        _mm_sfence();
        return;
    }
#endif
    if (copy.rows > 1 && copy.row_bytes >= CHUNK)
        return copy_rows_with_gaps(&copy);
    for (gsize row = 0; row < copy.rows; row++)
        memcpy(copy.destination + row * copy.destination_stride,
               copy.source + row * copy.source_stride, copy.row_bytes);
}
