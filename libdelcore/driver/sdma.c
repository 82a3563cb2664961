#include "libdelcore/driver/sdma.h"

#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/log.h"
#include "libdelcore/driver/pl330.h"
#include "libdelcore/hardware/chain.h"

#include <errno.h>
#include <stdatomic.h>

/* One transfer under way, and one event latched behind it. */
#define MAX_EVENTS 2
/* A pool of such frames outgrows the host's caches. */
#define LARGE_FRAME_SIZE (1u << 20)

typedef enum {
    CHANNEL_STOPPED,
    CHANNEL_RUNNING,
    /* Past its last interrupt but not its DMAEND, for the length of one more set-up. */
    CHANNEL_ENDING,
    CHANNEL_FAULTED,
} ChannelState;

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    ChannelState state;
    enum sdma_channel_type type;
    gboolean strict;
    /* Whose memory @thread points into; NULL once that job is gone. */
    const Job *job;
    guint events;
    atomic_uint ticket;
    _Atomic guint64 bytes_moved;
    Pl330 thread;
} Channel;

typedef enum {
    ROLE_EXTERNAL,
    ROLE_INTERNAL_0,
    ROLE_INTERNAL_1,
    ROLE_CODE,
    ROLE_CHAIN,
} Role;

#define ROLES 5

/* A channel sees only its own buffers, so system memory gets its bus address from its role. */
static const struct {
    const char *name;
    guint32 address, limit;
} roles[ROLES] = {
    {"external", 0x40000000, 0x80000000},    {"internal[0]", 0xC0000000, 0x10000000},
    {"internal[1]", 0xD0000000, 0x10000000}, {"codebuf", 0xE0000000, 0x10000000},
    {"chain", 0xF0000000, 0x10000000},
};

static Channel channels[MAX_SDMA_CHANNELS] = {
    [0 ... MAX_SDMA_CHANNELS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER},
};
static atomic_uint interrupts;
/* Input channels in the low byte, output channels in the next. */
static atomic_uint in_flight;
static atomic_uint next_ticket;

static void drop_events(guint number)
{
    channels[number].events = 0;
    in_flight &= ~(0x101u << number);
}

/* With the channel's lock held. */
static int advance(guint number, gboolean has_event)
{
    Channel *channel = &channels[number];
    Pl330Outcome outcome = delcore_pl330_run(&channel->thread, has_event, PL330_FAST);

    channel->bytes_moved += channel->thread.bytes_moved;
    channel->thread.bytes_moved = 0;
    channel->events -= has_event;
    if (outcome == PL330_FAULTED)
        channel->state = CHANNEL_FAULTED;
    else if (outcome == PL330_ENDED)
        channel->state = channel->strict && has_event ? CHANNEL_ENDING : CHANNEL_STOPPED;
    if (!channel->events || outcome != PL330_WAITING)
        drop_events(number);
    /* Last, so that whoever sees the interrupt finds the transfer over. */
    if (channel->thread.interrupted)
        interrupts |= 1u << number;
    channel->thread.interrupted = FALSE;
    return outcome == PL330_FAULTED ? -EFAULT : 0;
}

static int find_region(const Job *job, int fd, Role role, BusRegion *region)
{
    guint index = 0;

    while (index < job->n_arguments && job->fds[index] != fd)
        index++;
    if (index == job->n_arguments)
        return delcore_refuse(EBADF, "%s, descriptor %d, is not among the job's buffers",
                              roles[role].name, fd);

    const Memory *memory = job->memories[index];
    gboolean xyram = memory->kind == MEMORY_XYRAM;

    if (delcore_object_is_other_than(&memory->object, fd))
        return delcore_refuse(EBADF, "%s, descriptor %d, was another buffer when the job was made",
                              roles[role].name, fd);
    if (delcore_options.strict && role != ROLE_CHAIN &&
        xyram != (role == ROLE_INTERNAL_0 || role == ROLE_INTERNAL_1))
        return delcore_refuse(EFAULT, "%s must be in %s", roles[role].name,
                              xyram ? "system memory" : "XYRAM");
    *region = (BusRegion){xyram ? memory->bus_address : roles[role].address,
                          MIN(memory->size, roles[role].limit), memory->data, memory->writable};
    return 0;
}

