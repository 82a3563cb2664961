/* Errors, and the mark on exported symbols. */
#ifndef DELCORE_ERROR_H
#define DELCORE_ERROR_H

#include <glib.h>

G_BEGIN_DECLS

#define DELCORE_API __attribute__((visibility("default")))

/** The domain of every GError that the library sets. */
#define DELCORE_ERROR (delcore_error_quark())

/** The codes of DELCORE_ERROR. */
typedef enum {
    DELCORE_ERROR_FAILED,    /**< none of the below; the message has the cause */
    DELCORE_ERROR_INVALID,   /**< a bad argument, setting or input */
    DELCORE_ERROR_NO_DEVICE, /**< the device cannot be opened */
    DELCORE_ERROR_NO_MEMORY, /**< XYRAM or contiguous memory has run out */
    DELCORE_ERROR_BUSY,      /**< someone else has the core or channel */
    DELCORE_ERROR_FIRMWARE,  /**< an image is missing, damaged or for another machine */
    DELCORE_ERROR_IMPORT,    /**< the device cannot use this memory */
    DELCORE_ERROR_JOB,       /**< a job ended with an error */
    DELCORE_ERROR_CANCELLED, /**< a job was cancelled */
    DELCORE_ERROR_TIMEOUT,   /**< a job did not end in time */
} DelcoreError;

/** Returns the quark behind DELCORE_ERROR. */
DELCORE_API GQuark delcore_error_quark(void);

G_END_DECLS

#endif
