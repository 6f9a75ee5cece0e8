"""Languages by the files that were edited, and tools by the commands that were run."""

import os
from collections import defaultdict

from recall.extraction._profiles.claims import Observation

_EXTENSIONS = {
    "Python": "py pyi ipynb",
    "TypeScript": "ts tsx mts",
    "JavaScript": "js jsx mjs cjs",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt kts",
    "Scala": "scala",
    "Swift": "swift",
    "C": "c",
    "C++": "cc cpp cxx hpp",
    "C#": "cs",
    "Ruby": "rb erb",
    "PHP": "php",
    "Elixir": "ex exs heex",
    "Haskell": "hs",
    "Clojure": "clj cljs",
    "Dart": "dart",
    "Lua": "lua",
    "Zig": "zig",
    "R": "r",
    "Julia": "jl",
    "Nix": "nix",
    "SQL": "sql",
    "Shell": "sh bash zsh",
    "Terraform": "tf",
    "Vue": "vue",
    "Svelte": "svelte",
    "HTML": "html",
    "CSS": "css scss",
}
_LANGUAGES = {f".{ending}": name for name, endings in _EXTENSIONS.items() for ending in endings.split()}
TOOLS = (
    "gh glab docker podman kubectl helm terraform pulumi ansible aws gcloud az fly vercel wrangler psql "
    "mysql sqlite3 redis-cli mongosh uv pip poetry conda pytest ruff mypy npm pnpm yarn bun deno tsc "
    "jest vitest cargo go golangci-lint mvn gradle gradlew dotnet bundle rails composer mix swift xcodebuild "
    "flutter make just cmake bazel mise nix brew jj"
).split()


def languages(edits: list[Observation]) -> dict[str, list[Observation]]:
    """Return the edits by language, the most edited first."""
    found = defaultdict(list)
    for edit in edits:
        if name := _LANGUAGES.get(os.path.splitext(edit.text)[1].lower()):
            found[name].append(edit)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))
