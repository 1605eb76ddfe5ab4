// SPDX-License-Identifier: MIT
/* What the library does without asking the kernel. */
#include <errno.h>
#include <string.h>

#include <npupmu.h>

#include "unit.h"

TEST(options_of_other_versions)
{
	struct {
		struct npupmu_options known;
		uint64_t later;
	} options = { .known.size = sizeof(options) };
	struct npupmu *npu;

	assert_int_equal(npupmu_open(&options.known, &npu), 0);
	npupmu_close(npu);

	options.later = 1;
	assert_int_equal(npupmu_open(&options.known, &npu), -E2BIG);
	options.known.size = SIZE_MAX;
	assert_int_equal(npupmu_open(&options.known, &npu), -E2BIG);
	options.known.size = 0;
	assert_int_equal(npupmu_open(&options.known, &npu), -EINVAL);
}

TEST(a_failure_has_words_and_leaves_the_result_alone)
{
	struct npupmu_reader_options options = { .size = sizeof(options), .ring_size = UINT32_MAX };
	struct npupmu_query query = { .size = sizeof(query), .flags = 1U << 31 };
	struct npupmu_snapshot *snapshot = NULL;
	struct npupmu_reader *reader = NULL;
	struct npupmu *npu;

	assert_int_equal(npupmu_open(NULL, &npu), 0);
	assert_int_equal(npupmu_reader_open(npu, &options, &reader), -EINVAL);
	assert_non_null(strstr(npupmu_error(npu), "ring"));
	assert_int_equal(npupmu_snapshot_take(npu, &query, &snapshot), -EINVAL);
	assert_non_null(strstr(npupmu_error(npu), "flags"));
	assert_null(reader);
	assert_null(snapshot);

	npupmu_reader_close(reader);
	npupmu_snapshot_free(snapshot);
	npupmu_close(npu);
}

TEST(a_count_is_exact_estimated_or_unknown)
{
	static const struct {
		struct npupmu_count count;
		enum npupmu_quality quality;
		uint64_t value;
		double coverage;
	} cases[] = {
		{ { 1, 0, UINT64_MAX - 1, 8, 8 }, NPUPMU_EXACT, UINT64_MAX - 1, 1 },
		{ { 1, 0, 0, 0, 0 }, NPUPMU_EXACT, 0, 1 },
		{ { 1, 0, 10, 8, 2 }, NPUPMU_ESTIMATED, 40, 0.25 },
		{ { 1, 0, 1ULL << 50, 1ULL << 41, 1ULL << 40 }, NPUPMU_ESTIMATED, 1ULL << 51, 0.5 },
		{ { 1, 0, 1ULL << 63, 8, 2 }, NPUPMU_ESTIMATED, UINT64_MAX, 0.25 },
		{ { 1, 0, 0, 8, 0 }, NPUPMU_UNKNOWN, 99, 0 },
		{ { 1, NPUPMU_COUNT_DENIED, 0, 0, 0 }, NPUPMU_UNKNOWN, 99, 0 },
		{ { 1, NPUPMU_COUNT_ABSENT, 0, 0, 0 }, NPUPMU_UNKNOWN, 99, 0 },
	};
	size_t i;

	for (i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		uint64_t value = 99;

		assert_int_equal(npupmu_count_value(&cases[i].count, &value), cases[i].quality);
		assert_int_equal(value, cases[i].value);
		assert_true(npupmu_count_coverage(&cases[i].count) == cases[i].coverage);
	}
	assert_int_equal(npupmu_count_value(NULL, NULL), NPUPMU_UNKNOWN);
}

TEST(malformed_rules_are_refused)
{
	static const struct npupmu_rule rules[] = {
		{ .right = 0 },
		{ .right = NPUPMU_RIGHT_OWN | NPUPMU_RIGHT_ALL },
		{ .right = NPUPMU_RIGHT_TENANT },
		{ .right = NPUPMU_RIGHT_OWN, .tenant = "/a" },
		{ .right = NPUPMU_RIGHT_OWN, .id = 5 },
		{ .right = NPUPMU_RIGHT_OWN, .device = "" },
		{ .right = NPUPMU_RIGHT_OWN, .subject = 9 },
		{ .right = NPUPMU_RIGHT_OWN, .subject = NPUPMU_SUBJECT_CGROUP },
		{ .right = NPUPMU_RIGHT_TENANT, .tenant = "a" },
		{ .right = NPUPMU_RIGHT_TENANT, .tenant = "/a/" },
		{ .right = NPUPMU_RIGHT_TENANT, .tenant = "/a/../b" },
	};
	struct npupmu_policy *policy;
	struct npupmu_rule rule;
	struct npupmu *npu;
	size_t i;

	assert_int_equal(npupmu_open(NULL, &npu), 0);
	assert_int_equal(npupmu_policy_new(npu, &policy), 0);
	for (i = 0; i < sizeof(rules) / sizeof(rules[0]); i++) {
		rule = rules[i];
		rule.size = sizeof(rule);
		assert_int_equal(npupmu_policy_add(policy, &rule), -EINVAL);
	}

	rule.tenant = "/a/.../.b";
	assert_int_equal(npupmu_policy_add(policy, &rule), 0);
	assert_int_equal(npupmu_policy_add(policy, &rule), 0);
	assert_int_equal(npupmu_policy_count(policy), 1);
	assert_int_equal(npupmu_policy_remove(policy, &rule), 0);
	assert_int_equal(npupmu_policy_remove(policy, &rule), -ENOENT);
	npupmu_policy_free(policy);
	npupmu_close(npu);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_of_other_versions),
		cmocka_unit_test(a_failure_has_words_and_leaves_the_result_alone),
		cmocka_unit_test(a_count_is_exact_estimated_or_unknown),
		cmocka_unit_test(malformed_rules_are_refused),
	};

	return RUN_TESTS(tests);
}
