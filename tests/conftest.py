import gc
import os
from contextlib import ExitStack, closing
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from athenad.cli import OBJECTS_BETWEEN_COLLECTIONS
from athenad.domain.cards.layout import Layout, Style
from athenad.store.store import Store
from tests.support import matrix, released, servers
from tests.support.athena import Athena
from tests.support.desk import Desk
from tests.support.owner import NEWS, THEMES, Owner
from tests.support.prepared import Originals
from tests.support.proxy import Proxy

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the program does

DATA = Path(os.environ.get("ATHENAD_DATA", Path(__file__).parents[2] / "shared/data"))


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="add the other servers, the browser and the public mail")
    parser.addoption("--matrix", action="store_true", help="as --full, but with every combination, not a rotation")
    parser.addoption("--systemd", action="store_true", help="add the tests under a live systemd, in a virtual machine")
    parser.addoption("--container", action="store_true", help="add the test that builds the image with buildah")
    parser.addoption("--docker", action="store_true", help="run GreenMail in Docker, not from its jar")
    parser.addoption("--servers", help="where the tests marked every_server run, such as pymap,courier")
    parser.addoption("--histories", type=int, help="how many histories the state machine tries: 1, or 2 with --full")
    parser.addoption("--require", default="", help="programs whose absence is a failure, not a skip")


def pytest_configure(config):
    config.option.full |= config.option.matrix


def pytest_ignore_collect(collection_path, config):
    flag = {"test_systemd.py": "systemd", "test_container.py": "container"}.get(collection_path.name)
    return True if flag and not config.getoption(flag) else None


def pytest_generate_tests(metafunc):
    if "server" in metafunc.fixturenames:
        metafunc.parametrize("server", matrix.servers_for(metafunc.definition, metafunc.config))
    if metafunc.definition.get_closest_marker("both_layouts"):
        metafunc.parametrize("layout", matrix.LAYOUTS)


def pytest_collection_modifyitems(config, items):
    is_quick = not config.getoption("full")
    if config.getoption("matrix"):
        return
    in_turn = matrix.in_rotation(items, only_the_first_turn=is_quick and not config.getoption("servers"))
    chosen = {test for test in in_turn if not (is_quick and is_slow(test))}
    config.hook.pytest_deselected(items=[test for test in items if test not in chosen])
    items[:] = [test for test in items if test in chosen]


def is_slow(test):
    server = test.callspec.params.get("server") if hasattr(test, "callspec") else None
    return test.get_closest_marker("slow") or "public_mail" in test.fixturenames or server in servers.SPECIAL_DOVECOTS


@pytest.fixture(scope="session")
def lacking(pytestconfig):
    def give_up(name, why):
        required = name.partition("-")[0] in pytestconfig.getoption("require").split(",")
        (pytest.fail if required else pytest.skip)(str(why))

    return give_up


@pytest.fixture(scope="session")
def new_account(lacking, pytestconfig):
    """Makes an empty account on the named server, which is started on first use."""
    running, docker = {}, pytestconfig.getoption("docker")
    with ExitStack() as stack:

        def make(name, **dovecot_options):
            if name not in running:
                try:
                    server = servers.dovecot(**dovecot_options) if dovecot_options else servers.start(name, docker)
                    running[name] = stack.enter_context(server)
                except servers.Unavailable as why:
                    running[name] = why
            if isinstance(running[name], servers.Unavailable):
                lacking(name, running[name])
            return running[name]()

        yield make


@pytest.fixture
def account(new_account, server):
    return new_account(server)


@pytest.fixture
def owner(account):
    with closing(Owner(account)) as client:
        yield client


@pytest.fixture
def layout():
    """The tree, which shows most, unless the test is marked both_layouts."""


@pytest.fixture
def athena(account, tmp_path, layout):
    athena = Athena(account, tmp_path)
    athena.configure(layout=layout or "tree")
    return athena


@pytest.fixture
def home(layout):
    """Where the cards are that the tree has in this folder."""
    return lambda in_the_tree: "Athena/Review" if layout == "compact" else in_the_tree


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    return Originals(lambda: tmp_path_factory.mktemp("original"))


@pytest.fixture
def prepare(originals, owner, athena):
    """Follows a recipe, or copies an account on which it was followed."""
    return lambda recipe: originals.prepare(recipe, owner, athena)


def learn_usual_folders(owner, athena):
    owner.fill_usual()
    athena.run()


def learn_newsletters_too(owner, athena):
    owner.fill_usual()
    owner.fill(NEWS)
    athena.run()


@pytest.fixture
def tagging(prepare, athena):
    """athenad in tag mode, having learned three folders."""
    prepare(learn_usual_folders)
    return athena


@pytest.fixture
def moving(prepare, athena):
    athena.configure(mode="move")
    prepare(learn_usual_folders)
    return athena


@pytest.fixture
def tidying(prepare, athena):
    """It also knows a folder of newsletters."""
    athena.configure(mode="tidy")
    prepare(learn_newsletters_too)
    return athena


@pytest.fixture
def desk(tmp_path, layout):
    with closing(Store(tmp_path)) as store:
        yield Desk(store, Layout(style=Style(layout or "tree")))


def fill_archive(owner, athena):
    return {message: theme for theme in THEMES for message in owner.fill("Archive", theme, 24)}


@pytest.fixture
def pile(prepare):
    """Which theme each message in Archive has."""
    return prepare(fill_archive)


@pytest.fixture
def proxy(account, athena):
    """athenad reaches the server through this; the owner does not."""
    with Proxy(account.plain_port or account.port) as between:
        athena.configure(account={"port": between.port, "security": "none"})
        yield between


@pytest.fixture(scope="session")
def public_mail(tmp_path_factory):
    """Unpacks one of the public corpora, which the project does not hold."""
    root = tmp_path_factory.mktemp("public")

    def unpack(name):
        if not (DATA / f"{name}.tar.xz").exists():
            pytest.skip(f"{name}.tar.xz is not in ATHENAD_DATA")
        if not (root / name).exists():
            released.extract(DATA / f"{name}.tar.xz", root)
        return root / name

    return unpack
