/* `auto` on a board: has each operation of a stream proven and timed, and says where it runs. */
#pragma once

#include "libdelcore/stream/proof.h"

typedef struct DelcoreReferee DelcoreReferee;

DelcoreReferee *delcore_referee_new(void);
void delcore_referee_free(DelcoreReferee *referee);

void delcore_referee_begin_frame(DelcoreReferee *referee, gint64 interval_ns);

/* Whether the DSP is out of the question for @pass, so that it need not be planned for. */
gboolean delcore_referee_rules_out_dsp(DelcoreReferee *referee, const DelcorePass *pass);

/* Next, if it is not: proves the pass if that is due, and sets *@on_dsp. Fills in the interval. */
gboolean delcore_referee_admit(DelcoreReferee *referee, DelcoreProof proof, gboolean *on_dsp,
                               GError **error);

/* For a frame that no failure has delayed. Returns what the user should be told, or NULL. */
GError *delcore_referee_end_frame(DelcoreReferee *referee, gboolean used_dsp);
