#include "link/train/code.h"

typedef struct {
    guint16 value;
    guint8 disparity_after;
} Entry;

static Entry encodings[2][2 * TRAIN_CONTROL];
static Entry decodings[3][TRAIN_WORD_MASK + 1];
static guint8 scrambler_bytes[TRAIN_SCRAMBLER_LENGTH];

/* The blocks at negative disparity. In octal, as a digit is then half a 6-bit block. */
static const guint8 six_bit_blocks[32] = {
    047, 035, 055, 061, 065, 051, 031, 070, 071, 045, 025, 064, 015, 054, 034, 027,
    033, 043, 023, 062, 013, 052, 032, 072, 063, 046, 026, 066, 016, 056, 036, 053,
};
static const guint8 k28_block = 017;
static const guint8 data_blocks[8] = {0xb, 0x9, 0x5, 0xc, 0xd, 0xa, 0x6, 0xe};
static const guint8 control_blocks[8] = {0xb, 0x6, 0xa, 0xc, 0xd, 0x5, 0x9, 0x7};
static const guint8 alternate_block = 0x7;

static guint place_block(guint block, int bits, gboolean always_complement, gboolean *plus)
{
    gboolean unbalanced = __builtin_popcount(block) * 2 != bits;

    if (*plus && (unbalanced || always_complement))
        block ^= (1u << bits) - 1;
    *plus ^= unbalanced;
    return block;
}

static Entry encode_by_rule(TrainSymbol symbol, gboolean plus)
{
    gboolean control = (symbol & TRAIN_CONTROL) != 0;
    guint x = symbol & 31, y = (symbol >> 5) & 7;
    guint six = place_block(control && x == 28 ? k28_block : six_bit_blocks[x], 6, x == 7, &plus);
    guint four = control ? control_blocks[y] : data_blocks[y];

    /* The usual block would make five equal bits here, which only a comma may. */
    if (y == 7 && (plus ? x == 11 || x == 13 || x == 14 : x == 17 || x == 18 || x == 20))
        four = alternate_block;
    four = place_block(four, 4, control || y == 3, &plus);
    return (Entry){six << 4 | four, plus};
}

static gboolean has_code(TrainSymbol symbol)
{
    guint x = symbol & 31, y = (symbol >> 5) & 7;

    return !(symbol & TRAIN_CONTROL) || x == 28 ||
           (y == 7 && (x == 23 || x == 27 || x == 29 || x == 30));
}

static void fill_code_tables(void)
{
    for (guint disparity = 0; disparity < G_N_ELEMENTS(decodings); disparity++) {
        for (guint word = 0; word <= TRAIN_WORD_MASK; word++)
            decodings[disparity][word] = (Entry){TRAIN_INVALID, TRAIN_DISPARITY_UNKNOWN};
    }
    for (guint symbol = 0; symbol < 2 * TRAIN_CONTROL; symbol++) {
        for (guint plus = 0; plus < 2 && has_code(symbol); plus++) {
            Entry code = encode_by_rule(symbol, plus);
            Entry *first = &decodings[TRAIN_DISPARITY_UNKNOWN][code.value];

            encodings[plus][symbol] = code;
            decodings[plus][code.value] = (Entry){symbol, code.disparity_after};
            /* A word that both disparities use tells nothing about the disparity. */
            *first = (Entry){symbol, first->value == symbol ? TRAIN_DISPARITY_UNKNOWN
                                                            : code.disparity_after};
        }
    }
}

/* x^16 + x^5 + x^4 + x^3 + 1, from all ones. */
static void fill_scrambler_table(void)
{
    guint16 lfsr = 0xffff;

    for (guint bit = 0; bit < 8 * TRAIN_SCRAMBLER_LENGTH; bit++) {
        guint out = lfsr >> 15;

        scrambler_bytes[bit / 8] |= out << bit % 8;
        lfsr = (guint16)(lfsr << 1) ^ (out ? 0x39 : 0);
    }
}

void train_code_init(void)
{
    static gsize done;

    if (g_once_init_enter(&done)) {
        fill_code_tables();
        fill_scrambler_table();
        g_once_init_leave(&done, 1);
    }
}

TrainWord train_encode(TrainSymbol symbol, TrainDisparity *disparity)
{
    Entry code = encodings[*disparity][symbol];

    *disparity = code.disparity_after;
    return code.value;
}

TrainSymbol train_decode(TrainWord word, TrainDisparity *disparity)
{
    Entry code = decodings[*disparity][word];

    *disparity = code.disparity_after;
    return code.value;
}

void train_scrambler_advance(guint16 *position, TrainSymbol symbol)
{
    if (symbol == TRAIN_COM)
        *position = 0;
    else if (symbol != TRAIN_SKP && *position < TRAIN_SCRAMBLER_LENGTH - 1)
        (*position)++;
}

TrainSymbol train_idle_symbol(guint16 position)
{
    return scrambler_bytes[position];
}
