/* 8b/10b, the scrambler, and a receiver that is given nothing but bits. */
#include "link/train/receiver.h"
#include "tests/link-train/suites.h"

#include <string.h>

/* A TS1 with link and lane PAD, N_FTS 0, rates 0x06, from negative disparity. */
#define TS1_BITS                                                                                   \
    "0011111010"                                                                                   \
    "0001010111"                                                                                   \
    "0001010111"                                                                                   \
    "0110001011"                                                                                   \
    "0110010100"                                                                                   \
    "1001110100"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"                                                                                   \
    "0101010101"
#define COMMA_PAIR                                                                                 \
    "0011111010"                                                                                   \
    "1100000101"
#define D10_2_BITS "0101010101"

static TrainWord word_of(const char *bits)
{
    g_autofree char *ten = g_strndup(bits, 10);

    return g_ascii_strtoull(ten, NULL, 2);
}

static gboolean is_symbol(guint symbol)
{
    return symbol < 0x100 || (symbol & 31) == 28 || symbol == 0x1f7 || symbol == 0x1fb ||
           symbol == 0x1fd || symbol == 0x1fe;
}

static void test_published_codes(void)
{
    static const struct {
        TrainSymbol symbol;
        const char *codes[2];
    } table[] = {
        {0x1bc, {"0011111010", "1100000101"}}, {0x1f7, {"1110101000", "0001010111"}},
        {0x11c, {"0011110100", "1100001011"}}, {0x13c, {"0011111001", "1100000110"}},
        {0x15c, {"0011110101", "1100001010"}}, {0x17c, {"0011110011", "1100001100"}},
        {0x19c, {"0011110010", "1100001101"}}, {0x1dc, {"0011110110", "1100001001"}},
        {0x1fc, {"0011111000", "1100000111"}}, {0x1fb, {"1101101000", "0010010111"}},
        {0x1fd, {"1011101000", "0100010111"}}, {0x1fe, {"0111101000", "1000010111"}},
        {0x04a, {"0101010101", "0101010101"}}, {0x045, {"1010010101", "1010010101"}},
        {0x0b5, {"1010101010", "1010101010"}}, {0x0ba, {"0101101010", "0101101010"}},
        {0x000, {"1001110100", "0110001011"}}, {0x0ff, {"1010110001", "0101001110"}},
        {0x0f1, {"1000110111", "1000110001"}}, {0x0eb, {"1101001110", "1101001000"}},
        {0x067, {"1110001100", "0001110011"}},
    };

    for (guint i = 0; i < 2 * G_N_ELEMENTS(table); i++) {
        TrainDisparity disparity = i % 2;

        g_assert_cmphex(train_encode(table[i / 2].symbol, &disparity), ==,
                        word_of(table[i / 2].codes[i % 2]));
    }
}

static void test_every_code(void)
{
    guint valid = 0, changed_by_inversion = 0;

    for (guint i = 0; i < 2 * 0x200; i++) {
        TrainDisparity sender = i % 2, receiver = i % 2, other = !(i % 2);

        if (!is_symbol(i / 2))
            continue;

        TrainWord word = train_encode(i / 2, &sender);
        int sum = (i % 2 ? 1 : -1) + 2 * __builtin_popcount(word) - 10;

        g_assert_cmpint(sum, ==, sender == TRAIN_DISPARITY_PLUS ? 1 : -1);
        g_assert_cmphex(train_decode(word, &receiver), ==, i / 2);
        g_assert_cmpint(receiver, ==, sender);
        if (__builtin_popcount(word) != 5)
            g_assert_cmphex(train_decode(word, &other), ==, TRAIN_INVALID);
        other = TRAIN_DISPARITY_UNKNOWN;
        changed_by_inversion += i % 2 && train_decode(word ^ 0x3ff, &other) != i / 2;
    }
    for (guint word = 0; word < 1024; word++)
        valid += train_decode(word, &(TrainDisparity){TRAIN_DISPARITY_UNKNOWN}) != TRAIN_INVALID;
    g_assert_cmpuint(valid, ==, 464);
    g_assert_cmpuint(changed_by_inversion, ==, 200);
}

/* Across any two data symbols there is no run of six, and nothing that looks like a comma. */
static void test_data_holds_no_comma(void)
{
    for (guint i = 0; i < 2 * 256 * 256; i++) {
        TrainDisparity disparity = i >> 16;
        guint bits = train_encode(i & 255, &disparity) << 10;

        bits |= train_encode(i >> 8 & 255, &disparity);
        for (guint shift = 0; shift <= 13; shift++) {
            guint seven = bits >> shift & 0x7f;

            g_assert_true(seven != 0x1f && seven != 0x60 && seven >> 1 != 0 && seven >> 1 != 0x3f);
        }
    }
}

