/* `link status` on made-up trees: link attributes, config space, AER, debugfs, InfiniBand. */
#include "link/health/diagnose.h"
#include "tests/link-health/cases.h"
#include "tests/link-health/tree.h"

#include <linux/pci_regs.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BRIDGE "0x060400"

static Report *diagnose(const Tree *tree)
{
    g_autofree char *sysfs = diagnose_find_sysfs(tree);

    return diagnose_sysfs(sysfs);
}

#define expect(tree, expected)                                                                     \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autoptr(Report) report_ = diagnose(tree);                                                \
        g_autofree char *found = summarise(report_->findings);                                     \
        g_assert_cmpstr(found, ==, expected);                                                      \
    }                                                                                              \
    G_STMT_END

static void test_attributes(void)
{
    static const struct {
        const char *port, *class, *card, *current, *expected;
    } cases[] = {
        {GEN3_X4, "0x040000", GEN3_X4, GEN3_X4, "healthy ok 4 8 GT/s"},
        {"8 GT/s x16", "0x040000", "5 GT/s x1", "5 GT/s x1", "healthy ok 1 5 GT/s"},
        {"2.5 GT/s x1", "0x040000", "64.0 GT/s PCIe x16", "2.5 GT/s x1", "healthy ok 1 2.5 GT/s"},
        {GEN3_X4, "0x040000", GEN3_X4, "8.0 GT/s PCIe x2", "degraded narrow 2 8 GT/s"},
        {GEN3_X4, "0x040000", GEN3_X4, "5.0 GT/s PCIe x4", "degraded slow 4 5 GT/s"},
        {GEN3_X4, "0x030000", GEN3_X4, "2.5 GT/s PCIe x4", "healthy idle-gpu 4 2.5 GT/s"},
        {GEN3_X4, "0x030200", GEN3_X4, "2.5 GT/s PCIe x1", "degraded narrow 1 2.5 GT/s"},
        {GEN3_X4, "0x040000", GEN3_X4, "Unknown x63", "down unreachable - -"},
        {GEN3_X4, "0x040000", "Unknown speed x255", GEN3_X4, "healthy ok 4 8 GT/s"},
        {GEN3_X4, "0x040000", "Unknown x255", "5 GT/s x1", "unknown partner-unseen 1 5 GT/s"},
        {NULL, "0x040000", GEN3_X4, "5 GT/s x1", "degraded below-capability 1 5 GT/s"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Tree) tree = tree_new();
        g_autofree char *expected = g_strconcat("0000:01:00.0 ", cases[i].expected, NULL);

        tree_add_function(tree, PORT, BRIDGE, cases[i].port, cases[i].current);
        tree_add_function(tree, CARD, cases[i].class, cases[i].card, cases[i].current);
        expect(tree, expected);
    }
}

static void test_switch_without_config(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_function(tree, PORT, BRIDGE, "8 GT/s x16", "8 GT/s x8");
    tree_add_function(tree, CARD, BRIDGE, "8 GT/s x8", "8 GT/s x8");
    tree_add_function(tree, CARD "/0000:02:01.0", BRIDGE, GEN3_X4, "8 GT/s x1");
    tree_add_function(tree, CARD "/0000:02:02.0", BRIDGE, GEN3_X4, GEN3_X4);
    tree_add_function(tree, CARD "/0000:02:01.0/0000:03:00.0", "0x020000", GEN3_X4, "8 GT/s x1");
    tree_add_function(tree, CARD "/0000:02:01.0/0000:03:00.1", "0x020000", GEN3_X4, "8 GT/s x1");
    tree_add_function(tree, CARD "/0000:02:01.0/0000:04:10.0", "0x020000", GEN3_X4, "Unknown x0");
    tree_write(tree, CARD "/0000:02:01.0/0000:04:10.0/physfn", "");
    tree_add_function(tree, "devices/pci0000:00/0000:00:02.0", "0x030000", "Unknown x255",
                      "Unknown x0");
    expect(tree, "0000:01:00.0 healthy ok 8 8 GT/s; 0000:03:00.0 degraded narrow 1 8 GT/s; "
                 "0000:02:02.0 healthy empty - -");
    tree_remove(tree, "bus");
    expect(tree, "0000:01:00.0 healthy ok 8 8 GT/s; 0000:03:00.0 degraded narrow 1 8 GT/s; "
                 "0000:02:02.0 healthy empty - -");
}

