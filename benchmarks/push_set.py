"""The prompts of the push benchmark, split once into the part that is fitted on and the parts reported."""

import json
import zlib
from pathlib import Path

from benchmarks.bench import DATA, rows
from recall.vault._pages.titles import automatic


def _is_for_fitting(key):
    return zlib.crc32(key.encode()) % 2 == 0


def prompt_sets(real_prompts):
    """A page's prompts stay together, so the reported half is about pages whose own were not fitted on."""
    given = rows(DATA / "prompts.jsonl")
    given += (
        [{"prompt": row["prompt"], "expect": [], "kind": "real"} for row in rows(real_prompts)]
        if real_prompts
        else []
    )
    fitted = [row for row in given if _is_for_fitting((row["expect"] or [row["prompt"]])[0])]
    return {
        "fitted half": fitted,
        "other half": [row for row in given if row not in fitted],
        "more for fitting": rows(DATA / "prompts-fit.jsonl") + rows(DATA / "reports-fit.jsonl"),
        "bug reports": rows(DATA / "reports-held-out.jsonl"),
        "another writer": rows(DATA / "prompts-held-out.jsonl"),
    }


def lessons(path):
    """Return plainly written notes as pages, and the prompts that need each or only resemble it."""
    notes, prompts = {}, []
    for row in rows(path):
        name = notes.setdefault(row["note"], f"note-{len(notes)}")
        needs = row.get("needs") or [row["prompt"]]
        prompts += [{"prompt": text, "expect": [name], "kind": "lesson"} for text in needs]
        prompts += [{"prompt": text, "expect": [], "kind": "near lesson"} for text in row.get("near", [])]
    return [as_plain({"id": name, "conclusion": note}) for note, name in notes.items()], prompts


def as_plain(page):
    """Return the page as `recall remember` would have saved its conclusion."""
    bare = {"type": "note", "symptoms": [], "tags": [], "body": ""}
    return page | bare | {"title": page.get("title") or automatic(page["conclusion"])}


def tool_results(folder):
    """The text of each tool result in Claude Code transcripts, and whether it is marked as an error."""
    for path in sorted(Path(folder).rglob("*.jsonl")):
        for line in path.read_text("utf-8").splitlines():
            try:
                content = json.loads(line)["message"]["content"]
            except (ValueError, KeyError, TypeError):
                continue
            for block in content if isinstance(content, list) else []:
                if isinstance(block, dict) and block.get("type") == "tool_result":
                    parts = block.get("content") or ""
                    text = parts if isinstance(parts, str) else "\n".join(p.get("text", "") for p in parts)
                    if text.strip():
                        yield text, bool(block.get("is_error"))
