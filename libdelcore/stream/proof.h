/* Tries a few tiles of a pass on the DSP, and holds their bytes against the CPU's. */
#pragma once

#include "libdelcore/stream/offload.h"
#include "libdelcore/stream/workers.h"

typedef struct {
    DelcoreOffload *offload;
    DelcoreWorkers *workers;
    const DelcorePass *pass;
    const DelcorePlan *plan; /* for the DSP, with at least one tile */
    const DelcoreFrame *const *frames;
    gint64 interval_ns; /* a pass that seems to take longer is timed with more care */
} DelcoreProof;

/* Sets *@dsp_ns to what the whole pass would take there. Bytes that differ are
 * DELCORE_ERROR_FIRMWARE. The tiles are left as the CPU makes them, and the pass is still to run.
 */
gboolean delcore_proof_run(const DelcoreProof *proof, gint64 *dsp_ns, GError **error);