typedef struct {
    guint32 capabilities;
    guint16 control, status, slot_status, control_2;
    guint32 slot_capabilities;
} Registers;

static void put(guint8 *config, guint offset, guint32 value, guint bytes)
{
    for (guint i = 0; i < bytes; i++)
        config[offset + i] = value >> 8 * i;
}

/* The offsets and bits are Linux's own. */
static void write_config(const Tree *tree, const char *path, gboolean is_port, Registers r,
                         gssize length)
{
    const guint express = 0x80;
    guint8 config[256] = {0};

    put(config, PCI_VENDOR_ID, 0x0001abcd, 4);
    put(config, PCI_STATUS, PCI_STATUS_CAP_LIST, 2);
    put(config, PCI_CLASS_DEVICE, is_port ? 0x0604 : 0x0400, 2);
    config[PCI_HEADER_TYPE] = is_port;
    config[PCI_SECONDARY_BUS] = is_port;
    config[PCI_CAPABILITY_LIST] = 0x40;
    put(config, 0x40, PCI_CAP_ID_PM | express << 8, 2);
    config[express] = PCI_CAP_ID_EXP;
    put(config, express + PCI_EXP_FLAGS,
        2 | (is_port ? PCI_EXP_TYPE_ROOT_PORT << 4 | PCI_EXP_FLAGS_SLOT : 0), 2);
    put(config, express + PCI_EXP_LNKCAP, r.capabilities, 4);
    put(config, express + PCI_EXP_LNKCTL, r.control, 2);
    put(config, express + PCI_EXP_LNKSTA, r.status, 2);
    put(config, express + PCI_EXP_SLTCAP, r.slot_capabilities, 4);
    put(config, express + PCI_EXP_SLTSTA, r.slot_status, 2);
    put(config, express + PCI_EXP_LNKCTL2, r.control_2, 2);
    tree_write_bytes(tree, path, config, length);
}

#define RATE(speed, width) ((speed) | (width) << PCI_EXP_LNKSTA_NLW_SHIFT)
#define REPORTS (RATE(3, 4) | PCI_EXP_LNKCAP_DLLLARC)
#define ACTIVE PCI_EXP_LNKSTA_DLLLA
#define PRESENT PCI_EXP_SLTSTA_PDS

