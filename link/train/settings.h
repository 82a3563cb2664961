/* The settings of a model: one table serves the library, the command line and --help. */
#pragma once

#include "link/train/run.h"

#define TRAIN_MAX_TIME (10 * TRAIN_SECOND)
#define TRAIN_MAX_FAULTS 256

typedef enum {
    TRAIN_SETTING_FLAG,   /* gboolean */
    TRAIN_SETTING_NUMBER, /* guint, up to @max */
    TRAIN_SETTING_TIME,   /* gint64 */
    TRAIN_SETTING_CHOICE, /* guint: an index into @names */
    TRAIN_SETTING_SET,    /* guint: a bit for each of @names */
    TRAIN_SETTING_LANES,  /* TrainLanes; "any" is none */
    TRAIN_SETTING_FAULT,  /* GArray * of TrainFault */
} TrainSettingType;

typedef struct {
    const char *name;
    TrainSettingType type;
    gsize offset;
    const char *initial; /* NULL leaves the field alone */
    const char *help;
    const char *const *names; /* NULL-terminated */
    guint max;
} TrainSetting;

/* What the settings of every model start with. */
typedef struct {
    GArray *faults;
    gint64 duration;
    gboolean duration_given, every_symbol;
} TrainScenario;

typedef struct {
    DelcoreTrainingModel id;
    const TrainSetting *settings; /* ended by an empty one */
    gsize settings_size;
    gint64 usual_duration; /* counted from the last fault that begins or ends */
    /* @settings starts with a TrainScenario. */
    gboolean (*simulate)(const void *settings, DelcoreTraining *run, GError **error);
} TrainModel;

extern const TrainModel train_pcie_model, train_ib_model;
extern const TrainSetting train_common_settings[];

const TrainModel *train_model_get(DelcoreTrainingModel id);

/* Returns the model's settings structure, with @texts applied over its defaults. */
TrainScenario *train_settings_parse(const TrainModel *model, const char *const *texts,
                                    GError **error);
void train_settings_free(TrainScenario *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrainScenario, train_settings_free)

gboolean train_parse_number(const char *text, guint max, guint *number, GError **error);
/* "1.5ms", rounded up to whole ticks. */
gboolean train_parse_time(const char *text, gint64 *time_ns, GError **error);

/* Sets DELCORE_ERROR_INVALID and returns FALSE. */
gboolean train_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
