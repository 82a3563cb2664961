#include "tests/driver/support.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_memory_cases();
    add_resource_cases();
    add_job_cases();
    add_chain_cases();
    add_register_cases();
    add_option_cases();
    add_engine_cases();
    add_random_cases();
    add_device_cases();
    return g_test_run();
}
