"""A summary for people: its tables and sentences, and one self-contained HTML page."""

from collections.abc import Mapping
from typing import NamedTuple

import jinja2

from athenad.evaluate import advice
from athenad.evaluate.measures import AtThreshold, Figures, FiledShares, Headline

DAEMONS_MODEL = "blend"


class Evaluation(Figures):
    """The figures, and what the command adds about how they were got."""

    model: str
    method: str  # "replay", or such as "10 folds"
    threshold: float
    messages_read: int
    left_out: Mapping[str, int]
    settings: Mapping[str, float] | None  # the fields of bayes.Settings, for the paper's models


class TitledTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[object]]


class _Point(NamedTuple):
    x: float  # both from 0 to 1
    y: float
    messages: int


class _Plot(NamedTuple):
    points: list[_Point]
    ticks: Mapping[float, str]  # along the x axis


def sentences(run: Evaluation) -> list[str]:
    lines = [
        _how_it_was_tried(run),
        f"First choice right: {run['top1']:.1%}. Among the first three: {run['top3']:.1%}.",
        _what_it_would_move(run),
        f"Size bias: when wrong, it chose a folder {run['size_bias']:.2f} times the size of the right one.",
    ]
    if run["settings"]:
        lines.append(_chosen_settings(run["settings"]))
    return lines + [f"Left out, {why}: {number:,}." for why, number in run["left_out"].items()]


def tables(run: Evaluation) -> list[TitledTable]:
    return [_by_folder(run), _by_kind(run), _confusions(run), _by_threshold(run)]


def page(run: Evaluation) -> str:
    """The wording is in the template."""
    in_use = next(row for row in run["thresholds"] if row["threshold"] == run["threshold"])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format, "setting": "{:.12g}".format}
    return templates.get_template("report.html").render(
        run=run,
        in_use=in_use,
        advice=advice.advise(run["thresholds"], in_use, run["messages"]),
        min_moved=advice.MIN_MOVED,
        min_precision=f"{advice.MIN_PRECISION:.0%}",
        is_baseline=run["model"] != DAEMONS_MODEL,
        is_replay=run["method"] == "replay",
        outcome=lambda row: outcome(row, run["messages"]),
        sentences=sentences(run),
        by_folder=_by_folder(run),
        by_kind=_by_kind(run),
        confusions=_confusions(run),
        calibration=_calibration(run),
        over_time=_over_time(run),
    )


def outcome(row: AtThreshold, messages: int) -> str:
    """Such as "moved 47 of 100 messages and got 2 wrong"."""
    if not row["moved"]:
        return "moved nothing"
    return f"moved {_of_100(row['moved'], messages)} of 100 messages and got {_of_100(row['wrong'], messages)} wrong"


def _of_100(some: int, messages: int) -> str:
    """Rounding must not make a few into none, or most into all."""
    exact = 100 * some / messages
    if not some:
        return "none"
    if exact < 1:
        return "fewer than 1"
    return "over 99" if 99 < exact < 100 else f"{exact:.0f}"


def _by_folder(figures: Figures) -> TitledTable:
    return _headlines("folder", {row["folder"]: row for row in figures["folders"]})


def _by_kind(figures: Figures) -> TitledTable:
    return _headlines("kind", {row["kind"]: row for row in figures["kinds"]})


def _headlines(noun: str, rows: Mapping[str, Headline]) -> TitledTable:
    return TitledTable(
        title=f"By {noun}",
        columns=[noun.title(), "Messages", "Top 1", "Top 3", "Moved unasked", "Of those, right"],
        rows=[
            [name, row["messages"], f"{row['top1']:.1%}", f"{row['top3']:.1%}", *_filing_cells(row)]
            for name, row in rows.items()
        ],
    )


def _confusions(figures: Figures) -> TitledTable:
    return TitledTable(
        title="Commonest confusions",
        columns=["Belongs in", "Taken for", "Messages"],
        rows=[[row["folder"], row["taken_for"], row["messages"]] for row in figures["confusions"]],
    )


def _by_threshold(figures: Figures) -> TitledTable:
    return TitledTable(
        title="What each threshold would have done",
        columns=["Threshold", "Moved unasked", "Of those, right"],
        rows=[[row["threshold"], *_filing_cells(row)] for row in figures["thresholds"]],
    )


def _how_it_was_tried(run: Evaluation) -> str:
    how = "each day knowing only the days before" if run["method"] == "replay" else f"in {run['method']}"
    return f"The {run['model']} model was tried on {run['messages']:,} of {run['messages_read']:,} messages, {how}."


def _what_it_would_move(run: Evaluation) -> str:
    moved = f"At threshold {run['threshold']:g} it would move {run['filed_share']:.1%} unasked"
    if not run["filed_share"]:
        return f"{moved}."
    return f"{moved}, and be right about {run['filed_precision']:.1%} of those."


def _chosen_settings(settings: Mapping[str, float]) -> str:
    subject = settings["subject"] + 1  # its words count once as text too
    return (
        f"λ = {settings['smoothing']:g}; weights: subject {subject:g}, sender {settings['sender']:g}, "
        f"length damping {settings['damping']:g}."
    )


def _filing_cells(row: FiledShares) -> tuple[str, str]:
    precision = f"{row['filed_precision']:.1%}" if row["filed_share"] else ""
    return f"{row['filed_share']:.1%}", precision


def _calibration(figures: Figures) -> _Plot:
    return _Plot(
        points=[_Point(row["certainty"], row["top1"], row["messages"]) for row in figures["calibration"]],
        ticks={share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)},
    )


def _over_time(figures: Figures) -> _Plot:
    periods = figures["over_time"]
    gaps = max(len(periods) - 1, 1)
    return _Plot(
        points=[_Point(i / gaps, row["top1"], row["messages"]) for i, row in enumerate(periods)],
        ticks={i / gaps: periods[i]["from"] for i in (0, (len(periods) - 1) // 2, len(periods) - 1)},
    )
