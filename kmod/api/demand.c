// SPDX-License-Identifier: GPL-2.0-only
/* Tells the sources that must switch something on what their device's watchers ask for. */
#include "api/demand.h"

static DEFINE_MUTEX(requests_mutex);
static LIST_HEAD(requests);
/* The devices that want to be told. A list of its own, since perf's mutexes are held here. */
static LIST_HEAD(devices);

/* What it wants of the device, and may have. */
static enum npu_pmu_demand demand_of(const struct npu_request *request,
				     const struct npu_device *dev)
{
	u32 rights = npu_rights(request->viewer, dev->name);

	if (!npu_selects(request->selector, dev) || !(rights & ~NPU_PMU_RIGHT_COUNTERS))
		return NPU_PMU_DEMAND_NONE;
	if (request->counts && (rights & NPU_PMU_RIGHT_COUNTERS))
		return NPU_PMU_DEMAND_COUNTS;
	return NPU_PMU_DEMAND_TIMES;
}

static void review(struct npu_device *dev)
{
	enum npu_pmu_demand demand = NPU_PMU_DEMAND_NONE;
	struct npu_request *request;

	list_for_each_entry(request, &requests, node) {
		rcu_read_lock();
		demand = max(demand, demand_of(request, dev));
		rcu_read_unlock();
		if (demand == NPU_PMU_DEMAND_COUNTS)
			break;
	}
	if (demand != dev->demand)
		dev->desc.set_demand(dev->desc.data, demand);
	dev->demand = demand;
}

/* Call after a change of policy. */
void npu_requests_review(void)
{
	struct npu_device *dev;

	mutex_lock(&requests_mutex);
	list_for_each_entry(dev, &devices, request_node)
		review(dev);
	mutex_unlock(&requests_mutex);
}

void npu_request_add(struct npu_request *request)
{
	mutex_lock(&requests_mutex);
	list_add(&request->node, &requests);
	mutex_unlock(&requests_mutex);
	npu_requests_review();
}

void npu_request_remove(struct npu_request *request)
{
	mutex_lock(&requests_mutex);
	list_del(&request->node);
	mutex_unlock(&requests_mutex);
	npu_requests_review();
}

void npu_requests_join(struct npu_device *dev)
{
	if (!dev->desc.set_demand)
		return;
	mutex_lock(&requests_mutex);
	list_add(&dev->request_node, &devices);
	review(dev);
	mutex_unlock(&requests_mutex);
}

void npu_requests_leave(struct npu_device *dev)
{
	if (!dev->desc.set_demand)
		return;
	mutex_lock(&requests_mutex);
	list_del(&dev->request_node);
	mutex_unlock(&requests_mutex);
}
