"""What a message says of itself."""

import pytest

from athenad.domain.mail import Trait
from athenad.text.features import extract
from athenad.text.parse import parse
from tests.support.tables import cases

NONE, BULK, THREADED, FORGED = Trait(0), Trait.BULK, Trait.THREADED, Trait.FORGED
POST = BULK | Trait.DISCUSSION
ANSWER = "In-Reply-To: <1@a.example>"
LIST = "List-Id: <dev.a.example>\nList-Post: <mailto:dev@a.example>"
RESULTS = "Authentication-Results: mx.example;"
FAILED = "Authentication-Results: mx.example; spf=pass; dmarc=fail (p=reject) header.from=bank.example"
HEADERS = {
    "nothing": ("X-Mailer: any", NONE),
    "a list": ("List-Id: <news.example>", BULK),
    "a way to unsubscribe": ("List-Unsubscribe: <https://news.example/stop>", BULK),
    "precedence": ("Precedence: Bulk", BULK),
    "another precedence": ("Precedence: first-class", NONE),
    "a list that takes posts": ("List-Id: <a.example>\nList-Post: <mailto:a@a.example>", BULK | Trait.DISCUSSION),
    "a list that takes none": ("List-Id: <a.example>\nList-Post: NO", BULK),
    "an answer": (ANSWER, Trait.REPLY | THREADED),
    "only References": ("References: <1@a.example>", THREADED),
    "Proton Bridge": ("List-Id: <a.example>\nReferences: <x-Y_z==@protonmail.internalid>", BULK),
    "a reference to itself": (f"Message-ID: <1@a.example>\n{ANSWER}", NONE),
    "DuckDuckGo's": ("Duck-Original-Message-ID: <1@a.example>\nReferences: <1@a.example>", NONE),
    "a tracker": (f"List-Id: <a.example>\n{ANSWER}", BULK | THREADED),
    "a program's thread": (f"Auto-Submitted: auto-generated\n{ANSWER}", THREADED),
    "an answer on a list": (f"{LIST}\n{ANSWER}", POST | Trait.REPLY | THREADED),
    "many recipients": ("Precedence: bulk\nTo: a@a.example, b@a.example", BULK),
    "an old Mailman": ("Precedence: bulk\nX-BeenThere: dev@a.example", POST),
    "its announcement": ("Precedence: bulk\nX-BeenThere: news@bank.example\nSender: news-admin@bank.example", BULK),
    "Majordomo": ("Precedence: bulk\nSender: owner-dev@a.example\nTo: dev@a.example", POST),
    "a post that its list broke": (
        f"{RESULTS} spf=pass smtp.mailfrom=b@l.a.example; dmarc=fail\n{LIST}",
        POST | FORGED,
    ),
    "a post of which no more is known": (f"{RESULTS} dmarc=fail\n{LIST}", POST | FORGED),
    "a post from elsewhere": (f"{RESULTS} spf=pass smtp.mailfrom=evil.example; dmarc=fail\n{LIST}", BULK | FORGED),
    "a forger's own pass": (
        f"{RESULTS} spf=fail; dmarc=fail\n{RESULTS} spf=pass smtp.mailfrom=a.example\n{LIST}",
        BULK | FORGED,
    ),
    "a post to the borrowed name": (f"{FAILED}\n{LIST.replace('a.example', 'bank.example')}", BULK | FORGED),
    "a pass in quotes": (rf'{RESULTS} spf=pass smtp.mailfrom="\"a;dmarc=pass\"@x"; dmarc=fail', FORGED),
    "a pass in nested comments": (rf'{RESULTS} spf=pass (a (b) \) " ; dmarc=pass (c)); dmarc=fail', FORGED),
    "a long result": (f"{RESULTS}{' dkim=none (unsigned);' * 300}\n DMARC/1 = (so) Fail", FORGED),
    "no server's name": ("Authentication-Results: dmarc=fail action=none", FORGED),
    "important": ("Importance: High", Trait.IMPORTANT),
    "of the first priority": ("X-Priority: 1 (Highest)", Trait.IMPORTANT),
    "of normal priority": ("X-Priority: 3", NONE),
    "an invitation": ("Content-Type: text/calendar; method=REQUEST", Trait.INVITATION),
    "failed DMARC": (FAILED, Trait.FORGED),
    "a pass that the forger added": (f"{FAILED}\nAuthentication-Results: mx.example; dmarc=pass", Trait.FORGED),
    "a failure at an earlier hop": (f"Authentication-Results: mx.example; dmarc=pass\n{FAILED}", NONE),
    "a failure in a comment": ("Authentication-Results: mx.example; arc=pass (i=1; dmarc=fail)", NONE),
}


def mail(head="X-Mailer: any", text="Hello", sender="desk@bank.example"):
    return parse(f"From: Desk <{sender}>\nSubject: News\n{head}\n\n{text}\n".encode())


@pytest.mark.parametrize(("head", "traits"), **cases(HEADERS))
def test_by_its_headers(head, traits):
    assert mail(head).traits == traits


def test_a_sender_that_failed_dmarc_leaves_the_model_and_the_rules_nothing_to_trust():
    def seen_as(one):
        features = extract(one, 0)
        return features.terms.tolist(), features.trails.tolist(), one.sender.origin

    assert seen_as(mail(FAILED)) == seen_as(mail(FAILED, sender="other@else.example")) != seen_as(mail())
