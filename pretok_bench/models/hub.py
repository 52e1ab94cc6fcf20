"""Fetches a tokenizer's file from the Hugging Face hub, or from its local cache."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pretok_bench.errors import ModelError

ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[^\s@]+)?", re.ASCII)

_FORBIDDEN = 403
_EXPLANATION_BYTES = 400


def download(model_id: str, file_names: Sequence[str]) -> Path:
    """The first of the files that owner/name or owner/name@revision has."""
    from huggingface_hub import errors, hf_hub_download

    repository, _, revision = model_id.partition("@")
    options: dict[str, Any] = {"revision": revision} if revision else {}
    failures = []
    for file_name in file_names:
        try:
            return Path(hf_hub_download(repository, file_name, **options))
        except Exception as error:  # The client's network errors have no common base across its versions.
            failures.append(error)
            # Offline, a file that is not cached is one of these too, and the next may be cached.
            if not isinstance(error, errors.EntryNotFoundError) or _status(error) not in (None, 404):
                break
    raise ModelError(
        f"{model_id} is no local path, and cannot be loaded from Hugging Face: "
        + _cause(failures[0], revision, file_names)
    ) from failures[0]


def _cause(error: Exception, revision: str, file_names: Sequence[str]) -> str:
    from huggingface_hub import errors

    said = _explanation(_response(error)) if _status(error) == _FORBIDDEN else ""
    match error:
        case errors.GatedRepoError():
            return "it is gated; accept its terms and set HF_TOKEN" + (said and f". The hub says: {said}")
        case _ if _status(error) == _FORBIDDEN:
            return "the hub refused it (403)" + (said and f": {said}")
        case errors.RepositoryNotFoundError():
            return "there is no such model, or it is private"
        case errors.RevisionNotFoundError():
            return f"it has no revision {revision!r}"
        case errors.LocalEntryNotFoundError() if status := _status(error):
            return f"it is not cached, and the hub answered with status {status}"
        case errors.LocalEntryNotFoundError():
            return "it is not cached, and the hub is out of reach or did not serve it"
        case errors.EntryNotFoundError():
            return f"it has no {' or '.join(file_names)}"
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _response(error: BaseException | None) -> Any:
    """The client wraps most refusals in an error that blames the connection."""
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def _status(error: Exception) -> int | None:
    return getattr(_response(error), "status_code", None)


def _explanation(response: Any) -> str:
    from huggingface_hub import get_session

    said = ""
    with suppress(Exception):
        said = response.headers.get("X-Error-Message") or response.text
        if not said and response.request.method == "HEAD":
            # The answer to HEAD has no body, and that is where a mirror or a proxy gives its reason.
            headers = {**response.request.headers, "Range": f"bytes=0-{_EXPLANATION_BYTES}"}
            answer = get_session().get(str(response.request.url), headers=headers, timeout=10)
            said = answer.text if answer.status_code == _FORBIDDEN else ""
    return "" if said.lstrip().startswith("<") else " ".join(said[:_EXPLANATION_BYTES].split())
