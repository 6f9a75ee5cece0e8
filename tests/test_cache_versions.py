"""Two caches are too dear to renew at every upgrade, so their versions are raised by hand.

When a test here fails, ask whether the same input would now be stored differently. If so, raise the version
that the test names. Either way, put the new fingerprints in.
"""

import ast
from zlib import crc32

from tests.user import ROOT

HISTORY = {
    "adapters/_base/failure": "e6f94952",
    "adapters/_base/records": "001eed50",
    "core/_fulltext": "530056cf",
    "core/_lean/clusters": "d321f721",
    "core/_lean/error_lines": "cd71b350",
    "core/_lean/inflections": "3dbf4ca5",
    "core/_lean/stem": "82d19b39",
    "core/_lean/text": "86d47444",
    "core/_lean/words": "a479a34a",
    "core/_terminal_codes": "a7b6e43a",
    "extraction/_ingest/diffs": "3fe18573",
    "extraction/_ingest/episodes": "98491159",
    "extraction/_ingest/loader": "6d10e545",
    "extraction/_ingest/retries": "656d450c",
    "extraction/_query/signatures": "a8b568f4",
    "extraction/_signals/causes": "a48adbca",
    "extraction/_signals/detector": "40f61fdd",
    "extraction/_signals/lasting": "abd93910",
    "extraction/_signals/prompts": "eb5a9fc6",
    "extraction/_signals/prose": "28cf12e0",
    "extraction/_signals/replies": "b6b3db5f",
    "extraction/_store/copies": "4555a024",
    "extraction/_store/index_db": "f49b503f",
    "extraction/_store/signal_kinds": "9a5d3da5",
    "vault/_guard/folders": "3dbac943",
    "vault/_guard/prefixes": "780ca1fe",
    "vault/_guard/shell_syntax": "f74f7f15",
    "vault/_guard/subjects": "8256c811",
    "vault/_match/rarity": "1f3ad0bd",
    "frequencies": "e7da7fe6",
}
# Imported by those, but with no say in what is stored.
PLUMBING = (
    "core/_lean/errors",
    "core/_lean/fileio",
    "core/_lean/paths",
    "core/_sqlite_cache",
    "extraction/_ingest/normalise",  # it fills the archive; the index shares only its test for a failure
    "extraction/_query/vectors",
    "extraction/_store/archive",
    "extraction/_store/fixed_errors",
    "vault/_guard/presets",  # it names the files whose changes the archive leaves out
    "vault/_guard/run",
    "vault/_guard/wide/view",  # only guards and patterns ask for it
)
EMBEDDING = {"retrieval/_search/embedding/model": "1f15bb5c"}


def parsed(module):
    return ast.parse((ROOT / f"{module}.py").read_bytes())


def behaviour(node):
    """Return the code without imports, docstrings and annotations, the same in every version of Python."""
    if isinstance(node, list):
        return [kept for kept in map(behaviour, node) if kept]
    if not isinstance(node, ast.AST):
        return None if node is None else ascii(node)
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_empty = isinstance(node, ast.Constant) and node.value == ""  # some versions leave these in f-strings
    if is_docstring or is_empty or isinstance(node, ast.Import | ast.ImportFrom):
        return None
    fields = [value for name, value in ast.iter_fields(node) if name not in ("annotation", "returns")]
    return [type(node).__name__, *behaviour(fields)]


def fingerprint(tree):
    return f"{crc32(repr(behaviour(tree)).encode()):08x}"


def with_their_imports(*modules):
    found, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        if module in found or module in PLUMBING or not (ROOT / f"{module}.py").exists():
            continue
        found.add(module)
        for node in ast.walk(parsed(module)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("recall."):
                source = node.module.removeprefix("recall.").replace(".", "/")
                waiting += [source, *(f"{source}/{alias.name}" for alias in node.names)]
    return sorted(found)


def test_the_history_index_is_filled_by_the_code_that_its_version_stands_for():
    modules = with_their_imports("extraction/_ingest/loader", "adapters/_base/failure")
    now = {module: fingerprint(parsed(module)) for module in modules}
    now["frequencies"] = f"{crc32((ROOT / 'vault/language/frequencies.txt').read_bytes()):08x}"
    assert now == HISTORY, f"See to _VERSION in extraction/_store/index_db.py. Then: HISTORY = {now}"


def test_embeddings_are_made_by_the_code_that_their_revision_stands_for():
    now = {module: fingerprint(parsed(module)) for module in ["retrieval/_search/embedding/model"]}
    assert now == EMBEDDING, f"See to _REVISION in that module. Then: EMBEDDING = {now}"


def test_a_fingerprint_follows_behaviour_and_not_wording():
    plain = fingerprint(ast.parse("def f(a): return a + 1"))
    assert plain == fingerprint(ast.parse('def f(a: int) -> int:\n  """Add."""\n  return a + 1  # one'))
    assert plain != fingerprint(ast.parse("def f(a): return a + 0"))
