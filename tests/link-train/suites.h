#pragma once

void add_lane_tests(void);
void add_polling_tests(void);
void add_compliance_tests(void);
void add_configuration_tests(void);
void add_pcie_tests(void);
void add_recovery_tests(void);
void add_ib_tests(void);
void add_run_tests(void);
