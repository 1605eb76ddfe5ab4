// SPDX-License-Identifier: GPL-2.0-only
/* The records that a profiler asks for: submissions, their stacks, ranges and samples. */
#include <linux/fs.h>
#include <linux/mm.h>

#include "cdev/reader.h"

struct mapping_list {
	struct npu_reader *reader;
	u64 context;
	u32 flags;
};

static bool write_mapping(void *data, struct vm_area_struct *vma, const char *path)
{
	struct mapping_list *list = data;
	struct npu_ring *ring = &list->reader->ring;
	struct npu_pmu_record_mapping *record;
	size_t size = strlen(path) + 1;
	unsigned long flags;

	flags = npu_lock(&ring->lock);
	record = npu_ring_reserve(ring, NPU_PMU_RECORD_MAPPING, sizeof(*record), size);
	if (record) {
		record->context = list->context;
		record->start = vma->vm_start;
		record->end = vma->vm_end;
		record->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		record->inode = file_inode(vma->vm_file)->i_ino;
		record->flags = list->flags;
		memcpy(record + 1, path, size);
		npu_ring_commit(ring);
	}
	npu_unlock(&ring->lock, flags);
	list->flags = 0;
	return record;
}

bool npu_reader_mappings(struct npu_listener *listener, const struct npu_context *ctx)
{
	struct mapping_list list = { npu_reader_of(listener), ctx->id, NPU_PMU_MAPPING_FIRST };

	if (!npu_reader_wants(list.reader, NPU_PMU_RECORD_MAPPING))
		return true;
	return npu_stack_mappings(write_mapping, &list);
}

static void put_stack(struct npu_reader *reader, struct npu_pmu_record_submit *record,
		      const struct npu_user_regs *regs)
{
	u64 *values = (void *)(record + 1);

	record->abi = regs->abi;
	record->nr_regs = regs->count;
	memcpy(values, regs->values, regs->count * sizeof(u64));
	record->stack_size = npu_stack_copy(regs, values + regs->count,
					    reader->listener.stack_size);
	npu_ring_trim(&reader->ring, &record->header,
		      reader->listener.stack_size - record->stack_size);
}

void npu_reader_job_submitted(struct npu_listener *listener, const struct npu_pmu_job *job,
			      bool with_stack)
{
	struct npu_reader *reader = npu_reader_of(listener);
	struct npu_pmu_record_submit *record;
	struct npu_user_regs regs;
	unsigned long flags;
	size_t size = 0;

	if (with_stack) {
		npu_stack_regs(&regs);
		size = regs.count * sizeof(u64) + listener->stack_size;
	}

	flags = npu_lock(&reader->ring.lock);
	record = npu_ring_reserve(&reader->ring, NPU_PMU_RECORD_SUBMIT, sizeof(*record), size);
	if (record) {
		npu_reader_put_owner(reader, &record->owner, job->context);
		record->id = job->id;
		record->submit_ns = job->submit_ns;
		record->tid = npu_viewer_tid(&reader->viewer, job->context->owner.tgid, job->tid,
					     ARRAY_SIZE(job->tid));
		strscpy(record->thread, npu_job_is_users(job) ? current->comm : "",
			sizeof(record->thread));
		if (with_stack)
			put_stack(reader, record, &regs);
		else if (listener->stack_size && npu_job_is_users(job))
			record->flags = NPU_PMU_SUBMIT_STACK_DENIED;
		npu_ring_commit(&reader->ring);
	}
	npu_unlock(&reader->ring.lock, flags);
}

void npu_reader_ranges(struct npu_listener *listener, const struct npu_ranges *ranges)
{
	struct npu_reader *reader = npu_reader_of(listener);
	bool whole = ranges->whole_size && npu_reader_takes_whole(reader, ranges->whole_size);
	unsigned int size = whole ? ranges->whole_size : ranges->size;
	struct npu_pmu_record_ranges *record;
	unsigned long flags;

	flags = npu_lock(&reader->ring.lock);
	record = npu_ring_reserve(&reader->ring, NPU_PMU_RECORD_RANGES, sizeof(*record), size);
	if (record) {
		npu_reader_put_identity(reader, &record->owner, &ranges->owner);
		record->owner.cgroup_id = cgroup_id(ranges->owner.cgroup);
		strscpy(record->owner.command, current->group_leader->comm,
			sizeof(record->owner.command));
		record->time_ns = ktime_get_ns();
		record->tid = npu_viewer_pid(&reader->viewer, task_pid(current));
		record->scope = ranges->scope;
		record->names_size = size;
		memcpy(record + 1, whole ? ranges->whole_names : ranges->names, size);
		npu_ring_commit(&reader->ring);
	}
	npu_unlock(&reader->ring.lock, flags);
}

void npu_reader_sample(struct npu_listener *listener, const struct npu_sample *sample)
{
	struct npu_ring *ring = &npu_reader_of(listener)->ring;
	struct npu_pmu_record_sample *record;

	raw_spin_lock(&ring->lock);
	record = npu_ring_reserve(ring, NPU_PMU_RECORD_SAMPLE, sizeof(*record), 0);
	if (record) {
		record->context = sample->job->context->id;
		record->job = sample->job->id;
		record->time_ns = sample->time_ns;
		record->position = sample->position;
		record->weight = sample->weight;
		record->device = sample->job->context->dev->number;
		record->engine = npu_job_engine(sample->job, listener->viewer);
		npu_ring_commit(ring);
	}
	raw_spin_unlock(&ring->lock);
}
