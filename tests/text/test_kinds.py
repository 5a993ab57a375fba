"""What kind of mail a message is, and whether it is urgent. tests/kinds is by another writer than data/kinds."""

from functools import cache

import pytest

from athenad.domain.kinds import BEYOND_DOUBT, BROADCASTS, LIKELY, MailKind
from athenad.text.kinds import model, opening
from athenad.text.parse import parse, parse_all
from scripts import fit_kinds
from tests.support.modern import LANGUAGES, rows
from tests.support.tables import cases

SHOP, BULK = "Larch <hello@larch.example>", "List-Unsubscribe: <https://larch.example/stop>"
THREADED = f"{BULK}\nList-Id: <all.larch.example>\nReferences: <item-7@larch.example>"
PASS_FOR_A_NEIGHBOUR = {"gl", "af", "ca"}

STATEMENT = "Your statement for March is ready. The closing balance of your savings account is £812.40."
SALE = "Save 30% on all boots and jackets this weekend. Shop the sale now, with free delivery."
MENU = "View this email in your browser | Women | Men | Kids | Home | Sale | My account"
FOOTER = (
    "You are receiving this email because you subscribed. Unsubscribe | Manage preferences | Privacy policy | "
    "Terms and conditions. Larch Ltd, registered in England and Wales. All rights reserved."
)


def raw(subject, text, head=BULK, sender=SHOP):
    lines = (f"From: {sender}", f"Subject: {subject}", head, "Content-Type: text/plain; charset=utf-8")
    return ("\n".join(filter(None, lines)) + f"\n\n{text}\n").encode(errors="surrogatepass")


def nature(*arguments, **options):
    return parse(raw(*arguments, **options)).nature


@cache
def told(language):
    """Each message's kind, urgency and subject, and what athenad makes of it. No sender's address gives it away."""
    written = rows(language)
    mail = parse_all(
        raw(subject, text, "", "x7@post.example") if kind == "person" else raw(subject, text)
        for _, kind, _, subject, text in written
    )
    return [(row[1], row[2] == "1", row[3], one.nature) for row, one in zip(written, mail, strict=True)]


@cache
def examples():
    return fit_kinds.read(fit_kinds.EXAMPLES)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_kind_is_right_four_times_in_five(language):
    assert sum(it.kind == kind for kind, _, _, it in told(language)) >= 0.8 * len(told(language)) > 100


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_urgent_message_is_cleared(language):
    """A person's waits anyway."""
    missed = {
        subject: it
        for _, is_urgent, subject, it in told(language)
        if is_urgent and not it.is_urgent and it.kind is not MailKind.PERSON
    }
    broadcasts = [it for it in missed.values() if it.kind in BROADCASTS]
    assert [it for it in broadcasts if it.is_calm or it.certainty >= BEYOND_DOUBT] == []
    assert [subject for subject, it in missed.items() if it.is_calm] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_few_broadcasts_pass_for_urgent(language):
    are_urgent = [it.is_urgent for kind, _, _, it in told(language) if kind in BROADCASTS]
    assert sum(are_urgent) <= 0.1 * len(are_urgent)


def test_in_other_languages_it_is_mostly_unknown():
    written = rows("other-languages")
    found = [one.nature for one in parse_all(raw(subject, text) for _, _, subject, text in written)]
    for language in {row[0] for row in written} - PASS_FOR_A_NEIGHBOUR:
        its_own = [it for row, it in zip(written, found, strict=True) if row[0] == language]
        assert sum(it.kind is MailKind.UNKNOWN for it in its_own) >= 0.75 * len(its_own), language
        assert not any(it.is_sure for it in its_own), language
    assert [row for row, it in zip(written, found, strict=True) if row[1] == "1" and it.kind in BROADCASTS] == []


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ("482913.", True),
        ("482 913", True),
        ("４８２９１３", True),
        ("验证码482913，五分钟内有效", True),
        ("4829", True),
        ("PIN: 1987", True),
        ("код: k7Rq2m", True),
        ("K7Q-2XB", True),
        ("QXF-RTB", True),
        ("4829-1375", True),
        ("4 8 2 9 1 3", True),
        ("482913 10 минут", True),
        ("4829. " + "Никому его не сообщайте. " * 60, True),
        ("Короткое письмо. " * 20 + "Улица Садовая 4829", False),
        ("2026-2027", False),
        ("555 123 4567", False),
        ("555-123-4567", False),
        ("2026", False),
        ("$129999", False),
        ("https://shop.example/482913", False),
        ("Длинная статья. " * 100 + "482913", False),
    ],
    ids=lambda value: ascii(value)[-20:],
)
def test_a_code_is_known_by_its_shape_in_a_language_without_examples(text, is_code):
    it = nature("Сообщение", f"Здравствуйте, вот что вам нужно {text}")
    assert (it.kind, it.is_urgent) == (MailKind.UNKNOWN, is_code)


