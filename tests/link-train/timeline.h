/* Whole runs, read through the public API. */
#pragma once

#include <delcore/training.h>

#include <string.h>

#define US G_GINT64_CONSTANT(1000)
#define MS G_GINT64_CONSTANT(1000000)
#define LOCAL DELCORE_TRAINING_LOCAL
#define PARTNER DELCORE_TRAINING_PARTNER

/* The settings are separated by spaces. Every run is checked for a consistent timeline. */
DelcoreTraining *run_pcie(const char *format, ...) G_GNUC_PRINTF(1, 2);
DelcoreTraining *run_ib(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The first transition of @port, of either machine, from @from to @to. NULL matches any state. */
const DelcoreTrainingStep *find_step(const DelcoreTraining *run, DelcoreTrainingPort port,
                                     const char *from, const char *to);
/* The time from the first entry into @state to the first exit. */
gint64 first_stay(const DelcoreTraining *run, DelcoreTrainingPort port, const char *state);
/* The states that @port entered, joined by spaces. */
char *path_of(const DelcoreTraining *run, DelcoreTrainingPort port, DelcoreTrainingStepKind kind);
guint count_events(const DelcoreTraining *run, DelcoreTrainingPort port, const char *part);
gint64 detail_of(const DelcoreTraining *run, const char *name);

#define assert_ends_in(run, name) g_assert_cmpstr(delcore_training_get_state(run, LOCAL), ==, name)
#define assert_contains(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)
