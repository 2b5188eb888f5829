"""Find files from the Hugging Face hub, touching the network only for what is not on disk."""

import re
from collections.abc import Sequence
from pathlib import Path

from diaasq_cli.errors import DiaasqError, notice

REPO_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def hub_folder(repo: str, revision: str | None, patterns: Sequence[str], needs: Sequence[str]) -> Path:
    """The local copy of a repo's files that match `patterns`. It is whole when it holds each of `needs`."""
    from huggingface_hub import constants

    home = Path(constants.HF_HUB_CACHE) / f"models--{repo.replace('/', '--')}"
    main = home / "refs" / "main"
    folder = home / "snapshots" / (revision or (main.read_text() if main.is_file() else "main"))
    if all(any(folder.glob(pattern)) for pattern in needs):
        return folder
    from huggingface_hub import snapshot_download  # slow to import

    notice(f"Downloading {repo}. Later runs work offline.")
    try:
        folder = Path(snapshot_download(repo, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # the hub client raises a dozen unrelated types
        raise DiaasqError(
            f"Could not download {repo} from Hugging Face ({type(error).__name__}). Check the name and the "
            "network. On a machine with no network, copy ~/.cache/huggingface from one that has run it."
        ) from None
    if missing := [pattern for pattern in needs if not any(folder.glob(pattern))]:
        raise DiaasqError(f"Could not find {missing[0]} in {repo}. Check the name and the network.")
    return folder
