// SPDX-License-Identifier: MIT
/* npuload: puts a known amount of work on the simulated NPU. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model.h"
#include "number.h"
#include "sim.h"

#define MAX_THREADS 256
#define NS_PER_S    1000000000ULL

static const char usage[] =
	"Usage: npuload WORKLOAD [OPTION...]\n"
	"Put a known amount of work on a simulated NPU (the npusim module).\n"
	"\n"
	"Workloads:\n"
	"  gemm M N K     each job is a matrix product of exactly M*N*K macs\n"
	"  spin CYCLES    each job is exactly CYCLES cycles\n"
	"  copy BYTES     each job reads and writes exactly BYTES bytes\n"
	"  model          the jobs are the layers of a small network, over and over\n"
	"\n"
	"Options:\n"
	"  --jobs J       jobs for each thread to submit (1, or one for each layer)\n"
	"  --forever      submit until killed\n"
	"  --depth D      jobs for each thread to keep in flight (1)\n"
	"  --device N     the device's number (the lowest)\n"
	"  --node PATH    the device by its render node, as when npu-pmu does not list it\n"
	"  --engine E     the engine's index (0)\n"
	"  --threads T    threads that submit (1)\n"
	"  --duty PERCENT rest between jobs, to be busy for this share of the time\n"
	"  --tile T       gemm's tile size, a multiple of 16 (128)\n"
	"  --name NAME    the jobs' name\n"
	"  --no-wait      exit without waiting for the last D jobs\n"
	"  --verbose      print the simulator's own record of the run\n";

static struct {
	uint64_t jobs, depth, device, engine, threads, duty, tile;
	const char *name, *node;
	bool forever, no_wait, verbose;
} options = { .depth = 1, .threads = 1, .duty = 100 };

struct load {
	int fd;
	const struct layer *layers;
	unsigned int nr_layers;
};

struct worker {
	const struct load *load;
	pthread_t thread;
	uint64_t start_ns;
	uint64_t busy_ns;
};

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "jobs", required_argument, NULL, 'j' },
		{ "forever", no_argument, NULL, 'f' },
		{ "depth", required_argument, NULL, 'D' },
		{ "device", required_argument, NULL, 'd' },
		{ "node", required_argument, NULL, 'N' },
		{ "engine", required_argument, NULL, 'e' },
		{ "threads", required_argument, NULL, 't' },
		{ "duty", required_argument, NULL, 'u' },
		{ "tile", required_argument, NULL, 'T' },
		{ "name", required_argument, NULL, 'n' },
		{ "no-wait", no_argument, NULL, 'w' },
		{ "verbose", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	bool jobs_given = false;
	int option;

	while ((option = getopt_long(argc, argv, "vh", known, NULL)) != -1) {
		switch (option) {
		case 'j':
			options.jobs = parse_number("--jobs", optarg, 0, INT64_MAX);
			jobs_given = true;
			break;
		case 'f':
			options.forever = true;
			break;
		case 'D':
			options.depth = parse_number("--depth", optarg, 1, NPUSIM_MAX_JOBS);
			break;
		case 'd':
			options.device = parse_number("--device", optarg, 1, UINT16_MAX);
			break;
		case 'N':
			options.node = optarg;
			break;
		case 'e':
			options.engine = parse_number("--engine", optarg, 0, UINT16_MAX);
			break;
		case 't':
			options.threads = parse_number("--threads", optarg, 1, MAX_THREADS);
			break;
		case 'u':
			options.duty = parse_number("--duty", optarg, 1, 100);
			break;
		case 'T':
			options.tile = parse_number("--tile", optarg, 16, NPUSIM_MAX_TILE);
			break;
		case 'n':
			options.name = optarg;
			break;
		case 'w':
			options.no_wait = true;
			break;
		case 'v':
			options.verbose = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "try --help");
		}
	}

	if (optind == argc)
		errx(EXIT_USAGE, "name a workload: gemm, spin, copy or model; try --help");
	if (!jobs_given)
		options.jobs = strcmp(argv[optind], "model") ? 1 : model_nr_layers;
	if (options.tile % 16)
		errx(EXIT_USAGE, "--tile must be a multiple of 16");
	if (options.depth * options.threads > NPUSIM_MAX_JOBS)
		errx(EXIT_USAGE, "--depth times --threads must not exceed %d", NPUSIM_MAX_JOBS);
}

static void parse_workload(int count, char **words, struct load *load)
{
	static struct layer single = { .nr_ops = 1 };
	struct npusim_op *op = single.ops;

	single.name = words[0];
	load->layers = &single;
	load->nr_layers = 1;

	if (!strcmp(words[0], "gemm") && count == 4) {
		op->type = NPUSIM_OP_GEMM;
		op->args[0] = parse_number("M", words[1], 1, NPUSIM_MAX_DIMENSION);
		op->args[1] = parse_number("N", words[2], 1, NPUSIM_MAX_DIMENSION);
		op->args[2] = parse_number("K", words[3], 1, NPUSIM_MAX_DIMENSION);
		op->args[3] = options.tile;
	} else if (!strcmp(words[0], "spin") && count == 2) {
		op->type = NPUSIM_OP_SPIN;
		op->args[0] = parse_number("CYCLES", words[1], 1, NPUSIM_MAX_AMOUNT);
	} else if (!strcmp(words[0], "copy") && count == 2) {
		op->type = NPUSIM_OP_COPY;
		op->args[0] = parse_number("BYTES", words[1], 1, NPUSIM_MAX_AMOUNT);
	} else if (!strcmp(words[0], "model") && count == 1) {
		load->layers = model_layers;
		load->nr_layers = model_nr_layers;
	} else {
		errx(EXIT_USAGE,
		     "the workload must be gemm M N K, spin CYCLES, copy BYTES or model");
	}
}

static int open_device(void)
{
	struct npusim_info info;
	int fd = options.node ? sim_open_node(options.node, &info) :
				sim_open(options.device, &info);

	if (fd < 0 && options.node)
		errx(EXIT_FAILURE, "cannot use %s: %s", options.node, strerror(-fd));
	if (fd == -ENODEV && options.device)
		errx(EXIT_FAILURE, "no simulated device has the number %" PRIu64, options.device);
	if (fd == -ENODEV)
		errx(EXIT_FAILURE, "there is no simulated device; run this under tools/vm/run");
	if (fd < 0)
		errx(EXIT_FAILURE, "cannot open the device's node in /dev/dri: %s", strerror(-fd));
	if (options.engine >= info.nr_engines)
		errx(EXIT_FAILURE, "device %u has only %u engine(s)", info.number, info.nr_engines);
	return fd;
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Goes by the whole run so far, so that late wake-ups do not add up. */
static void rest(const struct worker *worker)
{
	uint64_t until = worker->start_ns + worker->busy_ns * 100 / options.duty;
	struct timespec at = { (time_t)(until / NS_PER_S), (long)(until % NS_PER_S) };

	if (options.duty < 100)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL);
}

