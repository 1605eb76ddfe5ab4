// SPDX-License-Identifier: MIT
/* The NVTX injection library, from its slots to what the kernel is sent. */
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#include "fake_node.h"
#include "npupmu.h"
#include "nvtx_client.h"
#include "unit.h"

nvtx_entry InitializeInjectionNvtx2;

static struct nvtx one, two;

static const void *no_table(uint32_t id __attribute__((unused)))
{
	return NULL;
}

TEST(it_attaches_to_each_copy_and_all_share_the_librarys_stack)
{
	node_reset();
	assert_int_equal(InitializeInjectionNvtx2(no_table), 0);
	assert_true(nvtx_attach(&one, InitializeInjectionNvtx2));
	assert_int_equal(one.core.push_a("a"), 0);
	assert_true(nvtx_attach(&two, InitializeInjectionNvtx2));
	npupmu_range_push(NPUPMU_RANGE_THREAD, "own");
	assert_int_equal(two.core.push_a("b"), 1);
	assert_int_equal(one.core.pop(), 1);
	assert_int_equal(two.core.pop(), 0);
	assert_int_equal(two.core.pop(), -1);
	npupmu_range_pop(NPUPMU_RANGE_THREAD);
	assert_log("W/a W/a/own W/a/own/b W/a/own T/own T");
}

static void expect_pushed(int level, const char *log)
{
	assert_int_equal(level, 0);
	assert_log(log);
	one.core.pop();
	assert_log("T");
}

TEST(messages_of_every_kind)
{
	struct nvtx_event too_short = *NVTX_ASCII("unread");
	char text[] = "registered";
	void *handle = one.domain.register_a(NULL, text);

	node_reset();
	text[0] = 'X';
	too_short.size = 8;
	expect_pushed(one.core.push_w(L"a\u00e9\u20ac\U0001f600\xd800"),
		      "W/a\u00e9\u20ac\U0001f600\ufffd");
	expect_pushed(one.core.push_ex(NVTX_ASCII("ascii")), "W/ascii");
	expect_pushed(one.core.push_ex(NVTX_WIDE(L"wide")), "W/wide");
	expect_pushed(one.core.push_ex(NVTX_REGISTERED(handle)), "W/registered");
	assert_ptr_equal(one.domain.register_w(NULL, L"registered"), handle);

	expect_pushed(one.core.push_a(NULL), "W/");
	expect_pushed(one.core.push_w(NULL), "W/");
	expect_pushed(one.core.push_ex(NULL), "W/");
	expect_pushed(one.core.push_ex(NVTX_EVENT(0, "no message")), "W/");
	expect_pushed(one.core.push_ex(&too_short), "W/");
}

TEST(long_text_is_whole_or_stays_distinct)
{
	char expected[5000] = "W/";
	wchar_t wide[3000] = {};
	void *domain;

	node_reset();
	node.whole_names = true;
	wmemset(wide, L'w', 2999);
	memset(expected + 2, 'w', 2999);
	expect_pushed(one.core.push_w(wide), expected);

	/* The hash is FNV-1a's of all 5,999 bytes, as Python works it out. */
	domain = one.domain.create_w(wide);
	one.domain.push(domain, NVTX_WIDE(wide));
	memset(stpcpy(expected + 2 + 2999, ":"), 'w', 1079);
	stpcpy(expected + 2 + 4079, "~62fa5f486e2865cd");
	assert_log(expected);
	one.domain.pop(domain);
}

TEST(each_domain_pops_its_own)
{
	void *io = one.domain.create_a("io");

	node_reset();
	assert_ptr_equal(two.domain.create_w(L"io"), io);
	assert_int_equal(one.domain.push(io, NVTX_ASCII("read")), 0);
	assert_int_equal(one.domain.push(NULL, NVTX_ASCII("step")), 0);
	assert_int_equal(one.domain.pop(io), 0);
	assert_int_equal(one.domain.pop(io), -1);
	assert_int_equal(one.core.pop(), 0);
	assert_log("W/io:read W/io:read/step W/step T");
}

static void *end_range(void *id)
{
	two.core.end(*(uint64_t *)id);
	return NULL;
}

TEST(started_ranges_are_the_processs_and_end_anywhere)
{
	void *io = one.domain.create_a("io");
	uint64_t a, b, c, d;
	pthread_t thread;

	node_reset();
	a = one.core.start_a("a");
	b = one.core.start_w(L"b");
	c = one.core.start_ex(NVTX_ASCII("c"));
	d = one.domain.start(io, NVTX_ASCII("d"));
	npupmu_range_push(NPUPMU_RANGE_PROCESS, "own");
	assert_log("P/a P/a/b P/a/b/c P/a/b/c/io:d P/a/b/c/io:d/own");

	assert_int_equal(pthread_create(&thread, NULL, end_range, &b), 0);
	pthread_join(thread, NULL);
	one.core.end(b);
	one.core.end(0);
	one.core.end(a);
	one.domain.end(io, d);
	one.core.end(c);
	assert_log("P/a/c/io:d/own P/c/io:d/own P/c/own P/own");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_attaches_to_each_copy_and_all_share_the_librarys_stack),
		cmocka_unit_test(messages_of_every_kind),
		cmocka_unit_test(long_text_is_whole_or_stays_distinct),
		cmocka_unit_test(each_domain_pops_its_own),
		cmocka_unit_test(started_ranges_are_the_processs_and_end_anywhere),
	};

	return RUN_TESTS(tests);
}
