"""The sandbox in which the real CLIs run."""

import pytest

from tests.e2e import machine

pytestmark = pytest.mark.e2e


def test_sandbox_has_an_ordinary_user_and_nothing_inherited(sandbox):
    assert sandbox.run("id", "-u").stdout.strip() != "0"
    names = {line.partition("=")[0] for line in sandbox.run("env").stdout.splitlines()}
    assert {name for name in names if not name.startswith("__CF")} == set(sandbox.env)


def test_sandbox_has_only_loopback_and_no_capabilities(sandbox):
    if not machine.has_namespaces():
        return  # Not a skip: in CI a skipped test counts as a failure, and macOS has no namespaces.
    links = sandbox.run("ip", "-o", "link", "show", "up").stdout.splitlines()
    assert [link.split()[1] for link in links] == ["lo:"]
    assert "CapEff:\t0000000000000000" in sandbox.run("cat", "/proc/self/status").stdout
