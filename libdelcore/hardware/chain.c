#include "libdelcore/hardware/chain.h"

#include <string.h>

#define MAX_LOOP_COUNT 256u
#define MAX_LOOP_BYTES 255u
#define MAX_ADDH 65535u
#define BEATS_PER_BURST 16u
/* Increments, beats and endian swap. */
#define CCR_USER_FIELDS (0xFu | 0xFu << CCR_DESTINATION_SHIFT | 7u << 28)

/* The code of one descriptor: room for the longest loop, and for what surrounds it. */
typedef struct {
    guint length;
    guint8 bytes[MAX_LOOP_BYTES + 64];
} Fragment;

static void emit(Fragment *fragment, guint8 opcode, guint8 operand)
{
    fragment->bytes[fragment->length++] = opcode;
    fragment->bytes[fragment->length++] = operand;
}

static void emit_move(Fragment *fragment, Pl330Register target, guint32 value)
{
    guint32 little = GUINT32_TO_LE(value);

    emit(fragment, PL330_MOV, target);
    memcpy(fragment->bytes + fragment->length, &little, sizeof little);
    fragment->length += sizeof little;
}

static void emit_burst_size(Fragment *fragment, guint32 ccr, guint32 bytes)
{
    guint32 source = bytes / CCR_BEAT(ccr) - 1;
    guint32 destination = bytes / CCR_BEAT(ccr >> CCR_DESTINATION_SHIFT) - 1;

    emit_move(fragment, PL330_CCR,
              (ccr & CCR_USER_FIELDS) | source << 4 | destination << (CCR_DESTINATION_SHIFT + 4));
}

/* FALSE if the row does not fit a loop's body. */
static gboolean emit_rows(Fragment *fragment, const struct sdma_descriptor *descriptor,
                          gboolean input)
{
    guint32 ccr = descriptor->ccr;
    guint32 burst = BEATS_PER_BURST * MIN(CCR_BEAT(ccr), CCR_BEAT(ccr >> CCR_DESTINATION_SHIFT));
    guint32 bursts = descriptor->asize / burst, rest = descriptor->asize % burst;
    guint32 gap = descriptor->bcnt > 1 ? descriptor->astride - descriptor->asize : 0;

    emit(fragment, PL330_LP1, descriptor->bcnt - 1);

    guint start = fragment->length, limit = start + MAX_LOOP_BYTES;

    if (bursts)
        emit_burst_size(fragment, ccr, burst);
    for (; bursts && fragment->length <= limit; bursts -= MIN(bursts, MAX_LOOP_COUNT)) {
        emit(fragment, PL330_LP0, MIN(bursts, MAX_LOOP_COUNT) - 1);
        emit(fragment, PL330_LDB, PL330_STB);
        emit(fragment, PL330_LPEND0, 2);
    }
    if (rest) {
        emit_burst_size(fragment, ccr, rest);
        emit(fragment, PL330_LDB, PL330_STB);
    }
    for (; gap && fragment->length <= limit; gap -= MIN(gap, MAX_ADDH)) {
        emit(fragment, input ? PL330_ADDH_SAR : PL330_ADDH_DAR, MIN(gap, MAX_ADDH) & 0xFF);
        fragment->bytes[fragment->length++] = MIN(gap, MAX_ADDH) >> 8;
    }
    if (fragment->length > limit)
        return FALSE;
    emit(fragment, PL330_LPEND1, fragment->length - start);
    return TRUE;
}

/* From the first byte that one side of a transfer touches to just past the last. */
static guint64 span(const struct sdma_descriptor *descriptor, guint32 side, guint32 gap)
{
    guint64 gaps = (guint64)(descriptor->bcnt - 1) * gap;

    return gaps +
           (CCR_INCREMENTS(side) ? (guint64)descriptor->bcnt * descriptor->asize : CCR_BEAT(side));
}

