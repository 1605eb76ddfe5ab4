/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The API through which an accelerator driver reports jobs and offers counters.
 *
 * The hooks never sleep, allocate, free or fail. They may be called from any
 * context but NMI, and take only raw spinlocks. Every function
 * ignores a device or a bank that is NULL, an error pointer or removed, and a job
 * that has ended. So a driver need not check that registration worked, nor keep
 * hooks from racing with its removal. Without CONFIG_NPU_PMU all of this compiles away.
 */
#ifndef _NPU_PMU_DRIVER_H
#define _NPU_PMU_DRIVER_H

#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <linux/types.h>

#include <npu_pmu.h>

struct device;
struct npu_pmu_bank;
struct npu_pmu_device;

/* The client of jobs that a driver submits for itself. They get a context of their own. */
#define NPU_PMU_KERNEL_CLIENT U64_MAX

#define NPU_PMU_MAX_ENGINES  64
#define NPU_PMU_MAX_COUNTERS 32
/* As a bank's engines: all that its device has, and all that it gets later. */
#define NPU_PMU_ALL_ENGINES U64_MAX
/* The index by which a bank's operations know its dedicated cycle counter. */
#define NPU_PMU_CYCLE_COUNTER NPU_PMU_MAX_COUNTERS

#define NPU_PMU_NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:@+"

/* Makes a name fit for a device or an engine, by putting "_" for any other character. */
static inline void npu_pmu_make_name_plain(char *name)
{
	while (*(name += strspn(name, NPU_PMU_NAME_CHARACTERS)))
		*name = '_';
}

/* The most that any watcher asks of a device. Background readers ask for nothing. */
enum npu_pmu_demand {
	NPU_PMU_DEMAND_NONE,
	NPU_PMU_DEMAND_TIMES,
	NPU_PMU_DEMAND_COUNTS,
};

/**
 * struct npu_pmu_device_desc - an accelerator; copied at registration
 * @name: unique, and the same after a reboot; letters, digits and "_-.:@+"
 * @parent: the hardware's device, which must outlive the registration
 * @class: NPU or GPU
 * @timing: how exact the calls to npu_pmu_job_start() are
 * @flags: &enum npu_pmu_device_flags
 * @engines: the engines' names; their indices here identify them in the hooks
 * @nr_engines: length of @engines; may be 0 if npu_pmu_engine_add() is used
 * @engine_time: optional; nanoseconds that an engine has executed for, on a
 *	device whose time does not follow the CPU's, such as an emulator. It
 *	replaces the CPU's clock in counter coverage, and so must advance between any
 *	two calls while the engine works. Called like a bank operation.
 * @data: passed to @engine_time and @set_demand
 * @source: NULL for a driver; an observer of other drivers gives its kind
 * @set_demand: optional; for a device that must switch something on in order to measure.
 *	Called when the demand changes from NPU_PMU_DEMAND_NONE onwards, perhaps during the
 *	registration, and before a new watcher's first job. It may sleep, but not call npu-pmu.
 */
struct npu_pmu_device_desc {
	const char *name;
	struct device *parent;
	enum npu_pmu_class class;
	enum npu_pmu_timing timing;
	u32 flags;
	const char *const *engines;
	unsigned int nr_engines;
	u64 (*engine_time)(void *data, unsigned int engine);
	void *data;
	const char *source;
	void (*set_demand)(void *data, enum npu_pmu_demand demand);
};

/* The event is counted by the dedicated cycle counter and by no other. */
#define NPU_PMU_EVENT_ON_CYCLE_COUNTER BIT(0)
/* The event also occurs while the device is awake with no job. */
#define NPU_PMU_EVENT_WHILE_IDLE BIT(1)
/* Its counter runs with the clock, so it stands for a job only from its start to its end. */
#define NPU_PMU_EVENT_FREE_RUNNING BIT(2)

#define NPU_PMU_MAX_DESCRIPTION 255

/* perf must be able to parse it as a term, and sysfs to hold it as a file name. */
static inline bool npu_pmu_event_name_is_valid(const char *name)
{
	static const char *const taken[] = { "jobs", "busy_ns", "queue_ns", "active_cycles" };
	size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return name[0] >= 'a' && !name[len] && len < NPU_PMU_EVENT_NAME_SIZE &&
	       match_string(taken, ARRAY_SIZE(taken), name) < 0;
}

