// SPDX-License-Identifier: MIT
/* What ranges send to the kernel, and when. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fake_node.h"
#include "npupmu.h"
#include "unit.h"

#define THREAD	NPUPMU_RANGE_THREAD
#define PROCESS NPUPMU_RANGE_PROCESS
#define WORKERS NPUPMU_RANGE_THREAD_AND_WORKERS

static void push_and_pop(enum npupmu_range_scope scope, const char *name)
{
	assert_int_equal(npupmu_range_push(scope, name), 0);
	assert_int_equal(npupmu_range_pop(scope), 0);
}

static void in_thread(void *(*function)(void *))
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, function, NULL), 0);
	pthread_join(thread, NULL);
}

TEST(with_no_node_they_work_and_look_again_each_second)
{
	node_reset();
	node.open_errno = ENOENT;
	errno = EPIPE;
	push_and_pop(THREAD, "a");
	node.now_ms += 999;
	push_and_pop(PROCESS, "a");
	assert_int_equal(errno, EPIPE);
	assert_int_equal(node.system_calls, 1);

	node.open_errno = 0;
	node.now_ms++;
	push_and_pop(THREAD, "b");
	assert_log("T/b T");
	assert_int_equal(errno, EPIPE);
}

TEST(each_change_sends_the_whole_stack)
{
	node_reset();
	assert_int_equal(npupmu_range_push(THREAD, "a"), 0);
	assert_int_equal(npupmu_range_push(PROCESS, "p"), 0);
	assert_int_equal(npupmu_range_push(WORKERS, NULL), 1);
	assert_int_equal(npupmu_range_pop(THREAD), 1);
	assert_int_equal(npupmu_range_pop(THREAD), 0);
	assert_int_equal(npupmu_range_pop(PROCESS), 0);
	assert_log("T/a P/p W/a/ T/a T P");

	assert_int_equal(npupmu_range_pop(THREAD), -ENOENT);
	assert_int_equal(npupmu_range_pop(PROCESS), -ENOENT);
	assert_int_equal(npupmu_range_push(3, "a"), -EINVAL);
	assert_log("");
}

TEST(a_late_reader_gets_both_stacks_after_the_pause)
{
	node_reset();
	node.answer = 0;
	npupmu_range_push(PROCESS, "p");
	node_take_log();
	node.system_calls = 0;
	node.answer = 1;
	node.now_ms += 9;
	npupmu_range_push(THREAD, "a");
	assert_int_equal(node.system_calls, 0);
	node.now_ms++;
	npupmu_range_push(THREAD, "b");
	assert_log("T/a/b P/p");

	/* A second reader cannot be told from the first. */
	npupmu_range_pop(THREAD);
	node.now_ms += 100;
	npupmu_range_pop(THREAD);
	npupmu_range_pop(PROCESS);
	assert_log("T/a T P/p P");
}

static void *leave_a_range_open(void *unused)
{
	npupmu_range_push(WORKERS, "open");
	return unused;
}

TEST(a_pause_is_one_threads_and_an_exit_ends_its_ranges)
{
	node_reset();
	node.answer = 0;
	push_and_pop(THREAD, "unheard");
	node.answer = 1;
	in_thread(leave_a_range_open);
	assert_log("T/unheard W/open T");
}

TEST(a_child_is_in_its_parents_ranges_and_not_in_its_pause)
{
	int status;

	node_reset();
	node.answer = 0;
	npupmu_range_push(PROCESS, "p");
	npupmu_range_push(THREAD, "a");
	node_take_log();
	node.answer = 1;
	if (!fork())
		_exit(npupmu_range_pop(THREAD) || npupmu_range_pop(PROCESS) ||
		      strcmp(node_take_log(), "P/p T/a T P"));
	wait(&status);
	assert_int_equal(status, 0);
	assert_int_equal(npupmu_range_pop(THREAD), 0);
	assert_int_equal(npupmu_range_pop(PROCESS), 0);
}

TEST(a_descriptor_that_is_closed_or_reused_is_left_alone)
{
	int other = open("/dev/null", O_RDONLY), reused = node.fd;

	node_reset();
	assert_int_equal(dup2(other, reused), reused);
	npupmu_range_push(THREAD, "a");
	assert_int_not_equal(node.fd, reused);
	close(node.fd);
	close(STDIN_FILENO);
	npupmu_range_pop(THREAD);
	assert_log("T/a T");
	assert_int_equal(node.strays, 0);
	assert_int_equal(close(reused), 0);
	assert_int_equal(dup(other), STDIN_FILENO);
	close(other);
}

/* @count times 'x', and then @end. It lasts for two calls. */
static const char *xs(size_t count, const char *end)
{
	static char texts[2][8192];
	static int turn;
	char *text = texts[turn ^= 1];

	stpcpy((char *)memset(text, 'x', count) + count, end);
	return text;
}

static void expect_sent_as(const char *name, const char *sent)
{
	char expected[8192];

	push_and_pop(THREAD, name);
	stpcpy(stpcpy(stpcpy(expected, "T/"), sent), " T");
	assert_log(expected);
}

