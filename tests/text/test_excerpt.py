"""A card shows the start of what the sender wrote, and nothing else."""

import time

import pytest

from athenad.domain.mail import START_BYTES
from athenad.text.excerpt import MAX_LENGTH, excerpt

OWN = "Tuesday suits me."
ASKED = "> Can you come?"


def message(body, subtype="plain"):
    return f"From: ann@example.org\nContent-Type: text/{subtype}; charset=utf-8\n\n{body}".encode()


def multipart(kind, *parts):
    head = f"Content-Type: multipart/{kind}; boundary=edge\n".encode()
    return head + b"".join(b"\n--edge\n" + part for part in parts) + b"\n--edge--\n"


ATTRIBUTIONS = [
    "On Mon, 2 Mar 2026 at 09:30, Bob Reed <bob@example.org> wrote:",
    "On Mon, 2 Mar 2026 at 09:30, Bob Reed <\nbob@example.org> wrote:",
    "On Mon, 2 Mar 2026 at 09:30, Bob Reed <bob@example.org>\nwrote:",
    "On Monday 2 March 2026, Robert\nReed wrote:",
    "Bob Reed <bob@example.org>\nwrites:",
    "Bob wrote:",
    "Quoting Bob Reed <bob@example.org>:",
    "Am 02.03.26 um 09:30 schrieb Bob Reed:",
    "Le 2 mars 2026 à 09:30, Bob Reed a écrit :",
    "пн, 2 мар. 2026 г. в 09:30, Боб <bob@example.org>:",
    "2026年3月2日(月) 9:30 ボブ：",
    "Vào Th 2, 2 thg 3, 2026 lúc 09:30 Bob đã viết:",
]


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
@pytest.mark.parametrize("layout", ["{own}\n\n{by}\n{asked}", "{own}\n{by}\n\n{asked}", "{by}\n{asked}\n\n{own}"])
def test_a_quote_goes_with_its_attribution(attribution, layout):
    assert excerpt(message(layout.format(own=OWN, by=attribution, asked=ASKED))) == OWN


BELOW = [
    "-----Original Message-----\nCan you come?",
    "----- Forwarded by Ann Lee/HQ on 03/02/2026 09:30 AM -----\nCan you come?",
    "Begin forwarded message:\n\nCan you come?",
    "________________________________\nFrom: Bob\nSent: Monday\nTo: Ann\nSubject: Visit\n\nCan you come?",
    "*Von:* Bob\n*Gesendet:* Montag\n*An:* Ann\n*Betreff:* Besuch\n\nKommst du?",
    "--- Pesan asli ---\nDari: bob@example.org\nTanggal: 2/3 09:30\nKepada: ann@example.org\nPerihal: x\n\nBisa?",
    "\tBob Reed@HQ\n\t03/02/2026 09:30 AM\n\t\t\n\t\t To: Ann Lee/HQ\n\t\t cc: \n\t\t Subject: Visit\n\nCan you come?",
    "<bob@example.org> on 03/02/2026 09:30:00 AM\nPlease respond to Bob\nTo: Ann\ncc:\nSubject: Visit\n\nCan you?",
    "\tBob Reed 03/02/2026 09:30 AM \t To: Ann Lee/HQ  cc:   Subject: Visit\n\nCan you come?",
    "Bob Reed\n03/02/2026 09:30 AM\nTo: " + "Ann Lee/HQ,\n" * 50 + "Subject: Visit\n\nCan you come?",
    "On 2 Mar 2026 09:30, Bob wrote:\nCan you come?",
    "-- \nAnn Lee\nHead of Bees",
    "Sent from my iPhone",
    "_______________________________________________\nBees mailing list\nbees@example.org",
    "https://lists.example.org/mailman/listinfo/bees",
    "-----BEGIN PGP SIGNATURE-----\niQEzBAEBCAAdFiEE\n-----END PGP SIGNATURE-----",
]


@pytest.mark.parametrize("below", BELOW)
def test_what_follows_the_senders_last_word_goes(below):
    assert excerpt(message(f"{OWN}\n\n{below}")) == OWN
    assert excerpt(message(below)) == ""


@pytest.mark.parametrize(
    "body",
    [
        "Tuesday\n\n> Or Friday?\n> > Or never?\n\nsuits me.",
        f"Bob wrote:\n# Can you come?\n# Do say.\n\n{OWN}",
        f"Bob wrote:\n[...]\n{ASKED}\n<snip>\n{OWN}",
        f"    Bob> Can you come?\n\n{OWN}",
        f"> {'Can you come ' * 5}on\nMonday\n> or later?\n{OWN}",
        f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{OWN}\n- -- \nAnn",
        "**********\nTuesday\n- - - - - -\nsuits ======== me.",
        '<div style="color: red">Tuesday&nbsp;<b>suits</b> me&#46;</div><!-- end -->',
        f"<style>p {{ margin: 0 }}</style>{OWN}",
        f"body,\ntd {{\n  margin: 0;\n}}\n@media (max-width: 600px) {{ .wide {{ width: 100% }} }}\n{OWN}",
        f"<html><head><title>Hello</title></head><body>{OWN}</body></html>",
        "[image: Logo] ![](https://example.org/a.png)\n# **Tuesday** [suits](https://example.org) me. [cid:1@a]",
        f"Tuesday ( https://example.org/a ) suits https://example.org/{'x' * 80} me. <<plan.doc>>",
        f"View this email in your browser (https://example.org/a)\n\n{OWN}",
        f"Having trouble viewing this email? Click here.\n{OWN}",
        f"View in browser | {OWN}",
        "Tuesday" + "\u200c\u00a0\u034f &zwnj;" * 300 + "suits\x1b\u202e me.",
    ],
)
def test_a_plain_part_is_cleaned(body):
    assert excerpt(message(body)) == OWN


