"""Which servers, layouts and ways of dragging a test runs with. docs/testing.md gives the rules."""

import zlib
from collections import defaultdict

from tests.support import servers

LAYOUTS = ("tree", "compact")
CLIENTS_CHOICES = ("layout", "style")  # the parameters that take turns in every test


def servers_for(test, config):
    if marker := test.get_closest_marker("on"):
        names = marker.args
    elif marker := test.get_closest_marker("every_server"):
        if chosen := config.getoption("servers"):
            return chosen.split(",")
        with_tls = marker.kwargs.get("with_tls") or config.getoption("matrix")
        names = [name for name in servers.NAMES if with_tls or name not in servers.TLS_DOVECOTS]
    elif config.getoption("full") and not config.getoption("matrix"):
        names = ["dovecot"]  # pymap has its turn in the quick suite
    else:
        names = ["pymap", "dovecot"]
    return names if config.getoption("full") else names[:1]


def in_rotation(cases, *, only_the_first_turn):
    """As few of the cases as give each server, each layout and each style a turn in each test."""
    chosen, alike = set(), defaultdict(list)
    for case in cases:
        if hasattr(case, "callspec") and (rotating := _rotating(case)):
            fixed = tuple(id(value) for name, value in case.callspec.params.items() if name not in rotating)
            alike[case.function, fixed].append(case)
        else:
            chosen.add(case)
    for group in alike.values():
        chosen.update(_turns(group)[: 1 if only_the_first_turn else None])
    return chosen


def _rotating(case):
    named = [name for marker in case.iter_markers("rotate") for name in marker.args]
    return [name for name in ("server", *CLIENTS_CHOICES, *named) if name in case.callspec.params]


def _turns(cases):
    """The cases differ only in what rotates. Tests start at different choices, so that each server meets them all."""
    names = _rotating(cases[0])
    by_values = {tuple(id(case.callspec.params[name]) for name in names): case for case in cases}
    wheels = [list(dict.fromkeys(values)) for values in zip(*by_values, strict=True)]
    start = zlib.crc32(cases[0].name.encode())
    starts = [start if name in CLIENTS_CHOICES else 0 for name in names]
    return [
        by_values[tuple(wheel[(first + turn) % len(wheel)] for wheel, first in zip(wheels, starts, strict=True))]
        for turn in range(max(map(len, wheels)))
    ]
