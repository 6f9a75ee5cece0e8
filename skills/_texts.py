"""Read the texts that are shipped in this folder."""

import os


def text(*path: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), *path), encoding="utf-8") as file:
        return file.read()
