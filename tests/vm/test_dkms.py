# SPDX-License-Identifier: MIT
"""Which kernels dkms.conf accepts, and that it asks for the modules that Kbuild makes."""

import itertools
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from runner import REPO

NEEDED = ["CONFIG_CGROUPS", "CONFIG_NET", "CONFIG_PERF_EVENTS", "CONFIG_TRACEPOINTS"]


class Conf(unittest.TestCase):
    def read(self, words, config=()):
        """Expands the words after sourcing the file, as DKMS does."""
        with tempfile.TemporaryDirectory() as headers:
            Path(headers, ".config").write_text("".join(f"{line}\n" for line in config))
            return subprocess.check_output(
                ["bash", "-c", f'kernel_source_dir=$1; . "$2"; echo {words}', "bash", headers,
                 REPO / "tools/packaging/dkms/dkms.conf"], text=True).split()

    def test_options_exclude_a_kernel_and_its_version_does_not(self):
        self.assertEqual(self.read("${!BUILD_EXCLUSIVE_*}"), ["BUILD_EXCLUSIVE_CONFIG"])
        self.assertCountEqual(self.read("$BUILD_EXCLUSIVE_CONFIG"), NEEDED)

    def test_the_modules_are_those_of_kbuild(self):
        kbuild = (REPO / "Kbuild").read_text()
        optional = sorted(set(re.findall(r"\bCONFIG_\w+", kbuild)) - set(NEEDED))
        for values in itertools.product(("", "m"), repeat=len(optional)):
            config = [f"{name}=y" for name in NEEDED]
            config += [f"{name}={value}" for name, value in zip(optional, values) if value]
            built = subprocess.check_output(
                ["make", "-s", "--no-print-directory", "-f", REPO / "Kbuild", f"src={REPO}",
                 *config, "--eval", "names: ; @echo $(obj-m:.o=)", "names"], text=True).split()
            self.assertIn("npu_pmu", built)
            self.assertCountEqual(self.read("${BUILT_MODULE_NAME[@]}", config), built, config)
