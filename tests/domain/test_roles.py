"""What each folder is for."""

from athenad.domain.folders import Role, RoleRules, assign_roles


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
