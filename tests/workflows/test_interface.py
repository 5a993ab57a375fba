"""A workflow is one module and one line, and cannot write."""

import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from athenad.domain.cards import Section, Verb
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.store.database import Database, Writable
from athenad.workflows import LISTED, dispatch
from athenad.workflows.base import Workflow
from athenad.workflows.common.cards import action_card, star_to

STARS = Note("stars", int)


class Counting(Workflow):
    actions = ("count",)

    def cards(self, view):
        subject = f"Stars so far: {view.store.notes.get(STARS) or 0}"
        yield action_card(view, "count", subject, sections=[Section.untitled("It counts.")], hints=[star_to("add one")])

    def answer(self, view, gesture):
        return Plan.noting(STARS, (view.store.notes.get(STARS) or 0) + 1) if gesture.verb is Verb.STAR else Plan()


@pytest.fixture
def counting(monkeypatch):
    monkeypatch.setitem(sys.modules, "athenad.workflows.counting", SimpleNamespace(WORKFLOW=Counting()))
    monkeypatch.setattr(dispatch, "LISTED", (*LISTED, "counting"))
    dispatch.workflows.cache_clear()
    yield
    dispatch.workflows.cache_clear()


def test_a_new_workflow_needs_only_to_be_listed(owner, tagging, counting):
    tagging.run()
    owner.star(owner.card(action="count"))
    tagging.run()
    card = owner.card(action="count")
    assert (card.header("Subject"), "Star or flag this card to add one." in card.body()) == ("Stars so far: 1", True)


def test_no_two_workflows_answer_the_same_card():
    claims = Counter(name for workflow in dispatch.workflows() for name in (*workflow.kinds, *workflow.actions))
    assert set(claims.values()) == {1}


def test_the_view_has_nothing_that_writes(desk):
    tables = vars(desk.view().store).values()
    parts = [*tables, *(part for table in tables for part in vars(table).values())]
    assert not [part for part in parts if isinstance(part, Writable | Database)]
    with pytest.raises(TypeError, match="only SELECT"):
        desk.view().store.notes._read.rows("DELETE FROM notes")
