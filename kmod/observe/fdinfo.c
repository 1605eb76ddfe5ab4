// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times and cycles that a driver sums for each client, and shows only in fdinfo. A worker reads
 * them after jobs have ended, and shares what they have gained among those jobs. So a client's
 * total is the driver's, and one job's is exact if it was the only one to end.
 *
 * A reference on the client's file would put off its closing, so the file is looked up anew
 * each time. Jobs whose file has gone keep the times that were inferred.
 */
#include <linux/delay.h>
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include <drm/drm_ioctl.h>

#include "observe/observe.h"

#define MAX_CLIENTS 128
#define MAX_CLASSES 8
#define TEXT_SIZE   SZ_16K

/* Reading walks all of a client's buffers, so it is put off while nobody waits for it. */
#define UNWATCHED_DELAY_MS 20
/* While jobs run, so that a long one shows before its end. */
#define POLL_MS 100
/* panthor adds a job's figures just after it has signalled the fence. */
#define RETRIES	 20
#define RETRY_US 100

struct totals {
	u64 id;
	u64 ns[MAX_CLASSES];
	u64 cycles;
	/* When they were read; 0 for a free entry. */
	u64 read_ns;
};

struct reading {
	struct totals totals;
	char names[MAX_CLASSES][NPU_PMU_ENGINE_NAME_SIZE];
	unsigned int capacities[MAX_CLASSES];
	unsigned int nr_classes;
	bool has_cycles;
};

/* A file that has jobs, and what is known of those in this round. */
struct client {
	pid_t process;
	u64 process_start;
	int fd;
	u64 oldest_ns, last_end_ns;
	unsigned int nr_ended;
	/* The ended jobs' weights: their inferred times, plus one each. */
	u64 weight;
};

struct observe_clients {
	struct observe_device *dev;
	struct irq_work kick;
	struct delayed_work work;

	/* The rest is the worker's. */
	unsigned int round;
	struct totals last[MAX_CLIENTS];
	struct reading reading;
	char text[TEXT_SIZE];
};

struct file_search {
	unsigned int fd;
	struct file *file;
};

/* It is called first for the lowest open descriptor from ours on. */
static int take_file(const void *data, struct file *file, unsigned int fd)
{
	struct file_search *search = (struct file_search *)data;

	if (fd == search->fd)
		search->file = get_file(file);
	return 1;
}

static struct file *get_client_file(const struct client *client)
{
	struct file_search search = { client->fd };
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(client->process, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return NULL;

	task_lock(task);
	if (task->start_time == client->process_start)
		iterate_fd(task->files, search.fd, take_file, &search);
	task_unlock(task);
	put_task_struct(task);
	return search.file;
}

static bool is_drivers(const struct observe_device *dev, const struct file *file)
{
	const struct inode *inode = file_inode(file);

	return S_ISCHR(inode->i_mode) && imajor(inode) == DRM_MAJOR &&
	       file->f_op->owner == dev->owner && file->f_op->show_fdinfo;
}

/* The kernel's DRM core prints all of these the same way for every driver. */
static bool parse(const struct observe_device *dev, char *text, struct reading *reading)
{
	char *line, name[NPU_PMU_ENGINE_NAME_SIZE];
	bool ours = false;
	u64 value;

	memset(reading, 0, sizeof(*reading));
	while ((line = strsep(&text, "\n"))) {
		unsigned int next = reading->nr_classes;

		if (sscanf(line, "drm-driver: %31s", name) == 1) {
			ours = !strcmp(name, dev->driver->name);
		} else if (sscanf(line, "drm-pdev: %31s", name) == 1) {
			ours &= !strcmp(name, dev->timeline);
		} else if (sscanf(line, "drm-client-id: %llu", &value) == 1) {
			reading->totals.id = value;
		} else if (sscanf(line, "drm-engine-capacity-%31[^:]: %llu", name, &value) == 2) {
			if (next && value)
				reading->capacities[next - 1] = min_t(u64, value, MAX_CLASSES);
		} else if (sscanf(line, "drm-engine-%31[^:]: %llu", name, &value) == 2) {
			if (next == MAX_CLASSES)
				continue;
			npu_pmu_make_name_plain(name);
			strscpy(reading->names[next], name, sizeof(name));
			reading->totals.ns[next] = value;
			reading->capacities[reading->nr_classes++] = 1;
		} else if (sscanf(line, "drm-cycles-%31[^:]: %llu", name, &value) == 2) {
			reading->totals.cycles += value;
			reading->has_cycles = true;
		}
	}
	return ours;
}

/* Fills in clients->reading, and returns whether it has times. */
static bool read_totals(struct observe_clients *clients, const struct client *client)
{
	struct seq_file text = { .buf = clients->text, .size = TEXT_SIZE - 1 };
	struct file *file = get_client_file(client);
	struct observe_device *dev = clients->dev;

	if (!file)
		return false;
	if (is_drivers(dev, file))
		file->f_op->show_fdinfo(&text, file);
	fput(file);
	clients->text[text.count] = 0;
	if (!parse(dev, clients->text, &clients->reading))
		return false;

	clients->reading.totals.read_ns = ktime_get_ns();
	/* With a switch, someone may have turned it off. */
	if (!clients->reading.nr_classes && !dev->driver->profiling)
		observe_give_up(dev, "the driver's fdinfo has no times");
	return clients->reading.nr_classes;
}

/* A new client gets the entry that has been unused for longest, with totals of 0. */
static struct totals *last_totals(struct observe_clients *clients, u64 id)
{
	struct totals *last, *oldest = clients->last;