CODES = {
    "a one-time code": ("Hello", "Your code is 482913.", "account", True),
    "one in the subject": ("482913 is your code", FOOTER * 8, "account", True),
    "one of words": ("Your sign-in phrase", "Type otter-brass-violet to log in. It expires soon.", "account", True),
    "one after sales talk": ("Boots are back", f"{SALE} {SALE} 482913", "offer", True),
    "a discount code": ("20% off boots", "Use code BOOTS20 at checkout and save on every pair.", "offer", False),
    "a random one": ("A gift for you", "Take 15% off the new collection with 7KQ2-9XWD. Shop now.", "offer", False),
    "a German one": ("Nur heute", "20 % Rabatt auf alle Jacken mit dem Gutscheincode: HERBST20", "offer", False),
    "an order number": ("Thanks for your order", "We have received order 482913. Total £42.10.", "purchase", False),
    "a card's last digits": ("Your statement", f"Account ending 4829. {STATEMENT}", "finance", False),
}


@pytest.mark.parametrize(("subject", "text", "kind", "is_urgent"), **cases(CODES))
def test_only_a_one_time_code_is_urgent(subject, text, kind, is_urgent):
    it = nature(subject, text)
    assert (it.kind, it.is_urgent) == (kind, is_urgent)


@pytest.mark.parametrize(
    ("subject", "is_urgent"),
    [("482913 — ваш код", True), ("[Ошибка 482913] Сборка", False), ("Re: Ошибка 482913", False)],
    ids=["a code", "a ticket", "a reply"],
)
def test_a_senders_own_threading_hides_no_code(subject, is_urgent):
    assert nature(subject, "Подробности на нашем сайте.", THREADED).is_urgent == is_urgent


def read_of(text):
    return opening.opening(opening.start(text), model.shipped().frame_odds)


@pytest.mark.parametrize(("above", "below"), [(MENU, ""), ("", FOOTER), (MENU, FOOTER)], ids=["menu", "footer", "both"])
def test_menus_and_footers_are_cut_from_the_opening(above, below):
    text = f"{above}\n\n{STATEMENT}\n\n{below}"
    assert {b"statement", b"balance", b"savings"} <= set(read_of(text))
    assert {b"browser", b"women", b"unsubscribe", b"privacy"}.isdisjoint(read_of(text))
    assert nature("Larch", text).kind is MailKind.FINANCE


def test_an_opening_is_short_and_has_no_links():
    assert read_of(f"https://larch.example/a/b {STATEMENT} desk@larch.example") == opening.words(STATEMENT)
    assert len(b" ".join(read_of(STATEMENT * 50))) <= 1.1 * opening.OPENING


def test_a_padded_preview_does_not_hide_the_text():
    assert nature("Larch", "\u034f \u200c\xa0" * 400 + "Your card has been blocked. Call us now.").is_urgent


BOUNCES = {
    "a report": ("relay@mx.example", "Content-Type: multipart/report; report-type=delivery-status; boundary=b"),
    "Exim's": ("mail@mx.example", "X-Failed-Recipients: a@b.example"),
    "qmail's": ("MAILER-DAEMON@mx.example", ""),
    "a postmaster's": ("postmaster@mx.example", "Return-Path: <>"),
    "a list's": ("MAILER-DAEMON@lists.example", "List-Post: <mailto:all@lists.example>"),
}


@pytest.mark.parametrize(("sender", "head"), **cases(BOUNCES))
def test_a_bounce_is_urgent_whatever_it_quotes(sender, head):
    assert nature("Re: 30% off", SALE, f"Precedence: bulk\n{head}".strip(), sender) == (MailKind.ACCOUNT, 1, 1)


WRITERS = {
    "a name that is in the address": ("Ida Brook <ibrook@post.example>", "", "person"),
    "first.last": ("ida.brook@post.example", "", "person"),
    "an answer from a firm's desk": ("Larch <support@larch.example>", "In-Reply-To: <1@home.example>", "person"),
    "a name that a service sends for": ("Ida Brook <ida.brook@larch.example>", "X-SG-EID: 1", "offer"),
    "a name with bulk headers": ("Ida Brook <ida.brook@larch.example>", BULK, "offer"),
    "a name at an address that takes no reply": ("Ida Brook <no.reply@larch.example>", "", "offer"),
    "an automatic answer": (SHOP, "In-Reply-To: <1@home.example>\nAuto-Submitted: auto-replied", "offer"),
    "a list's member": ("ida.brook@post.example", "List-Id: <a.example>\nList-Post: <mailto:a@a.example>", "list"),
}


def test_a_way_to_unsubscribe_may_be_a_forwarders_so_a_plain_address_is_less_surely_a_machines():
    letter = ("Plums", "The tree is full again this year, and the first ones are ripe. Come and pick some.")
    as_forwarded, as_a_shops = nature(*letter, BULK, "Ida Brook <ib7@post.example>"), nature(*letter)
    assert as_forwarded.kind is MailKind.PERSON or as_forwarded.certainty < as_a_shops.certainty


@pytest.mark.parametrize(("sender", "head", "kind"), **cases(WRITERS))
def test_the_headers_tell_a_person_who_passes_on_an_offer(sender, head, kind):
    assert nature("30% off boots", SALE, head, sender).kind == kind


