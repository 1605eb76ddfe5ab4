// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watch sets: who watches a job, what each may see, and what they want counted.
 *
 * All of that depends only on the context, the meters that are armed where it submits, the
 * listeners and the policy. So a context remembers its latest sets, and a job finds its own by one
 * comparison. Any change to the listeners or the policy moves on the generation. A listener is
 * freed only a grace period after that, so no pointer in a set that has been checked can dangle.
 */
#include <linux/random.h>

#include "counting/watch.h"

/* The last places on a job, which other users' meters cannot take. */
#define OWNER_PLACES 16

DEFINE_PER_CPU(struct npu_armed, npu_armed);
LIST_HEAD(npu_listeners);
LIST_HEAD(npu_whole_device_listeners);
atomic64_t npu_watch_generation = ATOMIC64_INIT(1);

/* Secret, so that nobody can make two plans look alike. */
static siphash_key_t plan_key;
static LLIST_HEAD(unused_meters);

static void release_unused(struct work_struct *work)
{
	struct llist_node *meters = llist_del_all(&unused_meters);
	struct npu_meter *meter, *next;

	synchronize_rcu();
	llist_for_each_entry_safe(meter, next, meters, release_node)
		meter->ops->release(meter);
}

static DECLARE_WORK(release_work, release_unused);

static void queue_release(struct irq_work *work)
{
	schedule_work(&release_work);
}

static struct irq_work release_kick = IRQ_WORK_INIT_HARD(queue_release);

void npu_meter_release(struct npu_meter *meter)
{
	if (llist_add(&meter->release_node, &unused_meters))
		irq_work_queue(&release_kick);
}

bool npu_listener_passes(const struct npu_listener *listener, const struct npu_owner *owner,
			 const struct npu_lineage *lineage)
{
	unsigned int i;

	switch (listener->filter) {
	case NPU_PMU_FILTER_PROCESS_TREE:
		for (i = 0; i < lineage->length; i++)
			if (lineage->keys[i] == listener->process)
				return true;
		return false;
	case NPU_PMU_FILTER_PROCESS:
	case NPU_PMU_FILTER_THREAD:
		return lineage->keys[0] == listener->process;
	case NPU_PMU_FILTER_CGROUP:
		/* A root holds every task, whichever hierarchy that is charged in. */
		return !listener->cgroup->level ||
		       cgroup_is_descendant(owner->cgroup, listener->cgroup) ||
		       cgroup_is_descendant(owner->unified, listener->cgroup);
	default:
		return true;
	}
}

/* Moves @entry on to the next listener of such a context, or to the first if it has none. */
bool npu_next_listener(struct npu_set_listener *entry, const struct npu_device *dev,
		       const struct npu_owner *owner, const struct npu_lineage *lineage)
{
	struct npu_listener *listener = list_prepare_entry(entry->listener, &npu_listeners, node);

	list_for_each_entry_continue_rcu(listener, &npu_listeners, node) {
		if (!npu_selects(&listener->selector, dev) ||
		    !npu_listener_passes(listener, owner, lineage))
			continue;
		entry->listener = listener;
		entry->access = npu_access(listener->viewer, dev->name, owner);
		if (entry->access)
			return true;
	}
	return false;
}

/* Listeners that fill the set are walked on from the last, so none is left out. */
const struct npu_set_listener *npu_listener_past_set(struct npu_watch_set *set,
						     struct npu_context *ctx,
						     const struct npu_set_listener *last)
{
	struct npu_set_listener *extra = &set->listeners[NPU_SET_LISTENERS];

	extra->listener = last->listener;
	return npu_next_listener(extra, ctx->dev, &ctx->owner, &ctx->lineage) ? extra : NULL;
}

/* A plan is a sum of these, so that it is the same whoever wants the events. */
static u64 plan_part(unsigned int id, bool passive)
{
	return siphash_2u32(id, passive, &plan_key) << 1;
}

/* Nothing tells us when a cgroup that a rule names is renamed, or removed after the viewer's. */
static bool has_lapsed(const struct npu_viewer *viewer, enum npu_access access,
		       const struct npu_context *ctx)
{
	return (!npu_cgroup_exists(viewer->self.cgroup) || npu_cgroup_is_v1(viewer->self.cgroup) ||
		npu_cgroup_is_v1(ctx->owner.cgroup)) &&
	       npu_access(viewer, ctx->dev->name, &ctx->owner) != access;
}

