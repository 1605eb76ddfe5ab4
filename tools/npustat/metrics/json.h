/* SPDX-License-Identifier: MIT */
#ifndef NPUSTAT_METRICS_JSON_H
#define NPUSTAT_METRICS_JSON_H

#include "metrics.h"
#include "output/json.h"

/* "exact", "estimated" or "unknown" */
const char *quality_name(enum npupmu_quality quality);
/* Adds a member of the metric's name to @metrics. */
void metric_put_json(struct json_object *metrics, const struct metric_value *value);

#endif /* NPUSTAT_METRICS_JSON_H */
