#include <delcore/error.h>

GQuark delcore_error_quark(void)
{
    return g_quark_from_static_string("delcore-error-quark");
}