/**
 * struct npu_pmu_event - something a bank can count
 * @name: lower-case letters, digits and "_". Cycles spent on jobs are "cycles".
 * @unit: such as "cycles" or "bytes"; one name has one unit on all devices
 * @description: one line for users, of up to NPU_PMU_MAX_DESCRIPTION characters
 * @code: the back end's selector; the core does not look at it
 * @max_per_cycle: the most that one engine adds in a clock cycle; 0 means 1
 * @flags: NPU_PMU_EVENT_ON_CYCLE_COUNTER, NPU_PMU_EVENT_WHILE_IDLE, NPU_PMU_EVENT_FREE_RUNNING
 * @scale: units for each step of the counter, such as the bytes in a beat; 0 means 1
 * @setting_mask: the bits that it depends on, of a setting that all the bank's counters share
 * @setting: what those bits must be. Events that disagree are never counted together.
 */
struct npu_pmu_event {
	const char *name;
	const char *unit;
	const char *description;
	u32 code;
	u32 max_per_cycle;
	u32 flags;
	u32 scale;
	u32 setting_mask;
	u32 setting;
};

/**
 * struct npu_pmu_bank_ops - access to a bank's registers
 * @start: make @counter count @event, with its overflow flag clear and its
 *	interrupt, if any, enabled. Returns the value that it starts from.
 * @stop: stop @counter and disable its interrupt
 * @read: return a running counter's value. A bank with an interrupt also sets
 *	@wrapped if the counter passed zero between the last value and this one,
 *	and acknowledges that overflow.
 * @intact: optional; false if the counters lost their set-up, as in a reset
 * @begin: optional; precedes each run of the calls above. False if the registers
 *	cannot be used just now, and it is then asked again every few milliseconds.
 * @end: optional; ends a run that @begin allowed
 * @prime: optional, for sampling; like @start for a programmable counter, but from @value.
 *	@event may be the one that the cycle counter counts.
 * @position: optional, for sampling; how far @engine has got in its job
 * @unchanged: optional; true if the running counters cannot have moved or lost their set-up
 *	since they were last read, given that no job has run. It saves a read at a job's start.
 *
 * Called under a raw spinlock of the bank with interrupts off, and only while one of its
 * engines runs a job or the device is known to be awake. A bank that has @unchanged must
 * have a @begin that can tell, and is also called for some milliseconds after a job.
 *
 * When @intact or @begin is false, the time since the last read is not covered,
 * and all counters are taken to be stopped, with no call to @stop.
 */
struct npu_pmu_bank_ops {
	u64 (*start)(void *data, unsigned int counter, const struct npu_pmu_event *event);
	void (*stop)(void *data, unsigned int counter);
	u64 (*read)(void *data, unsigned int counter, bool *wrapped);
	bool (*intact)(void *data);
	bool (*begin)(void *data);
	void (*end)(void *data);
	void (*prime)(void *data, unsigned int counter, const struct npu_pmu_event *event,
		      u64 value);
	u64 (*position)(void *data, unsigned int engine);
	bool (*unchanged)(void *data);
};

/**
 * enum npu_pmu_bank_state - whether a bank's registers may be used
 * @NPU_PMU_BANK_READY: they may; a new bank is in this state
 * @NPU_PMU_BANK_LENT: someone else has them, so jobs that run now are not covered
 * @NPU_PMU_BANK_OFF: they have no power, nor have the engines, so nothing is missed
 */
enum npu_pmu_bank_state {
	NPU_PMU_BANK_READY,
	NPU_PMU_BANK_LENT,
	NPU_PMU_BANK_OFF,
};

/**
 * struct npu_pmu_bank_desc - a set of counters; copied, but not what it points to
 * @ops: NULL if firmware counts, and the driver uses npu_pmu_job_report()
 * @data: passed to @ops
 * @events: what the bank can count
 * @nr_events: length of @events
 * @engines: mask of the engines whose work it counts, or NPU_PMU_ALL_ENGINES. An
 *	engine has one bank at most.
 * @nr_counters: programmable counters, without the cycle counter; 0 if it has only that
 * @width: their width in bits, 8 to 64
 * @cycle_width: width of the dedicated cycle counter; 0 if there is none
 * @has_irq: the back end calls npu_pmu_bank_overflow(); otherwise a timer polls
 * @max_clock_hz: the highest clock rate, which bounds how soon a counter wraps
 * @after_start: a job that is only prepared is no reason to use the registers
 */
