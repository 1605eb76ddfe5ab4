// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "ring.h"

#define MAX_ENGINES  64
#define MAX_REGS     256
#define ALIGN8(size) (((size) + 7) & ~(size_t)7)
#define RECORD_SIZE  ALIGN8(sizeof(struct npupmu_record))

_Static_assert(RING_BATCH_FULL + RECORD_SIZE + MAX_REGS * sizeof(uint64_t) +
			       NPU_PMU_MAX_STACK_SIZE <=
		       RING_BATCH_SIZE,
	       "a batch has room for the largest record");

/* A record on its way from the ring to a batch. */
struct copy {
	const struct columns *columns;
	const void *from;
	const char *tail;
	size_t tail_size;
	struct npupmu_record *to;
	/* Where the copy's variable part goes. */
	char *end;
};

void columns_add(struct columns *columns, uint32_t event)
{
	uint32_t i = 0;

	while (i < columns->nr_events && columns->events[i] != event)
		i++;
	if (i == columns->nr_events)
		columns->events[columns->nr_events++] = event;
	columns->from[columns->count++] = i;
}

void columns_copy(const struct columns *columns, struct npupmu_count *to,
		  const struct npu_pmu_count *from)
{
	uint32_t i;

	for (i = 0; i < columns->count; i++) {
		const struct npu_pmu_count *count = &from[columns->from[i]];

		to[i] = (struct npupmu_count){
			.event = count->event,
			.flags = count->flags,
			.raw = count->value,
			.wanted_ns = count->wanted_ns,
			.counted_ns = count->counted_ns,
		};
	}
}

static inline void *reserve(struct copy *copy, size_t size)
{
	void *start = copy->end;

	copy->end += ALIGN8(size);
	return start;
}

/* Takes the counts off the front of the tail. Returns NULL if they are not the reader's. */
static __always_inline const struct npupmu_count *copy_counts(struct copy *copy, uint32_t nr_counts)
{
	size_t size = copy->columns->nr_events * sizeof(struct npu_pmu_count);
	struct npupmu_count *counts;

	if (nr_counts != copy->columns->nr_events || size > copy->tail_size)
		return NULL;

	counts = reserve(copy, copy->columns->count * sizeof(*counts));
	columns_copy(copy->columns, counts, (const struct npu_pmu_count *)copy->tail);
	copy->tail += size;
	copy->tail_size -= size;
	return counts;
}

static inline void copy_owner(struct npupmu_owner *to, const struct npu_pmu_owner *from)
{
	to->valid = (from->pid ? NPUPMU_HAS_PID : 0) |
		    (from->uid != UINT32_MAX ? NPUPMU_HAS_UID : 0) |
		    (from->cgroup_id ? NPUPMU_HAS_CGROUP_ID : 0);
	to->pid = from->pid;
	to->uid = from->uid;
	to->reserved = 0;
	to->cgroup_id = from->cgroup_id;
	to->cgroup = NULL;
	memcpy(to->command, from->command, sizeof(to->command));
	to->command[sizeof(to->command) - 1] = '\0';
}

static int copy_loss(struct copy *copy)
{
	const struct npu_pmu_record_lost *from = copy->from;

	copy->to->as.lost = (struct npupmu_loss){ .jobs = from->jobs, .others = from->others };
	return 0;
}

static __always_inline int copy_job(struct copy *copy)
{
	const struct npu_pmu_record_job *from = copy->from;
	struct npupmu_job *to = &copy->to->as.job;

	to->valid = NPUPMU_HAS_ENGINE | NPUPMU_HAS_BUSY | (from->start_ns ? NPUPMU_HAS_START : 0) |
		    (from->flags & NPU_PMU_JOB_NO_QUEUE_TIME ? 0 : NPUPMU_HAS_QUEUE) |
		    (from->tid ? NPUPMU_HAS_TID : 0);
	to->status = from->status;
	to->device = from->owner.device;
	to->engine = from->engine;
	to->context = from->owner.context;
	to->id = from->id;
	copy_owner(&to->owner, &from->owner);
	to->submit_ns = from->submit_ns;
	to->start_ns = from->start_ns;
	to->end_ns = from->end_ns;
	to->busy_ns = from->busy_ns;
	to->queue_ns = from->queue_ns;
	to->tid = from->tid;
	memcpy(to->name, from->name, sizeof(to->name));
	to->name[sizeof(to->name) - 1] = '\0';

	to->nr_counts = copy->columns->count;
	to->counts = copy_counts(copy, from->nr_counts);
	return to->counts ? 0 : -EBADMSG;
}

