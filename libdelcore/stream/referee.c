#include "libdelcore/stream/referee.h"

#include "libdelcore/stream/choice.h"

#include <delcore/error.h>

#define FNV_BASIS G_GUINT64_CONSTANT(0xCBF29CE484222325)
#define FNV_PRIME G_GUINT64_CONSTANT(0x100000001B3)

struct DelcoreReferee {
    /* A change of settings makes a new DelcoreOp, so operations are known by their first pass. */
    GHashTable *choices;
    gboolean has_announced;
    DelcoreChoiceState announced;

    /* Of the frame under way. */
    DelcoreChoice *choice; /* NULL before its first pass */
    gint64 interval_ns, start_ns, others_ns;
    gint64 proving_ns;
    gint64 postponed_ns; /* the estimates for passes that were proven, and then run on the CPU */
    gint64 thread_start_ns;

    /* Where the last frame ended. */
    const GThread *thread;
    gint64 thread_end_ns;
};

DelcoreReferee *delcore_referee_new(void)
{
    DelcoreReferee *referee = g_new0(DelcoreReferee, 1);

    referee->choices = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                             (GDestroyNotify)delcore_choice_free);
    return referee;
}

void delcore_referee_free(DelcoreReferee *referee)
{
    g_hash_table_unref(referee->choices);
    g_free(referee);
}

void delcore_referee_begin_frame(DelcoreReferee *referee, gint64 interval_ns)
{
    referee->choice = NULL;
    referee->interval_ns = interval_ns > 0 ? interval_ns : DELCORE_DEFAULT_INTERVAL_NS;
    referee->start_ns = delcore_now_ns();
    referee->proving_ns = referee->postponed_ns = 0;
    referee->thread_start_ns = delcore_offload_get_thread_time();
    /* Elements with no queue between them wait for each other's jobs, though not for a core. */
    referee->others_ns =
        referee->thread == g_thread_self() ? referee->thread_start_ns - referee->thread_end_ns : 0;
    referee->thread = NULL;
}

static guint64 mix(guint64 fingerprint, const void *data, gsize size)
{
    for (gsize i = 0; i < size; i++)
        fingerprint = (fingerprint ^ ((const guint8 *)data)[i]) * FNV_PRIME;
    return fingerprint;
}

static guint64 fingerprint_code(const DelcorePass *pass)
{
    return ((FNV_BASIS ^ (guintptr)pass->kernel) * FNV_PRIME ^ (guintptr)pass->describe_tile) *
           FNV_PRIME;
}

static guint64 fingerprint_settings(const DelcorePass *pass)
{
    const guint64 shape = mix(fingerprint_code(pass), pass->layouts, sizeof pass->layouts);

    return mix(shape, pass->params, pass->params_size);
}

/* Frames of quite another size are judged afresh. */
static guint64 fingerprint_operation(const DelcorePass *first)
{
    DelcoreFrame frame;
    gsize size = 0;

    for (guint port = 0; port < first->n_inputs + first->n_outputs; port++)
        size += delcore_layout_place(&first->layouts[port], 1, NULL, &frame);
    return fingerprint_code(first) + g_bit_storage(size);
}

static DelcoreChoice *find_choice(DelcoreReferee *referee, guint64 operation)
{
    DelcoreChoice *choice = g_hash_table_lookup(referee->choices, &operation);

    if (!choice) {
        guint64 *key = g_new(guint64, 1);

        *key = operation;
        choice = delcore_choice_new();
        g_hash_table_insert(referee->choices, key, choice);
    }
    return choice;
}

gboolean delcore_referee_rules_out_dsp(DelcoreReferee *referee, const DelcorePass *pass)
{
    if (!referee->choice)
        referee->choice = find_choice(referee, fingerprint_operation(pass));
    return referee->choice->state != DELCORE_CHOICE_DSP && !referee->choice->is_proving;
}

gboolean delcore_referee_admit(DelcoreReferee *referee, DelcoreProof proof, gboolean *on_dsp,
                               GError **error)
{
    const guint64 code = fingerprint_code(proof.pass), settings = fingerprint_settings(proof.pass);
    DelcoreChoice *choice = referee->choice;

    if (proof.plan->tiles->len > 0 && delcore_choice_wants_proof(choice, code, settings)) {
        const gint64 start = delcore_now_ns(), thread_start = delcore_offload_get_thread_time();
        const gint64 so_far = thread_start - referee->thread_start_ns + referee->postponed_ns;
        gint64 estimate;

        proof.interval_ns = referee->interval_ns - so_far;
        if (!delcore_proof_run(&proof, &estimate, error))
            return FALSE;
        delcore_choice_add_proof(choice, code, settings, so_far + estimate, referee->interval_ns);
        referee->proving_ns += delcore_now_ns() - start;
        referee->thread_start_ns += delcore_offload_get_thread_time() - thread_start;
        if (choice->state != DELCORE_CHOICE_DSP)
            referee->postponed_ns += estimate;
    }
    *on_dsp = choice->state == DELCORE_CHOICE_DSP;
    return TRUE;
}

static double rate_of(gint64 frame_ns)
{
    return 1e9 / (double)MAX(frame_ns, 1);
}

GError *delcore_referee_end_frame(DelcoreReferee *referee, gboolean used_dsp)
{
    const DelcoreFrameTimes times = {delcore_now_ns() - referee->start_ns - referee->proving_ns,
                                     referee->others_ns, referee->interval_ns, used_dsp};
    DelcoreChoice *choice = referee->choice;

    referee->thread = g_thread_self();
    referee->thread_end_ns = delcore_offload_get_thread_time();
    if (!choice || !delcore_choice_end_frame(choice, &times) ||
        (referee->has_announced && referee->announced == choice->state))
        return NULL;
    referee->has_announced = TRUE;
    referee->announced = choice->state;
    return g_error_new(DELCORE_ERROR, DELCORE_ERROR_FAILED,
                       "it makes %.1f of %.1f frames/s%s, and the CPU %.1f; %s",
                       rate_of(choice->shared_dsp_ns), rate_of(times.interval_ns),
                       choice->shared_dsp_ns > choice->dsp_ns ? " beside other elements" : "",
                       rate_of(choice->cpu_ns),
                       choice->state == DELCORE_CHOICE_CPU ? "running on the CPU"
                                                           : "staying on the DSP");
}
