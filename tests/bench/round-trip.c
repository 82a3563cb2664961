/* What an all but empty job costs on the emulator, beside waking a thread and being woken by it. */
#include <delcore/delcore.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 15
#define TRIPS 1000
#define TARGET_US 100.0
#define TARGET_RATIO 3.0

static sem_t there, back;

static gpointer echo(G_GNUC_UNUSED gpointer unused)
{
    for (guint i = 0; i < ROUNDS * TRIPS; i++) {
        sem_wait(&there);
        sem_post(&back);
    }
    return NULL;
}

static void check(gboolean succeeded, GError *const *error)
{
    if (succeeded)
        return;
    fprintf(stderr, "round-trip: %s\n", (*error)->message);
    exit(1);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreDevice) device = delcore_device_open(DELCORE_BACKEND_EMULATOR, NULL, &error);
    check(device != NULL, &error);
    g_autoptr(DelcoreResource) core = delcore_resource_request_cores(device, 1, &error);
    check(core != NULL, &error);
    g_autoptr(DelcoreFirmware) sum = delcore_firmware_find(device, "sum", &error);
    check(sum && delcore_resource_load_firmware(core, sum, &error), &error);
    g_autoptr(DelcoreBuffer) words = delcore_buffer_new(device, DELCORE_MEMORY_XYRAM, 0, 8, &error);
    check(words != NULL, &error);
    g_autoptr(DelcoreJob) job = delcore_job_new(core, NULL, &words, 1, &words, 1, 0, &error);
    check(job != NULL, &error);

    double job_times[ROUNDS], semaphore_times[ROUNDS];

    sem_init(&there, 0, 0);
    sem_init(&back, 0, 0);

    GThread *thread = g_thread_new("echo", echo, NULL);

    for (guint round = 0; round < ROUNDS; round++) {
        gint64 start = g_get_monotonic_time();

        for (guint i = 0; i < TRIPS; i++)
            check(delcore_job_enqueue(job, &error) && delcore_job_wait(job, -1, &error), &error);

        gint64 middle = g_get_monotonic_time();

        for (guint i = 0; i < TRIPS; i++) {
            sem_post(&there);
            sem_wait(&back);
        }
        job_times[round] = (double)(middle - start) / TRIPS;
        semaphore_times[round] = (double)(g_get_monotonic_time() - middle) / TRIPS;
    }
    g_thread_join(thread);

    double job_us = median(job_times), semaphore_us = median(semaphore_times);
    gboolean met = job_us < TARGET_US || job_us < TARGET_RATIO * semaphore_us;

    printf("Round trip of a job on the emulator: %.1f us, %.1f times that of two semaphores "
           "(%.1f us). Target, under %.0f us or %.0f times: %s\n",
           job_us, job_us / semaphore_us, semaphore_us, TARGET_US, TARGET_RATIO,
           met ? "met" : "MISSED");
    return met ? 0 : 1;
}
