/* 8b/10b, and the scrambler of idle data. */
#pragma once

#include <glib.h>

/* A byte, with TRAIN_CONTROL set in a K code. */
typedef guint16 TrainSymbol;
/* Ten bits, abcdei fghj: bit 9 is first on the wire. */
typedef guint16 TrainWord;

enum {
    TRAIN_CONTROL = 0x100,
    TRAIN_INVALID = 0x200,
    TRAIN_COM = TRAIN_CONTROL | 0xbc, /* K28.5 */
    TRAIN_PAD = TRAIN_CONTROL | 0xf7, /* K23.7 */
    TRAIN_SKP = TRAIN_CONTROL | 0x1c, /* K28.0 */
    TRAIN_IDL = TRAIN_CONTROL | 0x7c, /* K28.3 */
    TRAIN_D10_2 = 0x4a,
    TRAIN_D21_5 = 0xb5,
    TRAIN_TS1 = TRAIN_D10_2,
    TRAIN_TS2 = 0x45, /* D5.2 */
    TRAIN_TS3 = 0x4d, /* D13.2 */
};

#define TRAIN_WORD_BITS 10
#define TRAIN_WORD_MASK 0x3ffu
#define TRAIN_COMMA_WORD 0x0fau
#define TRAIN_SCRAMBLER_LENGTH 2048

typedef enum {
    TRAIN_DISPARITY_MINUS,
    TRAIN_DISPARITY_PLUS,
    TRAIN_DISPARITY_UNKNOWN, /* a receiver's, at first and after an error */
} TrainDisparity;

/* Fills the tables behind the functions below. Safe to repeat, from any thread. */
void train_code_init(void);

TrainWord train_encode(TrainSymbol symbol, TrainDisparity *disparity);

/* Gives TRAIN_INVALID for a word that is no code, or one of the wrong disparity. */
TrainSymbol train_decode(TrainWord word, TrainDisparity *disparity);

/* Counts @symbol in *@position, the distance from the last COM that the scrambler runs on. */
void train_scrambler_advance(guint16 *position, TrainSymbol symbol);

/* A zero byte, as scrambled at @position. */
TrainSymbol train_idle_symbol(guint16 position);