static int copy_context(struct copy *copy)
{
	const struct npu_pmu_record_context *from = copy->from;
	struct npupmu_context_change *to = &copy->to->as.context;
	size_t length = strnlen(copy->tail, copy->tail_size);

	*to = (struct npupmu_context_change){
		.valid = NPUPMU_HAS_JOBS | NPUPMU_HAS_BUSY |
			 (from->flags & NPU_PMU_JOB_NO_QUEUE_TIME ? 0 : NPUPMU_HAS_QUEUE),
		.device = from->owner.device,
		.context = from->owner.context,
		.time_ns = from->time_ns,
		.jobs = from->jobs,
		.busy_ns = from->busy_ns,
		.queue_ns = from->queue_ns,
	};
	copy_owner(&to->owner, &from->owner);

	if (from->header.type == NPU_PMU_RECORD_CONTEXT_BEGIN && length &&
	    length < copy->tail_size && length < NPUPMU_PATH_SIZE)
		to->owner.cgroup = memcpy(reserve(copy, length + 1), copy->tail, length + 1);
	return 0;
}

static int copy_device(struct copy *copy)
{
	const struct npu_pmu_record_device *from = copy->from;
	struct npupmu_device_sample *to = &copy->to->as.device;
	size_t size;

	*to = (struct npupmu_device_sample){
		.valid = NPUPMU_HAS_JOBS | NPUPMU_HAS_BUSY | NPUPMU_HAS_SUSPENDED |
			 (from->flags & NPU_PMU_DEVICE_RECORD_NO_QUEUE_TIME ? 0 : NPUPMU_HAS_QUEUE),
		.device = from->device,
		.time_ns = from->time_ns,
		.jobs = from->jobs,
		.busy_ns = from->busy_ns,
		.queue_ns = from->queue_ns,
		.suspended = !!(from->flags & NPU_PMU_DEVICE_RECORD_SUSPENDED),
		.nr_counts = copy->columns->count,
		.counts = copy_counts(copy, from->nr_counts),
		.nr_engines = from->nr_engines < MAX_ENGINES ? from->nr_engines : MAX_ENGINES,
	};

	size = to->nr_engines * sizeof(uint64_t);
	if (!to->counts || size > copy->tail_size)
		return -EBADMSG;
	to->engine_busy_ns = memcpy(reserve(copy, size), copy->tail, size);
	return 0;
}

static int copy_ranges(struct copy *copy)
{
	const struct npu_pmu_record_ranges *from = copy->from;
	struct npupmu_ranges *to = &copy->to->as.ranges;
	size_t i, size = from->names_size;
	char *names;

	if (size > copy->tail_size || size > NPU_PMU_MAX_RANGES_SIZE ||
	    (size && copy->tail[size - 1]))
		return -EBADMSG;

	names = memcpy(reserve(copy, size + 1), copy->tail, size);
	names[size] = '\0';
	*to = (struct npupmu_ranges){
		.valid = from->tid ? NPUPMU_HAS_TID : 0,
		.scope = from->scope,
		.time_ns = from->time_ns,
		.tid = from->tid,
		.names = names,
	};
	copy_owner(&to->owner, &from->owner);
	for (i = 0; i < size; i++)
		to->depth += !names[i];
	return 0;
}

static int copy_submit(struct copy *copy)
{
	const struct npu_pmu_record_submit *from = copy->from;
	struct npupmu_submit *to = &copy->to->as.submit;
	size_t size;

	*to = (struct npupmu_submit){
		.valid = from->tid ? NPUPMU_HAS_TID : 0,
		.flags = from->flags,
		.device = from->owner.device,
		.tid = from->tid,
		.context = from->owner.context,
		.id = from->id,
		.submit_ns = from->submit_ns,
		.abi = from->abi,
		.nr_regs = from->nr_regs,
		.stack_size = from->stack_size,
	};
	copy_owner(&to->owner, &from->owner);
	memcpy(to->thread, from->thread, sizeof(to->thread) - 1);

	size = to->nr_regs * sizeof(uint64_t) + to->stack_size;
	if (to->nr_regs > MAX_REGS || to->stack_size > NPU_PMU_MAX_STACK_SIZE ||
	    size > copy->tail_size)
		return -EBADMSG;
	to->regs = memcpy(reserve(copy, size), copy->tail, size);
	to->stack = to->regs + to->nr_regs;
	return 0;
}

