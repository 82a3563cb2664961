/* Random chains: the fast engine, the stepwise one and a model of the descriptors must agree. */
#include "libdelcore/driver/pl330.h"
#include "libdelcore/hardware/chain.h"
#include "tests/driver/support.h"

#define EXTERNAL_SIZE 16384
#define TILE_SIZE 4096
#define CODE_SIZE 1024
#define MAX_DESCRIPTORS 6

/* Separate allocations, so that ASan sees any access past one. */
typedef struct {
    guint8 *external, *tiles[2];
} Memories;

static Memories new_memories(void)
{
    Memories memories = {g_malloc(EXTERNAL_SIZE), {g_malloc(TILE_SIZE), g_malloc(TILE_SIZE)}};
    static guint8 *pattern;

    if (!pattern) {
        pattern = g_malloc(EXTERNAL_SIZE + 2 * TILE_SIZE);
        for (gsize i = 0; i < EXTERNAL_SIZE + 2 * TILE_SIZE; i++)
            pattern[i] = pattern_byte(i);
    }
    memcpy(memories.external, pattern, EXTERNAL_SIZE);
    memcpy(memories.tiles[0], pattern + EXTERNAL_SIZE, TILE_SIZE);
    memcpy(memories.tiles[1], pattern + EXTERNAL_SIZE + TILE_SIZE, TILE_SIZE);
    return memories;
}

