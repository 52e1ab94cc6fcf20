"""Fetches a file from the Hugging Face hub, or from its local cache."""

from pathlib import Path

from pretok_bench.errors import ModelError


def download(repository: str, file_name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repository, file_name))
    except Exception as error:  # The client's network errors have no common base across its versions.
        match error:
            case errors.GatedRepoError():
                cause = "it is gated; accept its terms and set HF_TOKEN"
            case errors.RepositoryNotFoundError():
                cause = "there is no such model, or it is private"
            case errors.LocalEntryNotFoundError():
                cause = "it is not cached, and the hub is out of reach or did not serve it"
            case errors.EntryNotFoundError():
                cause = f"it has no {file_name}"
            case _:
                cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"{repository} is no local path, and cannot be loaded from Hugging Face: {cause}"
        ) from error
