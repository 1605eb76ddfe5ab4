// SPDX-License-Identifier: GPL-2.0-only
/* The npuvm_board module: the parts' clocks, power domains and resets, and their debugfs files. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/reset-controller.h>
#include <linux/seq_file.h>

#include "board.h"

static const char *const quirk_names[NR_QUIRKS] = {
	[CLEAR_READS_ZERO] = "clear_reads_zero",
	[WRITES_NEED_ENABLE] = "writes_need_enable",
	[OVERFLOW_SETS_IRQ] = "overflow_sets_irq",
	[OVERFLOW_IRQ_RETURNS] = "overflow_irq_returns",
	[ENDS_DURING_ACK] = "ends_during_ack",
	[CARRY_BETWEEN_READS] = "carry_between_reads",
	[IDLE_CLOCK_STOPS] = "idle_clock_stops",
	[STOPS_AT_WRAP] = "stops_at_wrap",
	[SATURATES] = "saturates",
	[STUCK_OVERFLOW] = "stuck_overflow",
	[DEAD_COUNTER] = "dead_counter",
	[WRONG_ID] = "wrong_id",
	[SIGNATURES] = "signatures",
	[SLOW_CLEAN] = "slow_clean",
};

static int set_supply(struct part *part, bool *supply, bool on, bool wipe)
{
	guard(raw_spinlock_irqsave)(&board_lock);
	part_catch_up(part);
	if (supply)
		*supply = on;
	if (wipe)
		part_reset(part);
	part->record.power_offs += supply == &part->powered && !on;
	part_drive_outputs(part);
	return 0;
}

static int clock_on(struct clk_hw *clock)
{
	struct part *part = container_of(clock, struct part, clock);

	return set_supply(part, &part->clocked, true, false);
}

static void clock_off(struct clk_hw *clock)
{
	struct part *part = container_of(clock, struct part, clock);

	set_supply(part, &part->clocked, false, false);
}

static unsigned long clock_rate(struct clk_hw *clock, unsigned long parent)
{
	return NSEC_PER_SEC;
}

static struct clk_hw *find_clock(struct of_phandle_args *spec, void *unused)
{
	return spec->args[0] < NR_PARTS ? &parts[spec->args[0]].clock : ERR_PTR(-EINVAL);
}

static int power_on(struct generic_pm_domain *domain)
{
	struct part *part = container_of(domain, struct part, domain);

	return set_supply(part, &part->powered, true, false);
}

static int power_off(struct generic_pm_domain *domain)
{
	struct part *part = container_of(domain, struct part, domain);

	return set_supply(part, &part->powered, false, true);
}

/* Each part has two reset lines, which do the same. */
static int pulse(struct reset_controller_dev *controller, unsigned long line)
{
	return set_supply(&parts[line / 2], NULL, false, true);
}