/* The hashes are FNV-1a's of 64 bits, as Python works them out. */
TEST(a_long_name_is_shortened_between_characters)
{
	node_reset();
	expect_sent_as(xs(127, ""), xs(127, ""));
	expect_sent_as(xs(128, ""), xs(110, "~5a4949167e0e4d25"));
	expect_sent_as(xs(109, "\u20ac, and some more bytes"), xs(109, "~06e369c9125c75ec"));

	node.old = true;
	expect_sent_as(xs(128, ""), xs(110, "~5a4949167e0e4d25"));
}

TEST(a_name_is_whole_up_to_4_kib)
{
	node_reset();
	node.whole_names = true;
	expect_sent_as(xs(128, ""), xs(128, ""));
	expect_sent_as(xs(4096, ""), xs(4096, ""));
	expect_sent_as(xs(4096, "a"), xs(4079, "~4259abb56badac8c"));
	expect_sent_as(xs(4096, "b"), xs(4079, "~4259aeb56badb1a5"));
	expect_sent_as(xs(4077, "\u20ac, and some more bytes"), xs(4077, "~99698eb9a3ebf7ec"));
}

TEST(every_range_of_a_stack_of_long_names_is_sent)
{
	const char *log;
	int level;

	node_reset();
	node.whole_names = true;
	for (level = 0; level < 65; level++) {
		node_take_log();
		assert_int_equal(npupmu_range_push(THREAD, xs(4000, "")), level);
	}

	/* 14 of them fit in 56 KiB. */
	log = node_take_log() + strlen("T");
	for (level = 0; level < 64; level++) {
		const char *name = level < 14 ? xs(4000, "") : xs(110, "~49874bfabe6563a5");

		assert_int_equal(*log++, '/');
		assert_memory_equal(log, name, strlen(name));
		log += strlen(name);
	}
	assert_string_equal(log, "/...");
	while (npupmu_range_pop(THREAD) > 0)
		node_take_log();
}

/* The word that is sent at a depth of 100 has @shown names, and then the mark. */
static void nest(const char *name, bool whole, int shown)
{
	char expected[4096] = "T", *end = expected + 1;
	int level;

	node_reset();
	node.whole_names = whole;
	for (level = 0; level < 100; level++) {
		node_take_log();
		assert_int_equal(npupmu_range_push(THREAD, name), level);
	}
	while (shown--)
		end = stpcpy(stpcpy(end, "/"), name);
	stpcpy(end, "/...");
	assert_log(expected);

	while (level--) {
		node_take_log();
		assert_int_equal(npupmu_range_pop(THREAD), level);
	}
	assert_log("T");
	assert_int_equal(npupmu_range_pop(THREAD), -ENOENT);
}

TEST(deep_nesting_is_cut_and_stays_balanced)
{
	nest("n", false, 64);
	nest("thirty-one bytes and then a NUL", false, 31);
	nest("thirty-one bytes and then a NUL", true, 64);
}

TEST(keyed_ranges_end_in_any_order)
{
	uint64_t key;

	node_reset();
	npupmu_range_begin(PROCESS, 1, "a");
	npupmu_range_push(PROCESS, "b");
	assert_int_equal(npupmu_range_begin(PROCESS, 2, "c"), 0);
	assert_int_equal(npupmu_range_end(PROCESS, 3), -ENOENT);
	npupmu_range_end(PROCESS, 1);
	npupmu_range_pop(PROCESS);
	npupmu_range_end(PROCESS, 2);
	assert_log("P/a P/a/b P/a/b/c P/b/c P/c P");

	for (key = 1; key <= 100; key++)
		npupmu_range_begin(PROCESS, key, "k");
	for (key = 1; key <= 100; key++) {
		node_take_log();
		assert_true(npupmu_range_end(PROCESS, key) >= 0);
	}
	assert_log("P");
}

static void *churn(void *unused)
{
	int i;

	for (i = 0; i < 2000; i++) {
		npupmu_range_push(PROCESS, "x");
		npupmu_range_pop(PROCESS);
	}
	return unused;
}

TEST(the_processs_changes_arrive_in_order)
{
	size_t length, last = 1, words = 0;
	pthread_t threads[4];
	const char *log;
	int i;

	node_reset();
	for (i = 0; i < 4; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, churn, NULL), 0);
	for (i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);

	for (log = node_take_log(); *log; log += length + !!log[length], words++) {
		length = strcspn(log, " ");
		assert_true(length == last + 2 || length + 2 == last);
		last = length;
	}
	assert_int_equal(words, 4 * 2 * 2000);
	assert_int_equal(last, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_no_node_they_work_and_look_again_each_second),
		cmocka_unit_test(each_change_sends_the_whole_stack),
		cmocka_unit_test(a_late_reader_gets_both_stacks_after_the_pause),
		cmocka_unit_test(a_pause_is_one_threads_and_an_exit_ends_its_ranges),
		cmocka_unit_test(a_child_is_in_its_parents_ranges_and_not_in_its_pause),
		cmocka_unit_test(a_descriptor_that_is_closed_or_reused_is_left_alone),
		cmocka_unit_test(a_long_name_is_shortened_between_characters),
		cmocka_unit_test(a_name_is_whole_up_to_4_kib),
		cmocka_unit_test(every_range_of_a_stack_of_long_names_is_sent),
		cmocka_unit_test(deep_nesting_is_cut_and_stays_balanced),
		cmocka_unit_test(keyed_ranges_end_in_any_order),
		cmocka_unit_test(the_processs_changes_arrive_in_order),
	};

	return RUN_TESTS(tests);
}
