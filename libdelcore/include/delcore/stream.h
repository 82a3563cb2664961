/* Running operations on frames, on any back end. */
#ifndef DELCORE_STREAM_H
#define DELCORE_STREAM_H

#include <delcore/buffer.h>
#include <delcore/tile.h>

G_BEGIN_DECLS

/** Where one plane of a frame lies. */
typedef struct {
    guint8 *data; /**< in plain memory: the first byte */
    gsize size;   /**< the bytes that may be used; in a buffer, 0 means all the rest */
    gsize offset; /**< in a buffer: of the first byte */
    gint32 stride;
} DelcorePlane;

/**
 * A picture or a run of audio. Jobs use it where it lies if it is in a buffer, with offsets and
 * strides that are multiples of 4. Anything else is copied, and counted.
 */
typedef struct {
    DelcoreBuffer *buffer; /**< holds every plane, or NULL for plain memory */
    DelcorePlane planes[DELCORE_MAX_PLANES];
} DelcoreFrame;

/** Something to do to frames. It serves one stream, and one thread at a time. */
typedef struct DelcoreOp DelcoreOp;

/** Makes @op forget earlier frames. */
DELCORE_API void delcore_op_reset(DelcoreOp *op);

/** Frees @op, which may be NULL. */
DELCORE_API void delcore_op_free(DelcoreOp *op);

/** The frames for one run of an operation. It can be cleared, and used for the next. */
typedef struct DelcoreRequest DelcoreRequest;

/** Makes a request without frames. */
DELCORE_API DelcoreRequest *delcore_request_new(void);

/** Frees @request, which may be NULL. */
DELCORE_API void delcore_request_free(DelcoreRequest *request);

/** Takes all frames out of @request. */
DELCORE_API void delcore_request_clear(DelcoreRequest *request);

/** Adds the next input. @frame is copied; its memory must last until the run has ended. */
DELCORE_API void delcore_request_add_input(DelcoreRequest *request, const DelcoreFrame *frame);

/** Adds the next output likewise. NULL leaves it out of this run, if the operation allows that. */
DELCORE_API void delcore_request_add_output(DelcoreRequest *request, const DelcoreFrame *frame);

/** How a stream runs. All zeroes give the defaults. */
typedef struct {
    DelcoreBackend backend;
    const char *device;    /**< NULL: /dev/elcore0 */
    guint cores;           /**< 0: all that are free */
    guint threads;         /**< of the cpu back end; 0: one for each processor */
    guint timeout_ms;      /**< for a job; 0: two seconds */
    gboolean no_fallback;  /**< a failed job is an error, and is not redone on the CPU */
    gint32 max_tile_width; /**< 0: the planner's choice. The result never depends on it */
    gint32 max_tile_height;
    gpointer reserved[4];
} DelcoreStreamConfig;

/** What a stream has done so far. */
typedef struct {
    DelcoreBackend backend; /**< the one in use */
    guint64 frames;
    guint64 jobs;      /**< on the DSP or the emulator */
    guint64 dma_bytes; /**< moved by SDMA, both ways */
    guint64 copies;    /**< of frames that jobs could not use where they lay */
    guint64 fallbacks; /**< frames meant for the DSP that the CPU made */
    guint64 job_time_ns;
    guint64 reserved[4];
} DelcoreStats;

/** The kinds of DelcoreEvent. */
typedef enum {
    DELCORE_EVENT_JOB,  /**< a job has ended on a core */
    DELCORE_EVENT_CPU,  /**< the CPU has run a kernel over a frame */
    DELCORE_EVENT_COPY, /**< a frame has been copied to or from the device */
} DelcoreEventKind;

/** One piece of a stream's work. Times are CLOCK_MONOTONIC. */
typedef struct {
    DelcoreEventKind kind;
    const char *what; /**< the kernel's name, or the reason for a copy */
    gint64 asked_ns;  /**< when it began to wait for a core */
    gint64 start_ns;
    gint64 end_ns;
    guint64 bytes;
    guint core;
    guint n_channels;
    guint channels[DELCORE_MAX_PORTS];
    guint64 channel_bytes[DELCORE_MAX_PORTS];
    const DelcoreFrame *frame; /**< of a copy: the one that jobs could not use */
} DelcoreEvent;

/** Called on the thread that runs the stream. */
typedef void (*DelcoreObserver)(const DelcoreEvent *event, gpointer data);

/** A share of the DSP's cores, or a set of CPU threads. One thread at a time may run it. */
typedef struct DelcoreStream DelcoreStream;

/** Opens a stream; @config may be NULL. The cores go back when a process's last stream is freed. */
DELCORE_API DelcoreStream *delcore_stream_new(const DelcoreStreamConfig *config, GError **error);

/** Frees @stream, which may be NULL. */
DELCORE_API void delcore_stream_free(DelcoreStream *stream);

/** Returns the device to allocate frames on, or NULL if the stream runs only on the CPU. */
DELCORE_API DelcoreDevice *delcore_stream_get_device(const DelcoreStream *stream);

/**
 * Tells @stream the time from one frame to the next; 0, as at first, stands for 30 frames a second.
 * On a board, the back end AUTO keeps the DSP while it holds that rate.
 */
DELCORE_API void delcore_stream_set_frame_interval(DelcoreStream *stream, guint64 nanoseconds);

/** Runs @op on the inputs of @request, and returns when all of its outputs are complete. */
DELCORE_API gboolean delcore_stream_run_request(DelcoreStream *stream, DelcoreOp *op,
                                                const DelcoreRequest *request, GError **error);

/** The same, for an operation with one output. */
DELCORE_API gboolean delcore_stream_run(DelcoreStream *stream, DelcoreOp *op,
                                        const DelcoreFrame *inputs, guint n_inputs,
                                        const DelcoreFrame *output, GError **error);

/** Returns why the stream has fallen back to the CPU since the last call, or NULL. Free it. */
DELCORE_API GError *delcore_stream_take_warning(DelcoreStream *stream);

/** Fills @stats. Any thread may call this. */
DELCORE_API void delcore_stream_get_stats(DelcoreStream *stream, DelcoreStats *stats);

/** Has @observer, which may be NULL, told of each job and copy. */
DELCORE_API void delcore_stream_set_observer(DelcoreStream *stream, DelcoreObserver observer,
                                             gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreOp, delcore_op_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreRequest, delcore_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreStream, delcore_stream_free)

G_END_DECLS

#endif
