/* Random sequences of calls, valid or not. The harness then checks that nothing is left. */
#include "tests/driver/support.h"

#include <fcntl.h>

#define SLOTS 6
/* The first buffers are usually in XYRAM. */
#define XYRAM_SLOTS 2
#define CANARY 0xC3

typedef enum {
    KIND_BUFFER,
    KIND_CORES,
    KIND_CHANNELS,
    KIND_JOB,
} Kind;

#define KINDS 4

typedef struct {
    GRand *random;
    int fds[KINDS][SLOTS];
    /* Each job's arguments after the first, so that chains often name the right ones. */
    int arguments[SLOTS][5];
    /* Every job's first argument. Chains never name it, so kernels stay in bounds. */
    Buffer script;
    guint n_chains, n_refusals;
} World;

static guint32 pick(World *world, guint32 count)
{
    return g_rand_int_range(world->random, 0, count);
}

/* Usually below @count. */
static guint32 pick_wildly(World *world, guint32 count)
{
    return pick(world, 30) ? pick(world, count) : g_rand_int(world->random) >> pick(world, 32);
}

/* Usually of @kind, unless its slot is empty. */
static int pick_fd(World *world, Kind kind)
{
    int fd = -1;

    if (!pick(world, 30))
        return pick(world, 2) ? device_fd : world->fds[pick(world, KINDS)][pick(world, SLOTS)];
    for (guint tries = 0; tries < 8 && fd < 0; tries++)
        fd = world->fds[kind][pick(world, SLOTS)];
    return fd;
}

static void store(World *world, Kind kind, guint slot, int fd)
{
    if (world->fds[kind][slot] >= 0)
        release(world->fds[kind][slot]);
    world->fds[kind][slot] = fd < 0 ? -1 : keep(fd);
}

static gboolean attempt(World *world, unsigned long request, void *argument)
{
    int code = call(request, argument);

    g_assert_true(!code || code == EINVAL || code == ENOMEM || code == EBUSY || code == EBADFD ||
                  code == EBADF || code == EPERM || code == EFAULT);
    world->n_refusals += code != 0;
    return !code;
}

static void allocate(World *world)
{
    guint slot = pick(world, SLOTS);
    struct delcore30m_buffer request = {.fd = -1};

    request.type = (slot < XYRAM_SLOTS ? XYRAM : SYSTEM) ^ pick_wildly(world, 1);
    request.core_num = pick_wildly(world, 2);
    request.size = pick_wildly(world, 20000);
    if (attempt(world, ELCIOC_BUF_ALLOC, &request))
        store(world, KIND_BUFFER, slot, request.fd);
}

static void request_resource(World *world)
{
    struct delcore30m_resource request = {-1, pick_wildly(world, 2), 1 + pick_wildly(world, 2), 0};

    if (!attempt(world, ELCIOC_RESOURCE_REQUEST, &request))
        return;
    if (request.type == DELCORE30M_CORE && pick(world, 8))
        load_image(request, new_image("run_script"));
    store(world, request.type == DELCORE30M_CORE ? KIND_CORES : KIND_CHANNELS, pick(world, SLOTS),
          request.fd);
}

static void create_job(World *world)
{
    static const guint usual_slots[] = {2, 3, 0, 1, 4};
    struct delcore30m_job job = {.inum = 6, .input = {world->script.fd}, .flags = pick(world, 4)};
    guint slot = pick(world, SLOTS);

    job.onum = pick_wildly(world, 2);
    job.cores_fd = pick_fd(world, KIND_CORES);
    for (guint i = 0; i < MAX_OUTPUTS; i++)
        job.output[i] = pick_fd(world, KIND_BUFFER);
    for (guint i = 1; i < job.inum; i++)
        job.input[i] = pick(world, 8) ? world->fds[KIND_BUFFER][usual_slots[i - 1]]
                                      : pick_fd(world, KIND_BUFFER);
    if (!attempt(world, ELCIOC_JOB_CREATE, &job))
        return;
    store(world, KIND_JOB, slot, job.fd);
    memcpy(world->arguments[slot], job.input + 1, sizeof world->arguments[slot]);
}

static void write_descriptors(World *world, int fd)
{
    struct sdma_descriptor *descriptors =
        delcore_driver_mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (descriptors == MAP_FAILED)
        return;
    for (guint i = 0; i < 3; i++) {
        struct sdma_descriptor *descriptor = &descriptors[i];

        descriptor->a0e = 4 * pick_wildly(world, 600);
        descriptor->a0i = 4 * pick_wildly(world, 600);
        descriptor->asize = 8 + 8 * pick_wildly(world, 20);
        descriptor->astride = descriptor->asize + 4 * pick_wildly(world, 20);
        descriptor->bcnt = 1 + pick_wildly(world, 16);
        descriptor->ccr = CCR_4 ^ pick_wildly(world, 1);
        descriptor->type = pick_wildly(world, 4);
        descriptor->a_init = pick(world, 2) ? 0 : 32 * pick_wildly(world, 3);
    }
    munmap(descriptors, PAGE);
}

