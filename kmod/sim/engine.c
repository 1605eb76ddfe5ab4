// SPDX-License-Identifier: GPL-2.0-only
/*
 * An engine: a ring of jobs, and a timer that plays the first one out in steps.
 * It keeps pace with the clock where it can, and falls behind where it cannot.
 */
#include <linux/interrupt.h>
#include <linux/math64.h>

#include "compat/timer.h"
#include "sim/sim.h"

/* Steps need to be short only while someone can see the counters move. */
#define WATCHED_STEP_NS	  NSEC_PER_MSEC
#define UNWATCHED_STEP_NS (10 * NSEC_PER_MSEC)
/*
 * Steps that make up for lost time come this close together, and are up to twice as long. Were
 * they as close as npu-pmu lets samples come, it would raise their period for no fault of theirs.
 */
#define CATCH_UP_NS (160 * NSEC_PER_USEC)

static u64 cycles_to_ns(const struct npusim *sim, u64 cycles)
{
	return mul_u64_u64_div_u64(cycles, NSEC_PER_SEC, sim->config.clock_hz);
}

static u64 ns_to_cycles(const struct npusim *sim, u64 ns)
{
	return mul_u64_u64_div_u64(ns, sim->config.clock_hz, NSEC_PER_SEC);
}

/*
 * A real clock moves between any two looks at it, but this one moves in steps. If it stood
 * still, a counter that is started in the middle of a job would seem to have missed nothing,
 * even though a step fell between the look and the start.
 */
u64 npusim_engine_time(void *data, unsigned int index)
{
	struct npusim *sim = data;
	struct npusim_engine *engine = &sim->engines[index];
	u64 cycles = atomic64_read(&engine->cycles);
	u64 now = max(cycles_to_ns(sim, cycles), engine->least_time_ns);

	engine->least_time_ns = now + (cycles < atomic64_read(&engine->last_cycle));
	return now;
}

static struct npusim_job *running_job(struct npusim_engine *engine)
{
	return list_first_entry_or_null(&engine->ring, struct npusim_job, ring_node);
}

static u64 cycles_left(const struct npusim_job *job)
{
	u64 total = 0;
	unsigned int op;

	for (op = 0; op < job->nr_ops; op++)
		total += job->costs[op].of[NPUSIM_CYCLES];
	return total * job->quarters / NPUSIM_QUARTERS - job->played.of[NPUSIM_CYCLES];
}

static u64 step_cycles(struct npusim_engine *engine)
{
	bool watched = engine->pmu && READ_ONCE(engine->pmu->enabled);

	return ns_to_cycles(engine->sim, watched ? WATCHED_STEP_NS : UNWATCHED_STEP_NS);
}

/* Silicon interrupts as a counter overflows, so a step must end there or at the operation's end. */
static u64 cycles_until_sample(struct npusim_engine *engine, const struct npusim_job *job)
{
	const struct npusim_counts *cost = &job->costs[job->op];
	enum npusim_signal signal;
	u64 amount, left;

	amount = engine->pmu ? npusim_pmu_until_sample(engine->pmu, &signal) : 0;
	if (!amount || job->op == job->nr_ops)
		return U64_MAX;
	left = cost->of[NPUSIM_CYCLES] - job->op_cycles;
	if (amount >= cost->of[signal])
		return left;
	return min(left,
		   mul_u64_u64_div_u64(amount, cost->of[NPUSIM_CYCLES], cost->of[signal]) + 1);
}

static void schedule_step(struct npusim_engine *engine, struct npusim_job *job, u64 not_before)
{
	u64 cycles = min3(cycles_left(job), step_cycles(engine), cycles_until_sample(engine, job));
	u64 due = engine->turn_start_ns + cycles_to_ns(engine->sim, engine->turn_cycles + cycles);

	/* One more nanosecond, since both conversions round down. */
	hrtimer_start(&engine->timer, ns_to_ktime(max(due + 1, not_before)),
		      HRTIMER_MODE_ABS_PINNED);
}

static void set_last_cycle(struct npusim_engine *engine, const struct npusim_job *job)
{
	atomic64_set(&engine->last_cycle, atomic64_read(&engine->cycles) + cycles_left(job));
}

