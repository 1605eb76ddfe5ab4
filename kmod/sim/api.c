// SPDX-License-Identifier: GPL-2.0-only
/*
 * A real driver simply calls npu-pmu. The simulator must also load where there is
 * no npu-pmu, to stand for a stock driver, so a device that uses the API looks it up.
 */
#include <linux/kmod.h>
#include <linux/module.h>

#include "sim/sim.h"

static void put_back_end(void *unused)
{
	symbol_put(devm_npu_pmu_coresight_add);
}

/* For a function of a module that is held already. */
#define LOOK_UP(pointer, function)                \
	do {                                      \
		(pointer) = symbol_get(function); \
		symbol_put(function);             \
	} while (0)

/* Loads npu-pmu if need be, and holds it until the driver is unbound. */
int npusim_api_get(struct npusim *sim)
{
	struct npusim_api *api = &sim->api;
	int err;

	api->coresight_add = try_then_request_module(symbol_get(devm_npu_pmu_coresight_add),
						     "npu_pmu_coresight");
	if (!api->coresight_add)
		return dev_err_probe(sim->dev, -ENOENT, "cannot load npu_pmu_coresight\n");
	err = devm_add_action_or_reset(sim->dev, put_back_end, NULL);
	if (err)
		return err;

	/* The back end holds the core. */
	LOOK_UP(api->device_register, devm_npu_pmu_device_register);
	LOOK_UP(api->device_number, npu_pmu_device_number);
	LOOK_UP(api->device_suspend, npu_pmu_device_suspend);
	LOOK_UP(api->device_resume, npu_pmu_device_resume);
	LOOK_UP(api->device_reset_begin, npu_pmu_device_reset_begin);
	LOOK_UP(api->device_reset, npu_pmu_device_reset);
	LOOK_UP(api->bank_add, npu_pmu_bank_add);
	LOOK_UP(api->client_close, npu_pmu_client_close);
	LOOK_UP(api->job_submit, npu_pmu_job_submit);
	LOOK_UP(api->job_capture, npu_pmu_job_capture);
	LOOK_UP(api->job_submit_captured, npu_pmu_job_submit_captured);
	LOOK_UP(api->job_start, npu_pmu_job_start);
	LOOK_UP(api->job_preempt, npu_pmu_job_preempt);
	LOOK_UP(api->job_done, npu_pmu_job_done);
	LOOK_UP(api->job_report, npu_pmu_job_report);
	return 0;
}
