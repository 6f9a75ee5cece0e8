"""A read-only key-value file that opens in microseconds, whatever its size.

SQLite would do, but loading it costs the hook a third of its time budget. Keys are hashed into buckets;
each bucket is a marshalled dict with a checksum, so damage is noticed before anything is unmarshalled.
"""

from __future__ import annotations

import marshal
import mmap
import sys
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAGIC = b"recall shelf" + bytes([1, marshal.version, sys.version_info[0], sys.version_info[1]])
_TABLE = len(_MAGIC) + 8
_KEYS_PER_BUCKET = 2


class Damaged(Exception):
    pass


def _number(value: int) -> bytes:
    return value.to_bytes(4, "little")


def _bucket_of(key: str, buckets: int) -> int:
    return crc32(key.encode("utf-8", "surrogatepass")) % buckets


def pack(items: dict[str, Any], apart: dict[str, Any]) -> bytes:
    """Return the bytes of a shelf that holds the items.

    `apart` holds large values, which get a bucket each so that no neighbour pays for loading them.
    """
    shared = len(items) // _KEYS_PER_BUCKET + 1
    buckets: list[dict[str, Any]] = [{} for _ in range(shared)]
    for key, value in items.items():
        buckets[_bucket_of(key, shared)][key] = value
    for key, value in apart.items():
        buckets[_bucket_of(key, shared)][key] = {len(buckets)}
        buckets.append({key: value})
    blobs = [marshal.dumps(bucket) for bucket in buckets]
    offset = _TABLE + 12 * len(blobs)
    table = []
    for blob in blobs:
        table.append(_number(offset) + _number(len(blob)) + _number(crc32(blob)))
        offset += len(blob)
    return b"".join([_MAGIC, _number(shared), _number(offset ^ shared), *table, *blobs])


class Shelf:
    def __init__(self, data: bytes | mmap.mmap) -> None:
        self._data = data
        self._buckets = self._read_number(len(_MAGIC))
        # The header gives the number of buckets, then that XOR the file's size, which vouches for both.
        if data[: len(_MAGIC)] != _MAGIC or self._read_number(_TABLE - 4) != len(data) ^ self._buckets:
            raise Damaged("it is cut short or is not in this version's format")

    @classmethod
    def open(cls, path: str) -> Shelf:
        with open(path, "rb", buffering=0) as file:
            try:
                return cls(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            except ValueError:
                raise Damaged("it is empty") from None

    def get(self, key: str) -> Any:
        value = self._bucket(_bucket_of(key, self._buckets)).get(key)
        # A set is never a value; it holds the number of the bucket where a large one was put apart.
        return self._bucket(min(value))[key] if isinstance(value, set) else value

    def verify(self) -> None:
        for number in range((self._read_number(_TABLE) - _TABLE) // 12):
            self._bucket(number)

    def _read_number(self, at: int) -> int:
        return int.from_bytes(self._data[at : at + 4], "little")

    def _bucket(self, number: int) -> dict[str, Any]:
        entry = _TABLE + 12 * number
        start = self._read_number(entry)
        blob = self._data[start : start + self._read_number(entry + 4)]
        if not blob or crc32(blob) != self._read_number(entry + 8):
            raise Damaged("a checksum does not match")
        bucket: dict[str, Any] = marshal.loads(blob)
        return bucket
