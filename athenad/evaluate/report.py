"""A summary for people: its tables and sentences, and one self-contained HTML page."""

from typing import Any

import jinja2

Summary = dict[str, Any]


def sentences(summary: Summary) -> list[str]:
    lines = [
        f"The {summary['model']} model was tried on {summary['messages']:,} of {summary['messages_read']:,} messages, "
        + ("each day knowing only the days before." if summary["method"] == "replay" else f"in {summary['method']}."),
        f"First choice right: {summary['top1']:.1%}. Among the first three: {summary['top3']:.1%}.",
        f"At threshold {summary['threshold']:g} it would move {summary['filed_share']:.1%} unasked"
        + (f", and be right about {summary['filed_precision']:.1%} of those." if summary["filed_share"] else "."),
        f"Size bias: when wrong, it chose a folder {summary['size_bias']:.2f} times the size of the right one.",
    ]
    if chosen := summary["settings"]:
        lines.append(
            f"λ = {chosen['smoothing']:g}; weights: subject {chosen['subject'] + 1:g}, sender {chosen['sender']:g}, "
            f"length damping {chosen['damping']:g}."
        )
    return lines + [f"Left out, {why}: {number:,}." for why, number in summary["left_out"].items()]


def tables(summary: Summary) -> list[tuple[str, list[str], list[list[object]]]]:
    def moved(row: Summary) -> list[object]:
        return [f"{row['filed_share']:.1%}", f"{row['filed_precision']:.1%}" if row["filed_share"] else ""]

    return [
        (
            "By folder",
            ["Folder", "Messages", "Top 1", "Top 3", "Moved unasked", "Of those, right"],
            [
                [r["folder"], r["messages"], f"{r['top1']:.1%}", f"{r['top3']:.1%}", *moved(r)]
                for r in summary["folders"]
            ],
        ),
        (
            "Commonest confusions",
            ["Belongs in", "Taken for", "Messages"],
            [[row["folder"], row["taken_for"], row["messages"]] for row in summary["confusions"]],
        ),
        (
            "What each threshold would have done",
            ["Threshold", "Moved unasked", "Of those, right"],
            [[row["threshold"], *moved(row)] for row in summary["thresholds"]],
        ),
    ]


def page(summary: Summary) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True)
    periods = summary["over_time"]
    plots = [
        {
            "title": "Calibration: how often it is right, by its certainty",
            "points": [(row["certainty"], row["top1"], row["messages"]) for row in summary["calibration"]],
            "ends": ("0% certain", "100%"),
            "diagonal": True,
        },
        {
            "title": "Accuracy over time: first choice right",
            "points": [(i / max(len(periods) - 1, 1), row["top1"], row["messages"]) for i, row in enumerate(periods)],
            "ends": (periods[0]["from"], periods[-1]["from"]),
        },
    ]
    return templates.get_template("report.html").render(
        sentences=sentences(summary), tables=tables(summary), plots=plots
    )