static int describe_chain(const Job *job, const struct delcore30m_dmachain *request,
                          ChainSource *source)
{
    const int fds[ROLES] = {request->external, request->internal[0], request->internal[1],
                            request->codebuf, request->chain};
    BusRegion regions[ROLES] = {0};

    for (Role role = 0; role < ROLES; role++) {
        int result = find_region(job, fds[role], role, &regions[role]);

        if (result < 0)
            return result;
    }
    if (!regions[ROLE_CODE].writable)
        return delcore_refuse(EFAULT, "codebuf is read-only");
    *source = (ChainSource){
        .descriptors = regions[ROLE_CHAIN].data,
        .descriptors_size = regions[ROLE_CHAIN].size,
        .channel = request->channel,
        .external = regions[ROLE_EXTERNAL],
        .internal = {regions[ROLE_INTERNAL_0], regions[ROLE_INTERNAL_1]},
        .code = regions[ROLE_CODE],
        .relative_links = delcore_options.manual,
        .strict = delcore_options.strict,
    };
    return 0;
}

static int start(const Job *job, const ChainSource *source)
{
    guint number = source->channel.num;
    Channel *channel = &channels[number];

    if (channel->state == CHANNEL_ENDING) {
        channel->state = CHANNEL_STOPPED;
        return delcore_refuse(EBUSY, "SDMA channel %u is just ending its program", number);
    }
    if (channel->state != CHANNEL_STOPPED)
        return delcore_refuse(EBUSY, "SDMA channel %u has not finished its last chain", number);

    g_autofree char *mistake = delcore_chain_compile(source);

    if (mistake)
        return delcore_refuse(EFAULT, "%s", mistake);
    channel->state = CHANNEL_RUNNING;
    channel->type = source->channel.type;
    channel->strict = source->strict;
    channel->job = job;
    channel->thread = (Pl330){
        .channel = number,
        .code = source->code,
        .regions = {source->external, source->internal[0], source->internal[1]},
        .bypass_cache =
            channel->type == SDMA_CHANNEL_OUTPUT && source->external.size >= LARGE_FRAME_SIZE,
    };
    return advance(number, FALSE);
}

int delcore_sdma_setup(const struct delcore30m_dmachain *request)
{
    const Job *job = delcore_object_find(request->job, &delcore_job_class);
    guint number = request->channel.num;
    ChainSource source;

    if (number >= MAX_SDMA_CHANNELS)
        return delcore_refuse(EINVAL, "there is no SDMA channel %u", number);
    if ((guint)request->channel.type > SDMA_CHANNEL_OUTPUT)
        return delcore_refuse(EINVAL, "there is no channel type %d", request->channel.type);
    if (!job)
        return delcore_refuse(EBADF, "descriptor %d is not a job", request->job);
    if (delcore_options.strict && !delcore_resource_channel_is_granted(number))
        return delcore_refuse(EINVAL, "SDMA channel %u has not been requested", number);
    if (delcore_options.strict &&
        ((guint)request->core >= MAX_CORES || !(job->cores->mask & 1u << request->core)))
        return delcore_refuse(EINVAL, "the job does not run on core %d", request->core);

    int result = describe_chain(job, request, &source);

    if (result != 0)
        return result;
    pthread_mutex_lock(&channels[number].lock);
    result = start(job, &source);
    pthread_mutex_unlock(&channels[number].lock);
    return result;
}

void delcore_sdma_kill(guint channel)
{
    pthread_mutex_lock(&channels[channel].lock);
    if (channels[channel].state == CHANNEL_RUNNING)
        delcore_report_hazard(delcore_options.strict,
                              "closing a busy SDMA channel can wedge a board's driver");
    channels[channel].state = CHANNEL_STOPPED;
    drop_events(channel);
    pthread_mutex_unlock(&channels[channel].lock);
}

