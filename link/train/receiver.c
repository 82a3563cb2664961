#include "link/train/receiver.h"

#include <string.h>

#define TWO_WORDS_MASK 0xfffffu
#define FIRST_IDENTIFIER 7
#define EIOS_LENGTH 4
/* On a wrong boundary, most of a training set still decodes; this must not forgive the rest. */
#define GOOD_SYMBOLS_TO_FORGIVE TRAIN_SET_LENGTH

void train_set_init(TrainSet *set, TrainSymbol identifier)
{
    set->symbols[0] = TRAIN_COM;
    for (guint i = 1; i < TRAIN_SET_LENGTH; i++)
        set->symbols[i] = identifier;
}

void train_receiver_silence(TrainReceiver *receiver)
{
    gboolean inverting = receiver->inverting;

    memset(receiver, 0, sizeof *receiver);
    receiver->inverting = inverting;
    receiver->symbol = TRAIN_INVALID;
}

void train_receiver_invert(TrainReceiver *receiver)
{
    receiver->inverting = !receiver->inverting;
    receiver->complemented = !receiver->complemented;
    receiver->bits ^= TWO_WORDS_MASK;
    receiver->disparity = TRAIN_DISPARITY_UNKNOWN;
    for (guint i = 0; i < receiver->gathered; i++)
        receiver->words[i] ^= TRAIN_WORD_MASK;
}

/* A clock is recovered from edges, and drifts away without them. */
static gboolean track_bit_lock(TrainReceiver *receiver)
{
    guint edges = (receiver->bits ^ receiver->bits >> 1) & TRAIN_WORD_MASK;

    if (edges)
        receiver->flat_words = 0;
    else if (receiver->flat_words < TRAIN_BIT_LOCK_FLAT_WORDS)
        receiver->flat_words++;

    if (receiver->flat_words == TRAIN_BIT_LOCK_FLAT_WORDS)
        receiver->edges = receiver->commas = 0;
    else if (!train_receiver_has_bit_lock(receiver))
        receiver->edges = MIN(receiver->edges + __builtin_popcount(edges), TRAIN_BIT_LOCK_EDGES);
    return train_receiver_has_bit_lock(receiver);
}

static gboolean find_comma(TrainReceiver *receiver)
{
    for (guint boundary = 0; boundary < TRAIN_WORD_BITS; boundary++) {
        guint word = receiver->bits >> boundary & TRAIN_WORD_MASK;

        if (word == TRAIN_COMMA_WORD || word == (TRAIN_COMMA_WORD ^ TRAIN_WORD_MASK)) {
            receiver->boundary = boundary;
            receiver->disparity = TRAIN_DISPARITY_UNKNOWN;
            receiver->errors = receiver->good_symbols = 0;
            return TRUE;
        }
    }
    return FALSE;
}

/* Noise holds commas too, but not several on one boundary with only valid codes between. */
static gboolean track_symbol_lock(TrainReceiver *receiver, TrainSymbol symbol)
{
    if (!train_receiver_has_symbol_lock(receiver)) {
        if (symbol == TRAIN_INVALID)
            receiver->commas = 0;
        else if (symbol == TRAIN_COM)
            receiver->commas++;
    } else if (symbol == TRAIN_INVALID) {
        receiver->good_symbols = 0;
        if (++receiver->errors == TRAIN_SYMBOL_LOCK_ERRORS)
            receiver->commas = 0;
    } else if (receiver->errors && ++receiver->good_symbols == GOOD_SYMBOLS_TO_FORGIVE) {
        receiver->good_symbols = 0;
        receiver->errors--;
    }
    return train_receiver_has_symbol_lock(receiver);
}

static TrainSymbol decode_alone(TrainWord word)
{
    TrainDisparity disparity = TRAIN_DISPARITY_UNKNOWN;

    return train_decode(word, &disparity);
}

static gboolean is_identifier(TrainSymbol symbol)
{
    return symbol == TRAIN_TS1 || symbol == TRAIN_TS2 || symbol == TRAIN_TS3;
}

