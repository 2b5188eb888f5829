"""Set a run up: check its folder, seed it, and record where its model comes from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from filelock import FileLock, Timeout

from diaasq_cli.architectures import TASKS, code
from diaasq_cli.errors import DiaasqError
from diaasq_cli.graph_cache import GraphCache
from diaasq_cli.model_folder.folder import CARD, CONFIG, WEIGHTS
from diaasq_cli.nn.devices import describe_device
from diaasq_cli.training.checkpoint import CHECKPOINT, read_progress
from diaasq_cli.training.history import EVENTS, HISTORY
from diaasq_cli.training.job import Job
from diaasq_cli.training.loop import Run
from diaasq_cli.training.setup import Request, Setup
from diaasq_cli.training.team import Team


def _check_folder(folder: Path, *, resume: bool, overwrite: bool) -> None:
    """Refuse to lose an unfinished run, or files that no run wrote. A finished model is replaced."""
    if (folder / CHECKPOINT).exists():
        if not resume and not overwrite:
            raise DiaasqError(
                f"{folder} holds an unfinished run. Add --resume, or --overwrite to start again."
            )
    elif not (folder / HISTORY).exists() and not overwrite:
        for name in (CONFIG, CARD, WEIGHTS):
            if (folder / name).exists():
                raise DiaasqError(
                    f"Training would replace {folder / name}. Choose another --out, or add --overwrite."
                )


@contextmanager
def claim(folder: Path, team: Team, *, resume: bool, overwrite: bool) -> Iterator[None]:
    """Keep other runs out of a folder. One that was made here and is still empty is removed again."""
    if not team.leads:
        yield
        return
    new, lock = not folder.exists(), folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise DiaasqError(
            f"Another run is training into {folder}. Wait for it, or choose another --out."
        ) from None
    try:
        with held:
            _check_folder(folder, resume=resume, overwrite=overwrite)
            yield
    finally:
        lock.unlink(missing_ok=True)
        if new and not any(folder.iterdir()):
            folder.rmdir()


def is_finished(folder: Path) -> bool:
    """Whether a folder holds a run that reached its last step."""
    return (folder / CONFIG).exists() and not (folder / CHECKPOINT).exists()


def make_job(cache: GraphCache, setup: Setup) -> Job:
    """The model and the data of the cache's task."""
    return code(setup.architecture.job or TASKS[cache.manifest.task].job)(cache, setup)


def start_run(
    cache: GraphCache,
    request: Request,
    folder: Path,
    team: Team,
    *,
    resume: bool = False,
    command: str = "",
) -> Run:
    """A run that is ready to train. Unless it resumes, the folder's checkpoint and history are cleared."""
    cache.require_fresh()
    request = replace(request, changes={"seed": 0, **request.changes})
    torch.manual_seed(Random(str(request.changes["seed"])).getrandbits(63))
    resumed = read_progress(folder).identity if resume and (folder / CHECKPOINT).exists() else None
    setup = Setup.of(cache.manifest.task, request, resumed)
    job, start = make_job(cache, setup), setup.start and setup.start.config
    files = [source.path for source in cache.manifest.sources if source.split == "train"]
    count = cache.manifest.statistics["train"]["dialogues"]
    data = [
        f"{count:,.0f} dialogues from {' and '.join(f'{path.parent.name}/{path.name}' for path in files)}"
    ]
    processes = f", {team.size} processes" if team.size > 1 else ""
    origin = {"command": command, "hardware": f"{describe_device(team.device)}, {job.precision}{processes}"}
    inherited = {"licence": start.licence} if start else {}
    data = [*(start.data if start else []), *job.config.data, *data]
    job.config = job.config.model_copy(update={**origin, **inherited, "data": data})
    if not resume and team.leads:
        for name in (CHECKPOINT, HISTORY):
            (folder / name).unlink(missing_ok=True)
        shutil.rmtree(folder / EVENTS, ignore_errors=True)
    team.wait()
    run = Run(
        job, folder, team, {"data": cache.manifest.key, "init": request.init}, continues=setup.continues
    )
    team.wait()
    return run
