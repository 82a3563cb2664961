/* PCI functions as any source describes them, and their diagnosis. */
#pragma once

#include "link/health/finding.h"

typedef enum {
    PCI_ROLE_UNSEEN,
    PCI_ROLE_ENDPOINT,
    PCI_ROLE_UPSTREAM,   /* the side of a switch or bridge that faces the processor */
    PCI_ROLE_PORT,       /* a root port or a switch's downstream port */
    PCI_ROLE_INTEGRATED, /* part of the root complex: no link */
} PciRole;

typedef enum {
    PCI_CLASS_UNSEEN,
    PCI_CLASS_BRIDGE,
    PCI_CLASS_DISPLAY,
    PCI_CLASS_OTHER,
} PciClass;

typedef struct {
    guint32 domain;
    guint8 bus, device, function;
} PciAddress;

#define PCI_MAX_SPEED 7
#define PCI_NAME_SIZE 20
/* The width field of a function that does not answer. */
#define PCI_WIDTH_ALL_ONES 0x3f

typedef struct {
    gboolean seen;
    guint8 speed; /* the register's code, 1 for 2.5 GT/s; 0 if unknown */
    guint8 width;
} PciRate;

typedef struct PciFunction PciFunction;
struct PciFunction {
    char name[PCI_NAME_SIZE]; /* empty for a fragment that names no device */
    PciAddress address;
    gboolean has_address; /* the name alone may be a guess from a command line */
    char *description, *driver, *slot;
    guint32 ids; /* the vendor's above the device's; 0 if unknown */
    guint16 class_code;
    PciRole role;
    PciClass device_class;
    guint8 secondary_bus; /* 0 if unknown */

    PciRate capability, status;
    gboolean partial; /* a speed or width of 0 may be one that was not shown */
    guint8 target_speed;
    guint slot_number; /* from Slot Capabilities; 0 is none */
    Bit aspm, equalized, equalization_phases[3];
    Bit reports_link_active, link_active, training, bandwidth_changed;
    Bit disabled, enter_compliance, has_slot, hot_plug, card_present;
    gboolean marked_slow, marked_narrow; /* by lspci, as "(downgraded)" */
    gboolean marked_ok;                  /* both speed and width, as "(ok)" */

    gboolean unreachable; /* reads as all ones */
    gboolean hidden;      /* its capabilities could not be read */
    gboolean asleep;      /* left unread, so as not to wake it */
    gboolean is_virtual_function, is_emulated, is_tunnel;
    gboolean is_busy; /* a GPU that is known not to be idle */

    guint32 correctable_status, uncorrectable_status, lane_errors;
    gboolean has_aer_counts;
    guint64 aer_counts[AER_SEVERITIES];
    guint32 aer_bits[AER_SEVERITIES]; /* the kinds that were counted */
    guint64 unsupported_requests;
    char *aer_details;
    guint64 replays, replay_rollovers;
    gboolean has_ltssm;
    guint16 ltssm;

    PciFunction *parent; /* the bridge above it */
    guint children;
    guint occurrence; /* how often the input has shown this address before */
    gboolean feeds_gpu;
};

/* One link: either end may be NULL. */
typedef struct {
    const PciFunction *port, *device;
    GPtrArray *functions; /* all of the device's */
    gboolean whole_tree;  /* a port without a device really has none */
    gboolean alone;       /* the input shows no other link */
} PciLink;

PciFunction *pci_function_new(void);
void pci_function_free(PciFunction *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PciFunction, pci_function_free)

void pci_function_set_address(PciFunction *function, PciAddress address);
void pci_function_set_class(PciFunction *function, guint base_and_subclass);
void pci_function_set_ids(PciFunction *function, guint vendor, guint device);
void pci_function_set_driver(PciFunction *function, const char *driver);

/* For a port at @address, of which nothing else may be known, that runs at @rate. */
void pci_function_guess_tunnel(PciFunction *port, const char *address, PciRate rate);

/* Takes what @other, the same function in another source, says of its kind. */
void pci_function_learn(PciFunction *function, const PciFunction *other);

/* Gives @finding the function's name and slot. */
void pci_describe(Finding *finding, const PciFunction *function);

/* Reads "[domain:]bus:device.function" and moves @text past it. */
gboolean pci_address_parse(const char **text, PciAddress *address);
gboolean pci_address_find_last(const char *text, PciAddress *address);
void pci_address_format(PciAddress address, char name[PCI_NAME_SIZE]);

guint8 pci_speed_from_rate(gdouble gigatransfers);
const char *pci_speed_name(guint8 speed);
guint64 pci_capacity(guint8 speed, guint width);

/* @width if the training model takes it, else 1. */
guint pci_model_lanes(guint width);

/* Fetches the aligned double word at @offset (below 4096), if the source has it. */
typedef gboolean (*PciConfigRead)(gconstpointer source, guint offset, guint32 *value);

/* Fills in what config space shows, and leaves the rest of @function as it is. */
void pci_config_decode(PciFunction *function, PciConfigRead read, gconstpointer source);

/* Pairs @functions into links and adds a finding for each. */
void pci_diagnose(GPtrArray *functions, gboolean whole_tree, Report *report);

/* Returns NULL for the make-believe link of an on-chip device. */
Finding *pci_judge(const PciLink *link);

extern const Diagnosis pci_unreachable, pci_working;
