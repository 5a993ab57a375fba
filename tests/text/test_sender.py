"""Who wrote a message."""

import random
import string
import uuid
from collections import Counter

import pytest

from athenad.domain.mail import Trait
from athenad.domain.sender import KnownBy
from athenad.text.parse import parse
from tests.support.tables import cases

BULK = "List-Unsubscribe: <https://esp.example/u>"
SIMPLELOGIN = "X-SimpleLogin-Type: Forward"
REVERSE = "qzkvhwpxjtrbnmfdlsgcya@mask.example"
ADDY = "me+news=pixel.example@mask.example"
TO_ALIAS = "To: me@mask.example"
TEAM = "List-ID: <team.studio.example>\nList-Post: <mailto:team@studio.example>\nX-Original-Sender: alma@client.example"
DEV = "List-Id: <dev.tool.example>\nList-Post: <mailto:dev@tool.example>"


def mail(sender, *head, text="Hello"):
    return parse("\n".join([f"From: {sender}", *filter(None, head), "", text]).encode())


ALIASES = {
    "SimpleLogin": (f'"Pixel - news at pixel.example" <{REVERSE}>', "", "Pixel"),
    "SimpleLogin, (a)": ('"Pixel - news(a)pixel.example" <x@mask.example>', "", "Pixel"),
    "SimpleLogin, the address": (f'"news at pixel.example" <{REVERSE}>', SIMPLELOGIN, ""),
    "SimpleLogin, the name": ("Pixel <news_at_pixel_example_banana@mask.example>", SIMPLELOGIN, "Pixel"),
    "SimpleLogin, its header": (REVERSE, "X-SimpleLogin-Original-From: Pixel <News@pixel.example>", "Pixel"),
    "SimpleLogin, the envelope": (f"Pixel <{REVERSE}>", "X-SimpleLogin-Envelope-From: news@pixel.example", "Pixel"),
    "addy.io": (f"\"Pixel 'news at pixel.example'\" <{ADDY}>", "", "Pixel"),
    "addy.io, with a Reply-To": ("\"Pixel 'news at pixel.example'\" <me+help=desk.example@mask.example>", "", "Pixel"),
    "addy.io, of old": ("\"Pixel 'news@pixel.example'\" <me@mask.example>", "", "Pixel"),
    "addy.io, the domain": (f'"Pixel - pixel.example" <{ADDY}>', "", "Pixel"),
    "addy.io, only the domain": (f'"pixel.example" <{ADDY}>', "", ""),
    "addy.io, the name": (f"Pixel <{ADDY}>", TO_ALIAS, "Pixel"),
    "addy.io, its header": ("Pixel <me@mask.example>", "X-AnonAddy-Original-Sender: news@pixel.example", "Pixel"),
    "Firefox Relay": ('"news@pixel.example [via Relay]" <replies@mask.example>', "Resent-From: news@pixel.example", ""),
    "Firefox Relay, a name": ('"Pixel <news@pixel.example> [via Relay]" <replies@mask.example>', "", "Pixel"),
    "DuckDuckGo": ("Pixel <news_at_pixel.example_me@mask.example>", "", "Pixel"),
    "DuckDuckGo, its header": ("x@mask.example", 'Duck-Original-From: "Pixel" <news@pixel.example>', "Pixel"),
    "Apple": ("Pixel <news_at_pixel_example_k7q2xw9z4m_0a1b2c3d@mask.example>", "", "Pixel"),
    "Apple, its header": ("Pixel <x@mask.example>", "X-ICLOUD-HME: p=a@b.example; r=to; s=news@pixel.example", "Pixel"),
}


@pytest.mark.parametrize(("written", "head", "name"), **cases(ALIASES))
def test_an_alias_service_is_seen_through(written, head, name):
    sender = mail(written, head, BULK).sender
    assert (sender.name, sender.origin.phrase) == (name, "news@pixel.example via mask.example")
    assert sender.from_address == written.rpartition("<")[2].rstrip(">")


def test_a_reverse_alias_stands_for_an_author_who_is_not_named():
    sender = mail(REVERSE, SIMPLELOGIN, "X-SimpleLogin-Envelope-From: bounce-77@esp.example", BULK).sender
    assert sender.origin.phrase == f"{REVERSE} via mask.example"


NO_RELAYS = {
    "redirected": ("Ann <ann@a.example>", "Resent-From: Bob <bob@b.example>"),
    "a name with at": ('"Sale - Today at shop.example" <news@shop.example>', BULK),
    "a name that is an address": ('"boss@firm.example" <x@evil.example>', ""),
    "a platform": ('"Ann via Network" <invitations@network.example>', "Reply-To: ann@a.example\nList-Id: <n.example>"),
    "an address for bounces": ("Shop <b+owner=example.org@shop.example>", "To: owner@example.org"),
    "words with underscores": ("life_at_the_old_mill@post.example", ""),
}


@pytest.mark.parametrize(("written", "head"), **cases(NO_RELAYS))
def test_what_only_resembles_a_relay(written, head):
    sender = mail(written, head).sender
    assert (sender.address, sender.relay) == (sender.from_address, "")


@pytest.mark.parametrize("written", ["\"'Alma' via Team\" <team@studio.example>", "Alma <alma@client.example>"])
def test_mail_to_a_teams_address_is_known_by_its_author(written):
    letter = mail(written, TEAM, "Subject: Re: [Urgent] A quote")
    assert (letter.sender.name, letter.sender.origin.phrase) == ("Alma", "alma@client.example via studio.example")
    assert (letter.sender.list_id, Trait.DISCUSSION in letter.traits) == ("team.studio.example", False)


