"""A proposal, discovery or reorganisation as typed commands. Each step is saved, so cards show it too."""

import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from inspect import signature

from athenad.cli.access import carry_out, view_of
from athenad.cli.output import print_sections, print_table
from athenad.config.schema import Config
from athenad.domain.cards import Section
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Folder, is_under, leaf
from athenad.domain.wording import count
from athenad.engine import state
from athenad.model.classifier.ranking import Blend
from athenad.store.store import Store
from athenad.workflows.batches import filing, offers
from athenad.workflows.sorting import cards, discover, file_rest, propose, reorganize, second_step
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project, Target, projects
from athenad.workflows.view import View

HELP = """\
  next               find another topic        round    confirm the examples shown, and get more
  move MESSAGE T     it belongs to target T    drop MESSAGE   it belongs to none
  name T NAME        rename a topic            place T PATH   choose its folder
  merge T INTO       join two topics           discard T      never offer it again
  show               targets and examples      file     move the mail (undo with `athenad undo`)
  proposal           targets with samples      cancel   forget all this
  quit               go on later"""


def print_digest(view: View, target: Target) -> None:
    headings = view.store.messages.headings(target.digest)
    title = f"{target.name}: about {count(target.expected)} ({', '.join(target.words)})"
    rows = [(one.id, one.sender.shown, one.subject) for one in headings.values()]
    print_table(("Message", "From", "Subject"), rows, title)


def print_proposal(view: View, source: Folder, project: Project) -> None:
    print(f"{count(len(project.targets), 'folder')} for {cards.total_to_move(project)} in {source.path}:")
    print_sections([*cards.folder_sections(view, project), Section("What stays", cards.what_stays(source, project))])