static void clear_memories(Memories *memories)
{
    g_free(memories->external);
    g_free(memories->tiles[0]);
    g_free(memories->tiles[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Memories, clear_memories)

static void assert_same(const Memories *a, const Memories *b)
{
    g_assert_cmpmem(a->external, EXTERNAL_SIZE, b->external, EXTERNAL_SIZE);
    g_assert_cmpmem(a->tiles[0], TILE_SIZE, b->tiles[0], TILE_SIZE);
    g_assert_cmpmem(a->tiles[1], TILE_SIZE, b->tiles[1], TILE_SIZE);
}

static guint32 pick(GRand *random, guint32 count)
{
    return g_rand_int_range(random, 0, count);
}

static struct sdma_descriptor random_descriptor(GRand *random)
{
    guint32 source_beat = 2 + pick(random, 2), destination_beat = 2 + pick(random, 2);
    guint32 swap = pick(random, 3) ? 0 : pick(random, 5);
    guint32 unit = 1u << MAX(MAX(source_beat, destination_beat), swap);
    struct sdma_descriptor descriptor = {
        .a0e = pick(random, 4096),
        .a0i = 4 * pick(random, 256),
        .asize = unit * (1 + pick(random, pick(random, 2) ? 2 : 60)),
        .ccr = (pick(random, 8) > 0) | source_beat << 1 | (pick(random, 8) > 0) << 14 |
               destination_beat << 15 | swap << 28,
        .type = pick(random, 4),
    };

    descriptor.bcnt = 1 + pick(random, MIN(256, 3072 / descriptor.asize));
    descriptor.astride = descriptor.asize + (pick(random, 4) ? pick(random, 32) : 0);
    return descriptor;
}

/* The manual's words, byte by byte, with no program in between. */
static void model(const struct sdma_descriptor *descriptor, gboolean input, guint8 *external,
                  guint8 *tile)
{
    guint32 ccr = descriptor->ccr, swap = 1u << (ccr >> 28);
    guint32 source_beat = 1u << (ccr >> 1 & 7), destination_beat = 1u << (ccr >> 15 & 7);
    gboolean source_moves = ccr & 1, destination_moves = ccr >> 14 & 1;
    guint8 *source = input ? external + descriptor->a0e : tile + descriptor->a0i;
    guint8 *destination = input ? tile + descriptor->a0i : external + descriptor->a0e;

    for (guint32 row = 0; row < descriptor->bcnt; row++) {
        for (guint32 i = 0; i < descriptor->asize; i++) {
            guint32 from = i / swap * swap + (swap - 1 - i % swap);

            destination[destination_moves ? i : i % destination_beat] =
                source[source_moves ? from : from % source_beat];
        }
        source += source_moves ? descriptor->asize : 0;
        destination += destination_moves ? descriptor->asize : 0;
        *(input ? &source : &destination) += descriptor->astride - descriptor->asize;
    }
}

static ChainSource describe(const Memories *memories, guint8 *code)
{
    return (ChainSource){
        .channel.num = 5,
        .external = {0x40000000, EXTERNAL_SIZE, memories->external, TRUE},
        .internal = {{0x3A400000, TILE_SIZE, memories->tiles[0], TRUE},
                     {0x3A420000, TILE_SIZE, memories->tiles[1], TRUE}},
        .code = {0xE0000000, CODE_SIZE, code, TRUE},
    };
}

typedef struct {
    Pl330Outcome outcome;
    guint n_events, n_interrupts;
    guint64 bytes;
} Trace;

static Trace execute(const Memories *memories, guint8 *code, Pl330Mode mode)
{
    ChainSource source = describe(memories, code);
    Pl330 thread = {.channel = 5,
                    .code = source.code,
                    .regions = {source.external, source.internal[0], source.internal[1]}};
    Trace trace = {delcore_pl330_run(&thread, FALSE, mode), 0, 0, 0};

    for (;; trace.n_events++) {
        trace.n_interrupts += thread.interrupted;
        thread.interrupted = FALSE;
        if (trace.outcome != PL330_WAITING)
            break;
        trace.outcome = delcore_pl330_run(&thread, TRUE, mode);
    }
    trace.bytes = thread.bytes_moved;
    return trace;
}

static Trace execute_both_ways(const Memories *fast, guint8 *code)
{
    g_auto(Memories) stepwise = new_memories();
    Trace trace = execute(fast, code, PL330_FAST), other = execute(&stepwise, code, PL330_STEPWISE);

    assert_same(fast, &stepwise);
    g_assert_cmpint(trace.outcome, ==, other.outcome);
    g_assert_cmpuint(trace.n_events, ==, other.n_events);
    g_assert_cmpuint(trace.n_interrupts, ==, other.n_interrupts);
    g_assert_cmpuint(trace.bytes, ==, other.bytes);
    return trace;
}

/* Compiles a random chain into @code, and applies the model to @wanted. */
static Trace compile_random(GRand *random, guint8 *code, const Memories *wanted)
{
    struct sdma_descriptor descriptors[MAX_DESCRIPTORS];
    ChainSource source = describe(wanted, code);
    guint count = 1 + pick(random, MAX_DESCRIPTORS), side = 1;
    Trace trace = {PL330_ENDED, 0, 0, 0};

    source.channel.type = pick(random, 2);
    source.descriptors = (const guint8 *)descriptors;
    source.descriptors_size = sizeof descriptors;
    for (guint i = 0; i < count; i++) {
        struct sdma_descriptor *descriptor = &descriptors[i];

        *descriptor = random_descriptor(random);
        descriptor->a_init = i + 1 < count ? 32 * (i + 1) : 0;
        if (descriptor->type == SDMA_DESCRIPTOR_E1I1 || descriptor->type == SDMA_DESCRIPTOR_E1I0)
            side = trace.n_events++ % 2;
        model(descriptor, source.channel.type == SDMA_CHANNEL_INPUT, wanted->external,
              wanted->tiles[side]);
        trace.bytes += descriptor->asize * descriptor->bcnt;
    }
    g_assert_cmpstr(delcore_chain_compile(&source), ==, NULL);
    return trace;
}

static void test_chains(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(30);
    g_autofree guint8 *code = g_malloc0(CODE_SIZE);

    for (guint round = 0; round < 1500; round++) {
        g_auto(Memories) wanted = new_memories();
        g_auto(Memories) got = new_memories();
        Trace expected = compile_random(random, code, &wanted);
        Trace trace = execute_both_ways(&got, code);

        assert_same(&got, &wanted);
        g_assert_cmpint(trace.outcome, ==, PL330_ENDED);
        g_assert_cmpuint(trace.n_events, ==, expected.n_events);
        g_assert_cmpuint(trace.bytes, ==, expected.bytes);
    }
}

static void test_damaged_programs(void)
{
    static const guint8 opcodes[] = {0x04, 0x08, 0x18, 0x20, 0x22, 0x38, 0x3C, 0x54, 0x56, 0xBC};
    g_autoptr(GRand) random = g_rand_new_with_seed(330);
    g_autofree guint8 *code = g_malloc0(CODE_SIZE);
    guint outcomes[3] = {0};

    for (guint round = 0; round < 3000; round++) {
        g_auto(Memories) unused = new_memories();
        g_auto(Memories) got = new_memories();

        compile_random(random, code, &unused);
        for (guint n = 1 + pick(random, 3); n; n--)
            code[pick(random, 100)] =
                pick(random, 2) ? pick(random, 256) : opcodes[pick(random, sizeof opcodes)];
        outcomes[execute_both_ways(&got, code).outcome]++;
    }
    g_assert_cmpuint(MIN(outcomes[PL330_ENDED], outcomes[PL330_FAULTED]), >, 300);
}

void add_engine_cases(void)
{
    add_case("/random/chains", test_chains);
    add_case("/random/damaged-programs", test_damaged_programs);
}
