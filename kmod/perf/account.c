// SPDX-License-Identifier: GPL-2.0-only
/* Opening and closing the events of both PMUs, and keeping track of their groups. */
#include <linux/bitfield.h>
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "perf/sampler.h"

/*
 * The events of one of our PMUs in one perf group. perf holds no lock that would
 * let a software PMU walk the siblings at open, so members meet in a table instead.
 */
struct perf_group {
	struct npu_group group;
	struct hlist_node node;
	struct pmu *pmu;
	u64 leader_id;
	/* Accounts that exist, open or not. */
	unsigned int nr_accounts;
};

/* Guards both tables. */
static DEFINE_MUTEX(groups_mutex);
static DEFINE_HASHTABLE(groups, 8);
static DEFINE_HASHTABLE(openers, 6);

/* Refusals that do not depend on the devices. @config_fields are those that the PMU has. */
int npu_perf_check_attr(struct perf_event *event, u64 config_fields)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (has_branch_stack(event))
		return -EOPNOTSUPP;
	/* A job has no privilege level. It counts as the work of the user code that sent it. */
	if (attr->exclude_user)
		return -EINVAL;
	if ((attr->config & ~config_fields) || attr->config1 || attr->config2)
		return -EINVAL;
	return npu_event_find(FIELD_GET(NPU_CONFIG_EVENT, attr->config)) ? 0 : -EINVAL;
}

static struct perf_group *get_group(struct perf_event *event, const struct npu_selector *selector)
{
	u64 leader_id = npu_event_id(event->group_leader);
	struct perf_group *group;

	hash_for_each_possible(groups, group, node, leader_id)
		if (group->leader_id == leader_id && group->pmu == event->pmu)
			break;

	if (!group) {
		group = kzalloc(sizeof(*group), GFP_KERNEL);
		if (!group)
			return NULL;
		group->group.selector = *selector;
		group->pmu = event->pmu;
		group->leader_id = leader_id;
		/* publish.c says why these cannot be given the device's times. */
		group->group.fixed = event->group_leader->pmu != event->pmu ||
				     event->attr.inherit_stat || is_sampling_event(event) ||
				     (event->cpu >= 0 && (event->attach_state & PERF_ATTACH_TASK));
		hash_add(groups, &group->node, leader_id);
	}
	group->nr_accounts++;
	return group;
}

static void put_group(struct perf_group *group)
{
	if (--group->nr_accounts)
		return;
	hash_del(&group->node);
	kfree(group);
}

static int note_opener(struct npu_account *account, unsigned int id)
{
	const struct pid *tgid = account->viewer.self.tgid;
	struct npu_opener *opener;

	mutex_lock(&groups_mutex);
	hash_for_each_possible(openers, opener, node, (unsigned long)tgid)
		if (opener->tgid == tgid)
			break;
	if (!opener) {
		opener = kzalloc(sizeof(*opener), GFP_KERNEL_ACCOUNT);
		if (opener)
			hash_add(openers, &opener->node, (unsigned long)tgid);
	}
	if (opener) {
		opener->tgid = tgid;
		opener->nr_accounts++;
		set_bit(id, opener->ids);
	}
	mutex_unlock(&groups_mutex);

	account->opener = opener;
	return opener ? 0 : -ENOMEM;
}

static void free_account(struct npu_account *account)
{
	mutex_lock(&groups_mutex);
	if (account->opener && !--account->opener->nr_accounts) {
		hash_del(&account->opener->node);
		kfree(account->opener);
	}
	mutex_unlock(&groups_mutex);

	npu_sampler_destroy(account);
	npu_viewer_destroy(&account->viewer);
	kfree(account);
}

static void release_account(struct npu_meter *meter)
{
	mutex_lock(&groups_mutex);
	put_group(container_of(meter->group, struct perf_group, group));
	mutex_unlock(&groups_mutex);
	free_account(container_of(meter, struct npu_account, meter));
}

static const struct npu_meter_ops account_ops = {
	.credit = npu_publish_credit,
	.release = release_account,
	.drained = npu_publish_drained,
};

static const struct npu_meter_ops sampling_account_ops = {
	.credit = npu_publish_credit,
	.release = release_account,
	.site_get = npu_site_get,
	.site_add = npu_sampler_add,
	.site_put = npu_site_put,
};

