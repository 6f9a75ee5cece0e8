import importlib
import inspect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.launcher._cli import main, shortcut, tree

WORDS = "--vault --as --json --dry-run --limit --jobs --literal --help --vault=x -- - -p 3 0 x claude".split()


@pytest.mark.parametrize("name", main._HURRIED)
def test_whatever_the_shortcut_reads_typer_reads_the_same(name):
    module = importlib.import_module(f"recall.launcher._cli.commands.{name}")
    command = tree.root().commands[name]
    defaults = {key: value.default for key, value in inspect.signature(module.run).parameters.items()}
    taken = []

    @settings(max_examples=300)
    @given(st.lists(st.sampled_from(WORDS + ["x"] * 8), max_size=5))
    def compare(words):
        if (values := shortcut.read(module.run, words, interspersed=name != "wrap")) is not None:
            parsed = command.make_context(name, list(words)).params
            expected = {
                key: list(value) or None if isinstance(value, list | tuple) else value
                for key, value in parsed.items()
            }
            assert defaults | values == expected
            taken.append(words)

    compare()
    assert len(taken) > (3 if name == "status" else 20)  # which takes no word of its own
