"""The classifier, and the evaluation that measures it."""

import json
import mailbox
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.demo.mailbox import STRANGER, THEMES, write
from athenad.evaluate import corpus, measures
from athenad.evaluate.replay import cross_validate, replay
from athenad.model import evolve
from athenad.model.classifier import MODELS, Blend, Choice
from athenad.model.policy import Policy, Suggested
from athenad.model.tables import Tables
from athenad.model.vectors import Space, topic_name
from athenad.text.features import Lesson, extract
from athenad.text.parse import parse

DAY = 86400
START = 1_600_000_000


def features(theme, seed, head=b"", day=None):
    rng = random.Random(seed)
    mail = parse(head + write(THEMES.get(theme, STRANGER), rng, START + (day or rng.randrange(100)) * DAY))
    return extract(mail, mail.date)


def generated(each, themes=tuple(THEMES)):
    lessons = [Lesson(features(theme, f"{theme}{i}"), n) for n, theme in enumerate(themes) for i in range(each)]
    return corpus.Corpus(dict(enumerate(themes)), sorted(lessons, key=lambda lesson: lesson.features.date))


def trained(lessons):
    model = Blend()
    model.tables.add(lessons)
    return model


SOME = generated(3).lessons


@given(st.lists(st.tuples(st.integers(0, len(SOME) - 1), st.integers(0, 4)), max_size=40))
def test_after_any_changes_the_counts_equal_a_fresh_build(toggles):
    tables, held = Tables(), set()
    for toggle in toggles:
        tables.add([Lesson(SOME[toggle[0]].features, toggle[1])], -1 if toggle in held else 1)
        held ^= {toggle}
    fresh = trained([Lesson(SOME[index].features, folder) for index, folder in held]).tables
    assert tables.digest() == fresh.digest()
    fresh.add(SOME[:1])
    assert tables.digest() != fresh.digest()


def test_a_small_mailbox_and_a_folder_of_one_work_untuned():
    model = trained([*generated(16, ("Travel", "Choir", "Family")).lessons, Lesson(features("Garden", 0), 9)])
    assert all(
        ranking[0] > (1, 0.95) and ranking[0].folder == 1
        for ranking in model.rank([features("Choir", i) for i in range(5)])
    )
    assert [ranking[0].folder for ranking in model.rank([features("Garden", i) for i in range(1, 6)])] == [9] * 5


def test_mail_unlike_both_of_two_folders_is_uncertain():
    mail = generated(60, ("Travel", "Choir"))
    model = trained(mail.lessons)
    model.tune(mail.lessons)
    strangers = [features(theme, i) for theme in ("Garden", "Family", "stranger") for i in range(10)]
    assert max(ranking[0].certainty for ranking in model.rank(strangers)) < 0.9


@pytest.mark.parametrize(
    "header",
    [b"List-Id: <list%d.example>", b"Delivered-To: me+shop%d@home.example", b"References: <thread%d@mail.example>"],
)
def test_todays_headers_decide_where_the_text_cannot(header):
    model = trained([Lesson(features("Travel", i, header % (i % 2) + b"\n"), i % 2) for i in range(60)])
    new = [features("Travel", 100 + i, header % (i % 2) + b"\n", day=101) for i in range(20)]
    assert [ranking[0].folder for ranking in model.rank(new)] == [i % 2 for i in range(20)]


def test_a_folder_that_keeps_being_corrected_needs_more_certainty_for_a_while():
    history = [Suggested(0, 1, 0.98, corrected=True)] * 4 + [Suggested(0, 2, 0.98, corrected=True)]
    assert [Policy(0.95, history, DAY).is_sure([Choice(folder, 0.97)]) for folder in (1, 2)] == [False, True]
    assert Policy(0.95, history, 90 * DAY).is_sure([Choice(1, 0.97)])


