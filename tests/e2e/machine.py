"""What this machine offers the tests. Read at import, because each test's environment is cleared."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

AGENTS = Path(os.environ.get("RECALL_TEST_AGENTS") or Path(__file__).parents[2] / ".agents-cli").resolve()
AGENTS_BIN = AGENTS / "node_modules" / ".bin"
REQUIRED = os.environ.get("RECALL_TEST_REQUIRE_AGENTS") == "1"
RECALL = Path(sys.executable).with_name("recall")
PROGRAMS = {name: shutil.which(name) for name in ("tmux", "rg")}
_BROWSERS = ("google-chrome", "chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
PROGRAMS["chromium"] = next(filter(None, map(shutil.which, _BROWSERS)), None)
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"

# The user namespace makes the caller uid 1000 while its files stay readable, wherever Python and the checkout
# lie. Capabilities last only until loopback is up. The shell stays as process 1 to reap orphans.
NAMESPACES = [
    *("unshare", "--user", "--map-user=1000", "--map-group=1000", "--keep-caps"),
    *("--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *("sh", "-c", 'ip link set lo up && setpriv --inh-caps=-all --ambient-caps=-all "$@"; exit $?', "sh"),
]


def unavailable(reason):
    (pytest.fail if REQUIRED else pytest.skip)(reason)


def require_cli(name):
    if not (AGENTS_BIN / name).exists():
        unavailable(f"{name} is not in {AGENTS_BIN}; install it with .ci/install-agents")


def require_program(name):
    return PROGRAMS[name] or unavailable(f"{name} is missing; install it with .ci/install-agents")


@functools.cache
def has_namespaces():
    try:
        return (
            subprocess.run([*NAMESPACES, "true"], env={"PATH": SYSTEM_PATH}, capture_output=True).returncode
            == 0
        )
    except FileNotFoundError:
        return False


def isolation():
    """The words to put before a command to run it as isolated as this machine allows."""
    if has_namespaces():
        return NAMESPACES
    if os.getuid() == 0:
        unavailable("the CLIs behave differently for root; run as another user, or allow user namespaces")
    return []
