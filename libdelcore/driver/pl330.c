#include "libdelcore/driver/pl330.h"

#include "libdelcore/driver/copy.h"
#include "libdelcore/driver/log.h"

#include <errno.h>
#include <string.h>

typedef struct {
    guint8 opcode, byte;
    guint8 length;
    guint32 value;
} Instruction;

/* A loop that moves @bytes in order and then skips ahead. */
typedef struct {
    guint64 bytes, source_gap, destination_gap;
    guint32 ccr, end;
} RowLoop;

/* 0 for what is not an instruction. */
static const guint8 lengths[256] = {
    [PL330_END] = 1,      [PL330_KILL] = 1,     [PL330_LD] = 1,     [PL330_LDB] = 1,
    [PL330_ST] = 1,       [PL330_STB] = 1,      [PL330_RMB] = 1,    [PL330_WMB] = 1,
    [PL330_NOP] = 1,      [PL330_LP0] = 2,      [PL330_LP1] = 2,    [PL330_SEV] = 2,
    [PL330_WFE] = 2,      [PL330_LPEND0] = 2,   [PL330_LPEND1] = 2, [PL330_MOV] = 6,
    [PL330_ADDH_SAR] = 3, [PL330_ADDH_DAR] = 3,
};

static inline gboolean decode(const BusRegion *code, guint32 pc, Instruction *instruction)
{
    if (pc >= code->size)
        return FALSE;

    const guint8 *at = code->data + pc;
    guint8 opcode = at[0], length = lengths[opcode];

    if (!length || length > code->size - pc)
        return FALSE;
    *instruction = (Instruction){opcode, length > 1 ? at[1] : 0, length, 0};
    if (length == 3)
        instruction->value = at[1] | at[2] << 8;
    else if (length == 6)
        instruction->value = at[2] | at[3] << 8 | at[4] << 16 | (guint32)at[5] << 24;
    return TRUE;
}

static guint8 *translate(const Pl330 *thread, guint32 address, guint64 size, gboolean writing)
{
    for (guint i = 0; i < PL330_REGIONS; i++) {
        const BusRegion *region = &thread->regions[i];
        guint32 offset = address - region->address;

        if (offset < region->size && size <= region->size - offset &&
            (region->writable || !writing))
            return region->data + offset;
    }
    return NULL;
}

static gboolean is_plain_copy(guint32 ccr)
{
    guint32 destination = ccr >> CCR_DESTINATION_SHIFT;

    return CCR_INCREMENTS(ccr) && CCR_INCREMENTS(destination) && CCR_SWAP(ccr) == 1 &&
           CCR_BURST(ccr) == CCR_BURST(destination) && CCR_BURST(ccr) <= 256;
}

/* Recognises the body of the outer loop that starts at the program counter. */
static gboolean match_row_loop(const Pl330 *thread, RowLoop *loop)
{
    const guint8 *code = thread->code.data;
    gboolean ccr_is_set = FALSE;
    Instruction instruction;

    *loop = (RowLoop){0};
    for (guint32 pc = thread->pc; decode(&thread->code, pc, &instruction);) {
        guint32 left = thread->code.size - pc;
        gboolean may_move = ccr_is_set && !loop->source_gap && !loop->destination_gap;

        if (instruction.opcode == PL330_MOV && instruction.byte == PL330_CCR &&
            is_plain_copy(instruction.value)) {
            loop->ccr = instruction.value;
            ccr_is_set = TRUE;
        } else if (may_move && instruction.opcode == PL330_LP0 && left >= 6 &&
                   !memcmp(code + pc + 2, (guint8[]){PL330_LDB, PL330_STB, PL330_LPEND0, 2}, 4)) {
            loop->bytes += (instruction.byte + 1u) * CCR_BURST(loop->ccr);
            pc += 4;
        } else if (may_move && instruction.opcode == PL330_LDB && left >= 2 &&
                   code[pc + 1] == PL330_STB) {
            loop->bytes += CCR_BURST(loop->ccr);
            pc += 1;
        } else if (instruction.opcode == PL330_ADDH_SAR) {
            loop->source_gap += instruction.value;
        } else if (instruction.opcode == PL330_ADDH_DAR) {
            loop->destination_gap += instruction.value;
        } else {
            loop->end = pc + instruction.length;
            return instruction.opcode == PL330_LPEND1 && pc - instruction.byte == thread->pc &&
                   loop->bytes;
        }
        pc += instruction.length;
    }
    return FALSE;
}

/* Executes a whole row loop, if that is what follows. Faults are left to the stepwise machine. */
static void run_row_loop(Pl330 *thread, Pl330Mode mode)
{
    guint32 rows = thread->loop_counts[1] + 1;
    RowLoop loop;

    if (thread->fifo_used || thread->loop_counts[0] || !match_row_loop(thread, &loop))
        return;

    guint64 source_stride = loop.bytes + loop.source_gap;
    guint64 destination_stride = loop.bytes + loop.destination_gap;
    guint64 source_span = (rows - 1) * source_stride + loop.bytes;
    guint64 destination_span = (rows - 1) * destination_stride + loop.bytes;
    const guint8 *source = translate(thread, thread->registers[PL330_SAR], source_span, FALSE);
    guint8 *destination = translate(thread, thread->registers[PL330_DAR], destination_span, TRUE);

    if (!source || !destination ||
        ((guintptr)source < (guintptr)destination + destination_span &&
         (guintptr)destination < (guintptr)source + source_span))
        return;
    if (mode == PL330_POISON) {
        for (guint32 row = 0; row < rows; row++)
            memset(destination + row * destination_stride, POISON_BYTE, loop.bytes);
    } else if (mode == PL330_FAST) {
        delcore_copy_rows(
            (RowCopy){destination, source, destination_stride, source_stride, loop.bytes, rows},
            thread->bypass_cache);
        for (guint32 row = 0; thread->spoils && row < rows; row++)
            destination[row * destination_stride] ^= WRONG_BITS;
    }
    thread->registers[PL330_SAR] += rows * source_stride;
    thread->registers[PL330_DAR] += rows * destination_stride;
    thread->registers[PL330_CCR] = loop.ccr;
    thread->bytes_moved += rows * loop.bytes;
    thread->loop_counts[1] = 0;
    thread->pc = loop.end;
}

