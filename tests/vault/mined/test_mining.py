import os
import re
import shutil
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from recall.vault._mined import chunking, docs_store, freshness
from tests.extraction.transcripts import hits
from tests.user import page_text, tree, write


def paths(user, query="wombat"):
    return sorted(hit["path"] for hit in hits(user, query, "--kind", "doc", "--limit", "99"))


def test_chunks_are_sourced_and_nothing_else_is_written(user):
    write(user.project / "README.md", "# Shop\n\nHello.\n\n## Deploy\n```\n# no heading\n```\nThe wombat.\n")
    write(user.project / "A.txt", "plain")
    write(user.project / "GEMINI.md", "Rules\n=====\n")
    assert user.recall("mine", "--dry-run", "--json").data["files"] == 3
    freshness.refresh(user.scope())
    assert paths(user) == docs_store.key_docs(user.scope(), 5) == []
    before = tree(user.project), tree(user.vault)
    user.recall("mine")
    (hit,) = hits(user, "wombat")
    assert (hit["kind"], hit["lane"], hit["source"]) == ("doc", "docs", "README.md:5-9")
    assert hit["why"] == "matches wombat" and hits(user, "--literal", "e womb")[0]["id"] == hit["id"]
    assert docs_store.key_docs(user.scope(), 2) == [
        ("README.md", ["Shop", "Deploy"]),
        ("GEMINI.md", ["Rules"]),
    ]
    assert (tree(user.project), tree(user.vault)) == before


def test_what_is_left_out(user):
    write(user.project / ".gitignore", "build/\n*.txt\n!\nCLAUDE.md\n")
    write(user.project / "sub/.gitignore", "!kept.txt\n/local.md\n")
    write(user.project / ".recallignore", "GEMINI.md\n")
    kept = ["CLAUDE.md", "local.md", "sub/kept.txt"]
    hidden = "build/a.md a.txt sub/local.md GEMINI.md a.py node_modules/a.md .x/a.md other/a.md other/.git"
    for name in kept + hidden.split():
        write(user.project / name, "wombat")
    write(user.project / "binary.md", b"wombat\0")
    write(user.project / "huge.md", "wombat " * 200_000)
    (user.project / "link.md").symlink_to(write(user.home / "private.md", "wombat"))
    os.mkfifo(user.project / "pipe.md")
    assert set(user.recall("mine", "--json").data["skipped"]) == {"binary.md", "huge.md"}
    assert paths(user) == kept


def test_a_vault_in_the_project_is_not_mined(user):
    write(user.project / "kb/concepts/old.md", page_text(validity="forgotten"))
    assert user.recall("mine", "--vault", "kb", "--json").data["files"] == 0


def test_search_follows_changes_and_survives_the_loss_of_the_cache(user):
    for name in ("docs/a.md", "docs/b.md", "docs/c.md", "elsewhere.md"):
        write(user.project / name, "wombat")
    user.recall("mine", "docs")
    write(user.project / "docs/a.md", "numbat now")
    (user.project / "docs/b.md").unlink()
    write(user.project / "docs/new/d.md", "wombat")
    assert paths(user) == ["docs/c.md", "docs/new/d.md"] and paths(user, "numbat") == ["docs/a.md"]
    write(user.project / ".recallignore", "new/")
    assert paths(user) == ["docs/c.md"]
    shutil.rmtree(user.storage.cache)
    assert paths(user) == ["docs/c.md"]
    Path(docs_store.store_path(user.scope())).write_bytes(b"junk" * 999)
    assert paths(user) == ["docs/c.md"]


def test_only_this_projects_memory_is_read_even_if_it_comes_later(user):
    user.recall("mine")
    name = re.sub("[^A-Za-z0-9]", "-", str(user.project))
    write(user.home / ".claude/projects" / name / "memory/plugin/snapshot.md", "wombat")
    write(user.home / ".claude/projects" / f"{name}-two" / "memory/MEMORY.md", "wombat")
    assert paths(user) == [f"~/.claude/projects/{name}/memory/plugin/snapshot.md"]


def test_a_long_secret_is_not_stored_and_lines_keep_their_numbers(user):
    key = (
        "-----BEGIN RSA " + "PRIVATE KEY-----\n" + ("Qx7" * 21 + "\n") * 50 + "-----END RSA PRIVATE KEY-----"
    )
    write(user.project / "a.md", f"# Key\n{key}\n# After\nwombat\n")
    user.recall("mine")
    assert hits(user, "wombat")[0]["source"] == "a.md:54-55"
    assert b"Qx7" not in Path(docs_store.store_path(user.scope())).read_bytes()


def test_bad_paths_are_refused(user):
    assert "outside this project" in user.recall("mine", user.home, code=2).err
    assert "not a doc" in user.recall("mine", write(user.project / "a.py", ""), code=2).err
    user.recall("mine", "missing", code=3)


@given(st.lists(st.sampled_from(["# A", "---", "```", "", "===", "word " * 300]) | st.text("a #`\t\f缓")))
def test_every_line_is_in_one_chunk_under_its_own_number(lines):
    pieces, _ = chunking.split("\n".join(lines))
    assert all(piece.text == "\n".join(lines[piece.first - 1 : piece.last]) for piece in pieces)
    covered = [at for piece in pieces for at in range(piece.first - 1, piece.last) if lines[at].strip()]
    assert covered == [at for at, line in enumerate(lines) if line.strip()]


def test_a_hit_can_be_opened_and_nothing_else(user):
    write(user.project / "README.md", "# Shop\n\nHello.\n\n## Deploy\n\nThe wombat.\n")
    write(user.project / ".recallignore", "private.md\n")
    outside = [write(user.project / "private.md", "x"), write(user.project / "a.py", "x")]
    outside.append(write(user.home / "other.md", "x"))
    user.recall("mine")
    (hit,) = hits(user, "wombat")
    assert user.recall("show", hit["id"], "--json").data["body"] == "## Deploy\n\nThe wombat."
    assert "Hello.\n\n## Deploy" in user.recall("show", "README.md").out
    for name in ("private.md:1-1", "a.py:1-1", "../other.md:1-1", "README.md:50-60", *outside):
        user.recall("show", name, code=3)
    (user.project / "README.md").unlink()
    user.recall("show", hit["id"], code=3)
