"""Special folders are known by name in any language, and the owner's own are left alone."""

import tomllib
import unicodedata
from importlib.resources import files

import pytest

from athenad.domain.folders import Role
from athenad.domain.folders.special_names import inbox_among, roles_by_name
from tests.support.tables import cases

TRASH, JUNK, SENT, DRAFTS, ARCHIVE, VIRTUAL = Role.TRASH, Role.JUNK, Role.SENT, Role.DRAFTS, Role.ARCHIVE, Role.VIRTUAL
LANGUAGES = tomllib.loads(files("athenad.domain.folders.special_names").joinpath("names.toml").read_text("utf-8"))

EXCHANGE = {
    "Czech": "Odstraněná pošta|Nevyžádaná pošta|Odeslaná pošta|Koncepty|Kalendář|Kontakty|Úkoly|Pošta k odeslání",
    "Finnish": "Poistetut|Roskaposti|Lähetetyt|Luonnokset|Kalenteri|Yhteystiedot|Tehtävät|Muistilaput|Lähtevät",
    "Greek": "Διαγραμμένα|Ανεπιθύμητη αλληλογραφία|Απεσταλμένα|Πρόχειρα|Ημερολόγιο|Επαφές|Εργασίες|Σημειώσεις",
    "Hebrew": "פריטים שנמחקו|דואר זבל|פריטים שנשלחו|טיוטות|לוח שנה|אנשי קשר|משימות",
    "Japanese": "削除済みアイテム|迷惑メール|送信済みアイテム|下書き|予定表|連絡先|メモ|同期の問題|同期の問題/競合",
    "Croatian": "Izbrisane stavke|Bezvrijedna e-pošta|Poslane stavke|Skice|Kalendar|Kontakti|Zadaci|RSS Feeds",
}


@pytest.mark.parametrize("listed", **cases(EXCHANGE))
def test_nothing_of_exchanges_own_is_learned(listed):
    trash, junk, sent, drafts, *rest = names = listed.split("|")
    expected = {trash: TRASH, junk: JUNK, sent: SENT, drafts: DRAFTS} | dict.fromkeys(rest, VIRTUAL)
    assert roles_by_name([*names, "Bills", "Notes", "Important"]) == expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_name_for_trash_junk_or_sent_is_enough_alone(language):
    parts = (LANGUAGES[language], LANGUAGES[language].get("unchecked", {}))
    names = [
        name for part in parts for kind in ("deleted_items", "trash", "junk", "sent") for name in part.get(kind, [])
    ]
    assert names
    assert [name for name in names if roles_by_name([name]).get(name) not in (TRASH, JUNK, SENT)] == []


SPELLINGS = {
    "capitals": ("TÖRÖLT ELEMEK", TRASH),
    "decomposed, as on a Mac": (unicodedata.normalize("NFD", "Éléments envoyés"), SENT),
    "Turkish capitals": ("SİLİNMİŞ ÖĞELER", TRASH),
    "a dotless i in capitals": ("LAZIMSIZ E-POÇT", JUNK),
    "a curly apostrophe": ("Boîte d’envoi", VIRTUAL),
    "direction marks": ("\u200fالعناصر المحذوفة\u200e", TRASH),
    "a joiner that became a space": ("زباله دان", TRASH),
    "spaces around": (" Lomtár ", TRASH),
    "a cedilla for a comma": ("Elemente şterse", TRASH),
    "half-width letters": ("送信済みﾒｰﾙ", SENT),
    "another word without its accents": ("Cop", None),
}


@pytest.mark.parametrize("name, role", **cases(SPELLINGS))
def test_spellings(name, role):
    assert roles_by_name([name]).get(name) is role


COMPANY = {
    "a Finnish health service": ("Kanta", ["Roskakori"], None),
    "a Serbian bin": ("Kanta", ["Trash", "Poslato"], TRASH),
    "all that could be the trash": ("Kanta", ["Sent"], TRASH),
    "projects": ("Layihələr", ["Trash", "Spam"], None),
    "drafts, by the same word": ("Layihələr", ["Göndərilənlər"], DRAFTS),
    "fashion models": ("Models", ["Trash", "Sent"], None),
    "things to do": ("Todos", ["Trash"], None),
    "Gmail's, by the same word": ("[Gmail]/Todos", [], ARCHIVE),
    "important to the owner": ("Wichtig", ["Papierkorb"], None),
    "important to Gmail": ("[Google Mail]/Wichtig", [], VIRTUAL),
    "a subject's archive": ("Arbeit/Archiv", ["Papierkorb"], None),
    "the owner's tasks": ("Aufgaben", ["Papierkorb", "Notizen", "Kontakte"], None),
    "the owner's tasks, with Outlook as a client": ("Aufgaben", ["Gelöschte Elemente"], None),
    "Exchange, partly listed": ("Kalender", ["Gelöschte Elemente"], VIRTUAL),
    "Exchange in another language": ("Aufgaben", ["Calendar", "Contacts"], None),
    "a subject's tasks in Exchange": ("Work/Tasks", ["Calendar", "Contacts"], None),
    "Outlook's log": ("Sync Issues/Conflicts", [], VIRTUAL),
    "the owner's feeds": ("RSS Feeds", ["Trash"], None),
    "the owner's notes": ("Notes", ["Trash", "Sent"], None),
    "Apple's notes": ("Notes", ["Deleted Messages"], VIRTUAL),
    "a folder of Apple's notes": ("Notes/Recipes", ["Notes", "Sent Messages"], VIRTUAL),
    "the owner's tasks on iCloud": ("Tasks", ["Notes", "Deleted Messages", "Sent Messages"], None),
}


@pytest.mark.parametrize("path, beside, role", **cases(COMPANY))
def test_the_rest_of_the_account_decides_an_ambiguous_name(path, beside, role):
    assert roles_by_name([path, *beside]).get(path) is role


INBOXES = {
    "translated": (["Bills", "Postvak IN"], "Postvak IN"),
    "left over from another account": (["Boîte de réception", "INBOX"], "INBOX"),
    "an everyday word": (["Entrada", "Trash"], None),
    "the same among its language": (["Entrada", "Lixeira"], "Entrada"),
}


@pytest.mark.parametrize("names, inbox", **cases(INBOXES))
def test_the_inbox_of_an_export(names, inbox):
    assert inbox_among(names) == inbox