/* Linux 4.4 has no link attributes: config space is all there is. */
static void test_config_space(void)
{
    static const struct {
        Registers port;
        gboolean has_card;
        const char *expected;
    } cases[] = {
        {{REPORTS, 0, RATE(3, 4) | ACTIVE | PCI_EXP_LNKSTA_LBMS, PRESENT, 3, 0},
         TRUE,
         "healthy ok 4 8 GT/s"},
        {{REPORTS, 0, RATE(3, 4), 0, 3, 0}, TRUE, "healthy ok 4 8 GT/s"},
        {{RATE(3, 4), 0, RATE(3, 4), 0, 3, 0}, TRUE, "healthy ok 4 8 GT/s"},
        {{REPORTS, 0, RATE(3, 4) | ACTIVE, 0, 3, 0}, TRUE, "healthy ok 4 8 GT/s"},
        {{REPORTS, 0, RATE(2, 4) | ACTIVE, PRESENT, 2, 0}, TRUE, "healthy target-speed 4 5 GT/s"},
        {{REPORTS, 0, RATE(1, 4) | ACTIVE, PRESENT, 1, 0}, TRUE, "degraded clamped 4 2.5 GT/s"},
        {{REPORTS, 0, RATE(1, 4) | ACTIVE, PRESENT, 2, 0}, TRUE, "degraded slow 4 2.5 GT/s"},
        {{REPORTS, 0, RATE(2, 2) | ACTIVE, PRESENT, 2, 0}, TRUE, "degraded narrow 2 5 GT/s"},
        {{REPORTS, 0, RATE(3, 4) | ACTIVE | PCI_EXP_LNKSTA_LT, PRESENT, 3, 0},
         TRUE,
         "degraded retraining 4 8 GT/s"},
        {{REPORTS, 0, RATE(3, 4) | ACTIVE, PRESENT, 0x13, 0},
         TRUE,
         "degraded enter-compliance 4 8 GT/s"},
        {{REPORTS, 0, RATE(1, 0), 0, 3, 0}, FALSE, "healthy empty - -"},
        {{REPORTS, 0, RATE(1, 1), 0, 3, 0}, FALSE, "healthy empty - -"},
        {{REPORTS, 0, RATE(3, 4), 0, 3, 0}, FALSE, "healthy empty - -"},
        {{REPORTS, PCI_EXP_LNKCTL_LD, RATE(1, 0), 0, 3, 0}, FALSE, "healthy empty - -"},
        {{REPORTS, 0, RATE(1, 0) | PCI_EXP_LNKSTA_LBMS, 0, 3, PCI_EXP_SLTCAP_HPC},
         FALSE,
         "healthy empty - -"},
        {{REPORTS, 0, RATE(1, 0) | PCI_EXP_LNKSTA_LBMS, 0, 3, 0}, FALSE, "down lost - -"},
        {{REPORTS, 0, RATE(1, 0), PRESENT, 3, 0}, FALSE, "down no-link - -"},
        {{REPORTS, 0, RATE(3, 4), PRESENT, 3, 0}, TRUE, "down no-link - -"},
        {{REPORTS, 0, RATE(2, 1) | PCI_EXP_LNKSTA_LT, PRESENT, 3, 0}, FALSE, "down training - -"},
        {{REPORTS, PCI_EXP_LNKCTL_LD, RATE(1, 0), PRESENT, 3, 0}, FALSE, "down disabled - -"},
        {{REPORTS, 0, RATE(1, 0), PRESENT, 0x13, 0}, FALSE, "down enter-compliance - -"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Tree) tree = tree_new();
        const Registers card = {.capabilities = RATE(3, 4), .status = cases[i].port.status & 0x3ff};
        g_autofree char *expected = g_strconcat(
            cases[i].has_card ? "0000:01:00.0 " : "0000:00:01.0 ", cases[i].expected, NULL);

        write_config(tree, PORT "/config", TRUE, cases[i].port, 256);
        if (cases[i].has_card)
            write_config(tree, CARD "/config", FALSE, card, 256);
        expect(tree, expected);
    }
}

static void test_config_without_root(void)
{
    const Registers registers = {.capabilities = RATE(3, 4), .status = RATE(3, 2)};
    g_autoptr(Tree) tree = tree_new();
    guint8 ones[64];

    write_config(tree, PORT "/config", TRUE, registers, 64);
    write_config(tree, CARD "/config", FALSE, registers, 64);
    expect(tree, "0000:00:01.0 unknown not-readable - -");
    tree_add_link(tree, "8.0 GT/s PCIe x2");
    expect(tree, "0000:01:00.0 degraded narrow 2 8 GT/s");
    memset(ones, 0xff, sizeof(ones));
    tree_write_bytes(tree, CARD "/config", ones, sizeof(ones));
    expect(tree, "0000:01:00.0 down unreachable - -");
    tree_write(tree, CARD "/power_state", "D3cold");
    expect(tree, "0000:01:00.0 healthy asleep - -");
}

static void test_firmware_limit_in_lnkcap(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, "5.0 GT/s PCIe x4");
    write_config(tree, PORT "/config", TRUE,
                 (Registers){.capabilities = RATE(2, 4), .status = RATE(2, 4)}, 256);
    expect(tree, "0000:01:00.0 healthy ok 4 5 GT/s");
}

