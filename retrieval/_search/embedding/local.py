"""A sentence-embedding model in ONNX form, run on this machine."""

import functools
import os
from collections.abc import Callable
from typing import Any

from recall.core._lean.errors import InvalidInput, NotFound, Precondition, StorageFailed
from recall.core._lean.paths import absolute
from recall.core._lean.text import one_line
from recall.retrieval._search.embedding import extra

Announce = Callable[[str], None]
_MOST_TOKENS = 256
_BATCH = 8
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model.onnx"


def folder_of(model: str) -> str | None:
    """Return the model's folder if it is written as a path. A repository must not supply one by its name."""
    return absolute(model) if model.startswith(("/", "~", ".")) else None


def _in_folder(folder: str, name: str) -> str:
    for path in (os.path.join(folder, name), os.path.join(folder, os.path.basename(name))):
        if os.path.isfile(path):
            return path
    raise NotFound(f"There is no {name} in {folder}. Set embed.model to the folder of an ONNX model.")


def _from_hub(model: str, announce: Announce | None) -> list[str]:
    with extra.required():
        from huggingface_hub import hf_hub_download

    def fetch(*, offline: bool) -> list[str]:
        return [hf_hub_download(model, name, local_files_only=offline) for name in (_TOKENIZER, _WEIGHTS)]

    try:
        return fetch(offline=True)
    except OSError:
        if not announce:
            raise Precondition(f"The model {model} is not downloaded. Run `recall vault embed`.") from None
    except ValueError:
        raise InvalidInput(
            f"embed.model is {model!r}. Set a Hugging Face name, or a folder that starts with / or ~."
        ) from None
    announce(f"Downloading {model} from Hugging Face, once. None of your text is sent.")
    try:
        return fetch(offline=False)
    except Exception as error:  # the hub's client passes on the errors of several libraries
        raise StorageFailed(
            f"Could not download {model}: {one_line(str(error), 200)}. Check embed.model and the network."
        ) from None


class Local:
    def __init__(self, model: str, announce: Announce | None) -> None:
        """Find the model's files. They are downloaded only when there is a way to say so."""
        for switch in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
            os.environ.setdefault(switch, "1")
        folder = folder_of(model)
        files = [_in_folder(folder, name) for name in (_TOKENIZER, _WEIGHTS)] if folder else None
        with extra.required():
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation
        onnxruntime.disable_telemetry_events()
        tokenizer, weights = files or _from_hub(model, announce)
        options = onnxruntime.SessionOptions()
        # Spinning threads slow everything down on a machine that is also running agents.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            rules = Tokenizer.from_file(tokenizer)
            rules.padding, rules.truncation = Padding(), Truncation(_MOST_TOKENS)
            self._tokenizer = rules.compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise InvalidInput(
                f"{model} cannot be loaded: {one_line(str(error), 200)}. Check its files, or embed.model."
            ) from None

    def __call__(self, texts: list[str]) -> list[list[float]]:
        # A batch is padded to its longest text, so texts of like length go together.
        ordered = sorted(set(texts), key=len)
        found: dict[str, list[float]] = {}
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            found.update(zip(batch, self._run(batch).tolist(), strict=True))
        return [found[text] for text in texts]

    def _run(self, texts: list[str]) -> Any:
        import numpy as np

        encoded = self._tokenizer.encode_batch(texts)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        given = {name: np.array([getattr(e, key) for e in encoded], np.int64) for name, key in fields.items()}
        wanted = {item.name for item in self._session.get_inputs()}
        output = self._session.run(None, {name: given[name] for name in wanted & given.keys()})[0]
        # Vectors are scaled to length 1 later, so the sum over tokens serves as their mean.
        return output if output.ndim == 2 else (output * given["attention_mask"][:, :, None]).sum(axis=1)


@functools.lru_cache(maxsize=1)
def load(model: str, announce: Announce | None) -> Local:
    """Load a model. It is kept, since the MCP server searches many times."""
    return Local(model, announce)
