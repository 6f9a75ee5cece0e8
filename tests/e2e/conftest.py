import pytest

from tests.e2e.drivers import DRIVERS, started
from tests.e2e.pages import Vault
from tests.e2e.sandbox import open_sandbox


@pytest.fixture
def sandbox():
    with open_sandbox() as opened:
        yield opened


@pytest.fixture
def vault(sandbox):
    return Vault(sandbox)


@pytest.fixture(params=DRIVERS)
def agent(request, sandbox, vault):
    """Each agent in turn, unless the test names some with `only`."""
    with started(request.param, sandbox, vault) as driver:
        yield driver