static int copy_mapping(struct copy *copy)
{
	const struct npu_pmu_record_mapping *from = copy->from;
	size_t length = strnlen(copy->tail, copy->tail_size);

	if (length == copy->tail_size || length >= PATH_MAX)
		return -EBADMSG;

	copy->to->as.mapping = (struct npupmu_mapping){
		.context = from->context,
		.start = from->start,
		.end = from->end,
		.offset = from->offset,
		.inode = from->inode,
		.flags = from->flags,
		.path = memcpy(reserve(copy, length + 1), copy->tail, length + 1),
	};
	return 0;
}

static int copy_sample(struct copy *copy)
{
	const struct npu_pmu_record_sample *from = copy->from;

	copy->to->as.sample = (struct npupmu_job_sample){
		.device = from->device,
		.engine = from->engine,
		.context = from->context,
		.job = from->job,
		.time_ns = from->time_ns,
		.position = from->position,
		.weight = from->weight,
	};
	return 0;
}

static const struct {
	int (*copy)(struct copy *copy);
	size_t size;
} types[] = {
	[NPU_PMU_RECORD_LOST] = { copy_loss, sizeof(struct npu_pmu_record_lost) },
	[NPU_PMU_RECORD_CONTEXT_BEGIN] = { copy_context, sizeof(struct npu_pmu_record_context) },
	[NPU_PMU_RECORD_CONTEXT_END] = { copy_context, sizeof(struct npu_pmu_record_context) },
	[NPU_PMU_RECORD_DEVICE] = { copy_device, sizeof(struct npu_pmu_record_device) },
	[NPU_PMU_RECORD_RANGES] = { copy_ranges, sizeof(struct npu_pmu_record_ranges) },
	[NPU_PMU_RECORD_SUBMIT] = { copy_submit, sizeof(struct npu_pmu_record_submit) },
	[NPU_PMU_RECORD_MAPPING] = { copy_mapping, sizeof(struct npu_pmu_record_mapping) },
	[NPU_PMU_RECORD_SAMPLE] = { copy_sample, sizeof(struct npu_pmu_record_sample) },
};

/* Returns false unless the record has @size bytes before its variable part. */
static __always_inline bool begin_copy(struct copy *copy, const struct npu_pmu_record *record,
				       unsigned int type, size_t size)
{
	if (record->tail < size || record->tail > record->size || record->tail % 8)
		return false;

	copy->from = record;
	copy->tail = (const char *)record + record->tail;
	copy->tail_size = record->size - record->tail;
	copy->to = reserve(copy, RECORD_SIZE);
	copy->to->type = NPU_PMU_RECORD_MASK(type);
	copy->to->reserved = 0;
	return true;
}

/* Returns 1 with the copy at ->to, or 0 for a record to skip. */
static __always_inline int copy_record(struct copy *copy, const struct npu_pmu_record *record)
{
	unsigned int type = record->type;
	struct copy other;
	int err;

	if (type == NPU_PMU_RECORD_JOB) {
		if (!begin_copy(copy, record, type, sizeof(struct npu_pmu_record_job)))
			return -EBADMSG;
		return copy_job(copy) ?: 1;
	}

	if (type >= sizeof(types) / sizeof(types[0]) || !types[type].copy)
		return 0;
	if (!begin_copy(copy, record, type, types[type].size))
		return -EBADMSG;
	/* So that for jobs, which are nearly all, @copy can stay in registers. */
	other = *copy;
	err = types[type].copy(&other);
	copy->end = other.end;
	return err ?: 1;
}

int ring_read(struct ring *ring, const struct columns *columns,
	      const struct npupmu_record **records, size_t max)
{
	uint32_t end = __atomic_load_n(&ring->producer->position, __ATOMIC_ACQUIRE);
	uint32_t position = __atomic_load_n(&ring->consumer->position, __ATOMIC_RELAXED);
	const char *last = ring->batch + RING_BATCH_FULL;
	struct copy copy = { .columns = columns, .end = ring->batch };
	size_t count = 0;
	int result = 0;

	if (end - position > ring->size || position % 8)
		return -EBADMSG;

	while (position != end && count < max && copy.end <= last) {
		uint32_t offset = position & (ring->size - 1);
		const struct npu_pmu_record *record = (const void *)(ring->data + offset);
		uint32_t size = record->size;

		if (!size || size % 8 || size > end - position || size > ring->size - offset)
			result = -EBADMSG;
		else
			result = copy_record(&copy, record);
		if (result < 0)
			break;
		if (result)
			records[count++] = copy.to;
		position += size;
	}

	__atomic_store_n(&ring->consumer->position, position, __ATOMIC_RELEASE);
	return count ? (int)count : result;
}
