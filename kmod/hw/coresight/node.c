// SPDX-License-Identifier: GPL-2.0-only
/* A bank's events, from the children of its devicetree node. */
#include "hw/coresight/coresight.h"

#define MAX_EVENTS 255

static int bad_property(struct device *dev, struct device_node *node, const char *name,
			const char *rule)
{
	return dev_err_probe(dev, -EINVAL, "%pOF: %s must be %s\n", node, name, rule);
}

/* Leaves @value alone if the property is not there. */
static int read_factor(struct device *dev, struct device_node *node, const char *name, u32 *value)
{
	if (of_find_property(node, name, NULL) &&
	    (of_property_read_variable_u32_array(node, name, value, 1, 1) < 0 || !*value ||
	     *value > U16_MAX))
		return bad_property(dev, node, name, "one cell, from 1 to 65535");
	return 0;
}

static int parse_event(struct device *dev, struct device_node *node, struct npu_pmu_event *event)
{
	if (of_property_read_variable_u32_array(node, "reg", &event->code, 1, 1) < 0)
		return bad_property(dev, node, "reg", "one cell, the event's number");
	if (of_property_read_string(node, "label", &event->name) ||
	    !npu_pmu_event_name_is_valid(event->name))
		return bad_property(dev, node, "label",
				    "a free name of up to 63 lower-case letters, digits and _");
	if (of_property_read_string(node, "npu-pmu,unit", &event->unit) || !event->unit[0] ||
	    strlen(event->unit) >= NPU_PMU_UNIT_SIZE)
		return bad_property(dev, node, "npu-pmu,unit", "a string of 1 to 15 characters");
	if (of_property_read_string(node, "npu-pmu,description", &event->description) ||
	    strlen(event->description) > NPU_PMU_MAX_DESCRIPTION)
		return bad_property(dev, node, "npu-pmu,description",
				    "a string of up to 255 characters");

	return read_factor(dev, node, "npu-pmu,max-per-cycle", &event->max_per_cycle) ?:
		       read_factor(dev, node, "npu-pmu,scale", &event->scale);
}

static bool has_event(const struct npu_pmu_event *events, unsigned int count, const char *name)
{
	while (count--)
		if (!strcmp(events[count].name, name))
			return true;
	return false;
}

/* The cycle counter may run between jobs too, so an event of the node's own comes first. */
static struct npu_pmu_event cycle_event(const struct npu_pmu_event *events, unsigned int count)
{
	return (struct npu_pmu_event){
		.name = has_event(events, count, "cycles") ? "clock_cycles" : "cycles",
		.unit = "cycles",
		.description = "The cycle counter, from a job's dispatch to its end",
		.flags = NPU_PMU_EVENT_ON_CYCLE_COUNTER,
	};
}

/* The strings are the node's, which @dev holds. */
struct npu_pmu_event *coresight_parse_events(struct device *dev, bool has_cycle_counter,
					     unsigned int *nr_events)
{
	int err, nr_nodes = of_get_available_child_count(dev->of_node);
	struct npu_pmu_event *events;
	struct device_node *node;
	unsigned int count = 0;

	if (nr_nodes > MAX_EVENTS || (!nr_nodes && !has_cycle_counter))
		return ERR_PTR(dev_err_probe(dev, -EINVAL, "there must be 1 to %d event nodes\n",
					     MAX_EVENTS));
	events = devm_kcalloc(dev, nr_nodes + 1, sizeof(*events), GFP_KERNEL);
	if (!events)
		return ERR_PTR(-ENOMEM);

	for_each_available_child_of_node(dev->of_node, node) {
		err = count < nr_nodes ? parse_event(dev, node, &events[count]) : -EAGAIN;
		if (!err && has_event(events, count, events[count].name))
			err = bad_property(dev, node, "label", "unlike the other events'");
		if (err) {
			of_node_put(node);
			return ERR_PTR(err);
		}
		count++;
	}

	if (has_cycle_counter) {
		events[count] = cycle_event(events, count);
		count += !has_event(events, count, events[count].name);
	}
	*nr_events = count;
	return events;
}