static void test_virtual_machine(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, "2.5 GT/s PCIe x1");
    tree_write(tree, PORT "/vendor", "0x1b36");
    expect(tree, "0000:01:00.0 healthy nominal 1 2.5 GT/s");
}

static void test_aer_counts(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, GEN3_X4);
    tree_write(tree, CARD "/aer_dev_correctable", "RxErr 600\nBadTLP 5\nTOTAL_ERR_COR 600");
    tree_write(tree, PORT "/aer_dev_correctable", "Receiver Error 390\nBad TLP 9");
    g_autoptr(Report) report = diagnose(tree);
    const DelcoreLink *link = report->findings->pdata[0];
    g_assert_cmpint(link->verdict, ==, DELCORE_LINK_HEALTHY);
    g_assert_cmpuint(((DelcoreLinkCounter *)link->counters->pdata[0])->value, ==, 999);
    g_assert_true(mentions(link->notes, "Receiver Error 390, Bad TLP 9"));

    tree_write(tree, PORT "/aer_dev_correctable", "TOTAL_ERR_COR 400");
    expect(tree, "0000:01:00.0 degraded errors 4 8 GT/s");
    tree_remove(tree, PORT "/aer_dev_correctable");
    tree_write(tree, PORT "/aer_dev_fatal", "SDES 1\nTOTAL_ERR_FATAL 1");
    expect(tree, "0000:01:00.0 degraded uncorrectable-errors 4 8 GT/s");
}

static void test_nonfatal_errors(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, GEN3_X4);
    tree_write(tree, CARD "/aer_dev_nonfatal", "CmpltTO 0\nUnsupReq 999\nTOTAL_ERR_NONFATAL 999");
    expect(tree, "0000:01:00.0 healthy ok 4 8 GT/s");
    tree_write(tree, CARD "/aer_dev_nonfatal", "CmpltTO 999\nUnsupReq 0\nTOTAL_ERR_NONFATAL 999");
    expect(tree, "0000:01:00.0 degraded uncorrectable-errors 4 8 GT/s");
    g_autoptr(Report) report = diagnose(tree);
    g_assert_nonnull(
        strstr(((DelcoreLink *)report->findings->pdata[0])->summary, "Completion Timeout"));
}

static void expect_first_cause(const Tree *tree, const char *start)
{
    g_autoptr(Report) report = diagnose(tree);
    const char *cause = ((DelcoreLink *)report->findings->pdata[0])->causes[0];

    g_assert_cmpstr(cause && g_str_has_prefix(cause, start) ? start : cause, ==, start);
}

static void test_aspm(void)
{
    Registers registers = {.capabilities = RATE(3, 4), .status = RATE(3, 4)};
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, GEN3_X4);
    tree_write(tree, CARD "/aer_dev_correctable", "RxErr 5000\nTOTAL_ERR_COR 5000");
    expect_first_cause(tree, "a marginal signal");
    tree_write(tree, CARD "/link/l1_aspm", "1");
    expect_first_cause(tree, "ASPM");
    tree_remove(tree, CARD "/link");
    write_config(tree, CARD "/config", FALSE, registers, 256);
    expect_first_cause(tree, "a marginal signal");
    registers.control = PCI_EXP_LNKCTL_ASPM_L1;
    write_config(tree, CARD "/config", FALSE, registers, 256);
    expect_first_cause(tree, "ASPM");
}

static void test_tunnel(void)
{
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, "2.5 GT/s PCIe x4");
    tree_write(tree, PORT "/vendor", "0x8086");
    tree_write(tree, PORT "/device", "0x9a23");
    expect(tree, "0000:01:00.0 healthy nominal 4 2.5 GT/s");
    tree_write(tree, PORT "/device", "0x9a09");
    expect(tree, "0000:01:00.0 degraded slow 4 2.5 GT/s");
}

