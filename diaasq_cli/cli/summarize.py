"""`diaasq summarize`: what was said, in short."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from diaasq_cli.cli import run_options as shared
from diaasq_cli.cli.inputs import with_read_options
from diaasq_cli.cli.options import Device, DeviceOption, FullPrecisionOption
from diaasq_cli.formats import ReadOptions

MAX_BEAM = 100


class SummaryFormat(str, Enum):
    table = "table"
    json = "json"
    jsonl = "jsonl"


@with_read_options
def command(
    files: shared.Files,
    model: Annotated[
        str | None,
        typer.Option(
            help="digest, d-hgn-t5, d-hgn, textrank, longest-3, a folder or a Hugging Face repo. "
            "Default: digest for verdicts on products and for Chinese, else d-hgn-t5."
        ),
    ] = None,
    knowledge: Annotated[
        Path | None, typer.Option(help="An index made by diaasq knowledge build. Default: the model's own.")
    ] = None,
    beam: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_BEAM, help="The beam. Less is faster. Default: the model's own."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the concepts used, or the posts that a digest quotes.")
    ] = False,
    output_format: Annotated[SummaryFormat | None, shared.format_option(SummaryFormat)] = None,
    output: shared.OutputOption = None,
    device: DeviceOption = Device.auto,
    full_precision: FullPrecisionOption = False,
    resume: shared.ResumeOption = False,
    overwrite: shared.OverwriteOption = False,
    ray: shared.RayOption = None,
    workers: shared.WorkersOption = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Summarise each dialogue in a few sentences."""
    from diaasq_cli.bulk.jobs import Summarization
    from diaasq_cli.cli import result_tables
    from diaasq_cli.cli.run import run

    chosen = shared.choose_format(SummaryFormat, output_format, output)
    plan = shared.Plan(files, chosen, output, resume, overwrite, ray, workers)
    job = Summarization(
        model=model,
        knowledge=knowledge,
        beam=beam,
        explain=explain,
        device=device.value,
        full_precision=full_precision,
    )
    run(job, plan, read_options, result_tables.explained_summary if explain else result_tables.summary)