@pytest.mark.parametrize(
    "body",
    [
        "Your ticket\nFrom: Leeds\nTo: York\nDate: 2 March 2026, 09:30",
        "Write to <bob@example.org> if 2 < 3 and 5 > 4, R&D <grin>",
        "See https://example.org/plan?a=1&copy=2 for more.",
        "As Darwin wrote:\nbees are clever.",
        "Prices:\n% off is ten\n% on is none",
        "It looks wrong when I open the shop in a browser.",
        "I like it.\n>From here it is a mile.",
        "Use set {a, b} and snake_case_names, 2*3*4.",
        ":-)",
        "می\u200cخواهم",
    ],
)
def test_what_only_looks_like_debris_stays(body):
    assert excerpt(message(body)) == " ".join(body.split())


def test_the_senders_own_line_above_a_quote_stays():
    assert excerpt(message(f"Here is the plan for 2026:\n{ASKED}")) == "Here is the plan for 2026:"
    assert excerpt(message(f"See you at 9:30\n{ATTRIBUTIONS[0]}\n{ASKED}")) == "See you at 9:30"


BY = "On Mon, 2 Mar 2026 at 09:30, Bob &lt;<a href='mailto:bob@example.org'>bob@example.org</a>&gt; wrote:<br>"


@pytest.mark.parametrize(
    "html",
    [
        f"{OWN}<div class='gmail_quote'><div class='gmail_attr'>{BY}</div><blockquote>Come?</blockquote></div>",
        f"<div class='gmail_quote'>{BY}<blockquote>Come?</blockquote><div>Tuesday</div>"
        "<blockquote>Sure?</blockquote>suits me.</div>",
        f"{OWN}<div class='gmail_quote'>Can you come?</div>",
        f"<div class='moz-cite-prefix'>{BY}</div><blockquote type='cite'><p>Come?</p></blockquote><p>{OWN}</p>",
        f"{OWN}<div class='moz-forward-container'>Can you come?</div>",
        f"{OWN}<div class='ydp1ayahoo_quoted'><div>Can you come?</div></div>",
        f"{OWN}<hr><div id='x_divRplyFwdMsg'>Bob</div><div>Can you come?</div>",
        f"<p>{OWN}</p><div><p><b>From:</b> Bob<br><b>Sent:</b> Monday<br><b>Subject:</b> Visit</p></div><p>Come?</p>",
        f"{OWN}<div class='gmail_signature'>Ann Lee</div>",
        f"<pre>{OWN}\n&gt; Can you come?\n-- \nAnn</pre>",
        f"<div style='display:none'>Preview</div><p><a href='x'>View online</a></p><iframe><b>Ad</b></iframe>{OWN}",
    ],
)
def test_an_html_part_is_cleaned(html):
    assert excerpt(message(html, "html")) == OWN


@pytest.mark.parametrize(
    "raw",
    [
        multipart("alternative", message("This needs an HTML reader."), message(OWN, "html")),
        multipart("alternative", message(OWN), message("<img src='cid:1'>", "html")),
        multipart("alternative", message(OWN), message(f"Tuesday<!--{' ' * START_BYTES}--> suits me.", "html")),
        multipart("mixed", message(OWN), b"Content-Type: message/rfc822\n\n" + message("Can you come?")),
        multipart("mixed", message("Tuesday"), b"Content-Type: image/png\n\nPNG", message("suits me.")),
    ],
    ids=["a stub", "only a picture", "cut off", "an attached message", "around a picture"],
)
def test_the_right_parts_are_read(raw):
    assert excerpt(raw) == OWN


def test_a_long_text_is_cut_at_a_word():
    assert excerpt(message("beehive, " * 100)) == ("beehive, " * 55).removesuffix(", ") + "…"
    assert excerpt(message("蜂 " + "蜂" * 900)) == "蜂 " + "蜂" * (MAX_LENGTH - 3) + "…"


@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_no_repetition_takes_long(subtype):
    pieces = ["a", " ", "\n", "-", "- ", "*a", "[", "![", "<", "<a ", "<a b=", "<!--", "<style", "{", "a{", "}", "a,\n"]
    pieces += ["a{abc:", "(http://", "http://", ">\n\n", "a 9:30\n>\n", "To: a\n", "wrote ", "view ", "<blockquote>"]
    for piece in pieces:
        raw = message("a{" + piece * (START_BYTES // len(piece)) + "a", subtype)
        started = time.process_time()
        excerpt(raw)
        assert time.process_time() - started < 1, piece
