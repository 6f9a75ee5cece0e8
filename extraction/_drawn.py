"""Small caches that are drawn from what a person typed. All go as soon as any session does."""

import os
import shutil

from recall.core._paths import Home, short_hash
from recall.core._scope import Scope


def _folder(home: Home) -> str:
    return os.path.join(home.cache, "drawn")


def path(scope: Scope, name: str) -> str:
    return os.path.join(_folder(scope.home), f"{name}-{short_hash(scope.vault)}.json")


def drop(home: Home) -> None:
    shutil.rmtree(_folder(home), ignore_errors=True)
