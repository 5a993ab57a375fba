"""What each folder is for."""

import pytest

from athenad.domain.folders import Role
from athenad.domain.folders.roles import RoleRules, assign_roles
from tests.support.tables import cases


def test_special_folders_are_known_by_attribute_name_and_parent():
    expected = {
        "Rubbish": Role.TRASH,
        "Rubbish/Old": Role.TRASH,
        "Éléments envoyés": Role.SENT,
        "迷惑メール": Role.JUNK,
        "INBOX/Drafts": Role.DRAFTS,
        "Archive/2019": Role.ARCHIVE,
        "Archive/Taxes": Role.CLASS,
        "Research/Spam": Role.CLASS,
    }
    assert assign_roles(dict.fromkeys(expected, ()) | {"Rubbish": ["\\trash"]}, RoleRules()) == expected


ROLES = {
    "INBOX, whatever is configured": ("INBOX", [], {"exclude": ["*"]}, Role.WATCHED),
    "ours": ("Athena/Inbox/Trash", [], {}, Role.ATHENA),
    "only named like ours": ("Athenaeum", [], {}, Role.CLASS),
    "only a parent": ("Work", ["\\noselect"], {}, Role.VIRTUAL),
    "a search of everything": ("Everything", ["\\all"], {}, Role.VIRTUAL),
    "the store behind labels": ("Everything", ["\\all"], {"folders_are_labels": True}, Role.ALL_MAIL),
    "the server outranks the configuration": ("Bin", ["\\trash"], {"watch": ["Bin"]}, Role.TRASH),
    "the configuration outranks a name": ("Spam", [], {"watch": ["spam"]}, Role.WATCHED),
    "excluded outranks watched": ("Old", [], {"watch": ["Old"], "exclude": ["Old"]}, Role.EXCLUDED),
    "under an excluded folder": ("Private/Diary", [], {"exclude": ["private"]}, Role.EXCLUDED),
    "a pattern": ("Old/2001", [], {"archives": ["Old/*"]}, Role.ARCHIVE),
    "brackets are no pattern": ("[a]", [], {"exclude": ["[a]"]}, Role.EXCLUDED),
    "the uncertain": ("unsure", [], {"uncategorized": "Unsure"}, Role.UNCATEGORIZED),
    "the uncertain, in the trash": ("Trash/Unsure", [], {"uncategorized": "Trash/Unsure"}, Role.TRASH),
    "named as Trash, with a combining accent": (
        "Lomtár 2",
        [],
        {"special": {Role.TRASH: ["Lomta\u0301r 2"]}},
        Role.TRASH,
    ),
    "under a folder named as Sent": ("Out/2019", [], {"special": {Role.SENT: ["Out"]}}, Role.SENT),
    "learned despite its name": ("Drafts", [], {"learn": ["Drafts"]}, Role.CLASS),
    "but not despite the server": ("Bin", ["\\trash"], {"learn": ["*"]}, Role.TRASH),
    "the uncertain, by the default name": ("Uncategorized", [], {"uncategorized": "Unsure"}, Role.UNCATEGORIZED),
    "under another root": ("Athena/Work", [], {"root": "Helper"}, Role.CLASS),
    "a quarter of an archive": ("Archive/2019 Q1", [], {}, Role.ARCHIVE),
    "a year of a subject": ("Taxes/2019", [], {}, Role.CLASS),
    "the server's snooze folder": ("Nap", ["\\snoozed"], {}, Role.OTHER_PROGRAM),
    "learned although a program might use it": ("Work/Later", [], {"learn": ["Work/Later"]}, Role.CLASS),
    "learned under another program's": ("Later/Novels", [], {"learn": ["Later/Novels"]}, Role.CLASS),
    "brought along from another provider": ("[Gmail]/Sent Mail", [], {}, Role.SENT),
}


@pytest.mark.parametrize("path, attributes, rules, role", **cases(ROLES))
def test_roles(path, attributes, rules, role):
    assert assign_roles({path: attributes}, RoleRules(**rules)) == {path: role}


OF_OTHER_PROGRAMS = (
    "Rejects; @SaneBlackHole; @SaneTomorrow; INBOX/@SaneNextWeek; Mailspring/Snoozed; Snooze/Until Friday; Snoozed; "
    "Zurückgestellt; confirmed-spam; Quarantine; Infected Items; Spambox; Later; Work/Clients/Waiting; @Waiting; "
    "Snoozed until May; [Superhuman]/Reminders; Post/Später; Plus tard; Cuarentena; Карантин; 保留; _later"
)
OF_THE_OWNER = "Waiting list; Collateral; Sanitation; Sanem; Snoozer Ltd; Later Roman Empire; Spambots"


@pytest.mark.parametrize(("paths", "role"), [(OF_OTHER_PROGRAMS, Role.OTHER_PROGRAM), (OF_THE_OWNER, Role.CLASS)])
def test_another_programs_folder_is_known_by_its_whole_name_at_any_depth(paths, role):
    paths = paths.split("; ")
    assert assign_roles(dict.fromkeys(paths, ()), RoleRules()) == dict.fromkeys(paths, role)


@pytest.mark.parametrize(("beside", "role"), [(["Calendar"], Role.CLASS), (["Calendar", "Contacts"], Role.VIRTUAL)])
def test_notes_hold_no_mail_only_in_groupware(beside, role):
    assert assign_roles(dict.fromkeys([*beside, "Notes/Old"], ()), RoleRules())["Notes/Old"] is role