POSTS = {
    "answers go to the group": ("\"'Alma' via Team\" <team@studio.example>", f"{TEAM}\nReply-To: team@studio.example"),
    "a tag": ("\"'Alma' via Team\" <team@studio.example>", f"{TEAM}\nSubject: Re: [Team] Lunch"),
    "a public group": ("\"'Alma' via Team\" <team@googlegroups.example>", TEAM.replace("studio", "googlegroups")),
    "Mailman": ("Alma via Dev <dev@tool.example>", f"{DEV}\nReply-To: Alma <alma@client.example>"),
    "Mailman, in Cc": ("Alma via Dev <dev@tool.example>", f"{DEV}\nCc: b@b.example, Alma <alma@client.example>"),
    "groups.io": ('"Alma via groups.example" <alma=client.example@groups.example>', DEV),
    "ezmlm": ("Alma <alma@client.example.INVALID>", DEV),
}


@pytest.mark.parametrize(("written", "head"), **cases(POSTS))
def test_a_post_that_its_list_rewrote_is_known_by_the_list(written, head):
    post = mail(written, head)
    assert (post.sender.name, post.sender.address, post.sender.known_by) == (
        "Alma",
        "alma@client.example",
        KnownBy.LIST,
    )
    assert Trait.DISCUSSION in post.traits


FAILED_AT_A_RELAY = {
    "addy.io": ("X-AnonAddy-Authentication-Results: mask.example; dmarc=fail", "Hello"),
    "Google": ("X-Original-Authentication-Results: mask.example; dmarc=fail", "Hello"),
    "a lower result": ("Authentication-Results: mask.example; dmarc=fail", "Hello"),
    "SimpleLogin": (SIMPLELOGIN, "This email failed anti-phishing checks when it was received by SimpleLogin."),
}


@pytest.mark.parametrize(("head", "text"), **cases(FAILED_AT_A_RELAY))
def test_a_failure_at_the_relay_counts(head, text):
    fake = mail(f"Pixel <{ADDY}>", "Authentication-Results: mx.example; dmarc=pass", head, TO_ALIAS, text=text)
    assert (fake.sender.origin, Trait.FORGED in fake.traits) == (None, True)


def token(rng, length=12, alphabet=string.ascii_lowercase + string.digits):
    return "".join(rng.choices(alphabet, k=length))


CHANGING = {
    "after a word": (lambda rng: [f"alerts-{token(rng)}@bank.example", BULK], "alerts-*@bank.example", 0.99),
    "not bulk": (lambda rng: [f"no-reply+{token(rng)}@bank.example"], "no-reply+*@bank.example", 0.99),
    "short": (lambda rng: [f"post.{token(rng, 8)}@bank.example", BULK], "post.*@bank.example", 0.94),
    "letters": (lambda rng: [f"a-{token(rng, 12, string.ascii_lowercase)}@b.example", BULK], "a-*@b.example", 0.94),
    "a UUID": (lambda rng: [f"a+{uuid.UUID(int=rng.getrandbits(128))}@b.example", BULK], "a+*@b.example", 0.98),
    "a number": (lambda rng: [f"a-{rng.randrange(10**5, 10**9)}@b.example", BULK], "a-*@b.example", 1),
    "all of it": (lambda rng: [f"{token(rng, 16)}@bank.example", BULK], "*@bank.example", 0.98),
    "a subdomain": (lambda rng: [f"a@{token(rng)}.bank.example", BULK], "a@*.bank.example", 0.96),
    "a List-Id": (
        lambda rng: ["a@b.example", f"List-Id: <{token(rng, 8)}-{token(rng, 7)}.c.d.example>"],
        "a@b.example",
        0.99,
    ),
    "a numbered List-Id": (lambda rng: ["a@b.example", f"List-Id: <{rng.randrange(999)}.c.example>"], "a@b.example", 1),
}


@pytest.mark.parametrize(("made", "steady", "share"), **cases(CHANGING))
def test_what_changes_with_each_message_is_left_out(made, steady, share):
    rng = random.Random(0)
    names = Counter(mail(*made(rng)).sender.origin.name for _ in range(300))
    assert names[steady] >= share * names.total()


READABLE = (
    "jo1987 jo19870412 123456789 ada1987 tomvarga bytesized httpkit nlindbaum web3weekly b2bnews deals2go "
    "schwarzschild k.wrzesniewski nytdirect thedailybyte ann+poetry class-2026 wochenrueckblick"
)


@pytest.mark.parametrize("user", READABLE.split())
def test_writers_of_one_domain_are_not_joined(user):
    assert mail(f"{user}@platform.example", BULK).sender.address == f"{user}@platform.example"


@pytest.mark.parametrize("head", ["", DEV, SIMPLELOGIN])
def test_a_person_may_have_any_address(head):
    assert mail("jo.x7k2q9zt4w@post.example", head).sender.address == "jo.x7k2q9zt4w@post.example"


@pytest.mark.parametrize(
    "head",
    [
        "List-Id: <tomvarga.platform.example>",
        "List-Id: <class-2026.school.example>",
        "List-Id: tide/ferry <4821977.ferry.tide.code.example>",
        "List-Id: <x7k2q9zt4w.groups.example>\nList-Post: <mailto:x7k2q9zt4w@groups.example>",
    ],
)
def test_a_list_id_that_stays(head):
    assert mail("all@platform.example", head).sender.known_by is KnownBy.LIST
