"""Embedding the prose in a call's arguments, which is done before the call is requested."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from signoff._core import extras, values
from signoff._core.calls import Meaning
from signoff._core.errors import Invalid
from signoff._core.values import Args
from signoff._policy import novelty

Embed = Callable[[str], Sequence[float]]

log = logging.getLogger("signoff")

_PATIENCE = 1.0
"""Seconds to wait for the model."""
_RETRY_AFTER = 60
_MOST_TOKENS = 256


class Embedder:
    def __init__(self, given: str | Embed) -> None:
        kind, _, name = given.partition(":") if isinstance(given, str) else ("", "", "")
        try:
            if callable(given):
                self._name, embed = getattr(given, "__qualname__", "function"), given
            elif kind in ("onnx", "openai") and name:
                self._name, embed = given, (_Onnx if kind == "onnx" else _OpenAI)(name)
            else:
                raise Invalid(
                    f'`embeddings` is {given!r}. Give "onnx:MODEL" (a folder, or a name on Hugging '
                    'Face), "openai:MODEL", or a function from a text to a vector.'
                )
        except ImportError:
            extra = "embeddings" if kind == "onnx" else "openai"
            raise Invalid(extras.missing(str(given), extra)) from None
        self._embed = lru_cache(maxsize=256)(embed)
        self._retry_at = 0.0

    def meaning(self, args: Args) -> Meaning | None:
        """None where there is no prose, and for a minute after the model was slow or failed."""
        if time.monotonic() < self._retry_at or not (text := novelty.prose(args)):
            return None
        thread = ThreadPoolExecutor(1, "signoff-embedding")
        try:
            vector = thread.submit(self._embed, text).result(_PATIENCE)
            length = math.hypot(*vector)
            return Meaning(model=self._name, vector=[each / length for each in vector])
        except Exception as error:
            log.warning("Calls go on with no embeddings for a minute: %s", values.describe(error))
            self._retry_at = time.monotonic() + _RETRY_AFTER
            return None
        finally:
            thread.shutdown(wait=False)


class _Onnx:
    """A sentence model, laid out as on Hugging Face, whose tokens are averaged."""

    def __init__(self, name: str) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer, Truncation

        def find(file: str) -> str:
            return str(Path(name, file)) if Path(name).is_dir() else hf_hub_download(name, file)

        onnxruntime.disable_telemetry_events()
        try:
            self._tokens = Tokenizer.from_file(find("tokenizer.json")).compile()
            self._session = onnxruntime.InferenceSession(find("onnx/model.onnx"))
        except Exception as error:
            raise Invalid(
                f"The model {name} cannot be loaded: {values.describe(error)}. It needs the files "
                "tokenizer.json and onnx/model.onnx."
            ) from None
        self._cut = Truncation(max_length=_MOST_TOKENS)

    def __call__(self, text: str) -> Sequence[float]:
        read = self._tokens.encode(text, padding=None, truncation=self._cut)
        known = {"input_ids": read.ids, "attention_mask": read.attention_mask}
        inputs = {i.name: [known.get(i.name, read.type_ids)] for i in self._session.get_inputs()}
        vector: list[float] = self._session.run(None, inputs)[0][0].mean(axis=0).tolist()
        return vector


class _OpenAI:
    def __init__(self, name: str) -> None:
        import openai

        try:
            self._name, self._client = name, openai.OpenAI(timeout=10, max_retries=0)
        except openai.OpenAIError as error:
            raise Invalid(f"openai:{name} needs OPENAI_API_KEY to be set. {error}") from None

    def __call__(self, text: str) -> Sequence[float]:
        made = self._client.embeddings.create(model=self._name, input=text, encoding_format="float")
        return made.data[0].embedding