static void set_up_chain(World *world)
{
    guint slot = pick(world, SLOTS);
    const int *fds = world->arguments[slot];
    struct delcore30m_dmachain request = {.codebuf = fds[0],
                                          .external = fds[1],
                                          .internal = {fds[2], fds[3]},
                                          .chain = fds[4],
                                          .job = world->fds[KIND_JOB][slot]};

    request.core = pick_wildly(world, 2);
    request.channel.type = pick_wildly(world, 2);
    request.channel.num = pick_wildly(world, 3);
    for (guint i = 0; i < SLOTS; i++)
        if (world->fds[KIND_BUFFER][i] == request.chain)
            write_descriptors(world, request.chain);
    world->n_chains += attempt(world, ELCIOC_DMACHAIN_SETUP, &request);
}

static void act(World *world)
{
    static const unsigned long job_calls[] = {ELCIOC_JOB_ENQUEUE, ELCIOC_JOB_ENQUEUE,
                                              ELCIOC_JOB_STATUS, ELCIOC_JOB_CANCEL};
    guint choice = pick(world, 20), slot = pick(world, SLOTS);
    Kind kind = pick(world, KINDS);

    if (choice < 1) {
        allocate(world);
    } else if (choice < 3) {
        request_resource(world);
    } else if (choice < 6) {
        create_job(world);
    } else if (choice < 12) {
        set_up_chain(world);
    } else if (choice < 16) {
        attempt(world, job_calls[choice - 12],
                &(struct delcore30m_job){.fd = pick_fd(world, KIND_JOB)});
    } else if (choice < 17) {
        poll_one(pick_fd(world, kind), pick(world, 8), 0);
    } else if (choice < 18 && kind != KIND_BUFFER) {
        store(world, kind, slot, dup(world->fds[kind][pick(world, SLOTS)]));
    } else if (kind != KIND_BUFFER) {
        store(world, kind, slot, -1);
    }
}

static void check_sequences(const char *options, guint32 seed)
{
#ifdef __SANITIZE_THREAD__
    g_test_skip("these sequences write buffers that running jobs use, on purpose");
    return;
#endif
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    World world = {.random = random};

    use_options(options);
    memset(world.fds, -1, sizeof world.fds);
    memset(world.arguments, -1, sizeof world.arguments);
    world.script = new_buffer(SYSTEM, 0, 2 * sizeof(Script));
    /* No results, so jobs can share them. Thread 1 ends only when it is stopped. */
    set_steps(&world.script.scripts[0],
              STEPS({STEP_TAG, 1, 1}, {STEP_TRANSFER, 0, 0}, {STEP_TRANSFER, 1, 0}));
    set_steps(&world.script.scripts[1], STEPS({STEP_TRANSFER, 2, 0}, {STEP_AWAIT, 7, 0}));

    Buffer canaries[] = {new_buffer(XYRAM, 0, PAGE), new_buffer(XYRAM, 1, PAGE),
                         new_buffer(SYSTEM, 0, PAGE)};

    for (gsize i = 0; i < G_N_ELEMENTS(canaries); i++)
        memset(canaries[i].bytes, CANARY, PAGE);
    for (guint step = 0; step < 12000; step++)
        act(&world);
    for (gsize i = 0; i < G_N_ELEMENTS(canaries) * PAGE; i++)
        g_assert_cmphex(canaries[i / PAGE].bytes[i % PAGE], ==, CANARY);
    g_test_message("%u chains were set up, %u calls refused", world.n_chains, world.n_refusals);
    g_assert_cmpuint(world.n_refusals, >, 1000);
    g_assert_cmpuint(world.n_chains, >, 10);

    /* Kill what was set up on channels that nobody held. */
    for (Kind kind = 0; kind < KINDS; kind++)
        for (guint slot = 0; slot < SLOTS; slot++)
            store(&world, kind, slot, -1);
    new_resource(DELCORE30M_SDMA, 8);
}

static void test_calls(void)
{
    check_sequences("cma=1M", 1);
}

static void test_calls_with_faults(void)
{
    check_sequences("cma=1M,manual,fault=dma@5,fault=hang@9,fault=error@20,fault=alloc@30", 2);
}

static void test_strict_calls(void)
{
    /* It prints each hazard. */
    int saved = keep(dup(STDERR_FILENO));

    dup2(keep(open("/dev/null", O_WRONLY)), STDERR_FILENO);
    check_sequences("strict,cma=1M", 3);
    use_options("");
    dup2(saved, STDERR_FILENO);
}

void add_random_cases(void)
{
    add_case("/random/calls", test_calls);
    add_case("/random/calls-with-faults", test_calls_with_faults);
    add_case("/random/strict-calls", test_strict_calls);
}
