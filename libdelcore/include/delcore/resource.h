/* Cores and SDMA channels, and the firmware that cores run. */
#ifndef DELCORE_RESOURCE_H
#define DELCORE_RESOURCE_H

#include <delcore/device.h>

G_BEGIN_DECLS

/** The sole use of some cores, or of some channels. */
typedef struct DelcoreResource DelcoreResource;

/** Takes the @count lowest free cores, or fails with DELCORE_ERROR_BUSY. */
DELCORE_API DelcoreResource *delcore_resource_request_cores(DelcoreDevice *device, guint count,
                                                            GError **error);

/** Takes the @count lowest free SDMA channels, or fails with DELCORE_ERROR_BUSY. */
DELCORE_API DelcoreResource *delcore_resource_request_channels(DelcoreDevice *device, guint count,
                                                               GError **error);

/** Returns a bit for each core or channel. */
DELCORE_API guint32 delcore_resource_get_mask(const DelcoreResource *resource);

/**
 * Gives the resource back. A job that is running on its cores is cancelled, and none of their
 * jobs can be enqueued again. Busy channels are killed. Accepts NULL.
 */
DELCORE_API void delcore_resource_free(DelcoreResource *resource);

/** An image for a core's PRAM: DSP machine code, or an emulator image. */
typedef struct DelcoreFirmware DelcoreFirmware;

/**
 * Returns the image of the built-in kernel @name. For DSP that is NAME.fw.bin in
 * $DELCORE_FIRMWARE_DIR or else the installed folder; DELCORE_ERROR_FIRMWARE if it is missing.
 */
DELCORE_API DelcoreFirmware *delcore_firmware_find(DelcoreDevice *device, const char *name,
                                                   GError **error);

/** Reads an image of at most 32 KiB. */
DELCORE_API DelcoreFirmware *delcore_firmware_new_from_file(const char *path, GError **error);

/** Frees @firmware; the cores keep what they have loaded. Accepts NULL. */
DELCORE_API void delcore_firmware_free(DelcoreFirmware *firmware);

/** Loads each of the idle @cores. An image for the other kind of device is refused. */
DELCORE_API gboolean delcore_resource_load_firmware(DelcoreResource *cores,
                                                    const DelcoreFirmware *firmware,
                                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreResource, delcore_resource_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreFirmware, delcore_firmware_free)

G_END_DECLS

#endif