@pytest.mark.parametrize(
    ("sender", "head", "is_sure"),
    [
        ("Larch <info@larch.example>", "", False),
        ("Larch <info@larch.example>", BULK, True),
        ("Larch <info@larch.example>", "Feedback-ID: 1:larch", True),
        ("Larch <billing@larch.example>", "", True),
    ],
)
def test_a_transaction_that_a_clerk_may_have_written_is_not_sure(sender, head, is_sure):
    it = nature("Your statement", STATEMENT, head, sender)
    assert (it.kind, it.is_sure) == (MailKind.FINANCE, is_sure) and it.certainty >= LIKELY


SENSELESS = {
    "nothing": ("", ""),
    "a sign": ("", "!"),
    "a letter": ("a", ""),
    "a link": ("", "https://larch.example/a"),
    "pictures": ("🎁" * 300, "🎁 %"),
    "broken bytes": ("\x00\udcff", "\ud800\x00"),
    "one huge word": ("x" * 100_000, "y" * 300_000),
    "at signs": ("a b " * 30_000, "a@" * 100_000 + "."),
    "links without end": ("", "http://" * 40_000),
    "digits": ("1 " * 10_000, "1-" * 100_000),
    "letters that expand": ("ﷺ" * 5000, "ﷺ" * 10_000),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("subject", "text"), **cases(SENSELESS))
def test_a_senseless_message_is_unknown_and_does_not_sway_its_neighbours(subject, text):
    before, senseless, after = (one.nature for one in parse_all([raw("", SALE), raw(subject, text), raw("", SALE)]))
    assert senseless.kind is MailKind.UNKNOWN and 0 <= senseless.urgency <= 1
    assert before == after == nature("", SALE)


def test_the_shipped_model_has_the_languages_of_the_examples():
    files = sorted(file.stem for file in fit_kinds.EXAMPLES.glob("*.tsv"))
    assert model.shipped().languages.tolist() == files and set(LANGUAGES) <= set(files)


def test_no_test_message_is_among_the_examples():
    def gist(subject, text):
        return tuple(opening.words(f"{subject} {text[:80]}"))

    tested = {gist(*row[-2:]) for name in (*LANGUAGES, "other-languages") for row in rows(name)}
    assert tested.isdisjoint(gist(one.subject, one.text) for one in examples())


GOOD = "offer\t0\tSale\tAll must go\n" * fit_kinds.MIN_EXAMPLES
BAD_FILES = {
    "a heading": (f"kind\turgent\tsubject\ttext\n{GOOD}", "line 1: 'kind' is not a kind; write one of person, offer"),
    "a kind that only headers tell": (f"{GOOD}list\t0\ta\tb", "line 301: 'list' is not a kind"),
    "yes for 1": (f"\n\naccount\tyes\ta\tb\n{GOOD}", "line 3: write 1 if it is urgent and 0 if not, instead of 'yes'"),
    "commas": (GOOD.replace("\t", ","), "line 1: write a kind, 0 or 1, a subject and an opening, with a tab"),
    "no opening": (f"offer\t0\tSale\n{GOOD}", "line 1: write a kind, 0 or 1, a subject and an opening"),
    "a tab in the text": (f"offer\t0\ta\tb\tc\n{GOOD}", "line 1: .* none within"),
    "an urgent offer": (f"offer\t1\ta\tb\n{GOOD}", "line 1: mail of the kind offer is never urgent"),
    "too few": (GOOD.replace("offer", "foot", 1), "has 299 examples. A language needs at least 300"),
    "UTF-16": (GOOD.encode("utf-16"), "is not in UTF-8"),
}


@pytest.mark.parametrize(("content", "error"), **cases(BAD_FILES))
def test_a_bad_file_of_examples_is_refused_with_its_line(tmp_path, content, error):
    (tmp_path / "sv.tsv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SystemExit, match=f"sv.tsv,? {error}"):
        fit_kinds.read(tmp_path)


def test_a_file_of_examples_may_come_from_a_spreadsheet(tmp_path):
    content = f'\ufeff"Account"\t"1"\tKod\tDin\u2028kod\t\n\n{GOOD}'.replace("\n", "\r\n")
    (tmp_path / "sv.tsv").write_bytes(content.encode())
    first, *rest = fit_kinds.read(tmp_path)
    assert (first, len(rest)) == (("sv", "account", True, "Kod", "Din\u2028kod"), fit_kinds.MIN_EXAMPLES)


@pytest.mark.parametrize("frames", ["", "foot\t0\t\tAvsluta prenumerationen\n"], ids=["no frame", "one frame"])
def test_a_new_language_needs_only_its_file(tmp_path, monkeypatch, frames):
    written = "offer\t0\tRea\tHalva priset på alla skor\naccount\t1\tLogga in\tHär är din engångskod\n" * 150
    (tmp_path / "sv.tsv").write_text(written + frames, "utf-8")
    fit_kinds.fit(fit_kinds.read(tmp_path)).save(tmp_path / "model.npz")
    monkeypatch.setattr(model, "shipped", lambda: model.Model.load(tmp_path / "model.npz"))
    assert nature("Rea", "Halva priset på skor").kind is MailKind.OFFER
    assert nature("Logga in", "Här är din engångskod").is_urgent
