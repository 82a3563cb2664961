/* PCI functions, DesignWare controllers and InfiniBand ports, as Linux shows them. */
#include "link/health/aer.h"
#include "link/health/designware.h"
#include "link/health/diagnose.h"
#include "link/health/ibport.h"
#include "link/health/scan.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ATTRIBUTE_SIZE 4096
#define UNKNOWN_WIDTH 255

static int open_attribute(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* An attribute is at most a page, and its read can fail at any time: that gives "". */
static Cursor read_attribute(const char *folder, const char *name, char text[ATTRIBUTE_SIZE])
{
    int fd = open_attribute(folder, name);
    gssize length = fd < 0 ? 0 : read(fd, text, ATTRIBUTE_SIZE - 1);

    if (fd >= 0)
        close(fd);
    text[MAX(length, 0)] = '\0';
    return (Cursor){text, g_strstrip(text)};
}

static gboolean attribute_matches(const char *folder, const char *name, const char *pattern,
                                  gpointer value)
{
    char text[ATTRIBUTE_SIZE];
    Cursor cursor = read_attribute(folder, name, text);

    return scan(&cursor, pattern, value);
}

static gboolean exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The sorted paths of what is in @folder/@name and starts with @prefix. */
static GPtrArray *list_folder(const char *folder, const char *name, const char *prefix)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (const char *entry; dir && (entry = g_dir_read_name(dir));)
        if (g_str_has_prefix(entry, prefix))
            g_ptr_array_add(paths, g_build_filename(path, entry, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* PCI */

typedef struct {
    GPtrArray *functions;
    GHashTable *by_path;
} PciTree;

static gboolean read_config(gconstpointer source, guint offset, guint32 *value)
{
    guint32 raw;

    if (pread(*(const int *)source, &raw, sizeof(raw), offset) != sizeof(raw))
        return FALSE;
    *value = GUINT32_FROM_LE(raw);
    return TRUE;
}

static PciRate read_rate(const char *path, const char *speed_name, const char *width_name)
{
    gdouble gigatransfers = 0;
    guint64 width;

    if (!attribute_matches(path, width_name, "%u", &width))
        return (PciRate){0};
    attribute_matches(path, speed_name, "%f", &gigatransfers);
    return (PciRate){TRUE, pci_speed_from_rate(gigatransfers), width < UNKNOWN_WIDTH ? width : 0};
}

static void read_link(PciFunction *function, const char *path)
{
    PciRate status = read_rate(path, "current_link_speed", "current_link_width");
    PciRate capability = read_rate(path, "max_link_speed", "max_link_width");
    int config = open_attribute(path, "config");

    if (config >= 0) {
        pci_config_decode(function, read_config, &config);
        close(config);
    }
    if (status.seen)
        function->status = status;
    /* max_link_speed is from LnkCap2, which does not show a limit that firmware has set. */
    if (function->capability.speed && function->capability.speed < capability.speed)
        capability.speed = function->capability.speed;
    if (capability.seen && (capability.width || !function->capability.seen))
        function->capability = capability;
    function->unreachable |= function->status.width == PCI_WIDTH_ALL_ONES;
}

static void read_aer_counts(PciFunction *function, const char *path)
{
    static const char *const files[] = {"aer_dev_correctable", "aer_dev_nonfatal", "aer_dev_fatal"};
    char text[ATTRIBUTE_SIZE];

    for (guint severity = 0; severity < AER_SEVERITIES; severity++) {
        g_auto(GStrv) lines = g_strsplit(read_attribute(path, files[severity], text).at, "\n", -1);

        for (char **line = lines; *line; line++)
            aer_add_count(function, severity, g_strstrip(*line));
    }
}

static void read_identity(PciFunction *function, const char *path)
{
    g_autofree char *driver_link = g_build_filename(path, "driver", NULL);
    g_autofree char *driver = g_file_read_link(driver_link, NULL);
    guint64 value, device = 0;

    if (attribute_matches(path, "class", "%x", &value))
        pci_function_set_class(function, value >> 8 & 0xffff);
    attribute_matches(path, "device", "%x", &device);
    if (attribute_matches(path, "vendor", "%x", &value))
        pci_function_set_ids(function, value & 0xffff, device & 0xffff);
    if (driver)
        pci_function_set_driver(function, last_component(driver));
}

/* Unlike Link Control, these need no root. */
static void read_aspm(PciFunction *function, const char *path)
{
    static const char *const files[] = {"link/l0s_aspm", "link/l1_aspm"};
    guint64 value;

    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        if (attribute_matches(path, files[i], "%u", &value))
            function->aspm = MAX(function->aspm, value ? BIT_SET : BIT_CLEAR);
}

static void read_function(PciFunction *function, const char *path)
{
    guint64 value;

    read_identity(function, path);
    function->is_virtual_function = exists(path, "physfn");
    /* Reading a register, through any attribute, would wake it or the bridges above it. */
    if (attribute_matches(path, "power_state", "D3cold", NULL) ||
        attribute_matches(path, "power/runtime_status", "suspended", NULL)) {
        function->asleep = exists(path, "current_link_width") &&
                           (function->parent || function->device_class == PCI_CLASS_BRIDGE);
    } else {
        if (attribute_matches(path, "secondary_bus_number", "%u", &value) && value <= 0xff)
            function->secondary_bus = value;
        read_link(function, path);
        read_aspm(function, path);
    }
    read_aer_counts(function, path);
}

static gboolean is_function_folder(const char *path, PciAddress *address)
{
    const char *name = last_component(path);

    return pci_address_parse(&name, address) && !*name && g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* @path is free of links, so that the folder above is the bridge above. */
static PciFunction *add_function(PciTree *tree, const char *path)
{
    PciFunction *function = g_hash_table_lookup(tree->by_path, path);
    PciAddress address;

    if (function || !is_function_folder(path, &address))
        return function;
    g_autofree char *above = g_path_get_dirname(path);
    function = pci_function_new();
    pci_function_set_address(function, address);
    function->parent = add_function(tree, above);
    read_function(function, path);
    g_ptr_array_add(tree->functions, function);
    g_hash_table_insert(tree->by_path, g_strdup(path), function);
    return function;
}

static void add_functions_in(PciTree *tree, const char *folder, const char *name, gboolean descend)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, name, "");
    PciAddress address;

    for (guint i = 0; i < paths->len; i++) {
        if (!is_function_folder(paths->pdata[i], &address))
            continue;
        char *path = realpath(paths->pdata[i], NULL);
        if (path && add_function(tree, path) && descend &&
            !g_file_test(paths->pdata[i], G_FILE_TEST_IS_SYMLINK))
            add_functions_in(tree, path, "", TRUE);
        free(path);
    }
}

static PciFunction *find_root_port(const PciTree *tree, const char *controller)
{
    g_autofree char *component = g_strconcat("/", controller, "/", NULL);
    gpointer path, function;
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, tree->by_path);
    while (g_hash_table_iter_next(&iter, &path, &function))
        if (!((PciFunction *)function)->parent && strstr(path, component))
            return function;
    return NULL;
}

static void read_controllers(const PciTree *tree, const char *sysfs, Report *report)
{
    static const char prefix[] = "dwc_pcie_";
    g_autoptr(GPtrArray) paths = list_folder(sysfs, "kernel/debug", prefix);

    for (guint i = 0; i < paths->len; i++) {
        const char *controller = last_component(paths->pdata[i]) + strlen(prefix);
        char text[ATTRIBUTE_SIZE];
        Cursor cursor = read_attribute(paths->pdata[i], "ltssm_status", text);
        guint64 code;

        cursor.at += strcspn(cursor.at, "(");
        if (!scan(&cursor, "(%x)", &code) || code > G_MAXUINT16)
            continue;
        PciFunction *port = find_root_port(tree, controller);
        if (port) {
            port->role = PCI_ROLE_PORT;
            port->has_ltssm = TRUE;
            port->ltssm = code;
            continue;
        }
        g_autofree char *name = printable_text(controller);
        Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_REGISTERS, name);
        finding->place = g_strdup(name);
        /* It is not missed once its root port has taken its place. */
        finding->vacant = TRUE;
        if (!designware_judge(finding, code, 0, FALSE)) {
            finding->phase = PHASE_UP;
            finding_conclude(finding, &pci_working, "the link is up");
        }
        report_add(report, finding);
    }
}

