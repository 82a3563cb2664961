/* A program as a board has them: only the C library and the driver's header. It is built plain and
 * fortified with large files, and run by `delcore emulate`. */
#include <errno.h>
#include <fcntl.h>
#include <linux/delcore30m.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, strerror(errno));          \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* Unknown to the compiler, so that a fortified build calls the checking forms. */
static volatile int read_write = O_RDWR;
static volatile nfds_t one = 1;

static int device;

static int allocate(enum delcore30m_memory_type type, size_t size, uint32_t **words)
{
    struct delcore30m_buffer buffer = {.type = type, .size = size};

    CHECK(ioctl(device, ELCIOC_BUF_ALLOC, &buffer) == 0);
    *words = mmap(NULL, buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer.fd, 0);
    CHECK(*words != MAP_FAILED);
    memset(*words, 0, size);
    return buffer.fd;
}

static int load_cores(unsigned count, const char *path)
{
    struct delcore30m_resource cores = {.type = DELCORE30M_CORE, .num = count};
    char image[1024];
    FILE *file = fopen(path, "r");

    CHECK(file);

    size_t size = fread(image, 1, sizeof image, file);

    fclose(file);
    CHECK(ioctl(device, ELCIOC_RESOURCE_REQUEST, &cores) == 0);
    for (unsigned core = 0; core < count; core++) {
        void *pram = mmap(NULL, size, PROT_WRITE, MAP_SHARED, cores.fd, 4096 * core);

        CHECK(pram != MAP_FAILED);
        memcpy(pram, image, size);
        munmap(pram, size);
    }
    return cores.fd;
}

static void check_opening(void)
{
    int dev = open("/dev", O_RDONLY | O_DIRECTORY);
    const int fds[] = {
        open("/dev/elcore0", O_RDWR),   open("/dev//elcore0", read_write),
        openat(dev, "elcore0", O_RDWR), openat(AT_FDCWD, "/dev/elcore0", read_write),
        fcntl(device, F_DUPFD, 100),
    };

    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++) {
        struct delcore30m_hardware hardware = {0};

        CHECK(ioctl(fds[i], ELCIOC_SYS_INFO, &hardware) == 0 && hardware.ncores == MAX_CORES);
        CHECK(close(fds[i]) == 0);
    }
    CHECK(open("/dev/elcore1", read_write) < 0 && errno == ENOENT);
    CHECK(open("/proc/elcore0", read_write) < 0 && errno == ENOENT);
    CHECK(mmap(NULL, 4096, PROT_READ, MAP_SHARED, device, 0) == MAP_FAILED && errno == ENODEV);
}

static void check_other_descriptors(void)
{
    struct stat status;
    int ends[2], waiting = 0, file = open("/tmp", O_TMPFILE | O_RDWR, 0400);

    CHECK(fstat(file, &status) == 0 && (status.st_mode & 0777) == 0400);
    CHECK(pwrite(file, "x", 1, 65536) == 1);

    const char *text = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 65536);

    CHECK(text != MAP_FAILED && *text == 'x');
    CHECK(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3);
    CHECK(ioctl(ends[0], FIONREAD, &waiting) == 0 && waiting == 3);

    struct pollfd fds[] = {{ends[1], POLLOUT, 0}};

    CHECK(poll(fds, one, 0) == 1 && fds[0].revents == POLLOUT);
    CHECK(close(ends[1]) == 0);
    CHECK(close(ends[1]) < 0 && errno == EBADF);
}

static void check_sum(void)
{
    struct delcore30m_job job = {.inum = 1, .onum = 1};
    uint32_t *terms, *sums;

    job.cores_fd = load_cores(2, "/usr/share/delcore30m-tests/sum.fw.bin");
    job.input[0] = allocate(DELCORE30M_MEMORY_XYRAM, 16, &terms);
    job.output[0] = allocate(DELCORE30M_MEMORY_XYRAM, 8, &sums);
    memcpy(terms, (uint32_t[]){1, 2, 30, 40}, 16);
    CHECK(ioctl(device, ELCIOC_JOB_CREATE, &job) == 0);
    CHECK(ioctl(device, ELCIOC_JOB_ENQUEUE, &job) == 0);

    struct pollfd fds[] = {{job.fd, POLLIN | POLLPRI | POLLOUT, 0}};

    CHECK(poll(fds, one, -1) == 1 && fds[0].revents == POLLIN);
    CHECK(sums[0] == 3 && sums[1] == 70);
    CHECK(close(job.fd) == 0 && close(job.cores_fd) == 0);
}