static void wait_for(struct worker *worker, int handle)
{
	int status = sim_wait(worker->load->fd, handle, &worker->busy_ns);

	if (status)
		errx(EXIT_FAILURE, "a job failed: %s", strerror(-status));
}

static void *work(void *data)
{
	struct worker *worker = data;
	const struct load *load = worker->load;
	int handles[NPUSIM_MAX_JOBS] = {};
	uint64_t sent, waited = 0;

	worker->start_ns = now_ns();
	for (sent = 0; options.forever || sent < options.jobs; sent++) {
		const struct layer *layer = &load->layers[sent % load->nr_layers];
		int handle;

		if (sent - waited == options.depth) {
			wait_for(worker, handles[waited++ % NPUSIM_MAX_JOBS]);
			rest(worker);
		}
		handle = sim_submit(load->fd, options.engine,
				    options.name ? options.name : layer->name, layer->ops,
				    layer->nr_ops);
		if (handle < 0)
			errx(EXIT_FAILURE, "cannot submit a job: %s", strerror(-handle));
		handles[sent % NPUSIM_MAX_JOBS] = handle;
	}

	while (!options.no_wait && waited < sent)
		wait_for(worker, handles[waited++ % NPUSIM_MAX_JOBS]);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct worker workers[MAX_THREADS];
	static struct load load;
	uint64_t i, busy_ns;

	parse_options(argc, argv);
	parse_workload(argc - optind, argv + optind, &load);
	load.fd = open_device();

	for (i = 0; i < options.threads; i++) {
		workers[i].load = &load;
		errno = i ? pthread_create(&workers[i].thread, NULL, work, &workers[i]) : 0;
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread");
	}
	work(&workers[0]);

	busy_ns = workers[0].busy_ns;
	for (i = 1; i < options.threads; i++) {
		pthread_join(workers[i].thread, NULL);
		busy_ns += workers[i].busy_ns;
	}

	if (options.verbose)
		printf("jobs=%" PRIu64 " busy_ns=%" PRIu64 " (simulated)\n",
		       options.jobs * options.threads, busy_ns);
	return EXIT_SUCCESS;
}