	for (last = clients->last; last < clients->last + MAX_CLIENTS; last++) {
		if (last->read_ns && last->id == id)
			return last;
		if (last->read_ns < oldest->read_ns)
			oldest = last;
	}
	*oldest = (struct totals){ .id = id };
	return oldest;
}

static bool has_grown(struct observe_clients *clients)
{
	const struct totals *now = &clients->reading.totals;

	return memcmp(now->ns, last_totals(clients, now->id)->ns, sizeof(now->ns));
}

/*
 * Turns the reading into what was gained since the last. Returns false if that is more than
 * these jobs can have had, as when the client also worked before we followed it.
 */
static bool subtract(struct observe_clients *clients, const struct client *client)
{
	struct reading *reading = &clients->reading;
	struct totals now = reading->totals, *last = last_totals(clients, now.id);
	u64 since_ns = client->oldest_ns, room_ns;
	bool possible = now.cycles >= last->cycles;
	unsigned int i;

	/* A driver may add the last of a job's time only after we have read it. */
	if (last->read_ns && !clients->dev->driver->profiling)
		since_ns = min(since_ns, last->read_ns - NSEC_PER_MSEC);
	room_ns = (now.read_ns - since_ns) * (clients->dev->driver->profiling ? MAX_CLASSES : 1);

	reading->totals.cycles -= last->cycles;
	for (i = 0; i < reading->nr_classes; i++) {
		/* panthor's wraps after some minutes, and i915's can step back a little. */
		if (now.ns[i] < last->ns[i] && clients->dev->driver->profiling)
			possible = false;
		else
			now.ns[i] = max(now.ns[i], last->ns[i]);
		reading->totals.ns[i] = now.ns[i] - last->ns[i];
		possible &= reading->totals.ns[i] <=
			    (room_ns + room_ns / 16) * reading->capacities[i];
	}
	*last = now;
	return possible;
}

static bool is_of(const struct observe_job *job, const struct client *client)
{
	return job->holder.process == client->process &&
	       job->process_start == client->process_start && job->call.fd == client->fd;
}

static u64 weight_of(const struct observe_job *job)
{
	return job->end_ns - job->start_ns + 1;
}

/* Finds a client that this round has not seen, and marks its jobs. */
static bool next_client(struct observe_clients *clients, struct client *client)
{
	struct observe_device *dev = clients->dev;
	struct observe_job *job;
	bool found = false;

	raw_spin_lock_irq(&dev->lock);
	list_for_each_entry(job, &dev->awaiting, wait_node) {
		if (!found && job->round != clients->round) {
			*client = (struct client){ job->holder.process, job->process_start,
						   job->call.fd, job->submitted_ns };
			found = true;
		}
		if (!found || !is_of(job, client))
			continue;
		job->round = clients->round;
		job->ended_by_round = job->ended;
		client->nr_ended += job->ended;
		client->last_end_ns = max(client->last_end_ns, job->end_ns);
		client->weight += job->ended ? weight_of(job) : 0;
	}
	raw_spin_unlock_irq(&dev->lock);
	return found;
}

static u64 take_share(u64 *left, u64 weight, u64 weight_left)
{
	u64 share = weight < weight_left ? mul_u64_u64_div_u64(*left, weight, weight_left) : *left;

	*left -= share;
	return share;
}

/* Nothing says which of a class's engines ran the job, so each gets an equal part. */
static void add_class_time(struct observe_job *job, const struct reading *reading,
			   unsigned int class, u64 busy_ns)
{
	unsigned int i, capacity = reading->capacities[class];
	char name[NPU_PMU_ENGINE_NAME_SIZE];
	struct observe_lane *lane;

	for (i = 0; i < capacity; i++) {
		snprintf(name, sizeof(name), i ? "%.20s.%u" : "%.20s", reading->names[class], i);
		lane = job->dev->driver->model == OBSERVE_REQUESTS ?
			       observe_named_lane(job->dev, name) :
			       NULL;
		observe_add_time(job, lane ?: job->lane, take_share(&busy_ns, 1, capacity - i));
	}
}

/* Takes from the reading. A job with no engine yet gets the one that was busiest. */
static void give_share(struct observe_job *job, struct reading *reading, u64 weight,
		       u64 weight_left)
{
	unsigned int i, class, busiest = 0;
	u64 *ns = reading->totals.ns;

	for (i = 1; i < reading->nr_classes; i++)
		if (ns[i] > ns[busiest])
			busiest = i;
	for (i = 0; i < reading->nr_classes; i++) {
		class = (busiest + i) % reading->nr_classes;
		if (ns[class] || (!i && job->ended_by_round))
			add_class_time(job, reading, class,
				       take_share(&ns[class], weight, weight_left));
	}
	job->cycles += take_share(&reading->totals.cycles, weight, weight_left);
	job->has_cycles = reading->has_cycles;
}

/* With no @reading, the ended jobs are let go with what they have. */
static void share_out(struct observe_clients *clients, struct client *client,
		      struct reading *reading)
{
	struct observe_device *dev = clients->dev;
	struct observe_job *job, *next;

