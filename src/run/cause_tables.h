/* cause_tables.h - the tables `job_periods`, `queue_heads` and `obstacles`, which every run has */
#ifndef RUN_CAUSE_TABLES_H
#define RUN_CAUSE_TABLES_H

#include "run/declaration.h"

extern const struct declaration cause_tables_declaration;

#endif
