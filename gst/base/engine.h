/* What every processing element holds: its back end, pools, warnings and statistics. */
#pragma once

#include "gst/base/frame.h"

GST_DEBUG_CATEGORY_EXTERN(gst_delcore_debug);

typedef enum {
    GST_DELCORE_OUTPUT_DEVICE,
    GST_DELCORE_OUTPUT_SYSTEM,
} GstDelcoreOutputMemory;

/* A member of its element, whose object lock guards it. */
typedef struct {
    GstElement *element;

    DelcoreBackend backend;
    char *device;
    guint cores, n_threads;
    guint64 timeout;
    gboolean fallback;
    GstDelcoreOutputMemory output_memory;

    DelcoreStream *stream;   /* from start to stop */
    GstAllocator *allocator; /* NULL on the CPU */
    DelcoreStats last_stats;
    guint64 own_copies, own_frames; /* made here, so that the stream has not counted them */
    guint64 preparations; /* runs that the stream has counted as frames, and that are none */
    gboolean has_reported_import, has_reported_forms;
    const char *copy_reason;
    /* While an operation runs: its inputs, then its outputs. */
    const GstDelcoreFrame *frames;
    guint n_inputs, n_frames;
    GPtrArray *stand_ins;    /* from start to stop */
    DelcoreRequest *request; /* from start to stop */
} GstDelcoreEngine;

/* Installs the shared properties as settings, for an engine at @offset in the instance. */
void gst_delcore_engine_install_properties(GObjectClass *klass, gsize offset);
/* The get_property of a class with those, and with settings of its own. */
void gst_delcore_engine_get_property(GstDelcoreEngine *engine, GValue *value, GParamSpec *pspec);
/* At the end of a stream: notifies "stats", which gst-launch-1.0 -v then prints. */
void gst_delcore_engine_announce_stats(const GstDelcoreEngine *engine);

/* These post their errors and warnings on the element's bus. */
gboolean gst_delcore_engine_start(GstDelcoreEngine *engine);
void gst_delcore_engine_stop(GstDelcoreEngine *engine);
void gst_delcore_engine_post_error(const GstDelcoreEngine *engine, const GError *error);
/* Warns that a setting has gone back to its last good value, because of @cause. */
void gst_delcore_engine_post_refusal(const GstDelcoreEngine *engine, const GError *cause);

/* Returns a reference, or NULL for system memory. */
GstAllocator *gst_delcore_engine_get_allocator(GstDelcoreEngine *engine, GstPadDirection direction);
/* The forms of caps that its output can go under; all, until it has started. Warns once if that
 * rules out the whole of @wanted, which may be NULL. */
GstDelcoreForm gst_delcore_engine_get_output_forms(GstDelcoreEngine *engine, const GstCaps *wanted);
/* An element that passes its input on gives the alignment and padding that downstream asks for;
 * any other gives NULL. */
gboolean gst_delcore_engine_propose_allocation(GstDelcoreEngine *engine,
                                               const GstAllocationParams *params, GstQuery *query);
/* Call on the finished answer, to spare a software decoder a copy. */
void gst_delcore_engine_suit_upstream(GstDelcoreEngine *engine, GstPad *sink, GstQuery *query);
gboolean gst_delcore_engine_decide_allocation(GstDelcoreEngine *engine, GstQuery *query);

typedef struct {
    GstBuffer *buffer;
    const GstDelcoreMedia *media;
} GstDelcoreOperand;

/* @output's buffer may be NULL, or also an input if @op works in place. */
GstFlowReturn gst_delcore_engine_run(GstDelcoreEngine *engine, DelcoreOp *op,
                                     const GstDelcoreOperand *inputs, guint n_inputs,
                                     GstDelcoreOperand output);
/* The same with several outputs. */
GstFlowReturn gst_delcore_engine_run_all(GstDelcoreEngine *engine, DelcoreOp *op,
                                         const GstDelcoreOperand *inputs, guint n_inputs,
                                         const GstDelcoreOperand *outputs, guint n_outputs);
/* Without an operation, where gst_delcore_can_stand_in() allows it. */
GstFlowReturn gst_delcore_engine_repack(GstDelcoreEngine *engine, GstDelcoreOperand input,
                                        GstDelcoreOperand output);
/* For a step that only gets an input ready, and so is not counted as a frame. */
GstFlowReturn gst_delcore_engine_prepare(GstDelcoreEngine *engine, DelcoreOp *op,
                                         const GstDelcoreOperand *inputs, guint n_inputs,
                                         GstDelcoreOperand output);

/* Whether each pass of a job would have to copy the picture @input. */
gboolean gst_delcore_engine_would_copy(GstDelcoreEngine *engine, GstDelcoreOperand input);
/* Copies that picture to @target, and counts it. FALSE leaves a bad buffer to the next run. */
gboolean gst_delcore_engine_copy(GstDelcoreEngine *engine, GstDelcoreOperand input,
                                 GstBuffer *target);