class Dialogue:
    """Each typed command is the method `do_` and its name, with its words as the arguments."""

    def __init__(self, store: Store, config: Config, source: Folder, folders: Sequence[Folder] = ()) -> None:
        self._store, self._config, self._source = store, config, source
        self._over = False
        self._typed: Iterator[str] = iter(())
        self._reload()
        reorganize.adopt(self.project, folders)
        if folders:
            self._save()

    def run(self, first: str, lines: Iterable[str]) -> None:
        self._typed = iter(lines)
        self._obey(first)
        print(f"\n{HELP}")
        while not self._over:
            try:
                self._obey(self._ask("> "))
            except (AthenaError, ValueError) as error:
                print(error)

    def _obey(self, line: str) -> None:
        name, *arguments = shlex.split(line) or ["show"]
        command: Callable[..., None] | None = getattr(self, f"do_{name.lower()}", None)
        if command is None or len(arguments) != len(signature(command).parameters):
            print(f"Type one of these. Put quotes around a name with spaces.\n{HELP}")
            return
        self._reload()
        command(*arguments)

    def do_next(self) -> None:
        target = discover.next_topic(self._pile, self.project, discover.names_in_use(self._view, projects(self._view)))
        self._save()
        if target:
            print_digest(self._view, target)
        else:
            print("No coherent topic is left.")
        self._print_targets()

    def propose(self, model: Blend) -> None:
        self._reload(model)
        propose.complete(self._pile, self.project)
        if self.project.targets:
            self._save()

    def do_proposal(self) -> None:
        print_proposal(self._view, self._source, self.project)
        self._print_targets()

    def do_round(self) -> None:
        reorganize.next_round(self._pile, self.project)
        self._save()
        self.do_show()

    def do_show(self) -> None:
        waiting = self.project.unchecked
        headings = self._view.store.messages.headings(example.message for example in waiting)
        if waiting:
            rows = [(e.message, e.target, headings[e.message].subject) for e in waiting if e.message in headings]
            print_table(("Message", "Proposed", "Subject"), rows, "Examples to check")
        self._print_targets()
        print(*reorganize.accuracy(self.project).lines, sep="\n")

    def do_move(self, message: str, target: str) -> None:
        number = self._message(message)
        self.project.assign(
            number, self._target(target), in_digest=any(number in t.digest for t in self.project.targets)
        )
        self._save()

    def do_drop(self, message: str) -> None:
        self.project.assign(self._message(message), None)
        self._save()

    def do_name(self, target: str, name: str) -> None:
        self.do_place(target, discover.default_path(self._pile, self.project, name))

    def do_place(self, target: str, path: str) -> None:
        topic, layout = self._target(target), self._view.layout
        is_a_name = path.isprintable() and all(level.strip() for level in path.split("/"))
        if not topic.is_topic or is_under(path, layout.root) or not is_a_name:
            raise AthenaError(
                f"Only a topic can be given a place, and it must be a folder's name outside {layout.root}."
            )
        self.project.rename(topic, leaf(path))
        topic.home, topic.path, topic.placed = f"{layout.topics}/{topic.name}", path, True
        topic.folder = None
        self._save()
        self._print_targets()

    def do_merge(self, target: str, into: str) -> None:
        leaving, staying = self._target(target), self._target(into)
        if leaving is not staying:
            for message in leaving.members:
                self.project.assign(message, staying, in_digest=message in leaving.digest)
            self.project.merge(leaving, into=staying)
        self._save()
        self._print_targets()

    def do_discard(self, target: str) -> None:
        self.project.discard(self._target(target))
        self._save()
        self._print_targets()

    def do_file(self) -> None:
        plan = file_rest.file_rest(self._pile, self.project)
        if not plan.moves:
            raise AthenaError("No message resembles a target yet.")
        self._over = True
        print(f"Moved {count(carry_out(plan, self._config, self._store))}. `athenad undo` moves them all back.")
        self._offer_second_step()

    def do_cancel(self) -> None:
        self._over = True
        self._store.commit(file_rest.finish(self._view, self.project), time.time())
        state.wake(self._config.state)

    def do_quit(self) -> None:
        self._over = True
        print("Saved. Nothing has moved.")

    def _offer_second_step(self) -> None:
        """If it is left, it waits as a card."""
        self._reload()
        step = second_step.current(self._view, self._source.id)
        step = second_step.up_to_date(self._view, step) if step else None
        if step is None or not step.size:
            return
        print(f"\nFrom those, it found {count(step.size)} more. It is less sure of them, so check the samples.")
        print_sections(offers.sections(self._view, second_step.selection(self._view, step)))
        if self._ask("Type `file` to move these too, or `quit`.\n> ").strip().lower() == "file":
            self._reload()
            started = filing.start(self._view, second_step.selection(self._view, step))
            moved = carry_out(second_step.withdraw(step) + started, self._config, self._store)
            print(f"Moved {count(moved)} more. `athenad undo` moves back those of both steps.")

    def _ask(self, prompt: str) -> str:
        print(f"\n{prompt}", end="", flush=True)
        return next(self._typed, "quit")

    def _reload(self, model: Blend | None = None) -> None:
        """Only a proposal needs the model."""
        self._view = view_of(self._store, self._config, model or Blend())
        self._pile = Pile(self._view, self._source)
        self.project = projects(self._view).get(self._source.id, Project(self._source.id))

    def _save(self) -> None:
        file_rest.preview(self._pile, self.project)
        self._store.commit(self.project.saved(), time.time())
        state.wake(self._config.state)

    def _print_targets(self) -> None:
        rows = [(number, t.name, t.path, t.expected) for number, t in enumerate(self.project.targets, 1)]
        print_table(
            ("T", "Name", "Folder", "Would move"), [*rows, ("", "the rest", self._source.path, self.project.staying)]
        )

    def _target(self, typed: str) -> Target:
        for number, target in enumerate(self.project.targets, 1):
            if typed.casefold() in (str(number), target.name.casefold()):
                return target
        raise AthenaError(f"There is no target {typed!r}. `show` lists them.")

    def _message(self, typed: str) -> int:
        if not typed.isdecimal() or int(typed) not in self._pile.messages:
            raise AthenaError(f"{typed!r} is not the number of a message in {self._source.path}.")
        return int(typed)