static void begin_turn(struct npusim_engine *engine)
{
	struct npusim_job *job = running_job(engine);

	if (!job)
		return;
	if (!job->start_ns)
		job->quarters = atomic_xchg(&engine->sim->hang_next, 0) ? 2 : NPUSIM_QUARTERS;
	set_last_cycle(engine, job);
	if (engine->pmu) {
		if (engine->sim->npu)
			engine->sim->api.job_start(&job->pmu);
		npusim_pmu_act(engine->pmu, NPUSIM_JOB_STARTS);
	}

	engine->turn_start_ns = ktime_get_ns();
	engine->turn_cycles = 0;
	job->start_ns = job->start_ns ?: engine->turn_start_ns;
	schedule_step(engine, job, 0);
}

static void end_turn(struct npusim_engine *engine, struct npusim_job *job, u64 now)
{
	if (engine->pmu)
		npusim_pmu_act(engine->pmu, NPUSIM_JOB_LEAVES);
	engine->stopped = false;
	atomic64_set(&engine->last_cycle, 0);
	job->busy_ns += now - engine->turn_start_ns;
	atomic64_add(now - engine->turn_start_ns, &job->client->busy_ns[engine->index]);
}

/* Takes the running job off the ring, and starts the next. */
static void end_job(struct npusim_engine *engine, struct npusim_job *job, int status)
{
	u64 now = ktime_get_ns();

	end_turn(engine, job, now);
	job->status = status;
	npusim_job_report(job, now);
	list_del(&job->ring_node);
	begin_turn(engine);
}

/* Outside engine->lock. The job may be freed as soon as its fence is signalled. */
static void signal_job(struct npusim_job *job)
{
	struct dma_fence *done = dma_fence_get(job->done);
	bool unscheduled = job->engine->sim->config.mode == NPUSIM_MODE_FENCES;

	if (job->status)
		dma_fence_set_error(done, job->status);
	dma_fence_signal(done);
	dma_fence_put(done);
	if (unscheduled)
		npusim_job_retire(job);
}

static unsigned int play(void *data, u64 cycles, struct npusim_counts *step)
{
	struct npusim_job *job = data;

	job->engine->turn_cycles += cycles;
	atomic64_add(cycles, &job->engine->cycles);
	while (cycles) {
		const struct npusim_counts *cost = &job->costs[job->op];
		u64 from = job->op_cycles;
		u64 to = min(from + cycles, cost->of[NPUSIM_CYCLES]);
		unsigned int signal;

		for (signal = 0; signal < NPUSIM_NR_SIGNALS; signal++) {
			u64 amount = npusim_cost_so_far(cost, signal, to) -
				     npusim_cost_so_far(cost, signal, from);

			step->of[signal] += amount;
			job->played.of[signal] += amount;
		}

		cycles -= to - from;
		job->op_cycles = to;
		if (to == cost->of[NPUSIM_CYCLES]) {
			job->op++;
			job->op_cycles = 0;
		}
	}
	return job->op - (job->op && !job->op_cycles);
}

static void play_step(struct npusim_engine *engine, struct npusim_job *job)
{
	struct npusim *sim = engine->sim;
	u64 owed = ns_to_cycles(sim, ktime_get_ns() - engine->turn_start_ns) - engine->turn_cycles;
	u64 cycles = min3(owed, cycles_left(job), 2 * step_cycles(engine));
	struct npusim_counts counts = {};

	cycles = min(cycles, cycles_until_sample(engine, job));
	if (engine->pmu)
		npusim_pmu_step(engine->pmu, cycles, sim->config.paced, play, job);
	else
		play(job, cycles, &counts);
}

/* Ends the running job, if it has been played out. */
static void end_if_stopped(struct npusim_engine *engine)
{
	struct npusim_job *job = NULL;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	if (engine->stopped) {
		job = running_job(engine);
		end_job(engine, job, 0);
	}
	spin_unlock_irqrestore(&engine->lock, flags);

	if (job)
		signal_job(job);
}

/* Goes by the clock alone, so a call that comes early or for an earlier job does no harm. */
static enum hrtimer_restart step(struct hrtimer *timer)
{
	struct npusim_engine *engine = container_of(timer, struct npusim_engine, timer);
	struct npusim_job *job;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	if (engine->paused) {
		spin_unlock_irqrestore(&engine->lock, flags);
		return HRTIMER_NORESTART;
	}
	job = running_job(engine);
	if (job && !engine->stopped) {
		play_step(engine, job);
		if (cycles_left(job))
			schedule_step(engine, job, ktime_get_ns() + CATCH_UP_NS);
		else
			engine->stopped = job->quarters == NPUSIM_QUARTERS;
	}
	spin_unlock_irqrestore(&engine->lock, flags);

