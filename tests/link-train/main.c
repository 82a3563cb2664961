#include "tests/link-train/suites.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_lane_tests();
    add_polling_tests();
    add_compliance_tests();
    add_configuration_tests();
    add_pcie_tests();
    add_recovery_tests();
    add_ib_tests();
    add_run_tests();
    return g_test_run();
}
