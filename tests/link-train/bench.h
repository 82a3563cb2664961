/* One PCIe port facing a scripted partner, with a probe on what it sends. */
#pragma once

#include "link/train/pcie/port.h"

#define MS G_GINT64_CONSTANT(1000000)
#define SYMBOL_NS 4
#define SET_NS 64

/* Written out again, so that a wrong constant in the model cannot agree with itself. */
enum {
    COM = 0x1bc,
    PAD = 0x1f7,
    SKP = 0x11c,
    IDL = 0x17c,
    D10_2 = 0x4a,
    D21_5 = 0xb5,
    TS1 = 0x4a,
    TS2 = 0x45,
    SILENT = 0x400,
};

typedef struct {
    TrainSymbol identifier, link, lane;
    guint8 rates, control, equalization;
    gboolean numbered; /* each lane adds its own number to @lane */
} Ts;

#define TS(...) ((Ts){__VA_ARGS__})
#define PAD_TS1 TS(TS1, PAD, PAD, .rates = 0x02)
#define PAD_TS2 TS(TS2, PAD, PAD, .rates = 0x02)

typedef struct {
    gint64 time;
    TrainSignal signal;
} Probed;

typedef struct {
    DelcoreTraining *run;
    PciePort port;
    TrainLanes driven, inverted; /* of the script's transmitter */
    TrainLanes garbled;          /* these carry plain data in place of the script */
    TrainDisparity disparities[TRAIN_MAX_LANES];
    GArray *probe; /* Probed, one for each symbol time */
} Bench;

/* A downstream port in Detect.Quiet, every lane terminated and silent. */
Bench *bench_new(guint lanes, PcieRate top_rate);
Bench *bench_new_upstream(guint lanes, PcieRate top_rate);
/* A downstream port at its first symbol time in Polling.Active. */
Bench *bench_polling(guint lanes, PcieRate top_rate);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

void bench_send_word(Bench *bench, TrainWord word);
void bench_send(Bench *bench, const TrainSymbol *symbols, guint count);
void bench_send_sets(Bench *bench, Ts set, guint count);
/* Starts to drive @lanes, and gives them lock with SKP ordered sets. */
void bench_drive(Bench *bench, TrainLanes lanes);
/* Passes time. Driven lanes carry data that is no ordered set. */
void bench_wait(Bench *bench, gint64 time);
void bench_wait_while_in(Bench *bench, const char *state, gint64 limit);
/* Leaps to @time after the state was entered, and simulates that symbol time. */
void bench_leap(Bench *bench, gint64 time);

/* From Detect.Quiet or Polling.Active to the next state's first symbol time. */
void bench_pass_detect(Bench *bench);
void bench_pass_polling_active(Bench *bench);

/* The state holds until a symbol before @timeout, and then turns into @next. */
void bench_expect_timeout(Bench *bench, gint64 timeout, const char *next);

const char *bench_state(const Bench *bench);
gint64 bench_entered(const Bench *bench);
#define assert_state(bench, name) g_assert_cmpstr(bench_state(bench), ==, name)

/* What @lane carried at an index of the probe, decoded, or SILENT. */
TrainSymbol bench_symbol(const Bench *bench, guint index, guint lane);
gint64 bench_time(const Bench *bench, guint index);
/* Counts where @symbols were sent whole on @lane, starting at @since or later. */
guint bench_count(const Bench *bench, guint lane, gint64 since, const TrainSymbol *symbols,
                  guint length);
guint bench_count_sets(const Bench *bench, guint lane, gint64 since, Ts set);
