/* One lane's receiver: from bits to lock, symbols and ordered sets. */
#pragma once

#include "link/train/code.h"

#define TRAIN_SET_LENGTH 16
#define TRAIN_BIT_LOCK_EDGES 64
#define TRAIN_BIT_LOCK_FLAT_WORDS 8
#define TRAIN_SYMBOL_LOCK_COMMAS 4
#define TRAIN_SYMBOL_LOCK_ERRORS 4
/* No rule asks for a longer run, and a count that stops lets the state repeat. */
#define TRAIN_LONGEST_RUN 8

/* A training set. Symbol 0 is COM; symbols 7 to 15 are its identifier. */
typedef struct {
    TrainSymbol symbols[TRAIN_SET_LENGTH];
} TrainSet;

typedef enum {
    TRAIN_RECEIVED_NOTHING, /* part of an ordered set, or data */
    TRAIN_RECEIVED_ERROR,   /* bits that are no symbol */
    TRAIN_RECEIVED_SET,
    TRAIN_RECEIVED_EIOS,
    TRAIN_RECEIVED_IDLE,
} TrainReceived;

typedef struct {
    gboolean inverting;

    guint32 bits; /* the last two words */
    guint8 edges, flat_words;
    guint8 boundary; /* how many of the latest bits belong to the next symbol */
    guint8 commas, errors, good_symbols;
    TrainDisparity disparity;

    TrainSymbol symbol; /* the latest */
    guint16 scrambler;
    guint8 gathered; /* words of the ordered set under way */
    TrainWord words[TRAIN_SET_LENGTH];

    TrainSet set;          /* the latest, as it was sent */
    gboolean complemented; /* it arrived with every bit inverted */
    guint8 set_run, idle_run;
} TrainReceiver;

/* Takes the next ten bits, which start anywhere in a symbol. */
TrainReceived train_receiver_push(TrainReceiver *receiver, TrainWord bits);

/* Electrical idle: loses everything but the polarity. */
void train_receiver_silence(TrainReceiver *receiver);

/* Swaps the polarity, and keeps the lock. */
void train_receiver_invert(TrainReceiver *receiver);

static inline gboolean train_receiver_has_bit_lock(const TrainReceiver *receiver)
{
    return receiver->edges == TRAIN_BIT_LOCK_EDGES;
}

static inline gboolean train_receiver_has_symbol_lock(const TrainReceiver *receiver)
{
    return receiver->commas == TRAIN_SYMBOL_LOCK_COMMAS;
}

static inline TrainSymbol train_set_identifier(const TrainSet *set)
{
    return set->symbols[TRAIN_SET_LENGTH - 1];
}

/* Makes @set a COM and fifteen of @identifier, for the caller to fill in. */
void train_set_init(TrainSet *set, TrainSymbol identifier);
