"""propose, topics and reorganize: the same projects as the cards drive, from a terminal."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from athenad.cli.access import named_folder, synced, view_of
from athenad.cli.dialogue import Dialogue, print_digest, print_proposal
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json
from athenad.config.schema import default_settings
from athenad.domain.errors import AthenaError
from athenad.domain.folders import INBOX, SORTABLE, Folder, Role
from athenad.domain.mail import Marks
from athenad.engine import state
from athenad.engine.learn import Learner
from athenad.evaluate import corpus
from athenad.evaluate.files import WHAT_TO_GIVE
from athenad.model.classifier.ranking import Blend
from athenad.store.messages import Reading
from athenad.store.places import Found
from athenad.store.store import Store
from athenad.text.features import extract_all
from athenad.workflows.sorting import discover, file_rest
from athenad.workflows.sorting import propose as proposing
from athenad.workflows.sorting import reorganize as by_example
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project, Target
from athenad.workflows.view import View

TOPICS_LISTED = 8
NOTHING_TO_PROPOSE = f"No folders to propose. {proposing.WHY_NONE}"


def propose(
    source: Annotated[str, typer.Argument(help="A folder of your account, or a PATH to local mail.")] = INBOX,
    config_file: ConfigFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Just list the proposal, as JSON.")] = False,
) -> None:
    """Propose up to 15 folders for one big inbox or archive, and file its mail in them."""
    if source != INBOX and _is_local_mail(source, config_file):
        with state.scratch() as store:
            view = View(store.read_only, default_settings(), time.time(), Blend())
            _list_proposal(view, _load(store, Path(source)), as_json=as_json)
        return
    config = configured(config_file)
    with synced(config) as store:
        view = view_of(store, config, Learner(store).model)
        folder = _source(view, source)
        if proposing.waits_for_kinds(Pile(view, folder)):
            raise AthenaError(f"{proposing.WHY_IT_WAITS} Run `athenad run --once`, or wait for the daemon.")
        if as_json:
            _list_proposal(view, folder, as_json=True)
            return
        dialogue = Dialogue(store, config, folder)
        if dialogue.project.stage or not (dialogue.project.is_proposal and dialogue.project.targets):
            dialogue.propose(view.model)
        if dialogue.project.targets:
            dialogue.run("proposal", sys.stdin)
        else:
            print(NOTHING_TO_PROPOSE)


def topics(
    source: Annotated[
        str | None, typer.Argument(help="A folder of your account (by default the archive), or a PATH to local mail.")
    ] = None,
    config_file: ConfigFile = None,
    number: Annotated[
        int | None, typer.Option("--count", "-n", min=1, max=100, help="Just list this many topics.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find topics in a folder, shape them, and file mail in them."""
    if source and _is_local_mail(source, config_file):
        with state.scratch() as store:
            view = View(store.read_only, default_settings(), time.time(), Blend())
            _list_topics(view, _load(store, Path(source)), number or TOPICS_LISTED, as_json=as_json)
        return
    config = configured(config_file)
    with synced(config) as store:
        view = view_of(store, config, Blend())  # a pile is sorted without the model
        folder = _source(view, source)
        if number or as_json:
            _list_topics(view, folder, number or TOPICS_LISTED, as_json=as_json)
        else:
            dialogue = Dialogue(store, config, folder)
            dialogue.run("show" if dialogue.project.targets else "next", sys.stdin)


def reorganize(
    source: Annotated[str, typer.Argument(help="The folder to sort.")],
    into: Annotated[
        list[str] | None,
        typer.Option(help="A folder that you have made and put examples in; repeat it. By default, your new folders."),
    ] = None,
    config_file: ConfigFile = None,
) -> None:
    """Sort a folder into others, from a few examples in each."""
    config = configured(config_file)
    with synced(config) as store:
        view = view_of(store, config, Blend())  # a pile is sorted without the model
        folder = _source(view, source)
        targets = [named_folder(view, name) for name in into or []] or by_example.new_folders(view).get(folder.id, [])
        for target in targets:
            if target.role is not Role.CLASS or target == folder or not target.status.messages:
                raise AthenaError(
                    f"{target.path} cannot be a target: it must be another folder of your own, with examples in it."
                )
        dialogue = Dialogue(store, config, folder, targets)
        if not dialogue.project.targets:
            raise AthenaError(
                f"Move a few messages from {folder.path} into new folders first, or name folders with --into."
            )
        dialogue.run("show" if dialogue.project.round else "round", sys.stdin)


def _is_local_mail(source: str, config_file: Path | None) -> bool:
    return source.startswith(("/", "./", "../")) or (config_file is None and Path(source).exists())


def _source(view: View, typed: str | None) -> Folder:
    archives = view.folders.having(Role.ARCHIVE, Role.ALL_MAIL)
    if typed is None and not archives:
        raise AthenaError("This account has no archive. Name the folder to look in.")
    folder = named_folder(view, typed) if typed else max(archives, key=lambda archive: archive.status.messages)
    if folder.role not in SORTABLE:
        raise AthenaError(f"{folder.path} cannot be sorted. Name INBOX, an archive or a folder of your own.")
    return folder


def _load(store: Store, path: Path) -> Folder:
    """Puts local mail in an empty store, as if it were an account's inbox."""
    mails = [mail for _, mail in corpus.read(path) if mail and not mail.claims_to_be_card]
    extracted = zip(mails, extract_all([(mail, mail.date or 0) for mail in mails]), strict=True)
    store.folders.add(INBOX, Role.WATCHED, uidvalidity=0, first_arrival=0, started_at=None)
    (folder,) = store.folders.all()
    with store.db.transaction():
        ids = store.messages.add((Reading(mail, features) for mail, features in extracted), now=0)
        store.places.add(folder.id, (Found(uid=message, marks=Marks(), message=message) for message in ids.values()))
    if not ids:
        raise AthenaError(f"Found no mail in {path}. {WHAT_TO_GIVE}")
    return folder


def _list_proposal(view: View, folder: Folder, *, as_json: bool) -> None:
    project = Project(folder.id)
    proposing.complete(Pile(view, folder), project)
    if as_json:
        print_json(
            [
                {"folder": target.path, "exists": target.path in view.folders.by_path, "messages": target.expected}
                | _as_json(view, target)
                for target in project.targets
            ]
        )
    elif project.targets:
        print_proposal(view, folder, project)
    else:
        print(NOTHING_TO_PROPOSE)


def _as_json(view: View, target: Target) -> dict[str, object]:
    headings = view.store.messages.headings(target.digest)
    digest = [{"message_id": headings[m].message_id, "subject": headings[m].subject} for m in target.digest]
    return {"name": target.name, "words": target.words, "digest": digest}


def _list_topics(view: View, folder: Folder, number: int, *, as_json: bool) -> None:
    pile, project = Pile(view, folder), Project(folder.id)
    while len(project.targets) < number and not project.exhausted:
        discover.next_topic(pile, project, taken=[target.name for target in project.targets])
    file_rest.preview(pile, project)
    if as_json:
        print_json([_as_json(view, target) | {"similar": target.expected} for target in project.targets])
        return
    for target in project.targets:
        print_digest(view, target)
    if project.exhausted:
        print("\nNo coherent topic is left.")
