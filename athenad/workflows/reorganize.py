"""Reorganising by example: rounds of extra examples, then `file-rest` as one batch."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from athenad.domain.cards import Action, Card, Kind, Section
from athenad.domain.folders import ACTIONS, REORGANIZE, SORTABLE, TOPICS, Folder, Role, is_under, leaf
from athenad.domain.mail import DAY
from athenad.domain.plan import UNASKED, Move, Plan, Progress, Reason
from athenad.model import partition
from athenad.store.store import Store
from athenad.workflows import control
from athenad.workflows.discover import unused
from athenad.workflows.project import Example, Pile, Project, Target, checked
from athenad.workflows.view import View, action_card, count

NEW_FOLDER_SECONDS = 14 * DAY
UNDO_SECONDS = 30 * DAY
SEVERAL = 3
EXAMPLES_PER_ROUND = 5


def new_folders(view: View) -> dict[int, list[Folder]]:
    """By source: the new folders into which the user has moved several of its messages."""
    new = [f.id for f in view.folders.having(Role.CLASS) if f.started_after(view.now - NEW_FOLDER_SECONDS)]
    found, moved = defaultdict(list), Counter[int]()
    for source, folder, messages in view.store.travels.taken_into(new):
        origin = view.folders.by_id.get(source)
        if origin and origin.role in SORTABLE and origin.status.messages:
            found[source].append(view.folders.by_id[folder])
            moved[source] += messages
    return {source: folders for source, folders in found.items() if moved[source] >= SEVERAL}


def adopt(project: Project, folders: Collection[Folder], taken: Collection[str]) -> None:
    for folder in folders:
        if all(target.path != folder.path for target in project.targets):
            name = unused(leaf(folder.path), [*taken, *(target.name for target in project.targets)])
            project.targets.append(Target(name, folder.path, folder.id))


def next_round(pile: Pile, project: Project) -> None:
    """Confirms the examples that were not corrected, and chooses new ones."""
    present = set(pile.messages)
    project.examples = [e for e in project.examples if e.right is not None or e.message in present]
    for example in [example for example in project.examples if example.right is None]:
        project.assign(example.message, project.named(example.target))
    project.round += 1
    targets, rest, sorting = pile.sort(project)
    cut = partition.cut(checked(project))
    for number, target in enumerate(targets):
        for i in partition.useful_examples(sorting, number, EXAMPLES_PER_ROUND):
            margin = float(sorting.margin[i])
            project.examples.append(Example(rest[i], target.name, margin, margin >= cut, project.round))


def accuracy(project: Project) -> tuple[bool, list[str]]:
    """Whether it is accurate enough, and why, judged on the last two rounds that the user finished."""
    done = [example for example in project.examples if example.right is not None and example.round < project.round]
    if not done:
        return False, ["No examples have been checked yet, so the accuracy is unknown."]
    filed = [bool(e.right) for e in done if e.would_file and e.round >= project.round - 2]
    lines = [f"Accuracy so far: {sum(bool(e.right) for e in done)} of {len(done)} were right, doubtful ones included."]
    enough = len(filed) >= partition.MIN_CHECKED and sum(filed) / len(filed) >= partition.GOAL
    if filed:
        lines.append(f"Of the latest that it was sure enough to file, {sum(filed)} of {len(filed)} were right.")
    if enough:
        return True, [*lines, "That is accurate enough: file the rest when you like."]
    why = "Too few have been checked to tell" if len(filed) < partition.MIN_CHECKED else "That is not enough yet"
    return False, [*lines, f"{why}: another round is advised."]


def preview(pile: Pile, project: Project) -> None:
    assigned = Counter(target.name for target in pile.assignment(project).values())
    for target in project.targets:
        target.expected = assigned[target.name]
    project.staying = len(pile.messages) - assigned.total()
    project.previewed = [pile.source.status.messages, pile.view.now]


def file_rest(pile: Pile, project: Project) -> Plan:
    view, assigned = pile.view, pile.assignment(project)
    batch = view.store.journal.unused_batch()
    for entry in view.store.journal.open(Progress.PLANNED):
        if entry.reason not in UNASKED:
            assigned.pop(entry.message, None)
    moves = [Move(p, assigned[p.message].path, Reason.BATCH, None, batch) for p in pile.places if p.message in assigned]
    counts = Counter(move.to for move in moves)
    if not moves:
        return view.result(
            f"project:{pile.source.id}", f"Nothing in {pile.source.path} to file", "No message resembles a target."
        )
    made = [path for path in counts if path not in view.folders.by_path]
    plan = finish(view, project)
    plan += Plan(
        moves, bag={f"batch:{batch}": {"source": pile.source.id, "counts": counts, "made": made, "at": view.now}}
    )
    return plan


def finish(view: View, project: Project) -> Plan:
    """Its folders under Athena/ go as soon as they are empty, and the same examples bring no new offer."""
    homes = [home for target in project.targets for home in (target.home, f"{REORGANIZE}/{target.name}")]
    notes: dict[str, Any] = {
        f"remove_folder:{home}": view.now for home in homes if is_under(home, TOPICS) or is_under(home, REORGANIZE)
    }
    offer = _offer_key(project.source, new_folders(view).get(project.source, []))
    return Plan(
        bag=notes | {f"project:{project.source}": None, f"result:project:{project.source}": None},
        dismissals={offer: True},
    )


def forget_batch(store: Store, batch: int, now: float) -> Plan:
    """Its undo card goes, and so do the folders that it made, once they are empty."""
    made = store.bag.get(f"batch:{batch}", {}).get("made", [])
    return Plan(bag={f"batch:{batch}": None} | {f"remove_folder:{path}": now for path in made})


def undo_batch(view: View, batch: int) -> Plan:
    source = view.path(view.store.bag.get(f"batch:{batch}", {}).get("source", 0))
    plan = control.undo(view.store, view.store.journal.of_batch(batch))
    plan += forget_batch(view.store, batch, view.now)
    line = "Mail that you had moved elsewhere in the meantime was left alone."
    plan += view.result(
        f"batch:{batch}", f"Undone: {count(len(plan.moves))} moved back to {source}", line, folder=source
    )
    return plan


def offers(view: View, projects: dict[int, Project]) -> Iterator[Card]:
    for number, folders in new_folders(view).items():
        if number not in projects or not projects[number].round:
            source, paths = view.folders.by_id[number], [folder.path for folder in folders]
            how = "You get examples to check, under Athena/Reorganize. Nothing moves yet."
            yield Card(
                Kind.ACTION,
                _offer_key(number, folders),
                ACTIONS,
                f"Sort {source.path} into your new folders",
                0,
                source.path,
                Action.REORGANIZE,
                number,
                star="start",
                sections=[Section("", [how]), Section("Your new folders", paths)],
            )
    for batch, about in view.store.bag.under("batch").items():
        if view.now - about["at"] < UNDO_SECONDS and (path := view.path(about["source"])):
            subject = f"Filed {count(sum(about['counts'].values()))} from {path}. Star to undo"
            where = Section("Where they went", [f"{to}: {count(n)}" for to, n in about["counts"].items()])
            yield Card(
                Kind.ACTION,
                f"undo-batch:{batch}",
                ACTIONS,
                subject,
                0,
                path,
                Action.UNDO,
                int(batch),
                star=f"move them all back to {path}",
                sections=[where],
            )


def cards(view: View, project: Project, present: Collection[int]) -> Iterator[Card]:
    source = view.folders.by_id[project.source]
    waiting = [example for example in project.examples if example.right is None and example.message in present]
    for example in waiting:
        if target := project.named(example.target):
            yield Card(
                Kind.EXAMPLE,
                f"example:{source.id}:{example.message}",
                f"{REORGANIZE}/{target.name}",
                f"{target.path}?" if example.would_file else f"Perhaps {target.path}?",
                example.message,
                target.path,
                ref=source.id,
                star=f"confirm that it belongs in {target.path}",
                sections=[] if example.would_file else [_DOUBTFUL],
                tips=_HOW.lines,
            )
    about = Section("", ["The topics and examples are forgotten. No mail moves."])
    yield action_card(Action.CANCEL, f"Stop sorting {source.path}", "stop", about, folder=source)
    if not project.targets:
        return
    enough, lines = accuracy(project)
    verdict = Section("How it is doing", lines)
    check = "Check more examples" if project.round else "Check some examples"
    subject = f"{source.path}: accurate enough. {check} anyway" if enough else f"{check} from {source.path}"
    star = (
        "confirm the examples still in Athena/Reorganize, and show more"
        if waiting
        else "show examples in Athena/Reorganize"
    )
    yield action_card(Action.NEXT_ROUND, subject, star, verdict, _HOW, folder=source, revision=str((lines, star)))
    counts = [f"{target.path}: {count(target.expected)}" for target in project.targets]
    counts.append(f"Left in {source.path}, as they resemble none of these: {count(project.staying)}")
    subject = f"File the rest of {source.path}: {count(sum(target.expected for target in project.targets))}"
    star = "move the mail, making any new folder; one card then undoes it all"
    yield action_card(
        Action.FILE_REST,
        subject,
        star,
        Section("What would move", counts),
        verdict,
        folder=source,
        revision=str((counts, lines)),
    )


_DOUBTFUL = Section("", ["This is only a guess, shown because your answer teaches Athena the most."])
_HOW = Section(
    "Checking examples",
    [
        "An example that you leave counts as right. Drag a wrong one to its folder, or delete it if none fits.",
        "Then star “Check more examples” or “File the rest” in Athena/Actions.",
    ],
)


def _offer_key(source: int, folders: Collection[Folder]) -> str:
    return f"reorganize:{source}:{max((folder.id for folder in folders), default=0)}"
