/* A plugin for qemu-user that counts the guest's instructions, generated code included. */
#include "counter.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* From version 1 of QEMU's interface, whose header Debian does not ship. */
typedef uint64_t PluginId;
typedef struct TranslationBlock TranslationBlock;
typedef void OnTranslation(PluginId id, TranslationBlock *block);
typedef void OnExecution(unsigned cpu, void *data);
typedef void OnSystemCall(PluginId id, unsigned cpu, int64_t number, uint64_t first,
                          uint64_t second);
enum {
    READS_NO_REGISTERS
};

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId id, OnTranslation *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(TranslationBlock *block, OnExecution *callback, int flags,
                                          void *data);
void qemu_plugin_register_vcpu_syscall_cb(PluginId id, OnSystemCall *callback);
size_t qemu_plugin_tb_n_insns(const TranslationBlock *block);
int qemu_plugin_install(PluginId id, const void *info, int argc, char **argv);

const int qemu_plugin_version = 1;

#define UNUSED __attribute__((unused))

static _Atomic uint64_t total;

static void add_block(UNUSED unsigned cpu, void *length)
{
    atomic_fetch_add_explicit(&total, (uintptr_t)length, memory_order_relaxed);
}

static void watch_block(UNUSED PluginId id, TranslationBlock *block)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the length is the callback's only data */
    void *length = (void *)(uintptr_t)qemu_plugin_tb_n_insns(block);

    qemu_plugin_register_vcpu_tb_exec_cb(block, add_block, READS_NO_REGISTERS, length);
}

static void answer_request(UNUSED PluginId id, UNUSED unsigned cpu, UNUSED int64_t number,
                           uint64_t first, uint64_t descriptor)
{
    const uint64_t count = total;

    if (first == COUNTER_REQUEST && write((int)descriptor, &count, sizeof count) != sizeof count)
        abort();
}

int qemu_plugin_install(PluginId id, UNUSED const void *info, UNUSED int argc, UNUSED char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, watch_block);
    qemu_plugin_register_vcpu_syscall_cb(id, answer_request);
    return 0;
}