static void test_adapter_on_its_host_link(void)
{
    static const char other[] = "devices/pci0000:80/0000:80:01.0/0000:81:00.0";
    g_autoptr(Tree) tree = tree_new();
    g_autofree char *link = g_build_filename(tree, "sys/class/infiniband/hca_1/device", NULL);
    g_autofree char *target = g_build_filename(tree, "sys", other, NULL);

    tree_add_link(tree, GEN3_X4);
    tree_add_hca(tree);
    tree_plug_hca(tree, CARD);
    tree_write(tree, HCA "/rate", "20 Gb/sec (4X DDR)");
    expect(tree, "0000:01:00.0 healthy ok 4 8 GT/s; hca_0/1 healthy ok 4 DDR");
    tree_write(tree, HCA "/rate", "200 Gb/sec (4X HDR)");
    expect(tree, "0000:01:00.0 healthy ok 4 8 GT/s; hca_0/1 degraded host-limited 4 HDR");

    /* Socket Direct: a second link of the same card makes up the rest. */
    tree_add_function(tree, other, "0x020700", "16 GT/s x16", "16 GT/s x16");
    tree_write(tree, "class/infiniband/hca_1/ports/1/state", "4: ACTIVE");
    tree_write(tree, "class/infiniband/hca_1/sys_image_guid", "0200:0000:0000:0001");
    tree_write(tree, "class/infiniband/hca_0/sys_image_guid", "0200:0000:0000:0001");
    g_assert_cmpint(symlink(target, link), ==, 0);
    g_autoptr(Report) report = diagnose(tree);
    g_assert_cmpint(verdict_of_links(report->findings), ==, DELCORE_LINK_HEALTHY);
}

static void test_odd_port_out(void)
{
    static const char *const cases[][2] = {{"10 Gb/sec (4X SDR)", "slower-than-others"},
                                           {"100 Gb/sec (1X NDR)", "slower-than-others"},
                                           {"100 Gb/sec (4X EDR)", "ok"}};
    g_autoptr(Tree) tree = tree_new();

    tree_add_hca(tree);
    for (guint i = 1; i < 8; i++) {
        g_autofree char *state = g_strdup_printf("class/infiniband/hca_%u/ports/1/state", i);
        g_autofree char *rate = g_strdup_printf("class/infiniband/hca_%u/ports/1/rate", i);

        tree_write(tree, state, "4: ACTIVE");
        tree_write(tree, rate, "400 Gb/sec (4X NDR)");
    }
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        tree_write(tree, HCA "/rate", cases[i][0]);
        g_autoptr(Report) report = diagnose(tree);
        g_assert_cmpstr(((DelcoreLink *)report->findings->pdata[0])->reason, ==, cases[i][1]);
        g_assert_cmpstr(((DelcoreLink *)report->findings->pdata[1])->reason, ==, "ok");
    }
}

static void test_designware(void)
{
    static const char ltssm[] = "kernel/debug/dwc_pcie_40000000.pcie/ltssm_status";
    static const char port[] = "devices/platform/40000000.pcie/pci0000:00/0000:00:00.0";
    g_autofree char *card = g_strconcat(port, "/0000:01:00.0", NULL);
    g_autoptr(Tree) tree = tree_new();

    tree_write(tree, ltssm, "L1_IDLE (0x14)");
    expect(tree, "40000000.pcie healthy ok - -");
    tree_write(tree, ltssm, "L1_2 (0x142)");
    expect(tree, "40000000.pcie healthy ok - -");
    tree_write(tree, ltssm, "DETECT_QUIET (0x00)");
    expect(tree, "40000000.pcie down no-receiver - -");

    tree_add_function(tree, port, BRIDGE, "5 GT/s x2", "2.5 GT/s x1");
    tree_write(tree, ltssm, "POLL_COMPLIANCE (0x03)");
    g_autoptr(Report) report = diagnose(tree);
    const DelcoreLink *link = report->findings->pdata[0];
    expect(tree, "0000:00:00.0 down polling - -");
    g_assert_cmpstr(link->state, ==, "Polling.Compliance");
    g_assert_cmpstr(link->reproduce, ==, "delcore link train pcie --lanes=2 --fault=test-load");

    tree_write(tree, ltssm, "L0 (0x11)");
    tree_add_function(tree, card, "0x020000", "2.5 GT/s x1", "2.5 GT/s x1");
    expect(tree, "0000:01:00.0 healthy ok 1 2.5 GT/s");
}

