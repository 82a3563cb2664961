/* The binary interface of the delcore30m driver, /dev/elcore0: `pkg-config delcore-uapi`. */
#ifndef _LINUX_DELCORE30M_H
#define _LINUX_DELCORE30M_H

#include <linux/ioctl.h>
#include <linux/types.h>
#include <stddef.h>

#define MAX_CORES 2
#define MAX_SDMA_CHANNELS 8
#define MAX_INPUTS 15
#define MAX_OUTPUTS 15
#define BANK_SIZE 0x8000
#define STACK_SIZE 4096

#define ELCORE30M_CORE_0 1
#define ELCORE30M_CORE_1 2
#define ELCORE30M_CORE_ALL 3

/** A flag of delcore30m_job: collect the program's profile tags. */
#define DELCORE30M_PROFILE (1 << 0)

enum delcore30m_memory_type {
    DELCORE30M_MEMORY_XYRAM,
    DELCORE30M_MEMORY_SYSTEM,
};

/** ELCIOC_BUF_ALLOC sets @fd, a dma-buf, and rounds @size up to 4096. */
struct delcore30m_buffer {
    int fd;
    enum delcore30m_memory_type type;
    int core_num; /**< whose XYRAM */
    size_t size;
};

enum delcore30m_resource_type {
    DELCORE30M_CORE,
    DELCORE30M_SDMA,
};

/** ELCIOC_RESOURCE_REQUEST grants @num cores or channels, and sets @fd and @mask. */
struct delcore30m_resource {
    int fd;
    enum delcore30m_resource_type type;
    unsigned int num;
    unsigned long mask;
};

enum delcore30m_job_status {
    DELCORE30M_JOB_IDLE,
    DELCORE30M_JOB_ENQUEUED,
    DELCORE30M_JOB_RUNNING,
};

enum delcore30m_job_rc {
    DELCORE30M_JOB_ERROR = -2,
    DELCORE30M_JOB_CANCELLED = -1,
    DELCORE30M_JOB_SUCCESS = 0,
};

/** ELCIOC_JOB_CREATE sets @fd, by which the other job calls know it. Zero @rc first. */
struct delcore30m_job {
    int fd;
    unsigned int inum;
    unsigned int onum;
    int input[MAX_INPUTS];
    int output[MAX_OUTPUTS];
    int cores_fd;
    int sdmas_fd; /**< unused */
    enum delcore30m_job_status status;
    enum delcore30m_job_rc rc;
    __u32 flags;
};

/** The answer to ELCIOC_SYS_INFO. */
struct delcore30m_hardware {
    int ncores;
    size_t xyram_size; /**< of both cores, with their stacks */
    size_t core_pram_size;
};

/** E1: waits for an event, and takes the other internal buffer. I1: ends with an interrupt. */
enum sdma_descriptor_type {
    SDMA_DESCRIPTOR_E1I1,
    SDMA_DESCRIPTOR_E1I0,
    SDMA_DESCRIPTOR_E0I0,
    SDMA_DESCRIPTOR_E0I1,
};

/** One rectangle to move. Its rows are packed in XYRAM. */
struct sdma_descriptor {
    __u32 a0e;     /**< offset in the external buffer */
    __u32 a0i;     /**< offset in the internal buffer, a multiple of 4 */
    __u32 astride; /**< bytes from row to row in the external buffer, at least @asize */
    __u32 bcnt;    /**< rows, 1 to 256 */
    __u32 ccr;     /**< the PL330's CCR: increments, beats of 4 or 8 bytes, endian swap */
    __u32 asize;   /**< bytes in a row, whole beats */
    enum sdma_descriptor_type type;
    __u32 a_init; /**< offset of the next descriptor from the buffer's start; 0 ends the chain */
};

enum sdma_channel_type {
    SDMA_CHANNEL_INPUT,
    SDMA_CHANNEL_OUTPUT,
};

struct sdma_channel {
    enum sdma_channel_type type;
    unsigned int num;
};

/** For ELCIOC_DMACHAIN_SETUP. The five buffers must be arguments of @job, by the same numbers. */
struct delcore30m_dmachain {
    int codebuf; /**< receives the channel's program: 60 bytes a descriptor */
    int core;
    int external;
    int internal[2];
    int chain; /**< holds the descriptors */
    int job;
    struct sdma_channel channel;
};

/** The answer to ELCIOC_GET_CAPS, which older drivers lack. */
struct elcore_caps {
    char drvname[32];
    __u32 hw_id;
};

/* The driver encodes the size of a pointer, not of the structure. */
#define ELCIOC_MAGIC 'e'
#define ELCIOC_JOB_CREATE _IOWR(ELCIOC_MAGIC, 1, struct delcore30m_job *)
#define ELCIOC_JOB_ENQUEUE _IOW(ELCIOC_MAGIC, 2, struct delcore30m_job *)
#define ELCIOC_JOB_STATUS _IOWR(ELCIOC_MAGIC, 3, struct delcore30m_job *)
#define ELCIOC_JOB_CANCEL _IOWR(ELCIOC_MAGIC, 4, struct delcore30m_job *)
#define ELCIOC_BUF_ALLOC _IOW(ELCIOC_MAGIC, 5, struct delcore30m_buffer *)
#define ELCIOC_RESOURCE_REQUEST _IOWR(ELCIOC_MAGIC, 6, struct delcore30m_resource *)
#define ELCIOC_SYS_INFO _IOW(ELCIOC_MAGIC, 8, struct delcore30m_hardware *)
#define ELCIOC_DMACHAIN_SETUP _IOWR(ELCIOC_MAGIC, 9, struct delcore30m_dmachain *)
#define ELCIOC_GET_CAPS _IOR(ELCIOC_MAGIC, 255, struct elcore_caps *)

#endif
