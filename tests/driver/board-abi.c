/* Compiled for 32-bit ARM, never run: the header must give the shipped driver's numbers. */
#include <linux/delcore30m.h>

#define ASSERT(condition) _Static_assert(condition, #condition)

ASSERT(sizeof(struct delcore30m_buffer) == 16);
ASSERT(sizeof(struct delcore30m_resource) == 16);
ASSERT(sizeof(struct delcore30m_job) == 152);
ASSERT(sizeof(struct delcore30m_hardware) == 12);
ASSERT(sizeof(struct delcore30m_dmachain) == 36);
ASSERT(sizeof(struct sdma_descriptor) == 32);
ASSERT(sizeof(struct elcore_caps) == 36);

ASSERT(offsetof(struct delcore30m_buffer, core_num) == 8);
ASSERT(offsetof(struct delcore30m_resource, mask) == 12);
ASSERT(offsetof(struct delcore30m_job, output) == 72);
ASSERT(offsetof(struct delcore30m_job, cores_fd) == 132);
ASSERT(offsetof(struct delcore30m_job, rc) == 144);
ASSERT(offsetof(struct delcore30m_dmachain, job) == 24);
ASSERT(offsetof(struct sdma_descriptor, ccr) == 16);
ASSERT(offsetof(struct sdma_descriptor, a_init) == 28);

ASSERT(ELCIOC_JOB_CREATE == 0xC0046501);
ASSERT(ELCIOC_JOB_ENQUEUE == 0x40046502);
ASSERT(ELCIOC_JOB_STATUS == 0xC0046503);
ASSERT(ELCIOC_JOB_CANCEL == 0xC0046504);
ASSERT(ELCIOC_BUF_ALLOC == 0x40046505);
ASSERT(ELCIOC_RESOURCE_REQUEST == 0xC0046506);
ASSERT(ELCIOC_SYS_INFO == 0x40046508);
ASSERT(ELCIOC_DMACHAIN_SETUP == 0xC0046509);
ASSERT(ELCIOC_GET_CAPS == 0x800465FF);

ASSERT(DELCORE30M_JOB_ERROR == -2 && DELCORE30M_JOB_CANCELLED == -1 && DELCORE30M_JOB_RUNNING == 2);
ASSERT(DELCORE30M_MEMORY_SYSTEM == 1 && DELCORE30M_SDMA == 1 && SDMA_CHANNEL_OUTPUT == 1);
ASSERT(SDMA_DESCRIPTOR_E1I0 == 1 && SDMA_DESCRIPTOR_E0I0 == 2 && SDMA_DESCRIPTOR_E0I1 == 3);
ASSERT(MAX_CORES == 2 && MAX_SDMA_CHANNELS == 8 && BANK_SIZE == 0x8000 && STACK_SIZE == 4096);