/* A slot's address has no function number. */
static void read_slots(const GPtrArray *functions, const char *sysfs)
{
    g_autoptr(GPtrArray) slots = list_folder(sysfs, "bus/pci/slots", "");
    char text[ATTRIBUTE_SIZE];

    for (guint i = 0; i < slots->len; i++) {
        g_autofree char *prefix =
            g_strconcat(read_attribute(slots->pdata[i], "address", text).at, ".", NULL);

        for (guint n = 0; n < functions->len; n++) {
            PciFunction *function = functions->pdata[n];

            if (!function->slot && g_str_has_prefix(function->name, prefix))
                function->slot = printable_text(last_component(slots->pdata[i]));
        }
    }
}

static void diagnose_pci(const char *sysfs, Report *report)
{
    g_autoptr(GPtrArray) functions =
        g_ptr_array_new_with_free_func((GDestroyNotify)pci_function_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) roots = list_folder(sysfs, "devices", "pci");
    PciTree tree = {functions, by_path};

    /* A copy of sysfs may lack either the links or the tree. */
    add_functions_in(&tree, sysfs, "bus/pci/devices", FALSE);
    for (guint i = 0; i < roots->len; i++)
        add_functions_in(&tree, roots->pdata[i], "", TRUE);
    read_slots(functions, sysfs);
    read_controllers(&tree, sysfs, report);
    pci_diagnose(functions, TRUE, report);
}

