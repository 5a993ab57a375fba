"""Floors on public mail, wherever it is present."""

from dataclasses import replace
from statistics import fmean

import pytest

from athenad.evaluate import corpus, maintenance, measures, topics
from athenad.evaluate.replay import cross_validate, replay
from athenad.model.certainty.policy import Policy
from athenad.model.classifier.ranking import MODELS, TUNING_MESSAGES, Blend
from scripts import benchmark_bursts, fit_default_weights

THREE = ("beck-s", "farmer-d", "kitchen-l")


@pytest.fixture(scope="module")
def enron(public_mail):
    return {path.name: corpus.from_path(path) for path in public_mail("enron").iterdir() if path.is_dir()}


def mean(tables):
    tables = list(tables)
    return {row: {key: fmean(table[row][key] for table in tables) for key in cells} for row, cells in tables[0].items()}


def test_replay(enron):
    figures = [measures.headline(replay(mail, Blend(), 0.95)) for mail in enron.values()]
    overall = mean({"all": one} for one in figures)["all"]
    assert overall["top1"] >= 0.795 and overall["top3"] >= 0.915
    assert overall["filed_share"] >= 0.38
    assert min(one["filed_precision"] for one in figures) >= 0.95


def test_the_threshold_holds_for_each_owner_with_weights_fitted_without_them(enron, public_mail):
    records = {name: fit_default_weights.rehearsal(mail) for name, mail in enron.items()}
    lists = fit_default_weights.rehearse_lists(public_mail("spamassassin-ham"))
    figures = [
        measures.headline(replay(mail, fit_default_weights.left_out(name, records, lists), 0.95))
        for name, mail in enron.items()
    ]
    assert min(one["filed_precision"] for one in figures) >= 0.95
    assert fmean(one["filed_share"] for one in figures) >= 0.38


def test_little_of_a_burst_for_a_folder_that_does_not_exist_is_moved(enron, public_mail):
    by_kind = benchmark_bursts.outcomes_by_kind([public_mail("enron") / name for name in enron])
    assert len(by_kind) == 7
    for outcomes in by_kind.values():
        assert fmean(one.wrong / one.messages for one in outcomes) <= 0.01
        assert max(one.wrong for one in outcomes) <= 8


def test_a_lazy_owner_does_not_make_it_spiral(enron):
    careful, lazy = maintenance.lazy_experiment(enron["beck-s"], 0.95).values()
    assert lazy["top1"] > careful["top1"] - 0.02 and lazy["filed_precision"] > careful["filed_precision"] - 0.03


def test_the_paper_on_reuters(public_mail):
    mail = corpus.from_path(public_mail("reuters"))
    figures = {name: measures.headline(cross_validate(mail, model(), 0.95, 10)) for name, model in MODELS.items()}
    assert figures["laplace"]["top1"] == pytest.approx(0.799, abs=0.01)
    assert figures["blend"]["top1"] > figures["paper"]["top1"] >= 0.852 and figures["paper"]["top3"] >= 0.948


def test_misfiles_and_drift(enron):
    misfiles = mean(maintenance.misfile_experiment(enron[name], 5) for name in THREE)["misfiles"]
    assert misfiles["planted_among_top"] >= 0.65 and misfiles["right_folder"] >= 0.85
    assert misfiles["untouched_reported"] <= 0.01
    drift = mean(maintenance.drift_experiment(enron[name], 50) for name in THREE)["drift"]
    assert drift["joined_found"] >= 0.9 and drift["shuffled_found"] <= 0.05


def test_topics(enron):
    digests = mean(topics.digest_experiment(enron[name], 50) for name in THREE)["athenad"]
    assert digests["purity"] >= 0.95 and digests["diversity"] >= 2.8
    partition = mean(topics.partition_experiment(enron[name], 15) for name in THREE)["athenad"]
    assert partition["no_extras"] >= 0.77 and partition["10_extras"] >= 0.83


def test_file_rest(enron):
    tables = [topics.file_rest_experiment(enron[name], 50) for name in THREE]
    for row in tables[0]:
        for table in tables:
            right = table[row].pop("second_moved_right", 1)  # missing if it was never offered
            assert right >= 0.85 or row.startswith("a third"), row
    overall = mean(tables)
    assert overall["a third belongs nowhere, 0 rounds"]["second_offered"] <= 0.05, "a small topic can fool it"
    whole, half = overall["all belongs, 0 rounds"], overall["half belongs nowhere, 0 rounds"]
    assert whole["both_share_moved"] >= 0.56 and whole["second_share_moved"] >= 0.12
    assert min(table["all belongs, 0 rounds"]["both_moved_right"] for table in tables) >= 0.94
    assert half["moved_right"] >= 0.89 and half["both_moved_right"] >= 0.89
    digests = overall["three digests of six folders"]
    assert digests["moved_per_shown"] >= 3 and digests["moved_right"] >= 0.9


def test_real_mime_is_all_learned_and_its_lists_are_filed(public_mail):
    mails = [mail for _, mail in corpus.read(public_mail("spamassassin-ham"))]
    assert len(mails) == 4150 and all(mails)
    listed = corpus.from_mail((mail.sender.list_id, mail) for mail in mails if mail.sender.list_id)
    figures = measures.headline(replay(listed, Blend(), 0.95))
    assert figures["filed_share"] > 0.95 and figures["filed_precision"] > 0.995


def test_list_mail_that_is_delivered_all_at_once_stays_sure(public_mail):
    mails = [mail for _, mail in corpus.read(public_mail("spamassassin-ham"))]
    listed = corpus.from_mail((mail.sender.list_id, mail) for mail in mails if mail.sender.list_id)
    earlier, later = listed.lessons[:-500], listed.lessons[-500:]
    model = Blend(names=listed.names)
    model.tables.add(earlier)
    model.tune(earlier[-TUNING_MESSAGES:])
    at_once = [replace(lesson.features, date=later[0].features.date) for lesson in later]
    opinions = Policy(0.95, history=[], now=0).opinions(model, at_once, at_once)
    assert fmean(opinion.is_sure for opinion in opinions) >= 0.97
