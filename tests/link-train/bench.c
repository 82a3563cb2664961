#include "tests/link-train/bench.h"

static Bench *new_port(DelcoreTrainingPort side, guint lanes, PcieRate top_rate)
{
    Bench *bench = g_new0(Bench, 1);

    bench->run = train_run_new();
    bench->probe = g_array_new(FALSE, FALSE, sizeof(Probed));
    pcie_port_init(&bench->port, bench->run, side,
                   &(PciePortDesign){.lanes = lanes, .top_rate = top_rate});
    bench->port.terminated = train_first_lanes(lanes);
    return bench;
}

Bench *bench_new(guint lanes, PcieRate top_rate)
{
    return new_port(DELCORE_TRAINING_LOCAL, lanes, top_rate);
}

Bench *bench_new_upstream(guint lanes, PcieRate top_rate)
{
    return new_port(DELCORE_TRAINING_PARTNER, lanes, top_rate);
}

Bench *bench_polling(guint lanes, PcieRate top_rate)
{
    Bench *bench = bench_new(lanes, top_rate);

    bench_pass_detect(bench);
    return bench;
}

void bench_free(Bench *bench)
{
    delcore_training_free(bench->run);
    g_array_unref(bench->probe);
    g_free(bench);
}

static void tick(Bench *bench, TrainSignal *signal)
{
    Probed probed = {.time = bench->run->now};

    signal->driven = bench->driven;
    signal->rate = bench->port.phy.rate;
    pcie_port_tick(&bench->port, signal, &probed.signal);
    g_array_append_val(bench->probe, probed);
    bench->run->now += SYMBOL_NS;
}

void bench_send_word(Bench *bench, TrainWord word)
{
    TrainSignal signal;

    for (guint lane = 0; lane < TRAIN_MAX_LANES; lane++)
        signal.words[lane] = word;
    tick(bench, &signal);
}

static void send_symbol(Bench *bench, TrainSymbol symbol, gboolean numbered)
{
    TrainSignal signal;

    for (guint lane = 0; lane < bench->port.design.lanes; lane++) {
        TrainSymbol own = bench->garbled >> lane & 1 ? D10_2 : symbol + (numbered ? lane : 0);

        signal.words[lane] = train_encode(own, &bench->disparities[lane]) ^
                             (bench->inverted >> lane & 1 ? 0x3ff : 0);
    }
    tick(bench, &signal);
}

void bench_send(Bench *bench, const TrainSymbol *symbols, guint count)
{
    for (guint i = 0; i < count; i++)
        send_symbol(bench, symbols[i], FALSE);
}

static void spell(Ts set, TrainSymbol symbols[16])
{
    const TrainSymbol head[] = {COM, set.link, set.lane, 255, set.rates, set.control};

    for (guint i = 0; i < 16; i++)
        symbols[i] = i < G_N_ELEMENTS(head) ? head[i] : set.identifier;
    if (set.equalization)
        symbols[6] = set.equalization;
}

void bench_send_sets(Bench *bench, Ts set, guint count)
{
    TrainSymbol symbols[16];

    spell(set, symbols);
    for (guint i = 0; i < 16 * count; i++)
        send_symbol(bench, symbols[i % 16], set.numbered && i % 16 == 2);
}

void bench_drive(Bench *bench, TrainLanes lanes)
{
    bench->driven = lanes;
    for (guint i = 0; i < 12; i++)
        bench_send(bench, (TrainSymbol[]){COM, SKP, SKP, SKP}, 4);
}

void bench_wait(Bench *bench, gint64 time)
{
    for (gint64 passed = 0; passed < time; passed += SYMBOL_NS)
        send_symbol(bench, D10_2, FALSE);
}

void bench_wait_while_in(Bench *bench, const char *state, gint64 limit)
{
    for (; limit > 0 && g_str_equal(bench_state(bench), state); limit -= SYMBOL_NS)
        bench_wait(bench, SYMBOL_NS);
}

void bench_leap(Bench *bench, gint64 time)
{
    g_assert_cmpint(bench_entered(bench) + time, >=, bench->run->now);
    bench->run->now = bench_entered(bench) + time;
    bench_wait(bench, SYMBOL_NS);
}

void bench_pass_detect(Bench *bench)
{
    bench_leap(bench, 12 * MS);
    bench_wait_while_in(bench, "Detect.Active", SET_NS);
    assert_state(bench, "Polling.Active");
}

void bench_pass_polling_active(Bench *bench)
{
    bench_drive(bench, bench->port.terminated);
    bench_send_sets(bench, PAD_TS1, 8);
    bench_wait_while_in(bench, "Polling.Active", 1100 * SET_NS);
    assert_state(bench, "Polling.Configuration");
}

void bench_expect_timeout(Bench *bench, gint64 timeout, const char *next)
{
    const char *state = bench_state(bench);

    bench_leap(bench, timeout - SYMBOL_NS);
    assert_state(bench, state);
    bench_wait(bench, SYMBOL_NS);
    assert_state(bench, next);
}

const char *bench_state(const Bench *bench)
{
    return bench->run->states[bench->port.side];
}

gint64 bench_entered(const Bench *bench)
{
    for (guint i = bench->run->steps->len; i > 0; i--) {
        const DelcoreTrainingStep *step = delcore_training_get_step(bench->run, i - 1);

        if (step->to)
            return step->time_ns;
    }
    return 0;
}

TrainSymbol bench_symbol(const Bench *bench, guint index, guint lane)
{
    const TrainSignal *signal = &g_array_index(bench->probe, Probed, index).signal;
    TrainDisparity disparity = TRAIN_DISPARITY_UNKNOWN;

    return signal->driven >> lane & 1 ? train_decode(signal->words[lane], &disparity) : SILENT;
}

gint64 bench_time(const Bench *bench, guint index)
{
    return g_array_index(bench->probe, Probed, index).time;
}

guint bench_count(const Bench *bench, guint lane, gint64 since, const TrainSymbol *symbols,
                  guint length)
{
    guint count = 0;

    for (guint start = 0; start + length <= bench->probe->len; start++) {
        guint matched = 0;

        while (matched < length && bench_symbol(bench, start + matched, lane) == symbols[matched])
            matched++;
        count += matched == length && bench_time(bench, start) >= since;
    }
    return count;
}

guint bench_count_sets(const Bench *bench, guint lane, gint64 since, Ts set)
{
    TrainSymbol symbols[16];

    spell(set, symbols);
    return bench_count(bench, lane, since, symbols, 16);
}
