// SPDX-License-Identifier: GPL-2.0-only
/* Qualcomm's msm, which reports the GPU's own time for each job some time after its fence. */
#include <linux/math64.h>

#include "observe/observe.h"

/*
 * A submit begins with the scheduler's job. The clock is the GPU's count of cycles over that
 * time, in whole MHz. Before the A6xx both are 0. A job that hung has no error on its fence,
 * but its end is left over from an earlier job.
 */
static void on_retired(void *data, void *submit, u64 elapsed_ns, u64 clock_mhz, u64 start, u64 end)
{
	const struct observe_report report = {
		.status = end < start ? -ETIMEDOUT : 0,
		.busy_ns = elapsed_ns,
		.has_cycles = elapsed_ns && clock_mhz,
		.cycles = div_u64(elapsed_ns * clock_mhz, NSEC_PER_USEC),
	};
	struct observe_device *dev;

	rcu_read_lock();
	dev = observe_find_by_probes(observe_msm_probes);
	if (dev && !observe_report(dev, submit, &report))
		observe_stray_report(dev);
	rcu_read_unlock();
}

struct observe_probe observe_msm_probes[] = {
	{ { "msm_gpu_submit_retired" }, on_retired },
	{},
};