	raw_spin_lock_irq(&dev->lock);
	list_for_each_entry_safe(job, next, &dev->awaiting, wait_node) {
		if (job->round != clients->round || !is_of(job, client))
			continue;
		if (!client->nr_ended) {
			/* The oldest is the likeliest to be running. */
			if (reading)
				give_share(job, reading, 1, 1);
			break;
		}
		if (!job->ended_by_round)
			continue;
		if (reading)
			give_share(job, reading, weight_of(job), client->weight);
		client->weight -= weight_of(job);
		observe_figures_done(job);
	}
	raw_spin_unlock_irq(&dev->lock);
}

static void settle(struct observe_clients *clients, struct client *client)
{
	bool late = clients->dev->driver->profiling, read;
	unsigned int retries = late ? RETRIES : 0;

	/* Such a driver adds nothing while a job runs. */
	if (late && !client->nr_ended)
		return;
	do {
		if (late)
			usleep_range(RETRY_US, 2 * RETRY_US);
		read = read_totals(clients, client);
	} while (read && retries-- && !has_grown(clients));

	/* With no gain, they were in the last reading, or else ran with the switch off. */
	if (read && late && !has_grown(clients))
		read = client->last_end_ns <
		       last_totals(clients, clients->reading.totals.id)->read_ns;
	read = read && subtract(clients, client);
	share_out(clients, client, read ? &clients->reading : NULL);
}

static void run_round(struct work_struct *work)
{
	struct observe_clients *clients = container_of(work, struct observe_clients, work.work);
	struct observe_device *dev = clients->dev;
	struct client client;

	/* A new job has the round 0. */
	clients->round = clients->round + 1 ?: 1;
	while (next_client(clients, &client))
		settle(clients, &client);
	if (!dev->driver->profiling && !list_empty(&dev->awaiting))
		queue_delayed_work(system_highpri_wq, &clients->work, msecs_to_jiffies(POLL_MS));
}

static void schedule_round(struct irq_work *work)
{
	struct observe_clients *clients = container_of(work, struct observe_clients, kick);

	if (READ_ONCE(clients->dev->demand))
		mod_delayed_work(system_highpri_wq, &clients->work, 0);
	else
		queue_delayed_work(system_highpri_wq, &clients->work,
				   msecs_to_jiffies(UNWATCHED_DELAY_MS));
}

/* A job has ended, or an idle device has got one. */
void observe_clients_kick(struct observe_device *dev)
{
	irq_work_queue(&dev->clients->kick);
}

int observe_clients_init(struct observe_device *dev)
{
	struct observe_clients *clients;

	if (dev->driver->clock != OBSERVE_CLIENT_TOTALS)
		return 0;
	clients = kvzalloc(sizeof(*clients), GFP_KERNEL);
	if (!clients)
		return -ENOMEM;
	clients->dev = dev;
	clients->kick = IRQ_WORK_INIT_HARD(schedule_round);
	INIT_DELAYED_WORK(&clients->work, run_round);
	dev->clients = clients;
	return 0;
}

/* Once the device can get no new job. The fences of those that it has may still kick. */
void observe_clients_destroy(struct observe_device *dev)
{
	struct observe_clients *clients = dev->clients;

	if (!clients)
		return;
	raw_spin_lock_irq(&dev->lock);
	dev->clients = NULL;
	raw_spin_unlock_irq(&dev->lock);
	irq_work_sync(&clients->kick);
	cancel_delayed_work_sync(&clients->work);
	kvfree(clients);
}
