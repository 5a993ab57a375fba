"""evaluate."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json, print_table
from athenad.config.schema import Config, default_settings
from athenad.domain.errors import AthenaError
from athenad.domain.settings import Settings
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.engine import state
from athenad.evaluate import corpus, maintenance, measures, report
from athenad.evaluate.replay import cross_validate_each, replay_each
from athenad.evaluate.tidy import tidy_experiment
from athenad.model.classifier.ranking import MODELS, NaiveBayes

_PERCENT = ".1%"
_FORMAT_BY_COLUMN = {"diversity": ".2f", "messages": ",", "moved_per_shown": ".1f"}


class Model(StrEnum):
    BLEND = "blend"
    PAPER = "paper"
    LAPLACE = "laplace"


class Experiment(StrEnum):
    TIDY = "tidy"
    LAZY = "lazy"
    MISFILES = "misfiles"
    DRIFT = "drift"
    DIGESTS = "digests"
    PARTITION = "partition"
    FILE_REST = "file-rest"


def evaluate(
    path: Annotated[
        Path | None,
        typer.Argument(help="A Maildir, a Google Takeout, or mbox or .eml files. By default, your account."),
    ] = None,
    config_file: ConfigFile = None,
    model: Annotated[Model, typer.Option(case_sensitive=False, help="The daemon's, or a baseline.")] = Model.BLEND,
    folds: Annotated[int | None, typer.Option(min=2, max=100, help="Cross-validate instead of replaying.")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, max=1, help="The certainty needed to move.")] = None,
    experiment: Annotated[Experiment | None, typer.Option(help="Measure something other than filing.")] = None,
    trials: Annotated[int, typer.Option(min=1, max=1000, help="How often an experiment is repeated.")] = 50,
    report_file: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write an HTML page too.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well it would have filed mail that you filed."""
    config = configured(config_file) if config_file or path is None else None
    if experiment and (report_file or folds or model is not Model.BLEND):
        raise AthenaError("--experiment cannot be combined with --report, --folds or --model.")
    mail = corpus.from_path(path) if path else _account(config or configured(config_file), experiment)
    if (filled := len(mail.by_folder())) < 2:
        raise AthenaError(
            f"Found filed mail in {'only one folder' if filled else 'no folder'} of {path or 'the account'}. "
            "It needs two or more, other than INBOX, archives and the like."
        )
    settings = config.settings if config else default_settings()
    if threshold is not None:
        settings = replace(settings, threshold=threshold)
    if experiment:
        show_table = print_json if as_json else _print_experiment
        show_table(run_experiment(experiment, mail, trials, settings))
        return
    summary = _measure_filing(mail, model, settings, folds)
    if report_file:
        report_file.write_text(report.page(summary), "utf-8")
    show_summary = print_json if as_json else _print_summary
    show_summary(summary)


def _measure_filing(mail: corpus.Corpus, model: Model, settings: Settings, folds: int | None) -> report.Evaluation:
    classifier, threshold = MODELS[model](), settings.threshold
    if folds:
        tried = cross_validate_each(mail, classifier, {threshold, *measures.THRESHOLDS}, folds)
    else:
        tried = replay_each(mail, classifier, settings, measures.THRESHOLDS)
    return {
        **measures.summarise(tried, threshold, mail.names),
        "model": model,
        "method": f"{folds} folds" if folds else "replay",
        "threshold": threshold,
        "messages_read": len(mail.lessons),
        "left_out": mail.left_out,
        "settings": classifier.settings._asdict() if isinstance(classifier, NaiveBayes) else None,
    }


def _account(config: Config, experiment: Experiment | None) -> corpus.Corpus:
    with state.shared(config) as store, store.db.snapshot():
        if not store.notes.get(FIRST_SYNC_DONE):
            raise AthenaError("This mailbox has not been read yet. Run `athenad run --once`, or give a PATH.")
        return corpus.from_store(store.read_only, for_tidy=experiment is Experiment.TIDY)


def run_experiment(experiment: Experiment, mail: corpus.Corpus, trials: int, settings: Settings) -> maintenance.Table:
    from athenad.evaluate import topics  # its clustering baselines are slow to import

    if experiment is Experiment.TIDY:
        return tidy_experiment(mail, settings)
    if experiment is Experiment.LAZY:
        return maintenance.lazy_experiment(mail, settings.threshold)
    return {
        Experiment.MISFILES: maintenance.misfile_experiment,
        Experiment.DRIFT: maintenance.drift_experiment,
        Experiment.DIGESTS: topics.digest_experiment,
        Experiment.PARTITION: topics.partition_experiment,
        Experiment.FILE_REST: topics.file_rest_experiment,
    }[experiment](mail, trials)


def _print_experiment(table: maintenance.Table) -> None:
    def cell(column: str, value: float | None) -> str:
        return "" if value is None else format(value, _FORMAT_BY_COLUMN.get(column, _PERCENT))

    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    rows = [(name, *(cell(column, row.get(column)) for column in columns)) for name, row in table.items()]
    print_table(["", *(column.replace("_", " ") for column in columns)], rows)


def _print_summary(summary: report.Evaluation) -> None:
    for title, columns, rows in report.tables(summary):
        print_table(columns, rows, title)
    print("", *report.sentences(summary), sep="\n")