static void check_cancel(void)
{
    struct delcore30m_job job = {.onum = 3};
    uint32_t *words[3];
    int status;

    job.cores_fd = load_cores(1, "/usr/share/delcore30m-tests/fibonacci.fw.bin");
    for (int i = 0; i < 3; i++)
        job.output[i] = allocate(DELCORE30M_MEMORY_XYRAM, i < 2 ? 4 : 16384, &words[i]);
    CHECK(ioctl(device, ELCIOC_JOB_CREATE, &job) == 0);
    CHECK(ioctl(device, ELCIOC_JOB_ENQUEUE, &job) == 0);

    /* A child that closes its copy leaves the job running. */
    if (fork() == 0)
        _exit(close(job.fd));
    CHECK(wait(&status) > 0 && status == 0);

    struct pollfd fds[] = {{job.fd, POLLIN | POLLOUT, 0}};

    do
        CHECK(ppoll(fds, one, &(struct timespec){0, 1000000}, NULL) == 0);
    while (!__atomic_load_n(words[0], __ATOMIC_ACQUIRE));
    CHECK(ioctl(device, ELCIOC_JOB_CANCEL, &job) == 0);
    CHECK(ppoll(fds, one, NULL, NULL) == 1 && fds[0].revents == POLLHUP);
    CHECK(*words[1] == 1788967197);
    CHECK(close(job.fd) == 0 && close(job.cores_fd) == 0);
}

static void check_profiled_inversion(void)
{
    enum {
        SOURCE,
        TILE_0,
        CHANNELS,
        TILE_1,
        CHAIN,
        UNUSED,
        TABLE,
        DESTINATION,
        CODE,
        COUNT = 10
    };
    struct delcore30m_resource channels = {.type = DELCORE30M_SDMA, .num = 2};
    struct delcore30m_job job = {.inum = 7, .onum = 3, .flags = DELCORE30M_PROFILE};
    uint32_t *words[COUNT];
    int fds[COUNT];

    job.cores_fd = load_cores(1, "/usr/share/delcore30m-tests/inversiontest-profile.fw.bin");
    CHECK(ioctl(device, ELCIOC_RESOURCE_REQUEST, &channels) == 0 && channels.mask == 3);
    for (int i = 0; i < COUNT; i++) {
        int inside = i == TILE_0 || i == TILE_1 || i == CHANNELS || i == TABLE;

        fds[i] =
            allocate(inside ? DELCORE30M_MEMORY_XYRAM : DELCORE30M_MEMORY_SYSTEM, 4096, &words[i]);
        *(i < 7 ? &job.input[i] : &job.output[i - 7]) = fds[i];
    }
    words[CHANNELS][1] = 1;
    words[TABLE][0] = 4;
    words[TABLE][1] = 1024;
    for (uint32_t i = 0; i < 1024; i++)
        words[SOURCE][i] = i;
    for (uint32_t i = 0; i < 4; i++)
        ((struct sdma_descriptor *)words[CHAIN])[i] = (struct sdma_descriptor){
            64 * i, 0, 256, 16, 7 | 7 << 14, 64, SDMA_DESCRIPTOR_E1I1, (i + 1) % 4 * 32};
    CHECK(ioctl(device, ELCIOC_JOB_CREATE, &job) == 0);
    for (unsigned i = 0; i < 2; i++) {
        struct delcore30m_dmachain chain = {fds[CODE + i],
                                            0,
                                            fds[i ? DESTINATION : SOURCE],
                                            {fds[TILE_0], fds[TILE_1]},
                                            fds[CHAIN],
                                            job.fd,
                                            {i, i}};

        CHECK(ioctl(device, ELCIOC_DMACHAIN_SETUP, &chain) == 0);
    }
    CHECK(ioctl(device, ELCIOC_JOB_ENQUEUE, &job) == 0);
    CHECK(poll(&(struct pollfd){job.fd, POLLIN, 0}, 1, -1) == 1);
    CHECK(ioctl(device, ELCIOC_JOB_STATUS, &job) == 0 && job.rc == DELCORE30M_JOB_SUCCESS);
    for (uint32_t i = 0; i < 1024; i++)
        CHECK(words[DESTINATION][i] == ~i);
}

int main(void)
{
    device = open("/dev/elcore0", O_RDWR);
    CHECK(device >= 0);
    check_opening();
    check_other_descriptors();
    check_sum();
    check_cancel();
    check_profiled_inversion();
    puts("all correct");
    return 0;
}