static void test_scrambler(void)
{
    static const guint8 published[] = {0xff, 0x17, 0xc0, 0x14, 0xb2, 0xe7, 0x02, 0x82,
                                       0x72, 0x6e, 0x28, 0xa6, 0xbe, 0x6d, 0xbf, 0x8d};
    guint16 position = 99;

    train_scrambler_advance(&position, TRAIN_COM);
    for (guint i = 0; i < G_N_ELEMENTS(published); i++) {
        train_scrambler_advance(&position, TRAIN_SKP);
        g_assert_cmphex(train_idle_symbol(position), ==, published[i]);
        train_scrambler_advance(&position, published[i]);
    }
}

static void push(TrainReceiver *receiver, const char *bits, guint times)
{
    for (guint i = 0; i < times; i++) {
        for (const char *word = bits; strlen(word) >= 10; word += 10)
            train_receiver_push(receiver, word_of(word));
    }
}

static void test_bit_lock(void)
{
    TrainReceiver receiver = {0};

    push(&receiver, "1111111111", 1000);
    g_assert_false(train_receiver_has_bit_lock(&receiver));
    /* Ten edges a word. */
    push(&receiver, D10_2_BITS, 6);
    g_assert_false(train_receiver_has_bit_lock(&receiver));
    push(&receiver, D10_2_BITS, 1);
    g_assert_true(train_receiver_has_bit_lock(&receiver));
    push(&receiver, D10_2_BITS, 1000);
    g_assert_false(train_receiver_has_symbol_lock(&receiver));
    push(&receiver, "1111111111", 7);
    g_assert_true(train_receiver_has_bit_lock(&receiver));
    push(&receiver, "1111111111", 1);
    g_assert_false(train_receiver_has_bit_lock(&receiver));
}

static void test_symbol_lock(void)
{
    TrainReceiver receiver = {0};

    push(&receiver, D10_2_BITS, 10);
    push(&receiver, COMMA_PAIR "0011111010", 1);
    g_assert_false(train_receiver_has_symbol_lock(&receiver));
    push(&receiver, "1100000101", 1);
    g_assert_true(train_receiver_has_symbol_lock(&receiver));
    for (guint i = 0; i < 100; i++) {
        push(&receiver, "1111011110", 1);
        push(&receiver, D10_2_BITS, 16);
    }
    push(&receiver, "1111011110", 3);
    g_assert_true(train_receiver_has_symbol_lock(&receiver));
    push(&receiver, "1111011110", 1);
    g_assert_false(train_receiver_has_symbol_lock(&receiver));
}

/* One receiver throughout, so it also has to find its way back after each slip. */
static void test_any_boundary_and_polarity(void)
{
    static const TrainSymbol sent[] = {0x1bc, 0x1f7, 0x1f7, 0x00, 0x06, 0x00, 0x4a, 0x4a,
                                       0x4a,  0x4a,  0x4a,  0x4a, 0x4a, 0x4a, 0x4a, 0x4a};
    TrainReceiver receiver = {0};

    for (guint i = 0; i < 20; i++) {
        g_autoptr(GString) bits = g_string_new_len(D10_2_BITS, i / 2);

        for (guint set = 0; set < 20; set++)
            g_string_append(bits, TS1_BITS);
        for (guint bit = 0; bit < bits->len; bit++)
            bits->str[bit] ^= i % 2;
        receiver.set_run = 0;
        push(&receiver, bits->str, 1);
        g_assert_cmpuint(receiver.set_run, ==, 8);
        g_assert_cmpint(receiver.complemented, ==, i % 2);
        g_assert_cmpmem(receiver.set.symbols, sizeof sent, sent, sizeof sent);
    }
}

static void test_noise_gives_no_symbol_lock(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    TrainReceiver receiver = {0};

    for (guint i = 0; i < 200000; i++)
        g_assert_cmpint(train_receiver_push(&receiver, g_rand_int(random) & 0x3ff), ==,
                        TRAIN_RECEIVED_ERROR);
    g_assert_true(train_receiver_has_bit_lock(&receiver));
}

void add_lane_tests(void)
{
    train_code_init();
    g_test_add_func("/code/published-codes", test_published_codes);
    g_test_add_func("/code/every-code", test_every_code);
    g_test_add_func("/code/data-holds-no-comma", test_data_holds_no_comma);
    g_test_add_func("/code/scrambler", test_scrambler);
    g_test_add_func("/receiver/bit-lock", test_bit_lock);
    g_test_add_func("/receiver/symbol-lock", test_symbol_lock);
    g_test_add_func("/receiver/any-boundary-and-polarity", test_any_boundary_and_polarity);
    g_test_add_func("/receiver/noise-gives-no-symbol-lock", test_noise_gives_no_symbol_lock);
}