/* InfiniBand */

static void read_state_name(const char *path, const char *file, char name[WORD_SIZE])
{
    char text[ATTRIBUTE_SIZE];
    Cursor cursor = read_attribute(path, file, text);
    guint64 number;

    scan(&cursor, "%u: ", &number);
    if (!scan(&cursor, "%w", name))
        *name = '\0';
}

/* The PCI function that an adapter is on, or NULL. */
static char *find_host(const char *adapter_path)
{
    g_autofree char *device = g_build_filename(adapter_path, "device", NULL);
    const char *const links[] = {device, adapter_path};
    char *host = NULL;

    for (gsize i = 0; !host && i < G_N_ELEMENTS(links); i++) {
        char *path = realpath(links[i], NULL);
        PciAddress address;

        if (path && pci_address_find_last(path, &address))
            pci_address_format(address, host = g_malloc(PCI_NAME_SIZE));
        free(path);
    }
    return host;
}

static void diagnose_port(const char *adapter_path, const char *path, Report *report)
{
    g_autoptr(IbLink) port = ibport_new(SOURCE_PORT_STATUS);
    g_autofree char *counters = g_build_filename(path, "counters", NULL);
    char text[ATTRIBUTE_SIZE], name[WORD_SIZE];
    guint64 number;

    if (!g_ascii_string_to_unsigned(last_component(path), 10, 0, G_MAXUINT8, &number, NULL))
        return;
    port->local.node = printable_text(last_component(adapter_path));
    port->host = find_host(adapter_path);
    port->local.number = number;
    read_state_name(path, "state", name);
    port->state = ibport_state_from_name(name);
    read_state_name(path, "phys_state", name);
    port->wire = ibport_wire_from_name(name);
    port->is_ethernet = attribute_matches(path, "link_layer", "Ethernet", NULL);
    const char *rate = read_attribute(path, "rate", text).at;
    ibport_read_rate(port, &rate);
    for (guint i = 0; i < IBPORT_COUNTERS; i++)
        if (attribute_matches(counters, ibport_counters[i].type.name, "%u", &port->counts[i]))
            port->counts_seen |= 1u << i;

    Finding *finding = ibport_judge(port);
    if (!finding->place)
        finding->place = g_strdup(finding->link.name);
    const char *card = read_attribute(adapter_path, "sys_image_guid", text).at;
    if (card[strspn(card, "0:")])
        finding->card = g_strdup(card);
    report_add(report, finding);
}

char *diagnose_find_sysfs(const char *root)
{
    if (exists(root, "sys"))
        return g_build_filename(root, "sys", NULL);
    if (exists(root, "bus") || exists(root, "class") || exists(root, "devices"))
        return g_strdup(root);
    return NULL;
}

Report *diagnose_sysfs(const char *sysfs)
{
    g_autoptr(GPtrArray) adapters = list_folder(sysfs, "class/infiniband", "");
    Report *report = report_new();

    diagnose_pci(sysfs, report);
    for (guint i = 0; i < adapters->len; i++) {
        g_autoptr(GPtrArray) ports = list_folder(adapters->pdata[i], "ports", "");

        for (guint n = 0; n < ports->len; n++)
            diagnose_port(adapters->pdata[i], ports->pdata[n], report);
    }
    diagnose_together(report, FALSE);
    return report;
}
