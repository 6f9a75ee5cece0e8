"""The error for an install without the extra."""

import contextlib
from collections.abc import Iterator

from recall.core._lean.errors import Precondition


@contextlib.contextmanager
def required() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Precondition(
            f"Embeddings need the `embed` extra ({error}). Install recall again as `recall-wrap[embed]`."
        ) from None
