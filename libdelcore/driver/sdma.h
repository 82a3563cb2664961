/* The eight SDMA channels. Each has its own lock, so the cores move data side by side. */
#pragma once

#include "libdelcore/driver/job.h"

/* With the driver's lock held. */

int delcore_sdma_setup(const struct delcore30m_dmachain *request);
/* Stops a channel. Its bit of INTMIS stays. */
void delcore_sdma_kill(guint channel);
/* Cuts the channels that @job set up off from its memory. They stay busy. */
void delcore_sdma_forget_job(const Job *job);

/* For the cores, without the driver's lock. */

/* Starts a transfer, which moves nothing until delcore_sdma_finish(). @own_channels has the
 * sending core's. */
int delcore_sdma_send_event(guint channel, guint32 own_channels, const Options *options);
/* Completes the transfer of @channel, if there is one. */
int delcore_sdma_finish(guint channel);
/* The mask of the channels with a transfer to finish. */
guint32 delcore_sdma_get_in_flight(void);
/* The one in the non-empty @mask whose transfer was started first. */
guint delcore_sdma_find_oldest(guint32 mask);
guint32 delcore_sdma_get_interrupts(void);
void delcore_sdma_clear_interrupts(guint32 mask);