struct npu_pmu_bank_desc {
	const struct npu_pmu_bank_ops *ops;
	void *data;
	const struct npu_pmu_event *events;
	unsigned int nr_events;
	u64 engines;
	unsigned int nr_counters;
	unsigned int width;
	unsigned int cycle_width;
	bool has_irq;
	u64 max_clock_hz;
	bool after_start;
};

/**
 * struct npu_pmu_report - what firmware measured of one job
 * @start_ns: CLOCK_MONOTONIC; used if npu_pmu_job_start() was not called
 * @end_ns: likewise, or if the job was ended with npu_pmu_job_end_at_interrupt()
 * @counts: one for each event of the engine's bank, in its order; NULL if unknown
 */
struct npu_pmu_report {
	u64 start_ns;
	u64 end_ns;
	const u64 *counts;
};

#if IS_ENABLED(CONFIG_NPU_PMU)

#define NPU_PMU_JOB_METERS     64
#define NPU_PMU_JOB_PID_LEVELS 8

/*
 * Embed one in each of the driver's jobs. It needs no initialisation, and must
 * stay in place from submit or capture until done or discard. All of it is
 * private to npu-pmu.
 */
struct npu_pmu_job {
	/* NULL unless the job is being followed. */
	struct npu_engine *engine;
	struct npu_context *context;
	struct npu_watch_set *watchers;
	struct list_head node;

	/* A job that is unattributed has no id, and must tell of its submitter itself. */
	union {
		u64 id;
		u64 cgroup_id;
	};
	u32 pid;
	u32 uid;
	u32 tid[NPU_PMU_JOB_PID_LEVELS];
	char name[NPU_PMU_JOB_NAME_SIZE];
	u64 submit_ns;
	union {
		u64 waiting_since;
		u64 end_ns;
	};

	/* These start from zero. */
	struct npu_tallies *tallies;
	u64 start_ns;
	u64 busy_ns;
	u64 queue_ns;
	u64 uncharged_queue_ns;
	u64 device_ns;
	int status;
	bool ending;
	/* It has yet to be submitted, and is kept on the first engine until then. */
	bool captured;

	/* For those of its meters that sample. */
	u8 sites[NPU_PMU_JOB_METERS];
};

/* These seven may sleep. */
struct npu_pmu_device *devm_npu_pmu_device_register(const struct npu_pmu_device_desc *desc);
struct npu_pmu_device *npu_pmu_device_register(const struct npu_pmu_device_desc *desc);
void npu_pmu_device_unregister(struct npu_pmu_device *dev);
struct npu_pmu_bank *npu_pmu_bank_add(struct npu_pmu_device *dev,
				      const struct npu_pmu_bank_desc *desc);
struct npu_pmu_bank *npu_pmu_bank_offer(struct device *owner, const struct npu_pmu_bank_desc *desc);
void npu_pmu_bank_remove(struct npu_pmu_bank *bank);
bool npu_pmu_driver_reports(const struct device *parent);

unsigned int npu_pmu_device_number(const struct npu_pmu_device *dev);
int npu_pmu_engine_add(struct npu_pmu_device *dev, const char *name);
void npu_pmu_engine_set_alias(struct npu_pmu_device *dev, unsigned int engine, unsigned int alias);

void npu_pmu_job_submit(struct npu_pmu_job *job, struct npu_pmu_device *dev, unsigned int engine,
			u64 client, const char *name);
void npu_pmu_job_start(struct npu_pmu_job *job);
void npu_pmu_job_done(struct npu_pmu_job *job, int status);

void npu_pmu_job_capture(struct npu_pmu_job *job, struct npu_pmu_device *dev, u64 client);
void npu_pmu_job_submit_captured(struct npu_pmu_job *job, unsigned int engine, const char *name);
void npu_pmu_job_discard(struct npu_pmu_job *job);
void npu_pmu_job_preempt(struct npu_pmu_job *job);
void npu_pmu_job_report(struct npu_pmu_job *job, int status, const struct npu_pmu_report *report);
void npu_pmu_job_add_time(struct npu_pmu_job *job, unsigned int engine, u64 busy_ns);
void npu_pmu_client_close(struct npu_pmu_device *dev, u64 client);

