import os
import subprocess

import pytest

from tests.user import RECALL


@pytest.mark.parametrize("arguments", [["wrap", "claude"], ["search", "kafka"]])
def test_a_launch_and_a_search_do_without_the_slow_libraries(user, arguments):
    user.page(body="Run this:\n\n```sh\nmake\n```\n\n## Evidence\n\n* [A case](../cases/a.md)")
    user.program("claude", "exit 0")
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([RECALL, *arguments], env=environment, input="", capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "recall.core._lean.fileio" in imported
    assert not imported & {"filelock", "psutil", "markdown_it", "httpx2"}