static bool a_meter_has_lapsed(const struct npu_watch_set *set, const struct npu_context *ctx)
{
	unsigned int i;

	for (i = 0; i < set->nr_meters; i++)
		if (has_lapsed(set->meters[i]->viewer, set->access[i], ctx))
			return true;
	return false;
}

static bool a_listener_has_lapsed(const struct npu_watch_set *set, const struct npu_context *ctx)
{
	unsigned int i;

	for (i = 0; i < set->nr_listeners; i++)
		if (has_lapsed(set->listeners[i].listener->viewer, set->listeners[i].access, ctx))
			return true;
	return false;
}

/* Only a change of policy takes a job in flight from a meter. */
static u64 revise_meters(struct npu_watch_set *set, const struct npu_context *ctx)
{
	unsigned int i, id, policy_generation = npu_current_policy()->generation;
	u64 plan = set->nr_meters ? plan_part(0, false) : 0;
	const struct npu_meter *meter;

	for (i = 0; i < set->nr_meters; i++) {
		meter = set->meters[i];
		if (set->policy_generation != policy_generation)
			WRITE_ONCE(set->access[i], npu_access(meter->viewer, ctx->dev->name,
							      npu_context_owner(ctx)));
		if (npu_rights_may_lapse(meter->viewer))
			set->checked = 0;
		/* A group's members come in a row, and the first asks for all that are open. */
		if (set->access[i] == NPU_SEES_COUNTS &&
		    (!i || meter->group != set->meters[i - 1]->group))
			npu_for_each_group_id(id, meter->group)
				plan += plan_part(id, false);
	}
	set->policy_generation = policy_generation;
	return plan;
}

static u64 add_listener(struct npu_watch_set *set, const struct npu_set_listener *entry, u64 plan)
{
	const struct npu_listener *listener = entry->listener;
	unsigned int i;
	bool full;

	set->listeners[set->nr_listeners++] = *entry;
	full = set->nr_listeners == NPU_SET_LISTENERS;
	if (npu_rights_may_lapse(listener->viewer))
		set->checked = 0;
	set->wants_submitter |= full || listener->wants_submissions;
	set->wants_samples |= full || listener->sample_id;
	set->wants_tallies |= full || listener->request.counts;
	if (set->wants_samples || (listener->request.counts && READ_ONCE(listener->selective)))
		return NPU_PLAN_OF_ONE_JOB;

	for (i = 0; i < listener->nr_ids && entry->access == NPU_SEES_COUNTS; i++)
		if (plan != NPU_PLAN_OF_ONE_JOB && !npu_is_job_event(listener->ids[i]))
			plan += plan_part(listener->ids[i], listener->passive);
	return plan;
}

/* A hook can neither allocate nor fail, so a set is brought up to date where it is. */
void npu_watch_set_revise(struct npu_watch_set *set, struct npu_context *ctx)
{
	u64 generation = npu_current_generation(), plan;
	struct npu_set_listener entry = {};

	if (set->generation == generation && !a_listener_has_lapsed(set, ctx))
		return;

	set->checked = generation;
	set->nr_listeners = 0;
	set->wants_submitter = set->has_sites;
	set->wants_samples = false;
	set->wants_tallies = false;
	plan = revise_meters(set, ctx);
	while (ctx->id && set->nr_listeners < NPU_SET_LISTENERS &&
	       npu_next_listener(&entry, ctx->dev, &ctx->owner, &ctx->lineage))
		plan = add_listener(set, &entry, plan);

	WRITE_ONCE(set->plan, plan);
	/* Pairs with the acquire in npu_plan_of(), which does without the lock. */
	smp_store_release(&set->generation, generation);
}

static unsigned int places_open_to(const struct npu_viewer *viewer, const struct npu_owner *owner)
{
	if (viewer->privileged || uid_eq(viewer->self.euid, owner->euid))
		return NPU_PMU_JOB_METERS;
	return NPU_PMU_JOB_METERS - OWNER_PLACES;
}

/* Meters that follow a job as it is submitted. */
struct draft {
	unsigned int count;
	unsigned int policy_generation;
	u8 access[NPU_PMU_JOB_METERS];
	struct npu_meter *meters[NPU_PMU_JOB_METERS];
};

static DEFINE_PER_CPU(struct draft, drafts);

