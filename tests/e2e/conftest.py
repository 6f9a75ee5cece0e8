import pytest

from tests.e2e.drivers import DRIVERS, started
from tests.e2e.pages import Vault
from tests.e2e.sandbox import open_sandbox


@pytest.fixture
def sandbox():
    with open_sandbox() as opened:
        yield opened
        # Shown when a test fails, since the sandbox is gone by then.
        for log in opened.home.rglob("hooks.jsonl"):
            print(*(line for line in log.read_text("utf-8").splitlines() if '"errors"' in line), sep="\n")


@pytest.fixture
def vault(sandbox):
    return Vault(sandbox)


@pytest.fixture(params=DRIVERS)
def agent(request, sandbox, vault):
    """Each agent in turn, unless the test names some with `only`."""
    with started(request.param, sandbox, vault) as driver:
        yield driver
