"""Open a file in the user's editor."""

import os
import subprocess

from recall.core._lean.errors import Cancelled


def open_editor(path: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", path]).returncode:
        raise Cancelled(f"{editor} failed, so nothing was done. Check $EDITOR.")
