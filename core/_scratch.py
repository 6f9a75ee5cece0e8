"""Clear up after writers that were killed inside `fileio.write_atomic`."""

import os
import re

from recall.core._lean import fileio

_SCRATCH = re.compile(r"\..*\.(\d{1,9})-[^.]*\.tmp")


def clear_scratch(folder: str) -> None:
    """Remove the scratch files of dead processes anywhere under a folder of recall's own."""
    import psutil

    for parent, _folders, names in os.walk(folder):
        for name in names:
            if (writer := _SCRATCH.fullmatch(name)) and not psutil.pid_exists(int(writer[1])):
                fileio.remove(os.path.join(parent, name))