void delcore_sdma_forget_job(const Job *job)
{
    for (guint number = 0; number < MAX_SDMA_CHANNELS; number++) {
        /* Changed only under the driver's lock. */
        if (channels[number].job != job)
            continue;
        pthread_mutex_lock(&channels[number].lock);
        channels[number].job = NULL;
        drop_events(number);
        pthread_mutex_unlock(&channels[number].lock);
    }
}

static int accept_event(guint number, guint32 own_channels, const Options *options)
{
    Channel *channel = &channels[number];
    gboolean input = channel->type == SDMA_CHANNEL_INPUT;

    if (channel->state != CHANNEL_RUNNING)
        return delcore_refuse(EFAULT,
                              "SDMA channel %u got an event but has no program running; a chain "
                              "runs once, so set it up before each enqueue",
                              number);
    if (!channel->job)
        return delcore_refuse(EFAULT, "SDMA channel %u was set up for a job that is gone", number);
    if (channel->events == MAX_EVENTS)
        return delcore_refuse(EFAULT, "SDMA channel %u loses an event: one is waiting", number);
    if (delcore_fault_is_due(options, FAULT_DMA)) {
        channel->state = CHANNEL_FAULTED;
        drop_events(number);
        return delcore_refuse(EFAULT, "fault=dma was injected on SDMA channel %u", number);
    }
    channel->thread.spoils = !input && channel->job->injected_wrong;
    if (channel->events++)
        return 0;

    guint32 before = atomic_fetch_or(&in_flight, (input ? 1u : 0x100u) << number);
    guint32 opposed = input ? before >> 8 : before & 0xFF;
    guint32 rivals = input ? 0 : before >> 8 & own_channels;

    if (!options->strict)
        return 0;
    channel->ticket = next_ticket++;
    if (opposed)
        return delcore_refuse(EFAULT,
                              "input and output transfers overlap, on SDMA channels %u and %d",
                              number, g_bit_nth_lsf(opposed, -1));
    if (rivals)
        return delcore_refuse(EFAULT,
                              "one core's output transfers overlap, on SDMA channels %u and %d",
                              number, g_bit_nth_lsf(rivals, -1));

    /* From now until its interrupt, the tile holds neither the old data nor the new. */
    Pl330 rehearsal = channel->thread;

    return delcore_pl330_run(&rehearsal, TRUE, input ? PL330_POISON : PL330_DRY) == PL330_FAULTED
               ? -EFAULT
               : 0;
}

int delcore_sdma_send_event(guint channel, guint32 own_channels, const Options *options)
{
    pthread_mutex_lock(&channels[channel].lock);

    int result = accept_event(channel, own_channels, options);

    pthread_mutex_unlock(&channels[channel].lock);
    return result;
}

int delcore_sdma_finish(guint channel)
{
    pthread_mutex_lock(&channels[channel].lock);

    int result = channels[channel].events ? advance(channel, TRUE) : 0;

    pthread_mutex_unlock(&channels[channel].lock);
    return result;
}

guint32 delcore_sdma_get_in_flight(void)
{
    guint32 both = in_flight;

    return (both | both >> 8) & 0xFF;
}

guint delcore_sdma_find_oldest(guint32 mask)
{
    guint oldest = g_bit_nth_lsf(mask, -1);

    for (guint number = oldest + 1; number < MAX_SDMA_CHANNELS; number++)
        if (mask & 1u << number && (gint)(channels[number].ticket - channels[oldest].ticket) < 0)
            oldest = number;
    return oldest;
}

guint32 delcore_sdma_get_interrupts(void)
{
    return interrupts;
}

void delcore_sdma_clear_interrupts(guint32 mask)
{
    interrupts &= ~mask;
}

guint64 delcore_driver_get_dma_bytes(void)
{
    guint64 total = 0;

    for (guint number = 0; number < MAX_SDMA_CHANNELS; number++)
        total += channels[number].bytes_moved;
    return total;
}