static int record_show(struct seq_file *file, void *unused)
{
	struct part *part = file->private;
	const struct part_record *record = &part->record;

	guard(raw_spinlock_irqsave)(&board_lock);
	part_catch_up(part);
	part_drive_outputs(part);
	seq_printf(file, "started %llu\nended %llu\n", record->started, record->ended);
	seq_printf(file, "busy_cycles %llu\nbusy_ns %llu\nhelper_ns %llu\n", record->busy_cycles,
		   record->busy_ns, record->helper_ns);
	seq_printf(file, "resets %llu\npower_offs %llu\npowered %d\n", record->resets,
		   record->power_offs, part->powered);
	seq_printf(file, "dead_accesses %llu\nforeign_reads %llu\nforeign_writes %llu\n",
		   record->dead_accesses, record->foreign_reads, record->foreign_writes);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(record);

/* Without the lock, since it is long: read it while the part is idle. */
static int jobs_show(struct seq_file *file, void *unused)
{
	const struct part_record *record = &((struct part *)file->private)->record;
	u64 ended = READ_ONCE(record->ended);

	for (u64 n = ended - min(ended, PART_LOG); n < ended; n++)
		seq_printf(file, "%llu %llu %llu\n", n, record->log[n % PART_LOG].cycles,
			   record->log[n % PART_LOG].ns);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(jobs);

static ssize_t quirks_write(struct file *file, const char __user *text, size_t size, loff_t *at)
{
	char *names __free(kfree) = memdup_user_nul(text, size);
	struct part *part = file->private_data;
	unsigned long quirks = 0;
	char *rest = names, *name;
	int quirk;

	if (IS_ERR(names))
		return PTR_ERR(names);
	while ((name = strsep(&rest, "\n "))) {
		quirk = match_string(quirk_names, NR_QUIRKS, name);
		if (quirk >= 0)
			quirks |= BIT(quirk);
		else if (*name)
			return -EINVAL;
	}
	guard(raw_spinlock_irqsave)(&board_lock);
	part->quirks = quirks;
	return size;
}

static const struct file_operations quirks_fops = { .open = simple_open, .write = quirks_write };

/* Makes the platform device of a node in /slots, as a bus would on finding it. */
static struct platform_device *create_device(const char *name)
{
	struct device_node *slots __free(device_node) = of_find_node_by_path("/slots");
	struct device_node *slot __free(device_node) = of_get_child_by_name(slots, name);
	struct device_node *node __free(device_node) = of_get_next_child(slot, NULL);

	return of_platform_device_create(node, NULL, NULL);
}

static void set_device(struct part *part, struct platform_device *device)
{
	guard(raw_spinlock_irqsave)(&board_lock);
	part->device = device;
	part->identified = false;
}

/* Its driver must not be loaded yet: the first accesses would look like a stranger's. */
static int plugged_set(void *data, u64 plugged)
{
	static DEFINE_MUTEX(plug_mutex);
	struct part *part = data;
	struct platform_device *device;

	guard(mutex)(&plug_mutex);
	device = part->device;
	if (plugged && !device) {
		set_device(part, create_device(part->name));
		return part->device ? 0 : -ENODEV;
	}
	if (!plugged && device) {
		device_release_driver(&device->dev);
		set_device(part, NULL);
		of_platform_device_destroy(&device->dev, NULL);
	}
	return 0;
}

static int plugged_get(void *data, u64 *plugged)
{
	*plugged = !!READ_ONCE(((struct part *)data)->device);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(plugged_fops, plugged_get, plugged_set, "%llu\n");

static int add_part(struct device *dev, struct part *part, struct dentry *folder)
{
	static const struct clk_ops clock_ops = {
		.enable = clock_on,
		.disable = clock_off,
		.recalc_rate = clock_rate,
	};

	part_init(part);
	folder = debugfs_create_dir(part->name, folder);
	debugfs_create_file("record", 0444, folder, part, &record_fops);
	debugfs_create_file("jobs", 0444, folder, part, &jobs_fops);
	debugfs_create_file("quirks", 0200, folder, part, &quirks_fops);
	debugfs_create_file("plugged", 0644, folder, part, &plugged_fops);

	part->clock.init = CLK_HW_INIT_NO_PARENT(part->name, &clock_ops, 0);
	part->domain.name = part->name;
	part->domain.power_on = power_on;
	part->domain.power_off = power_off;
	return devm_clk_hw_register(dev, &part->clock) ?: pm_genpd_init(&part->domain, NULL, true);
}

static int board_probe(struct platform_device *pdev)
{
	static const struct reset_control_ops reset_ops = {
		.reset = pulse,
		.assert = pulse,
		.deassert = pulse,
	};
	static struct reset_controller_dev resets = {
		.ops = &reset_ops,
		.nr_resets = 2 * NR_PARTS,
	};
	static struct generic_pm_domain *domains[NR_PARTS];
	static struct genpd_onecell_data domain_table = { domains, NR_PARTS };
	struct dentry *folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	struct device *dev = &pdev->dev;
	struct part *part;
	int err = 0;

	for_each_part(part) {
		domains[part - parts] = &part->domain;
		err = err ?: add_part(dev, part, folder);
	}
	resets.of_node = dev->of_node;

	err = err ?: parts_connect(dev);
	err = err ?: trap_accesses();
	err = err ?: devm_reset_controller_register(dev, &resets);
	err = err ?: of_genpd_add_provider_onecell(dev->of_node, &domain_table);
	return err ?: devm_of_clk_add_hw_provider(dev, find_clock, NULL);
}

static const struct of_device_id board_ids[] = {
	{ .compatible = "npu-pmu,vm-board" },
	{},
};

static struct platform_driver board_driver = {
	.probe = board_probe,
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = board_ids,
		.suppress_bind_attrs = true,
	},
};

/* It cannot be unloaded. */
builtin_platform_driver(board_driver);

MODULE_DESCRIPTION("Emulated accelerators for the guests of tools/vm");
MODULE_LICENSE("GPL");
