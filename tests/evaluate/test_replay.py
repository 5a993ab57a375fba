"""The evaluation sees no future, and reads every kind of local mail."""

import json
import mailbox
import random
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.demo.mailbox import STRANGER, THEMES, write
from athenad.evaluate import measures
from athenad.evaluate.replay import cross_validate, replay
from athenad.model.classifier.ranking import MODELS, Blend
from athenad.text.features import Lesson
from tests.support.lessons import DAY, START, generated


@pytest.mark.rotate("model")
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


@pytest.mark.slow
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


@pytest.mark.slow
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
