/* Pasted text: cleaning it, and the rules by which each format is read. */
#pragma once

#include "link/health/lines.h"

/* Returns UTF-8 without quoting, markup, colours or a diff's old lines, in which exactly one space
 * or newline parts the words. */
char *paste_clean(const char *bytes, gsize length);

/* Tried wherever a word starts with @keyword (a pattern without arguments), with the cursor
 * after it; an empty keyword is tried on words that start with a hexadecimal digit. Returns
 * whether the text was its own. A NULL keyword ends a table. */
typedef struct {
    const char *keyword;
    gboolean (*read)(gpointer reader, Cursor *cursor, int argument);
    int argument;
} Rule;

typedef struct Log Log;

/* What the formats have read. It is judged once all have finished. */
typedef struct {
    GPtrArray *functions;   /* of PciFunction */
    GPtrArray *ports;       /* of IbLink */
    GHashTable *identities; /* by name, a PciFunction that holds what any source says of its kind */
    Log *log;
} Paste;

PciFunction *paste_identity(Paste *paste, const char *name);
gboolean paste_is_over_limit(const Paste *paste);

/* One family of formats. */
typedef struct {
    const Rule *rules;
    gsize reader_size; /* a reader starts zeroed, but for the Paste * that is its first member */
    void (*finish)(gpointer reader); /* may be NULL */
    gboolean takes_whole_lines;      /* the rest of a line that a rule has read needs no quoting */
} Format;

extern const Format routine_format, lspci_format, attributes_format, nvidia_smi_format,
    mlxlink_format, infiniband_format, verbs_format, audit_format, port_log_format,
    controller_log_format, aer_log_format, device_log_format;