def test_a_digest_prefers_breadth_to_copies():
    pile = [features("Choir", 0)] * 30 + [features(theme, i) for theme in ("Choir", "Garden") for i in range(1, 30)]
    vectors, earlier = Space(pile).vectors, []
    for _ in range(2):
        earlier.append(evolve.next_digest(vectors, earlier, np.random.default_rng(0)).rows)
    assert sorted(min(rows) < 59 for rows in earlier) == [False, True]
    assert sum(row < 30 for rows in earlier for row in rows) <= 1


@pytest.mark.parametrize("model", MODELS.values())
def test_replay_does_not_see_the_future(model):
    mail, today = generated(40), START + 70 * DAY
    rewritten = [
        Lesson(one.features, (one.folder + 1) % 8) if one.features.date >= today else one for one in mail.lessons
    ]
    one, other = (replay(version, model(), 0.95) for version in (mail, replace(mail, lessons=rewritten)))
    so_far = sum(trial.date <= today for trial in one)
    assert 0 < so_far < len(one)
    assert [(t.ranking, t.moved) for t in one[:so_far]] == [(t.ranking, t.moved) for t in other[:so_far]]
    assert one[-1].ranking != other[-1].ranking


def test_shuffled_labels_score_no_better_than_chance():
    mail = generated(80)
    assert measures.headline(replay(mail, Blend(), 0.95))["top1"] > 0.95
    labels = random.Random(0).sample([one.folder for one in mail.lessons], len(mail.lessons))
    shuffled = replace(
        mail, lessons=[Lesson(one.features, label) for one, label in zip(mail.lessons, labels, strict=True)]
    )
    for trials in (replay(shuffled, Blend(), 0.95), cross_validate(shuffled, Blend(), 0.95, 5)):
        figures = measures.headline(trials)
        assert figures["top1"] < 1 / 8 + 0.04 and figures["filed_share"] < 0.01


def test_every_kind_of_local_mail_gives_the_same_figures_and_a_page(tmp_path):
    rng, figures = random.Random(0), []
    maildir = mailbox.Maildir(tmp_path / "maildir")
    (tmp_path / "mbox/Home.sbd").mkdir(parents=True)
    for theme in ("Garden", "Choir", "<b>"):
        (tmp_path / "eml/Home" / theme).mkdir(parents=True)
        box, folder = mailbox.mbox(tmp_path / "mbox/Home.sbd" / theme), maildir.add_folder(f"Home.{theme}")
        (tmp_path / f"mbox/Home.sbd/{theme}.msf").write_text("// index")
        for i in range(50):
            raw = write(THEMES.get(theme, STRANGER), rng, START + i * DAY)
            (tmp_path / f"eml/Home/{theme}/{i}.eml").write_bytes(raw)
            box.add(raw), folder.add(raw)
        box.add(b"X-Mozilla-Status: 0009\n" + raw)  # deleted in Thunderbird
        box.close()
    for kind in ("maildir", "mbox", "eml"):
        done = CliRunner().invoke(
            app, ["evaluate", str(tmp_path / kind), "--json", "--report", str(tmp_path / "page.html")]
        )
        figures.append(
            {key: json.loads(done.stdout)[key] for key in ("messages", "top1", "top3", "filed_share", "folders")}
        )
    assert figures[0] == figures[1] == figures[2]
    assert (figures[0]["messages"], figures[0]["top1"]) == (48, 1)
    page = (tmp_path / "page.html").read_text()
    assert page.count("<svg") == 2 and "Home/&lt;b&gt;" in page and "http" not in page
    assert len(json.loads(CliRunner().invoke(app, ["topics", str(tmp_path / "mbox"), "--json", "-n", "3"]).stdout)) == 3


def test_the_synced_account_can_be_evaluated(tagging):
    assert tagging.json("evaluate", "--folds", "3")["messages"] == 42


def test_a_topic_is_named_in_its_subjects_order_and_not_after_a_month_or_a_format():
    assert topic_name(["march", "swap", "xls", "seed", "leeks"], ["Re: Seed swap"]) == "Seed Swap"
