/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The observer reports the jobs of unmodified drivers, from the kernel's tracepoints.
 * It uses only the driver API, keeps no reference on a fence, and calls nothing
 * in the scheduler's module, so either can be loaded without the other.
 *
 * Lock order: a bucket of the job table, a device's lock, then npu-pmu's. All raw.
 */
#ifndef _NPU_OBSERVE_H
#define _NPU_OBSERVE_H

#include <linux/device.h>
#include <linux/dma-fence.h>
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include <npu_pmu_driver.h>

/* How a driver runs its jobs. */
enum observe_model {
	/* A scheduler for each hardware ring, which runs its jobs in order. */
	OBSERVE_RINGS,
	/* The same, but each ring is a struct device, and all of them are one accelerator. */
	OBSERVE_CORES,
	/* A scheduler for each client's queue. Firmware shares the hardware out of sight. */
	OBSERVE_QUEUES,
	/* No scheduler. A fence is emitted for each job, and they run in order. */
	OBSERVE_EMITTED_FENCES,
	/* No scheduler. A fence is made for each job, and firmware picks the order. */
	OBSERVE_CREATED_FENCES,
};

struct observe_driver {
	/* The name of the struct device_driver, and of its fences' driver if we watch those. */
	const char *name;
	enum observe_model model;
	enum npu_pmu_class class;
	u32 flags;
	/* Names of other drivers whose device its schedulers may name as theirs. */
	const char *const *stand_ins;
	/* Optional: whether the scheduler's client id is one that the driver uses for itself. */
	bool (*is_internal)(u64 client_id);
	/* Optional: the name of schedulers whose jobs never reach the hardware. */
	const char *ignored;
};

/* An engine. Of the jobs that have been handed to it, the first is taken to be running. */
struct observe_lane {
	/* A scheduler, a core or a client; NULL while the lane is free. Never dereferenced. */
	const void *key;
	char name[NPU_PMU_ENGINE_NAME_SIZE];
	unsigned int nr_jobs;
	struct list_head handed;
	/* The jobs on that list, and the unseen ones before them. */
	unsigned int depth;
};

#define OBSERVE_MAX_CORES 8

struct observe_device {
	struct list_head node;
	const struct observe_driver *driver;
	struct npu_pmu_device *npu;
	/* The driver's module, or NULL if it is built in. */
	struct module *owner;
	/* The first that was bound, with a reference. Counters can be offered for it alone. */
	struct device *parent;
	/* Bound devices, with references; a slot is NULL while it has none. Read under RCU. */
	struct device *members[OBSERVE_MAX_CORES];
	char timeline[NPU_PMU_DEVICE_NAME_SIZE];
	/* virtio-gpu's private structure, in which its fences' lock lies. Only compared. */
	unsigned long private_data;

	/* Guards the rest. */
	raw_spinlock_t lock;
	struct observe_lane lanes[NPU_PMU_MAX_ENGINES];
	unsigned int nr_lanes;
	/* Its driver or the observer is going, so a reset could no longer be seen. */
	bool leaving;

	struct list_head spares;
	unsigned int nr_spares;
	unsigned int nr_allocated;
	struct irq_work kick;
	struct work_struct refill;

	/* Counts a job when there is no spare or no lane to follow it with. */
	raw_spinlock_t stand_in_lock;
	struct npu_pmu_job stand_in;
};

/* What is known of a job as it is submitted. */
struct observe_submission {
	const struct dma_fence *fence;
	u64 client;
	const void *lane_key;
	const char *lane_name;
	/* Its fence stands for all of its life, so it is handed over at once. */
	bool handed;
	/* If the fence is signalled from this same system call, the submission failed. */
	bool may_fail;
};

/* drivers.c */
const struct observe_driver *observe_find_driver(const char *name);

/* devices.c */
extern struct list_head observe_devices;
struct observe_device *observe_find_by_member(const struct device *hardware);
int observe_devices_init(void);
void observe_devices_exit(void);

/* reset.c: under RCU, or with the device held */
void observe_set_leaving(struct observe_device *dev, bool leaving);

/* jobs.c: in process context */
void observe_jobs_init(void);
int observe_pool_init(struct observe_device *dev);
void observe_pool_destroy(struct observe_device *dev);
void observe_end_all_jobs(struct observe_device *dev, const void *lane_key);

/* jobs.c: in probes, under RCU */
void observe_submit(struct observe_device *dev, const struct observe_submission *submission);
void observe_hand_over(const struct dma_fence *fence, const atomic_t *credits);
bool observe_end(const struct dma_fence *fence, int status);
void observe_drop(const struct dma_fence *fence);
void observe_unseen_end(struct observe_device *dev, const void *lane_key);

/* lanes.c: under dev->lock */
struct observe_lane *observe_find_lane(struct observe_device *dev, const void *key);
struct observe_lane *observe_get_lane(struct observe_device *dev, const void *key,
				      const char *name);
void observe_put_lane(struct observe_device *dev, struct observe_lane *lane);

/* A probe, and the names that its tracepoint has had. */
struct observe_probe {
	const char *names[2];
	void *function;
	struct tracepoint *tracepoint;
	struct module *module;
};

/* Each list ends with an empty entry, and is in the order of attaching. */
extern struct observe_probe observe_sched_probes[];
extern struct observe_probe observe_fence_probes[];
extern struct observe_probe observe_v3d_reset_probes[];
extern struct observe_probe observe_sim_reset_probes[];

#endif /* _NPU_OBSERVE_H */