static int load_burst(Pl330 *thread)
{
    guint32 side = thread->registers[PL330_CCR], *address = &thread->registers[PL330_SAR];
    guint beat = CCR_BEAT(side), burst = CCR_BURST(side), step = CCR_INCREMENTS(side) ? beat : 0;
    const guint8 *source = translate(thread, *address, step ? burst : beat, FALSE);

    if (!source)
        return delcore_refuse(EFAULT, "SDMA channel %u reads 0x%08X, outside its buffers",
                              thread->channel, *address);
    if (burst > sizeof thread->fifo - thread->fifo_used)
        return delcore_refuse(EFAULT, "SDMA channel %u overfills its FIFO", thread->channel);
    for (guint done = 0; done < burst; done += beat, source += step, *address += step)
        memcpy(thread->fifo + thread->fifo_used + done, source, beat);
    thread->fifo_used += burst;
    return 0;
}

static int store_burst(Pl330 *thread, Pl330Mode mode)
{
    guint32 side = thread->registers[PL330_CCR] >> CCR_DESTINATION_SHIFT;
    guint32 *address = &thread->registers[PL330_DAR];
    guint beat = CCR_BEAT(side), burst = CCR_BURST(side), step = CCR_INCREMENTS(side) ? beat : 0;
    guint swap = CCR_SWAP(thread->registers[PL330_CCR]);
    guint8 *destination = translate(thread, *address, step ? burst : beat, TRUE);

    if (!destination)
        return delcore_refuse(EFAULT, "SDMA channel %u writes 0x%08X, outside its buffers",
                              thread->channel, *address);
    if (burst > thread->fifo_used || burst % swap)
        return delcore_refuse(EFAULT, "SDMA channel %u stores more than it has loaded",
                              thread->channel);
    if (thread->spoils)
        thread->fifo[0] ^= WRONG_BITS;
    for (guint done = 0; done < burst; done += beat, destination += step, *address += step)
        for (guint i = 0; i < beat && mode != PL330_DRY; i++)
            destination[i] =
                mode == PL330_POISON ? POISON_BYTE : thread->fifo[(done + i) ^ (swap - 1)];
    thread->fifo_used -= burst;
    memmove(thread->fifo, thread->fifo + burst, thread->fifo_used);
    thread->bytes_moved += burst;
    return 0;
}

static int refuse_instruction(const Pl330 *thread, guint32 pc)
{
    return delcore_refuse(EFAULT, "SDMA channel %u has no valid instruction at byte %u of its code",
                          thread->channel, pc);
}

/* Everything but waiting and ending. */
static int execute(Pl330 *thread, const Instruction *instruction, Pl330Mode mode)
{
    guint32 pc = thread->pc;
    guint loop = instruction->opcode == PL330_LP1 || instruction->opcode == PL330_LPEND1;

    thread->pc += instruction->length;
    switch (instruction->opcode) {
    case PL330_LD:
    case PL330_LDB:
        return load_burst(thread);
    case PL330_ST:
    case PL330_STB:
        return store_burst(thread, mode);
    case PL330_LP0:
    case PL330_LP1:
        thread->loop_counts[loop] = instruction->byte;
        thread->loop_starts[loop] = thread->pc;
        if (loop && mode != PL330_STEPWISE)
            run_row_loop(thread, mode);
        return 0;
    case PL330_LPEND0:
    case PL330_LPEND1:
        if (!thread->loop_counts[loop])
            return 0;
        /* Any other jump could make a program that never ends. */
        if (pc - instruction->byte != thread->loop_starts[loop])
            return refuse_instruction(thread, pc);
        thread->loop_counts[loop]--;
        thread->pc = thread->loop_starts[loop];
        return 0;
    case PL330_SEV:
        thread->interrupted = TRUE;
        return instruction->byte == thread->channel << 3 ? 0 : refuse_instruction(thread, pc);
    case PL330_ADDH_SAR:
        thread->registers[PL330_SAR] += instruction->value;
        return 0;
    case PL330_ADDH_DAR:
        thread->registers[PL330_DAR] += instruction->value;
        return 0;
    case PL330_MOV:
        if (instruction->byte > PL330_DAR)
            return refuse_instruction(thread, pc);
        thread->registers[instruction->byte] = instruction->value;
        return 0;
    case PL330_WFE:
        return instruction->byte == (PL330_FIRST_EVENT + thread->channel) << 3
                   ? 0
                   : refuse_instruction(thread, pc);
    default:
        return 0;
    }
}

Pl330Outcome delcore_pl330_run(Pl330 *thread, gboolean has_event, Pl330Mode mode)
{
    Instruction instruction;

    while (decode(&thread->code, thread->pc, &instruction)) {
        if (instruction.opcode == PL330_END || instruction.opcode == PL330_KILL)
            return PL330_ENDED;
        if (instruction.opcode == PL330_WFE) {
            if (!has_event)
                return PL330_WAITING;
            has_event = FALSE;
        }
        if (execute(thread, &instruction, mode) < 0)
            return PL330_FAULTED;
    }
    refuse_instruction(thread, thread->pc);
    return PL330_FAULTED;
}
