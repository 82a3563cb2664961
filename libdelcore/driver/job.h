/* Jobs, and the queue that hands them to the cores. */
#pragma once

#include "libdelcore/driver/memory.h"
#include "libdelcore/driver/profile.h"
#include "libdelcore/driver/resource.h"

#define MAX_ARGUMENTS (MAX_INPUTS + MAX_OUTPUTS)

/* The program has one end of a socket pair, in which a byte waits while the job is idle. */
typedef struct {
    Object object;
    Resource *cores;
    guint n_inputs, n_arguments;
    int fds[MAX_ARGUMENTS];
    Memory *memories[MAX_ARGUMENTS];
    void *arguments[MAX_ARGUMENTS];
    Profile *profiles[MAX_CORES];

    enum delcore30m_job_status status;
    enum delcore30m_job_rc rc;
    /* Of the run under way, or else the last. */
    guint serial;
    guint32 running_cores;
    gboolean cancelled, injected_error, injected_hang, injected_wrong;
    char *failure;
} Job;

extern const ObjectClass delcore_job_class;

int delcore_job_handle_create(struct delcore30m_job *request);
int delcore_job_handle_enqueue(const struct delcore30m_job *request);
int delcore_job_handle_status(struct delcore30m_job *request);
int delcore_job_handle_cancel(const struct delcore30m_job *request);

/* What poll reports, before the caller's mask. */
short delcore_job_get_events(const Job *job);

/* A core has stopped: by itself or as told if @failure is NULL, else for that reason. */
void delcore_job_notice_stop(Job *job, guint core, const char *failure);
/* In the child of a fork, where the runs under way have no threads. */
void delcore_job_forget_runs(void);