	if (engine->pmu)
		npusim_pmu_raise(engine->pmu);
	end_if_stopped(engine);
	return HRTIMER_NORESTART;
}

bool npusim_engine_is_stuck(struct npusim_engine *engine)
{
	struct npusim_job *job;
	bool stuck;

	spin_lock_irq(&engine->lock);
	job = running_job(engine);
	stuck = job && job->quarters < NPUSIM_QUARTERS && !cycles_left(job);
	spin_unlock_irq(&engine->lock);
	return stuck;
}

/* At its usual pace, without making up for the time that it stood still. */
static void go_on(struct npusim_engine *engine, struct npusim_job *job)
{
	engine->turn_cycles = ns_to_cycles(engine->sim, ktime_get_ns() - engine->turn_start_ns);
	set_last_cycle(engine, job);
	schedule_step(engine, job, 0);
}

/* Lets a job that hangs go further. */
void npusim_engine_play_until(struct npusim_engine *engine, unsigned int quarters)
{
	struct npusim_job *job;

	spin_lock_irq(&engine->lock);
	job = running_job(engine);
	if (job && job->quarters < quarters) {
		job->quarters = quarters;
		go_on(engine, job);
	}
	spin_unlock_irq(&engine->lock);
}

/* Afterwards it plays nothing and has no interrupt in progress, though it still takes jobs. */
void npusim_engine_pause(struct npusim_engine *engine)
{
	spin_lock_irq(&engine->lock);
	engine->paused = true;
	spin_unlock_irq(&engine->lock);

	hrtimer_cancel(&engine->timer);
	if (engine->pmu && engine->pmu->irq)
		synchronize_irq(engine->pmu->irq);
}

void npusim_engine_unpause(struct npusim_engine *engine)
{
	struct npusim_job *job;

	spin_lock_irq(&engine->lock);
	engine->paused = false;
	job = running_job(engine);
	if (job)
		go_on(engine, job);
	spin_unlock_irq(&engine->lock);
}

/* The job must have the device powered. Signals job->done in the end. */
void npusim_engine_queue(struct npusim_job *job)
{
	struct npusim_engine *engine = job->engine;
	bool unplugged;

	spin_lock_irq(&engine->lock);
	unplugged = engine->unplugged;
	if (!unplugged) {
		list_add_tail(&job->ring_node, &engine->ring);
		if (running_job(engine) == job)
			begin_turn(engine);
	}
	spin_unlock_irq(&engine->lock);

	if (unplugged) {
		npusim_job_fail(job, -ENODEV);
		signal_job(job);
	}
}

/* Sends the running job to the back of the ring. Returns whether there was one. */
bool npusim_engine_preempt(struct npusim_engine *engine)
{
	struct npusim_job *job;

	spin_lock_irq(&engine->lock);
	job = running_job(engine);
	if (job) {
		end_turn(engine, job, ktime_get_ns());
		if (engine->pmu && engine->sim->npu)
			engine->sim->api.job_preempt(&job->pmu);
		list_rotate_left(&engine->ring);
		begin_turn(engine);
	}
	spin_unlock_irq(&engine->lock);
	return job;
}

/* Fails the running job. Returns whether there was one. */
bool npusim_engine_abort(struct npusim_engine *engine, int status)
{
	struct npusim_job *job;

	spin_lock_irq(&engine->lock);
	job = running_job(engine);
	if (job)
		end_job(engine, job, status);
	spin_unlock_irq(&engine->lock);

	if (job)
		signal_job(job);
	return job;
}

/* Fails the jobs on the ring, and all that come later. */
void npusim_engine_unplug(struct npusim_engine *engine)
{
	spin_lock_irq(&engine->lock);
	engine->unplugged = true;
	spin_unlock_irq(&engine->lock);

	while (npusim_engine_abort(engine, -ENODEV))
		cond_resched();
	hrtimer_cancel(&engine->timer);
}

void npusim_engine_init(struct npusim *sim, unsigned int index)
{
	struct npusim_engine *engine = &sim->engines[index];

	engine->sim = sim;
	engine->index = index;
	snprintf(engine->name, sizeof(engine->name), "core%u", index % NPUSIM_MAX_ENGINES);
	spin_lock_init(&engine->lock);
	INIT_LIST_HEAD(&engine->ring);
	hrtimer_setup(&engine->timer, step, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED);
}
