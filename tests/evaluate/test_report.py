"""The page leads with a choice, and its figures are those of the daemon's policy."""

import json
import os
import random
import shutil
from dataclasses import replace

import pytest
from lxml import html
from selenium import webdriver
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.config.schema import default_settings
from athenad.demo.mailbox import THEMES, write
from athenad.evaluate import corpus, measures, report
from athenad.evaluate.replay import cross_validate, cross_validate_each, replay, replay_each
from athenad.model.classifier.ranking import MODELS
from tests.support.lessons import DAY, START
from tests.support.webmail import FLAGS

AWKWARD = "<img src=x onerror=alert(1)>" + "long" * 30


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """Some of it is filed at random, so that thresholds differ and corrections happen."""
    root, rng = tmp_path_factory.mktemp("export"), random.Random(0)
    folders = dict(zip(THEMES, ["One", "Two", "Three", AWKWARD], strict=False))
    for folder in folders.values():
        (root / folder).mkdir()
    for i in range(340):
        theme = rng.choice(list(folders))
        folder = rng.choice(list(folders.values())) if rng.random() < 0.15 else folders[theme]
        (root / folder / f"{i}.eml").write_bytes(write(THEMES[theme], rng, START + i * DAY // 20))
    return root


def evaluate(export, page, *options):
    done = CliRunner().invoke(app, ["evaluate", str(export), "--json", "--report", str(page), *options])
    return json.loads(done.stdout), html.fromstring(page.read_text("utf-8"))


def words(element):
    return " ".join(element.text_content().split())


@pytest.fixture(scope="module")
def summary(export, tmp_path_factory):
    return evaluate(export, tmp_path_factory.mktemp("page") / "page.html")[0]


@pytest.mark.slow
@pytest.mark.parametrize("model", [MODELS["blend"], MODELS["laplace"]])
def test_each_threshold_has_the_trials_of_a_run_of_its_own(export, model):
    mail = corpus.from_path(export)
    replayed = replay_each(mail, model(), replace(default_settings(), threshold=0.85), measures.THRESHOLDS)
    folded = cross_validate_each(mail, model(), {0.85, *measures.THRESHOLDS}, 3)
    for threshold in (0.5, 0.85, 0.99):
        assert replayed[threshold] == replay(mail, model(), threshold)
        assert folded[threshold] == cross_validate(mail, model(), threshold, 3)


def test_certainty_alone_is_not_counted_as_a_move(export, summary):
    trials = replay(corpus.from_path(export), MODELS["blend"](), 0.97)
    (row,) = (row for row in summary["thresholds"] if row["threshold"] == 0.97)
    assert row["moved"] == sum(trial.moved for trial in trials)
    assert row["moved"] < sum(trial.first_choice.certainty >= 0.97 for trial in trials)


def test_the_table_agrees_with_a_run_at_that_threshold(export, summary, tmp_path):
    figures, page = evaluate(export, tmp_path / "page.html", "--threshold", "0.7")
    assert figures["thresholds"] == summary["thresholds"]
    assert figures["filed_share"] > summary["filed_share"]
    (row,) = page.xpath("//table[@class='thresholds']/tr[td[1]='0.7']")
    assert [words(cell) for cell in row[1:3]] == [f"{figures[key]:.1%}" for key in ("filed_share", "filed_precision")]
    assert words(page.find_class("lead")[0]).startswith(
        f"At 0.7 it would have moved {100 * figures['filed_share']:.0f}"
    )


def page_of(summary, outcomes, **changes):
    """`outcomes` has how many each threshold moved, and how many of those wrongly."""
    run = summary | {"messages": 1000} | changes
    rows = [
        {"threshold": at, "moved": moved, "wrong": wrong}
        | {"filed_share": moved / run["messages"], "filed_precision": 1 - wrong / moved if moved else 0}
        for at, (moved, wrong) in outcomes.items()
    ]
    return html.fromstring(report.page(run | {"thresholds": rows}))


GOOD = {0.9: (600, 25), 0.95: (470, 20), 0.99: (200, 1)}


@pytest.mark.parametrize(
    ("outcomes", "changes", "says", "threshold", "mode"),
    [
        (GOOD, {}, "At 0.95 it would have moved 47 of 100 messages and got 2 wrong.", 0.95, "tidy"),
        (GOOD | {0.95: (470, 40), 0.9: (600, 90)}, {}, "20 of 100 messages and got fewer than 1 wrong", 0.99, "tidy"),
        ({0.5: (700, 30), 0.9: (90, 0), 0.95: (0, 0)}, {}, "moved too little to judge", 0.9, "tidy"),
        ({0.95: (470, 60), 0.99: (20, 0)}, {}, "No threshold did well enough", 0.95, "tag"),
        ({0.95: (0, 0)}, {}, "it would have moved nothing", 0.95, "tag"),
        ({0.95: (998, 0)}, {}, "moved over 99 of 100 messages and got none wrong", 0.95, "tidy"),
        ({0.95: (90, 0)}, {"messages": 100}, "too little mail", 0.95, "tag"),
        (GOOD, {"method": "10 folds"}, "These figures flatter it", 0.95, "tag"),
        (GOOD, {"model": "paper"}, "a baseline that the daemon does not use", 0.95, "tag"),
    ],
)
def test_it_leads_with_what_to_configure(summary, outcomes, changes, says, threshold, mode):
    page = page_of(summary, outcomes, **changes)
    assert says in words(page).partition("Choose a threshold")[0]
    pasted = [block.text for block in page.iter("pre")]
    assert pasted == [f"threshold: {threshold}\nmode: {one}" for one in (mode, "tag", "tidy", "move")]


@pytest.mark.parametrize("options", [(), ("--folds", "3", "--model", "paper")])
def test_the_page_stands_alone_and_names_stay_text(export, tmp_path, options):
    _, page = evaluate(export, tmp_path / "page.html", *options)
    assert not page.xpath("//script | //*[@src or @href]")
    assert AWKWARD in page.xpath("//td/text()")
    assert [len(plot.find_class("axis")) for plot in page.iter("svg")] == [2, 2]


@pytest.mark.slow
def test_a_phone_need_not_scroll_sideways(lacking, summary, tmp_path):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        lacking("chromium", "needs chromium and chromium-driver")
    (tmp_path / "page.html").write_text(report.page(summary), "utf-8")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740}})
    for flag in [*FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.get((tmp_path / "page.html").as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") == 360