/* For a source that hears of a job's start and end only a while before and after them. */
void npu_pmu_job_prepare(struct npu_pmu_job *job);
void npu_pmu_job_interrupt(struct npu_pmu_job *job);
void npu_pmu_job_end_at_interrupt(struct npu_pmu_job *job, struct npu_pmu_job *next);
void npu_pmu_job_unseen(struct npu_pmu_device *dev);

void npu_pmu_device_suspend(struct npu_pmu_device *dev);
void npu_pmu_device_resume(struct npu_pmu_device *dev);
void npu_pmu_device_reset_begin(struct npu_pmu_device *dev);
void npu_pmu_device_reset(struct npu_pmu_device *dev);
void npu_pmu_bank_set_state(struct npu_pmu_bank *bank, enum npu_pmu_bank_state state);
bool npu_pmu_bank_overflow(struct npu_pmu_bank *bank);

#else /* !CONFIG_NPU_PMU */

struct npu_pmu_job {
};

/* clang-format off */
static inline struct npu_pmu_device *
devm_npu_pmu_device_register(const struct npu_pmu_device_desc *desc) { return NULL; }
static inline struct npu_pmu_device *
npu_pmu_device_register(const struct npu_pmu_device_desc *desc) { return NULL; }
static inline void npu_pmu_device_unregister(struct npu_pmu_device *dev) {}
static inline struct npu_pmu_bank *
npu_pmu_bank_add(struct npu_pmu_device *dev, const struct npu_pmu_bank_desc *desc) { return NULL; }
static inline struct npu_pmu_bank *
npu_pmu_bank_offer(struct device *owner, const struct npu_pmu_bank_desc *desc) { return NULL; }
static inline void npu_pmu_bank_remove(struct npu_pmu_bank *bank) {}
static inline bool npu_pmu_driver_reports(const struct device *parent) { return false; }
static inline unsigned int npu_pmu_device_number(const struct npu_pmu_device *dev) { return 0; }
static inline int npu_pmu_engine_add(struct npu_pmu_device *dev, const char *name) { return 0; }
static inline void npu_pmu_engine_set_alias(struct npu_pmu_device *dev, unsigned int engine,
					    unsigned int alias) {}
static inline void npu_pmu_job_submit(struct npu_pmu_job *job, struct npu_pmu_device *dev,
				      unsigned int engine, u64 client, const char *name) {}
static inline void npu_pmu_job_start(struct npu_pmu_job *job) {}
static inline void npu_pmu_job_done(struct npu_pmu_job *job, int status) {}
static inline void npu_pmu_job_capture(struct npu_pmu_job *job, struct npu_pmu_device *dev,
				       u64 client) {}
static inline void npu_pmu_job_submit_captured(struct npu_pmu_job *job, unsigned int engine,
					       const char *name) {}
static inline void npu_pmu_job_discard(struct npu_pmu_job *job) {}
static inline void npu_pmu_job_preempt(struct npu_pmu_job *job) {}
static inline void npu_pmu_job_report(struct npu_pmu_job *job, int status,
				      const struct npu_pmu_report *report) {}
static inline void npu_pmu_job_add_time(struct npu_pmu_job *job, unsigned int engine,
					u64 busy_ns) {}
static inline void npu_pmu_client_close(struct npu_pmu_device *dev, u64 client) {}
static inline void npu_pmu_job_prepare(struct npu_pmu_job *job) {}
static inline void npu_pmu_job_interrupt(struct npu_pmu_job *job) {}
static inline void npu_pmu_job_end_at_interrupt(struct npu_pmu_job *job,
						struct npu_pmu_job *next) {}
static inline void npu_pmu_job_unseen(struct npu_pmu_device *dev) {}
static inline void npu_pmu_device_suspend(struct npu_pmu_device *dev) {}
static inline void npu_pmu_device_resume(struct npu_pmu_device *dev) {}
static inline void npu_pmu_device_reset_begin(struct npu_pmu_device *dev) {}
static inline void npu_pmu_device_reset(struct npu_pmu_device *dev) {}
static inline void npu_pmu_bank_set_state(struct npu_pmu_bank *bank,
					  enum npu_pmu_bank_state state) {}
static inline bool npu_pmu_bank_overflow(struct npu_pmu_bank *bank) { return false; }
/* clang-format on */

#endif /* CONFIG_NPU_PMU */

#endif /* _NPU_PMU_DRIVER_H */
