"""Find files from the Hugging Face hub, touching the network only for what is not on disk."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from diaasq_cli.errors import DiaasqError, notice_once

REPO_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def _missing(folder: Path, needs: Sequence[str]) -> list[str]:
    return [need for need in needs if not any(any(folder.glob(pattern)) for pattern in need.split("|"))]


def _rate_limited(error: BaseException | None) -> bool:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return error is not None and (status == HTTPStatus.TOO_MANY_REQUESTS or _rate_limited(error.__cause__))


def hub_folder(repo: str, revision: str | None, patterns: Sequence[str], needs: Sequence[str]) -> Path:
    """The local copy of a repo's files that match `patterns`.

    It is whole when it holds each of `needs`, in which `|` parts alternatives. With no revision, a copy that
    was downloaded for a pinned one serves too.
    """
    from huggingface_hub import constants

    home = Path(constants.HF_HUB_CACHE) / f"models--{repo.replace('/', '--')}"
    main = home / "refs" / "main"
    wanted = revision or (main.read_text() if main.is_file() else "*")
    for folder in sorted(home.glob(f"snapshots/{wanted}"), key=lambda folder: -folder.stat().st_mtime):
        if not _missing(folder, needs):
            return folder
    from huggingface_hub import snapshot_download  # slow to import

    notice_once(f"Downloading {repo}. Later runs work offline.")
    try:
        folder = Path(snapshot_download(repo, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # the hub client raises a dozen unrelated types
        if _rate_limited(error):
            raise DiaasqError(
                f"Could not download {repo}: Hugging Face is limiting requests (HTTP 429). Try again in a "
                "few minutes, or set HF_TOKEN for a higher limit."
            ) from None
        raise DiaasqError(
            f"Could not download {repo} from Hugging Face ({type(error).__name__}). Check the name and the "
            "network. On a machine with no network, copy ~/.cache/huggingface from one that has run it."
        ) from None
    if missing := _missing(folder, needs):
        raise DiaasqError(
            f"Could not find {missing[0].partition('|')[0]} in {repo}. Check the name and the network."
        )
    return folder