static void test_infiniband(void)
{
    static const struct {
        const char *rate, *layer;
        guint64 capacity;
    } rates[] = {
        {"10 Gb/sec (4X)", "InfiniBand", 1000000000},
        {"40 Gb/sec (4X QDR)", "InfiniBand", 4000000000},
        {"40 Gb/sec (4X FDR10)", "InfiniBand", 5000000000},
        {"40 Gb/sec (4X QDR)", "Ethernet", 5000000000},
        {"800 Gb/sec (4X XDR)", "InfiniBand", 100000000000},
        {"0 GB/sec", "InfiniBand", 0},
    };
    g_autoptr(Tree) tree = tree_new();

    tree_add_hca(tree);
    tree_write(tree, HCA "/counters/symbol_error", "N/A (no PMA)");
    tree_write(tree, HCA "/counters/port_xmit_wait", "4294967295");
    expect(tree, "hca_0/1 healthy ok 4 EDR");
    for (gsize i = 0; i < G_N_ELEMENTS(rates); i++) {
        tree_write(tree, HCA "/rate", rates[i].rate);
        tree_write(tree, HCA "/link_layer", rates[i].layer);
        g_autoptr(Report) report = diagnose(tree);
        g_assert_cmpuint(((DelcoreLink *)report->findings->pdata[0])->capacity, ==,
                         rates[i].capacity);
    }
    tree_write(tree, HCA "/counters/local_link_integrity_errors", "15");
    expect(tree, "hca_0/1 degraded errors - -");
    tree_set_hca(tree, "1: DOWN", "7: Phy Test");
    expect(tree, "hca_0/1 down phy-test - -");
}

static void test_odd_files(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autofree char *fifo = g_build_filename(tree, "sys", HCA, "state", NULL);

    expect(tree, "none");
    tree_write(tree, HCA "/phys_state", "9: <unknown>");
    tree_write(tree, HCA "/rate/folder", "");
    tree_write(tree, "class/infiniband/hca_0/ports/x", "");
    g_assert_cmpint(mkfifo(fifo, 0600), ==, 0);
    expect(tree, "hca_0/1 unknown incomplete - -");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    /* A test that fails still removes its tree. */
    g_test_set_nonfatal_assertions();
    g_test_add_func("/sysfs/attributes", test_attributes);
    g_test_add_func("/sysfs/switch-without-config", test_switch_without_config);
    g_test_add_func("/sysfs/config-space", test_config_space);
    g_test_add_func("/sysfs/config-without-root", test_config_without_root);
    g_test_add_func("/sysfs/firmware-limit-in-lnkcap", test_firmware_limit_in_lnkcap);
    g_test_add_func("/sysfs/virtual-machine", test_virtual_machine);
    g_test_add_func("/sysfs/aer-counts", test_aer_counts);
    g_test_add_func("/sysfs/nonfatal-errors", test_nonfatal_errors);
    g_test_add_func("/sysfs/aspm", test_aspm);
    g_test_add_func("/sysfs/tunnel", test_tunnel);
    g_test_add_func("/sysfs/adapter-on-its-host-link", test_adapter_on_its_host_link);
    g_test_add_func("/sysfs/odd-port-out", test_odd_port_out);
    g_test_add_func("/sysfs/designware", test_designware);
    g_test_add_func("/sysfs/infiniband", test_infiniband);
    g_test_add_func("/sysfs/odd-files", test_odd_files);
    return g_test_run();
}
