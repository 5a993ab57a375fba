"""A summary for people: its tables and sentences, and one self-contained HTML page."""

from collections.abc import Mapping
from typing import NamedTuple

import jinja2

from athenad.evaluate.measures import Figures, FiledShares


class Summary(Figures):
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
    title: str
    points: list[_Point]
    ends: tuple[str, str]  # the labels of the x axis
    diagonal: bool = False


def sentences(run: Summary) -> list[str]:
    lines = [
        _how_it_was_tried(run),
        f"First choice right: {run['top1']:.1%}. Among the first three: {run['top3']:.1%}.",
        _what_it_would_move(run),
        f"Size bias: when wrong, it chose a folder {run['size_bias']:.2f} times the size of the right one.",
    ]
    if run["settings"]:
        lines.append(_chosen_settings(run["settings"]))
    return lines + [f"Left out, {why}: {number:,}." for why, number in run["left_out"].items()]


def tables(run: Summary) -> list[TitledTable]:
    return [
        TitledTable(
            title="By folder",
            columns=["Folder", "Messages", "Top 1", "Top 3", "Moved unasked", "Of those, right"],
            rows=[
                [row["folder"], row["messages"], f"{row['top1']:.1%}", f"{row['top3']:.1%}", *_filing_cells(row)]
                for row in run["folders"]
            ],
        ),
        TitledTable(
            title="Commonest confusions",
            columns=["Belongs in", "Taken for", "Messages"],
            rows=[[row["folder"], row["taken_for"], row["messages"]] for row in run["confusions"]],
        ),
        TitledTable(
            title="What each threshold would have done",
            columns=["Threshold", "Moved unasked", "Of those, right"],
            rows=[[row["threshold"], *_filing_cells(row)] for row in run["thresholds"]],
        ),
    ]


def page(run: Summary) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True)
    return templates.get_template("report.html").render(
        sentences=sentences(run), tables=tables(run), plots=[_calibration(run), _over_time(run)]
    )


def _how_it_was_tried(run: Summary) -> str:
    how = "each day knowing only the days before" if run["method"] == "replay" else f"in {run['method']}"
    return f"The {run['model']} model was tried on {run['messages']:,} of {run['messages_read']:,} messages, {how}."


def _what_it_would_move(run: Summary) -> str:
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
        title="Calibration: how often it is right, by its certainty",
        points=[_Point(row["certainty"], row["top1"], row["messages"]) for row in figures["calibration"]],
        ends=("0% certain", "100%"),
        diagonal=True,
    )


def _over_time(figures: Figures) -> _Plot:
    periods = figures["over_time"]
    gaps = max(len(periods) - 1, 1)
    return _Plot(
        title="Accuracy over time: first choice right",
        points=[_Point(i / gaps, row["top1"], row["messages"]) for i, row in enumerate(periods)],
        ends=(periods[0]["from"], periods[-1]["from"]),
    )
