/* NAME=VALUE on the command line of `delcore plan`, read into the members of a structure. */
#pragma once

#include <glib.h>

typedef enum {
    PLAN_NUMBER,   /* a gdouble */
    PLAN_PIXELS,   /* a gint32 that is not negative */
    PLAN_COUNT,    /* the same, of something else */
    PLAN_POSITION, /* any gint32 */
    PLAN_CHOICE,   /* an enum or a gboolean */
    PLAN_FILE,     /* a const char * into the command line */
    PLAN_LIST,     /* a GArray * of gdouble, written <1,2> */
    PLAN_LISTS,    /* a GPtrArray * of those, written <<1,2>,<3,4>> */
} PlanKind;

/* A table of them ends with one that has no name. */
typedef struct {
    const char *name;
    PlanKind kind;
    gsize offset;
    const char *choices[26]; /* by value */
} PlanSetting;

/* The values that it takes, for a help text. */
char *plan_setting_describe(const PlanSetting *setting);

/* Reads @word into @values. @owner names the table in an error. */
gboolean plan_settings_apply(const PlanSetting *table, const char *owner, const char *word,
                             gpointer values, GError **error);
/* Frees the lists in @values. */
void plan_settings_clear(const PlanSetting *table, gpointer values);
