/* The command line of `delcore plan`, after its options. */
#pragma once

#include "libdelcore/tools/plan-operations.h"

/* For --help. */
char *plan_order_describe_all(void);

const PlanOperation *plan_operation_find(const char *name, GError **error);

/* Reads pictures or audio, at least one, and then settings. Clear @order even after a failure. */
gboolean plan_order_read(PlanOrder *order, const PlanOperation *operation, const char *const *words,
                         GError **error);
void plan_order_clear(PlanOrder *order, const PlanOperation *operation);
