# SPDX-License-Identifier: MIT
"""Downloads from Debian's archive through a private apt state, leaving the host's alone."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .host import BenchError, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
RELEASES = "bookworm|trixie|forky|sid|(old)*stable|testing|unstable"


def mirror(security: bool) -> str:
    """The address of the main or the security archive, as the host's apt knows it."""
    variable = "NPU_VM_SECURITY_MIRROR" if security else "NPU_VM_MIRROR"
    if variable in os.environ:
        return os.environ[variable]
    wanted = f"({RELEASES})" + ("-security" if security else "")
    # The origin tells Debian from third parties, but is only known after an apt-get update.
    for selection in "Origin: Debian", "--no-release-info":
        listing = run("apt-get", "indextargets", "--format", "$(RELEASE) $(REPO_URI)",
                      selection, "Component: main")
        for line in listing.splitlines():
            release, uri = line.split(maxsplit=1)
            if re.fullmatch(wanted, release):
                return uri
    raise BenchError(f"apt knows of no such Debian mirror: set {variable} to the address of one")


class Archive:
    """Some suites of the archive, seen as by a machine with nothing installed.

    Whatever its architecture, the host's packages can be named as PACKAGE:amd64.
    """

    def __init__(self, state: Path, suites: tuple[str, ...], architecture: str,
                 sources: bool) -> None:
        self._debs = state / "archives"
        for folder in state / "lists/partial", self._debs / "partial", state / "empty":
            folder.mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text("".join(
            f"{kind} [signed-by={KEYRING}] {mirror(suite.endswith('-security'))} {suite} main\n"
            for suite in suites for kind in (("deb", "deb-src") if sources else ("deb",))))
        settings = {
            "Dir::State": state,
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": state / "status",
            "Dir::Cache": state,
            "Dir::Cache::archives": self._debs,
            "Dir::Cache::pkgcache": state / "pkgcache.bin",
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": state / "empty",
            "Dir::Etc::Preferences": state / "empty/none",
            "Dir::Etc::PreferencesParts": state / "empty",
            "APT::Architecture": architecture,
            "APT::Architectures": ",".join(sorted({architecture, "amd64"})),
            "APT::Sandbox::User": "root",
            "APT::Install-Recommends": "false",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        # The host's proxy settings still apply, but its hooks must not run.
        cleared = ("APT::Update::Pre-Invoke", "APT::Update::Post-Invoke",
                   "APT::Update::Post-Invoke-Success", "APT::Architectures")
        self._config = state / "apt.conf"
        self._config.write_text("".join(
            [f"#clear {key};\n" for key in cleared]
            + [f'{key} "{value}";\n' for key, value in settings.items()]))
        self._apt("apt-get", "update", "--error-on=any")

    def _apt(self, program: str, *args: str) -> str:
        return run(program, "-c", self._config, *args, cwd=self._debs)

    def depends(self, package: str, prefix: str) -> list[str]:
        """The direct dependencies of a package whose names start with prefix."""
        names = re.findall(r"Depends: (\S+)", self._apt("apt-cache", "depends", package))
        found = [name for name in names if name.startswith(prefix)]
        if not found:
            raise BenchError(f"{package} does not depend on any {prefix}* package")
        return found

    def unpack(self, root: Path, *packages: str) -> None:
        """Unpack just these packages. No maintainer script runs."""
        self._apt("apt-get", "download", *packages)
        self._extract(root)

    def unpack_closure(self, root: Path, *packages: str) -> None:
        """Unpack these packages and all that they depend on."""
        self._apt("apt-get", "install", "--download-only", "--yes", *packages)
        self._extract(root)

    def upstream_source(self, package: str, *options: str) -> Path:
        """The tarball that a source package was made from. It goes with the archive's state."""
        self._apt("apt-get", "source", "--download-only", *options, package)
        [tarball] = self._debs.glob(f"{package}_*.orig.tar.?z")
        return tarball

    def _extract(self, root: Path) -> None:
        for deb in sorted(self._debs.glob("*.deb")):
            run("dpkg", "-x", deb, root)
            deb.unlink()


@contextlib.contextmanager
def archive(scratch: Path, *suites: str, architecture: str = "amd64",
            sources: bool = False) -> Iterator[Archive]:
    """An Archive whose state lives under scratch while it is in use."""
    with tempfile.TemporaryDirectory(dir=scratch) as state:
        yield Archive(Path(state), suites, architecture, sources)


def make_root(root: Path) -> None:
    """What a root with a merged /usr has before any package, and from their scripts."""
    for folder in "bin", "lib", "lib64", "sbin":
        (root / "usr" / folder).mkdir(parents=True)
        (root / folder).symlink_to(f"usr/{folder}")
    for folder in "dev", "proc", "tmp", "mnt":
        (root / folder).mkdir()
    (root / "usr/bin/awk").symlink_to("mawk")


BOOKWORM = ("bookworm", "bookworm-updates", "bookworm-security")
# Kbuild's needs that no package states, as they are part of every Debian system.
KBUILD_TOOLS = "bash coreutils dash diffutils findutils grep make mawk pahole sed".split()
