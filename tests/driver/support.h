/* Drives the emulator by its system calls, and checks after each case that nothing is left. */
#pragma once

#include "libdelcore/driver/driver.h"
#include "tests/driver/kernels.h"

#include <errno.h>
#include <linux/delcore30m.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XYRAM DELCORE30M_MEMORY_XYRAM
#define SYSTEM DELCORE30M_MEMORY_SYSTEM
#define PAGE ((gsize)4096)
/* Both addresses increment. */
#define CCR_4 (5u | 5u << 14)
#define CCR_8 (7u | 7u << 14)

#define assert_contains(text, part)                                                                \
    G_STMT_START                                                                                   \
    {                                                                                              \
        const char *whole = (text);                                                                \
        if (!whole || !strstr(whole, part))                                                        \
            g_error("%s: \"%s\" lacks \"%s\"", G_STRLOC, whole, part);                             \
    }                                                                                              \
    G_STMT_END

#define assert_call(request, argument, code) g_assert_cmpint(call(request, argument), ==, code)

#define STEPS(...) ((const Step[MAX_STEPS]){__VA_ARGS__})

/* Open during a case. */
extern int device_fd;

void add_case(const char *path, void (*run)(void));
void add_memory_cases(void);
void add_resource_cases(void);
void add_job_cases(void);
void add_chain_cases(void);
void add_register_cases(void);
void add_option_cases(void);
void add_engine_cases(void);
void add_random_cases(void);
void add_device_cases(void);

/* Opens the device again with DELCORE_EMULATOR set so. */
void use_options(const char *options);
/* An ioctl on the device; 0 or its errno. */
int call(unsigned long request, void *argument);

/* Has @fd closed at the end of the case, unless release() does it sooner. */
int keep(int fd);
void release(int fd);

typedef struct {
    int fd;
    gsize size;
    union {
        guint8 *bytes;
        guint32 *words;
        Script *scripts;
        struct sdma_descriptor *descriptors;
    };
} Buffer;

Buffer new_buffer(enum delcore30m_memory_type type, int core, gsize size);
void free_buffer(Buffer buffer);
int new_memfd(gsize size);
struct delcore30m_resource new_resource(enum delcore30m_resource_type type, guint count);

/* Takes @image. */
void load_image(struct delcore30m_resource cores, GBytes *image);
/* @kernel is built in, or else one of kernels.h. */
GBytes *new_image(const char *kernel);
struct delcore30m_resource new_cores(guint count, const char *kernel);

/* A job whose arguments are all inputs. */
struct delcore30m_job new_job(int cores_fd, const int *fds, guint count, guint32 flags);
short poll_one(int fd, short events, int timeout_ms);
enum delcore30m_job_status get_status(int job_fd);
void enqueue(int job_fd);
enum delcore30m_job_rc wait_for(int job_fd);
enum delcore30m_job_rc run_job(int job_fd);
void assert_job_fails(int job_fd, const char *reason);

/* A job of run_script with only its scripts. */
typedef struct {
    int fd;
    Script *scripts;
} Scripted;

Scripted new_scripted(int cores_fd, guint32 flags, const Step *steps);
void set_steps(Script *script, const Step *steps);
void wait_until_held(Script *script);
void let_go(Script *script);

/* A job of run_script on one core with all that chains need, and two channels. */
typedef struct {
    struct delcore30m_resource cores, channels;
    Buffer script, external, tiles[2], chain, code[2];
    int job_fd;
    /* Of the first channel for input, of the second for output. */
    struct delcore30m_dmachain requests[2];
} Bench;

/* Its arguments, for STEP_PEEK. */
enum {
    BENCH_EXTERNAL = 1,
    BENCH_TILE_0,
};

/* The external buffer holds pattern_byte(); the tiles have two pages each, and are zeroed. */
Bench new_bench(gsize external_size);
guint8 pattern_byte(gsize offset);
/* Links @descriptors in order and sets them up; 0 or the errno. */
int set_up(Bench *bench, enum sdma_channel_type type, const struct sdma_descriptor *descriptors,
           guint count);
/* Runs @steps after clearing the interrupts of the bench's channels. */
void program_bench(Bench *bench, const Step *steps);
