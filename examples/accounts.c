// SPDX-License-Identifier: MIT
/* Prints whose jobs each device has run, as far as the caller may see. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <npupmu.h>

static const char *const kinds[] = {
	[NPUPMU_ACCOUNT_CONTEXT] = "context",	  [NPUPMU_ACCOUNT_EXITED] = "exited",
	[NPUPMU_ACCOUNT_FORGOTTEN] = "forgotten", [NPUPMU_ACCOUNT_UNATTRIBUTED] = "unattributed",
	[NPUPMU_ACCOUNT_DEVICE] = "device",
};

static void print(const struct npupmu_account *account)
{
	printf("%s %s", account->device->name,
	       account->kind <= NPUPMU_ACCOUNT_DEVICE ? kinds[account->kind] : "other");
	if (account->owner.valid & NPUPMU_HAS_PID)
		printf(" pid=%" PRIu32, account->owner.pid);
	if (account->owner.valid & NPUPMU_HAS_UID)
		printf(" uid=%" PRIu32, account->owner.uid);
	if (account->valid & NPUPMU_HAS_JOBS)
		printf(" jobs=%" PRIu64, account->jobs);
	if (account->valid & NPUPMU_HAS_BUSY)
		printf(" busy_ns=%" PRIu64, account->busy_ns);
	puts(account->device->flags & NPUPMU_DEVICE_SIMULATED ? " (simulated)" : "");
}

int main(void)
{
	struct npupmu_snapshot *snapshot;
	struct npupmu *npu;
	size_t i;

	if (npupmu_open(NULL, &npu))
		errx(1, "out of memory");
	if (npupmu_snapshot_take(npu, NULL, &snapshot))
		errx(1, "%s", npupmu_error(npu));

	for (i = 0; i < npupmu_snapshot_count(snapshot); i++)
		print(npupmu_snapshot_get(snapshot, i));

	npupmu_snapshot_free(snapshot);
	npupmu_close(npu);
	return 0;
}
