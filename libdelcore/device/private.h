/* What the rest of the library may ask of the device layer beyond the public API. */
#pragma once

#include <delcore/job.h>

gboolean delcore_backend_from_name(const char *name, DelcoreBackend *backend);
/* What auto means where DELCORE_BACKEND does not say. */
DelcoreBackend delcore_backend_for_this_machine(void);

/* Whether a job's length must be watched: on dsp, and on the emulator under slow=N. */
gboolean delcore_device_may_be_slow(const DelcoreDevice *device);
/* Whether the emulator is behind it: also true of dsp under `delcore emulate`. */
gboolean delcore_device_is_emulated(const DelcoreDevice *device);

/* The index of a job that has ended, well or not; -1 if none has in time. At most one a core. */
gint delcore_job_wait_for_any(DelcoreJob *const *jobs, guint count, gint timeout_ms);

/* Called once, with no lock held, when the last reference goes, before the descriptor is closed. */
void delcore_buffer_set_death_notify(DelcoreBuffer *buffer, void (*notify)(DelcoreBuffer *buffer));

/* Takes @image, such as one from libdelcore/driver/image.h. @name is for messages. */
DelcoreFirmware *delcore_firmware_new_take(GBytes *image, const char *name);
/* Where dsp looks for the images of built-in kernels. */
const char *delcore_firmware_get_folder(void);
