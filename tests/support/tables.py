"""Values for table tests of the pure rules."""

from athenad.domain.folders import Folder, Role, Status
from athenad.domain.mail import Place
from athenad.domain.plan import Entry, Progress, Reason


def folder(number, path, role=Role.CLASS, *, uidvalidity=None, started_at=None, **status):
    return Folder(number, path, role, Status(**status), uidvalidity or 100 + number, 0, started_at)


def place(where, uid, flags=0, message=1):
    return Place(where.id, uid, message, flags, "")


def entry(source, target, **changed):
    """Message 1, at UID 5, was sent when the target's next UID was 10."""
    sent = Entry(
        id=1,
        at=0,
        message=1,
        source=source.id,
        uid=5,
        source_path=source.path,
        target=target.id,
        target_path=target.path,
        reason=Reason.FILED,
        progress=Progress.SENT,
        certainty=None,
        batch=None,
        undoes=None,
        source_uidvalidity=source.uidvalidity,
        target_uidvalidity=target.uidvalidity,
        target_uidnext=10,
    )
    return sent._replace(**changed)


def cases(table):
    """A table by name, as the arguments of `parametrize`."""
    return {"argvalues": list(table.values()), "ids": list(table)}