static const char *find_mistake(const ChainSource *source, const struct sdma_descriptor *descriptor,
                                const BusRegion *internal)
{
    gboolean input = source->channel.type == SDMA_CHANNEL_INPUT;
    guint32 outer = descriptor->ccr >> (input ? 0 : CCR_DESTINATION_SHIFT);
    guint32 inner = descriptor->ccr >> (input ? CCR_DESTINATION_SHIFT : 0);
    guint32 widest = MAX(CCR_BEAT(outer), CCR_BEAT(inner));

    if ((guint)descriptor->type > SDMA_DESCRIPTOR_E0I1)
        return "its type is unknown";
    if (descriptor->bcnt < 1 || descriptor->bcnt > MAX_LOOP_COUNT)
        return "bcnt must be 1 to 256";
    if (MIN(CCR_BEAT(outer), CCR_BEAT(inner)) < 4 || widest > 8)
        return "ccr must give beats of 4 or 8 bytes";
    if (!descriptor->asize || descriptor->asize & (widest - 1))
        return "asize must be one or more whole beats";
    if (CCR_SWAP(descriptor->ccr) > 16 || descriptor->asize & (CCR_SWAP(descriptor->ccr) - 1))
        return "the endian swap must be of at most 16 bytes, and divide asize";
    if (descriptor->astride < descriptor->asize)
        return "astride is less than asize";
    if (descriptor->a0i % 4)
        return "a0i, an XYRAM address, must be aligned to 4 bytes";
    if (descriptor->a0i + span(descriptor, inner, 0) > internal->size)
        return "it reaches past the internal buffer";
    if (descriptor->a0e + span(descriptor, outer, descriptor->astride - descriptor->asize) >
        source->external.size)
        return "it reaches past the external buffer";
    if (source->strict && descriptor->ccr & ~CCR_USER_FIELDS)
        return "ccr has bits that must be zero";
    if (source->strict &&
        (descriptor->a0e % 4 || (descriptor->bcnt > 1 && descriptor->astride % 4)))
        return "a0e and astride must be aligned to 4 bytes";
    return NULL;
}

/* @side is the internal buffer in use, which a descriptor that waits changes. */
static const char *compile_descriptor(const ChainSource *source,
                                      const struct sdma_descriptor *descriptor, guint *side,
                                      Fragment *fragment)
{
    gboolean input = source->channel.type == SDMA_CHANNEL_INPUT;
    gboolean waits =
        descriptor->type == SDMA_DESCRIPTOR_E1I1 || descriptor->type == SDMA_DESCRIPTOR_E1I0;

    *side ^= waits;

    const char *mistake = find_mistake(source, descriptor, &source->internal[*side]);
    guint32 outer = source->external.address + descriptor->a0e;
    guint32 inner = source->internal[*side].address + descriptor->a0i;

    if (mistake)
        return mistake;
    fragment->length = 0;
    emit_move(fragment, PL330_SAR, input ? outer : inner);
    emit_move(fragment, PL330_DAR, input ? inner : outer);
    if (waits)
        emit(fragment, PL330_WFE, (PL330_FIRST_EVENT + source->channel.num) << 3);
    if (!emit_rows(fragment, descriptor, input))
        return "asize or astride is too large for a PL330 loop";
    if (descriptor->type == SDMA_DESCRIPTOR_E1I1 || descriptor->type == SDMA_DESCRIPTOR_E0I1)
        emit(fragment, PL330_SEV, source->channel.num << 3);
    if (!descriptor->a_init)
        emit(fragment, PL330_WMB, PL330_END);
    return NULL;
}

char *delcore_chain_compile(const ChainSource *source)
{
    struct sdma_descriptor descriptor;
    guint32 offset = 0, landmark = 0, written = 0;
    guint side = 1;
    Fragment fragment;

    for (guint index = 0;; index++) {
        if ((guint64)offset + sizeof descriptor > source->descriptors_size)
            return g_strdup_printf("descriptor %u, at byte %u, is beyond the chain buffer", index,
                                   offset);
        memcpy(&descriptor, source->descriptors + offset, sizeof descriptor);

        const char *mistake = compile_descriptor(source, &descriptor, &side, &fragment);

        if (mistake)
            return g_strdup_printf("descriptor %u of the chain: %s", index, mistake);
        if (fragment.length > source->code.size - written)
            return g_strdup_printf("the code buffer of %u bytes is full at descriptor %u",
                                   source->code.size, index);
        if (source->code.data)
            memcpy(source->code.data + written, fragment.bytes, fragment.length);
        written += fragment.length;
        if (!descriptor.a_init)
            return NULL;

        /* Brent's method: a loop returns to a landmark that is moved ever more rarely. */
        if (!(index & (index + 1)))
            landmark = offset;
        offset = descriptor.a_init + (source->relative_links ? offset : 0);
        if (offset == landmark)
            return g_strdup_printf("the chain loops back to byte %u", offset);
    }
}