static void miss_job(struct npu_meter *meter, const struct npu_context *ctx)
{
	meter->ops->credit(meter, 0, npu_typical_job_ns(ctx), 0);
}

/* Returns false if some got no place. Those have been told what they miss. */
static bool draft_meters(struct draft *draft, const struct npu_context *ctx,
			 const struct npu_owner *owner)
{
	bool internal = owner->tgid == task_tgid(&init_task), room = false, complete = true;
	const struct npu_group *group = NULL;
	struct npu_meter_link *link;
	struct npu_meter *meter;
	enum npu_access access;

	/* First, so that a policy that comes meanwhile is noticed. */
	draft->policy_generation = npu_current_policy()->generation;
	draft->count = 0;
	list_for_each_entry(link, this_cpu_ptr(&npu_armed.links), node) {
		meter = link->meter;
		/* The kernel's own job is no task's or cgroup's. */
		if ((internal && link->scope != NPU_SCOPE_CPU) ||
		    !npu_selects(&meter->group->selector, ctx->dev))
			continue;
		access = npu_access(meter->viewer, ctx->dev->name, owner);
		if (!access)
			continue;

		/* A group, armed in a row, has one coverage: all of it gets a place or none. */
		if (meter->group != group) {
			group = meter->group;
			room = draft->count + READ_ONCE(group->nr_ids) <=
			       places_open_to(meter->viewer, owner);
		}
		if (room && !link->left_out && draft->count < NPU_PMU_JOB_METERS) {
			draft->access[draft->count] = access;
			draft->meters[draft->count++] = meter;
		} else {
			miss_job(meter, ctx);
			complete = false;
		}
	}
	return complete;
}

/* Returns @old if it will do or no job has it, or else a spare; or NULL. */
static struct npu_watch_set *set_for(const struct draft *draft, struct npu_watch_set *old)
{
	size_t size = draft->count * sizeof(draft->meters[0]);
	struct npu_watch_set *set = old;
	unsigned int i;

	if (old->users > 1) {
		if (old->nr_meters == draft->count &&
		    old->policy_generation == draft->policy_generation &&
		    !memcmp(old->meters, draft->meters, size) &&
		    !memcmp(old->access, draft->access, draft->count))
			return old;
		set = npu_pool_take(&npu_watch_set_pool);
		if (!set)
			return NULL;
	}

	memset(set, 0, offsetof(struct npu_watch_set, listeners));
	set->users = set == old;
	set->nr_meters = draft->count;
	set->policy_generation = draft->policy_generation;
	for (i = 0; i < draft->count; i++) {
		set->access[i] = draft->access[i];
		set->meters[i] = draft->meters[i];
		set->has_sites |= !!set->meters[i]->ops->site_get;
	}
	return set;
}

/*
 * Finds or makes the set for a job that is being submitted on this CPU, and remembers it at
 * @slot. It gets @key only if the next such job can have it with no further look.
 */
struct npu_watch_set *npu_watch_set_make(struct npu_watch_set **slot, struct npu_context *ctx,
					 const struct npu_owner *owner, u64 key)
{
	struct draft *draft = this_cpu_ptr(&drafts);
	struct npu_watch_set *set;
	bool complete;

	if ((*slot)->key == key && !a_meter_has_lapsed(*slot, ctx))
		return *slot;

	complete = draft_meters(draft, ctx, owner) && ctx->id;
	set = draft->count ? set_for(draft, *slot) : &ctx->plain_set;
	if (!set) {
		while (draft->count)
			miss_job(draft->meters[--draft->count], ctx);
		return npu_watch_set_check(&ctx->plain_set, ctx);
	}

	set->users++;
	npu_watch_set_put(*slot);
	*slot = set;
	set->key = complete ? key : 0;
	return npu_watch_set_check(set, ctx);
}

int npu_watch_init(void)
{
	int cpu;

	get_random_bytes(&plan_key, sizeof(plan_key));
	for_each_possible_cpu(cpu) {
		INIT_LIST_HEAD(&per_cpu(npu_armed, cpu).links);
		INIT_LIST_HEAD(&per_cpu(npu_armed, cpu).fixed);
	}
	return npu_watcher_pools_init();
}

void npu_watch_exit(void)
{
	irq_work_sync(&release_kick);
	flush_work(&release_work);
	npu_watcher_pools_exit();
}
