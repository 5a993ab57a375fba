"""Replays mailboxes through athenad's models, ifile and scikit-learn, and runs the experiments.

python -m scripts.benchmark_accuracy peers|folds|lazy|misfiles|drift|digests|partition|file-rest MAILBOX...
"""

import argparse
import subprocess
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from athenad.cli.evaluate import Experiment, run_experiment
from athenad.config.schema import default_settings
from athenad.evaluate import corpus, measures
from athenad.evaluate.replay import WARM_UP, cross_validate, replay
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.ranking import MODELS
from athenad.text.features import extract_all
from athenad.text.parse import parse


def dated(mailbox):
    """(mail, folder, file), oldest first. The mailbox is a folder of folders of .eml files."""
    found = [(parse(file.read_bytes()), file.parent.name, file) for file in mailbox.glob("*/*.eml")]
    return sorted(found, key=lambda one: (one[0].date, one[0].identity))


def days(letters):
    groups = groupby(range(len(letters)), lambda i: letters[i][0].date // 86400)
    return [list(indices) for _, indices in groups]


def figures(letters, rankings):
    return {f"top{n}": fmean(letters[i][1] in ranking[:n] for i, ranking in rankings.items()) for n in (1, 3)}


def svm(letters, splits):
    """On athenad's own terms and field weights, which serve it better than plain words."""
    batch = FeatureMatrix(extract_all([(mail, mail.date) for mail, _, _ in letters]))
    counts = csr_matrix(batch.sparse(batch.weights))
    folders, rankings = np.array([one[1] for one in letters]), {}
    for known, new in splits:
        seen = counts[known].getnnz(0) > 0
        weigh = TfidfTransformer().fit(counts[known][:, seen])
        model = LinearSVC(tol=0.01).fit(weigh.transform(counts[known][:, seen]), folders[known])
        scores = model.decision_function(weigh.transform(counts[new][:, seen]))
        scores = scores if scores.ndim == 2 else np.c_[-scores, scores]
        rankings |= {i: list(model.classes_[np.argsort(-row)]) for i, row in zip(new, scores, strict=True)}
    return figures(letters, rankings)


def ifile(letters):
    def run(*arguments):
        command = ["ifile", "-b", f"{directory}/idata", "-h", "-v0", *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout

    rankings = {}
    with tempfile.TemporaryDirectory() as directory:
        for day in days(letters):
            if day[0] >= WARM_UP:
                answers = run("-q", *(letters[i][2] for i in day)).split("---------")[: len(day)]
                rankings |= {i: answer.split()[::2] for i, answer in zip(day, answers, strict=True)}
            for folder in {letters[i][1] for i in day}:
                run("-i", folder, *(letters[i][2] for i in day if letters[i][1] == folder))
    return figures(letters, rankings)


def table(what, mailbox):
    mail = corpus.from_path(mailbox)
    if what == "peers":
        letters = dated(mailbox)
        splits = [(list(range(day[0])), day) for day in days(letters) if day[0] >= WARM_UP]
        ours = {name: measures.headline(replay(mail, model(), 0.95)) for name, model in MODELS.items()}
        return ours | {"ifile": ifile(letters), "LinearSVC": svm(letters, splits)}
    if what == "folds":
        letters = dated(mailbox)
        ours = {name: measures.headline(cross_validate(mail, model(), 0.95, 10)) for name, model in MODELS.items()}
        return ours | {"LinearSVC": svm(letters, KFold(10, shuffle=True, random_state=0).split(letters))}
    return run_experiment(Experiment(what), mail, 50, default_settings())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peers", "folds", *Experiment])
    parser.add_argument("mailboxes", nargs="+", type=Path)
    options = parser.parse_args()
    tables = [table(options.what, mailbox) for mailbox in options.mailboxes]
    for row in tables[0]:
        for column in dict.fromkeys(column for one in tables for column in one[row]):
            values = [one[row].get(column) for one in tables]
            mean = fmean(value for value in values if value is not None)
            print(f"{row} | {column}: mean {mean:.4f} of", *("-" if one is None else f"{one:.4f}" for one in values))


if __name__ == "__main__":
    main()