static gboolean is_training_set(const TrainSet *set)
{
    for (guint i = 1; i < TRAIN_SET_LENGTH; i++) {
        TrainSymbol symbol = set->symbols[i];

        if (i >= FIRST_IDENTIFIER ? !is_identifier(symbol) || symbol != train_set_identifier(set)
                                  : symbol >= TRAIN_CONTROL && (symbol != TRAIN_PAD || i > 2))
            return FALSE;
    }
    return TRUE;
}

/* Swapped wires complement the code and not the byte, so the words are decoded afresh. */
static TrainReceived finish_set(TrainReceiver *receiver)
{
    gboolean complemented = !is_identifier(receiver->symbol);
    TrainSet set;

    receiver->gathered = 0;
    for (guint i = 0; i < TRAIN_SET_LENGTH; i++)
        set.symbols[i] = decode_alone(receiver->words[i] ^ (complemented ? TRAIN_WORD_MASK : 0));
    if (!is_training_set(&set)) {
        receiver->set_run = 0;
        return TRAIN_RECEIVED_NOTHING;
    }
    if (memcmp(&set, &receiver->set, sizeof set) != 0)
        receiver->set_run = 0;
    receiver->set = set;
    receiver->complemented = complemented;
    receiver->set_run = MIN(receiver->set_run + 1, TRAIN_LONGEST_RUN);
    receiver->idle_run = 0;
    return TRAIN_RECEIVED_SET;
}

static gboolean gathered_eios(const TrainReceiver *receiver)
{
    return receiver->gathered == EIOS_LENGTH && receiver->symbol == TRAIN_IDL &&
           decode_alone(receiver->words[1]) == TRAIN_IDL &&
           decode_alone(receiver->words[2]) == TRAIN_IDL;
}

static TrainReceived frame(TrainReceiver *receiver, TrainWord word)
{
    TrainSymbol symbol = receiver->symbol;
    gboolean is_idle = symbol == train_idle_symbol(receiver->scrambler);

    train_scrambler_advance(&receiver->scrambler, symbol);
    if (symbol == TRAIN_SKP && receiver->gathered <= 1) {
        receiver->gathered = 0;
        return TRAIN_RECEIVED_NOTHING;
    }
    if (symbol == TRAIN_COM) {
        if (receiver->gathered)
            receiver->set_run = receiver->idle_run = 0;
        receiver->gathered = 0;
    } else if (!receiver->gathered) {
        receiver->set_run = 0;
        receiver->idle_run = is_idle ? MIN(receiver->idle_run + 1, TRAIN_LONGEST_RUN) : 0;
        return is_idle ? TRAIN_RECEIVED_IDLE : TRAIN_RECEIVED_NOTHING;
    }
    receiver->words[receiver->gathered++] = word;
    if (gathered_eios(receiver)) {
        receiver->gathered = receiver->set_run = receiver->idle_run = 0;
        return TRAIN_RECEIVED_EIOS;
    }
    return receiver->gathered == TRAIN_SET_LENGTH ? finish_set(receiver) : TRAIN_RECEIVED_NOTHING;
}

static TrainReceived reject(TrainReceiver *receiver)
{
    receiver->symbol = TRAIN_INVALID;
    receiver->gathered = receiver->set_run = receiver->idle_run = 0;
    train_scrambler_advance(&receiver->scrambler, TRAIN_INVALID);
    return TRAIN_RECEIVED_ERROR;
}

TrainReceived train_receiver_push(TrainReceiver *receiver, TrainWord bits)
{
    if (receiver->inverting)
        bits ^= TRAIN_WORD_MASK;
    receiver->bits = (receiver->bits << TRAIN_WORD_BITS | bits) & TWO_WORDS_MASK;
    if (!track_bit_lock(receiver) || (!receiver->commas && !find_comma(receiver)))
        return reject(receiver);

    TrainWord word = receiver->bits >> receiver->boundary & TRAIN_WORD_MASK;

    receiver->symbol = train_decode(word, &receiver->disparity);
    if (!track_symbol_lock(receiver, receiver->symbol) || receiver->symbol == TRAIN_INVALID)
        return reject(receiver);
    return frame(receiver, word);
}
