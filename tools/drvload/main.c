// SPDX-License-Identifier: MIT
/* drvload: puts a known amount of work on an emulated device, through its unmodified driver. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "number.h"

#define MAX_DEPTH 64
#define MAX_MS	  1000000
#define US_PER_MS 1000

static const char usage[] =
	"Usage: drvload DRIVER [OPTION...]\n"
	"Submit jobs through the ioctls of ethosu, v3d, rocket, panfrost, etnaviv or lima,\n"
	"in a guest of tools/vm/run --driver. A cycle there is a nanosecond.\n"
	"\n"
	"  --jobs J       jobs to submit (1)\n"
	"  --forever      submit until killed\n"
	"  --cycles C     the length of each (1000000)\n"
	"  --depth D      jobs to keep in flight (1)\n"
	"  --pause MS     rest before each job\n"
	"  --hang N       the Nth job never ends, so that the driver resets the device\n"
	"  --perfmon MS   count active cycles with the driver's own perfmon, and print them\n"
	"                 that long after the last job (ethosu, v3d)\n"
	"  --compute      v3d: submit compute dispatches, not render lists\n"
	"  --bin          v3d: put a bin list, which is a job too, before each render list\n";

struct options {
	uint64_t jobs, depth, pause_ms, hang, perfmon_ms;
	const char *cycles;
	bool perfmon;
};

static void parse_options(int argc, char **argv, struct options *options, struct client *client)
{
	static const struct option known[] = {
		{ "jobs", required_argument, NULL, 'j' },
		{ "forever", no_argument, NULL, 'f' },
		{ "cycles", required_argument, NULL, 'c' },
		{ "depth", required_argument, NULL, 'd' },
		{ "pause", required_argument, NULL, 'p' },
		{ "hang", required_argument, NULL, 'H' },
		{ "perfmon", required_argument, NULL, 'P' },
		{ "compute", no_argument, NULL, 'C' },
		{ "bin", no_argument, NULL, 'B' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		switch (option) {
		case 'j':
			options->jobs = parse_number("--jobs", optarg, 0, INT64_MAX);
			break;
		case 'f':
			options->jobs = UINT64_MAX;
			break;
		case 'c':
			options->cycles = optarg;
			break;
		case 'd':
			options->depth = parse_number("--depth", optarg, 1, MAX_DEPTH);
			break;
		case 'p':
			options->pause_ms = parse_number("--pause", optarg, 0, MAX_MS);
			break;
		case 'H':
			options->hang = parse_number("--hang", optarg, 1, INT64_MAX);
			break;
		case 'P':
			options->perfmon_ms = parse_number("--perfmon", optarg, 0, MAX_MS);
			options->perfmon = true;
			break;
		case 'C':
			client->compute = true;
			break;
		case 'B':
			client->bin = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			exit(EXIT_USAGE);
		}
	}
	if (argc != optind + 1)
		errx(EXIT_USAGE, "name one driver; see --help");
}

/* A name of tools/vm/run, such as ethosu-u85, stands for its driver. */
static const struct driver *find_driver(const char *name)
{
	size_t length = strcspn(name, "-");

	for (const struct driver *driver = drivers; driver->name; driver++)
		if (strlen(driver->name) == length && !strncmp(driver->name, name, length))
			return driver;
	errx(EXIT_USAGE, "there is no driver '%s'; see --help", name);
}

int main(int argc, char **argv)
{
	struct options options = { .jobs = 1, .depth = 1, .cycles = "1000000" };
	uint32_t buffers[MAX_DEPTH] = {};
	const struct driver *driver;
	struct client client = {};
	uint64_t cycles;

	parse_options(argc, argv, &options, &client);
	driver = find_driver(argv[optind]);
	cycles = parse_number("--cycles", options.cycles, 1, driver->max_cycles);
	if (options.perfmon && !driver->open_perfmon)
		errx(EXIT_USAGE, "--perfmon is for ethosu and v3d");
	if ((client.compute || client.bin) && strcmp(driver->name, "v3d"))
		errx(EXIT_USAGE, "--compute and --bin are for v3d");

	client.fd = open_node(driver);
	if (options.perfmon)
		driver->open_perfmon(&client);
	for (uint64_t i = 0; i < options.depth; i++)
		buffers[i] = driver->make_buffer(&client);

	for (uint64_t job = 0, next = 0; job < options.jobs; job++) {
		driver->wait(&client, buffers[next]);
		if (options.pause_ms)
			usleep(options.pause_ms * US_PER_MS);
		driver->submit(&client, buffers[next], job + 1 == options.hang ? 0 : cycles);
		next = next + 1 < options.depth ? next + 1 : 0;
	}
	for (uint64_t i = 0; i < options.depth; i++)
		driver->wait(&client, buffers[i]);

	if (options.perfmon) {
		usleep(options.perfmon_ms * US_PER_MS);
		printf("%" PRIu64 "\n", driver->read_perfmon(&client));
	}
	return EXIT_SUCCESS;
}
