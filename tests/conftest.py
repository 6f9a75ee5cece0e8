"""Every test runs with a temporary home, a cleared environment and dummy keys."""

import os
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, configuration, settings

from tests.user import User

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")
configuration.set_hypothesis_home_dir(os.path.join(tempfile.gettempdir(), f"recall-hypothesis-{os.getuid()}"))
# A shell ignores Ctrl-C for a background job, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    # A space, an apostrophe, a dollar and an accent: each has broken someone's hook command.
    home = tmp_path.resolve() / "zoé's $HOME"
    (home / "bin").mkdir(parents=True)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    environment = {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:/usr/bin:/bin",
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_API_KEY": "dummy",
        "OPENAI_API_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def user(isolated, monkeypatch):
    person = User(isolated)
    monkeypatch.chdir(person.project)
    yield person
    person.end_processes()
