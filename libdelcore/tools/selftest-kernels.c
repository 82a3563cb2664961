#include "libdelcore/tools/selftest.h"

const char *selftest_get_operation_name(G_GNUC_UNUSED guint index)
{
    return NULL;
}

gboolean selftest_operation(G_GNUC_UNUSED const Selftest *test, G_GNUC_UNUSED guint index,
                            G_GNUC_UNUSED Throughput *throughput, G_GNUC_UNUSED GError **error)
{
    g_return_val_if_reached(FALSE);
}
