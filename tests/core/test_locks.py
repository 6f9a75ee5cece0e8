import itertools
import os

import pytest

from recall.core._lean import fileio
from recall.core._lean.errors import StorageFailed
from recall.core._locks import locked

KINDS = (locked, fileio.Lock)


@pytest.mark.parametrize(("first", "second"), list(itertools.product(KINDS, KINDS)))
def test_filelock_and_the_hooks_lock_exclude_each_other(tmp_path, first, second):
    path = str(tmp_path / "lock")
    with first(path):
        with pytest.raises(StorageFailed, match="Another recall process"), second(path, timeout=0.02):
            pass
        assert fileio.is_locked(path)
    assert not fileio.is_locked(path)
    with second(path, timeout=0):
        assert fileio.is_locked(path)


@pytest.mark.parametrize("lock", KINDS)
def test_a_lock_file_is_private_and_stays_the_same_file(tmp_path, lock):
    path = tmp_path / "a/b/lock"
    with lock(str(path)):
        inode = path.stat().st_ino
    assert [one.stat().st_mode & 0o777 for one in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]
    with lock(str(path)):
        assert path.stat().st_ino == inode


def test_a_forked_worker_that_ends_leaves_the_lock_held(tmp_path):
    path = str(tmp_path / "lock")
    with locked(path):
        if (worker := os.fork()) == 0:
            os._exit(0)
        os.waitpid(worker, 0)
        assert fileio.is_locked(path)