static int check_rights(const struct npu_viewer *viewer, const struct npu_selector *selector,
			u32 one_of, unsigned int id)
{
	if (npu_has_rights_somewhere(viewer, selector, one_of,
				     npu_is_job_event(id) ? 0 : NPU_PMU_RIGHT_COUNTERS))
		return 0;
	npu_viewer_log_refusal(viewer, "it lacks a right that this perf event needs");
	return -EACCES;
}

static int start_meter(struct npu_account *account, struct perf_event *event,
		       const struct npu_selector *selector, unsigned int id)
{
	struct perf_group *group;
	int member = -ENOMEM;

	mutex_lock(&groups_mutex);
	group = get_group(event, selector);
	if (group) {
		/* A sample cannot be scaled, so its event must not rotate. */
		member = account->sampler && !READ_ONCE(group->group.fixed) ?
				 -EINVAL :
				 npu_group_join(&group->group, id, selector);
		if (member < 0)
			put_group(group);
	}
	mutex_unlock(&groups_mutex);
	if (member < 0)
		return member;

	npu_meter_open(&account->meter, account->sampler ? &sampling_account_ops : &account_ops,
		       &account->viewer, &group->group, id);
	account->member = member;
	return 0;
}

/* For an event that is being opened, not inherited. Its opener needs one of @rights. */
struct npu_account *npu_account_open(struct perf_event *event, const struct npu_selector *selector,
				     u32 rights)
{
	const struct npu_watch watch = { .kind = NPU_PMU_WATCHER_PERF, .nr_events = 1 };
	unsigned int id = FIELD_GET(NPU_CONFIG_EVENT, event->attr.config);
	struct npu_account *account;
	int err;

	if (!npu_event_is_offered(selector, id))
		return ERR_PTR(-EOPNOTSUPP);
	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	if (!account)
		return ERR_PTR(-ENOMEM);
	npu_viewer_init(&account->viewer);

	err = check_rights(&account->viewer, selector, rights, id);
	err = err ?: note_opener(account, id);
	err = err ?: npu_quota_take(&account->viewer, NPU_PMU_LIMIT_PERF_EVENTS, 1);
	if (err)
		goto err_free;
	if (is_sampling_event(event))
		err = npu_sampler_create(account, event);
	err = err ?: start_meter(account, event, selector, id);
	if (err)
		goto err_return;

	if (account->sampler)
		npu_publish_take_over_tail(event, &account->sampler->format);
	account->nudged = jiffies - 1;
	raw_spin_lock_init(&account->estimate_lock);
	if (event->hw.target) {
		account->pid = task_pid_nr(event->hw.target);
		account->tgid = task_tgid_nr(event->hw.target);
		account->command = event->attr.enable_on_exec;
	}
	rcu_assign_pointer(account->root, event);
	npu_viewer_set_watch(&account->viewer, &watch);
	return account;

err_return:
	npu_sampler_close(account, event);
	npu_quota_return(&account->viewer, NPU_PMU_LIMIT_PERF_EVENTS, 1);
err_free:
	free_account(account);
	return ERR_PTR(err);
}

void npu_account_close(struct npu_account *account)
{
	const struct npu_watch none = {};

	npu_sampler_close(account, rcu_replace_pointer(account->root, NULL, true));

	mutex_lock(&groups_mutex);
	npu_group_leave(account->meter.group, account->member);
	mutex_unlock(&groups_mutex);

	npu_viewer_set_watch(&account->viewer, &none);
	npu_quota_return(&account->viewer, NPU_PMU_LIMIT_PERF_EVENTS, 1);
	npu_meter_close(&account->meter);
}

/*
 * Nothing tells us when another PMU's event joins a group that we lead. But it
 * cannot run until the leader is scheduled in, so this is called from pmu::add().
 */
void npu_account_check_siblings(struct npu_account *account, struct perf_event *event)
{
	struct npu_group *group = account->meter.group;
	struct perf_event *sibling;

	if (READ_ONCE(group->fixed) || event != event->group_leader)
		return;

	list_for_each_entry(sibling, &event->sibling_list, sibling_list)
		if (sibling->pmu != event->pmu)
			WRITE_ONCE(group->fixed, true);
}
