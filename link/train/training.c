/* The public face of the models. */
#include "link/train/settings.h"

const TrainModel *train_model_get(DelcoreTrainingModel id)
{
    return id == DELCORE_TRAINING_PCIE ? &train_pcie_model : &train_ib_model;
}

DelcoreTraining *delcore_training_run(DelcoreTrainingModel model, const char *const *settings,
                                      GError **error)
{
    g_return_val_if_fail(model <= DELCORE_TRAINING_INFINIBAND, NULL);

    g_autoptr(TrainScenario) parsed = train_settings_parse(train_model_get(model), settings, error);
    g_autoptr(DelcoreTraining) run = train_run_new();

    if (!parsed || !train_model_get(model)->simulate(parsed, run, error))
        return NULL;
    return g_steal_pointer(&run);
}

const char *delcore_training_get_state(const DelcoreTraining *training, DelcoreTrainingPort port)
{
    g_return_val_if_fail(port < TRAIN_PORTS, NULL);
    return training->states[port];
}

const char *delcore_training_get_logical_state(const DelcoreTraining *training,
                                               DelcoreTrainingPort port)
{
    g_return_val_if_fail(port < TRAIN_PORTS, NULL);
    return training->logical_states[port];
}

guint delcore_training_get_width(const DelcoreTraining *training)
{
    return training->width;
}

const char *delcore_training_get_speed(const DelcoreTraining *training)
{
    return training->speed;
}

const char *delcore_training_get_summary(const DelcoreTraining *training)
{
    return training->summary->str;
}

const DelcoreTrainingStep *delcore_training_get_step(const DelcoreTraining *training, guint index)
{
    if (index >= training->steps->len)
        return NULL;
    return &g_array_index(training->steps, DelcoreTrainingStep, index);
}
