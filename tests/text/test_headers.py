"""Subjects, addresses and dates as mail programs really write them."""

from datetime import UTC, datetime

import pytest

from athenad.text.parse import parse


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"Re:=?utf-8?Q?za=C5=BC=C3=B3=C5=82=C4=87?=", "Re:zażółć"),
        (b"=?utf-8?Q?=CE=BD=CE?=\n =?utf-8?Q?=B1=CE=B9?=", "ναι"),
        (b"=?iso-8859-2?Q?\xe8\xedslo_=FA=E8tu?=", "číslo účtu"),
        ("Hóa đơn".encode(), "Hóa đơn"),
    ],
    ids=["glued on", "split within a letter", "8 bits in a word", "raw UTF-8"],
)
def test_a_subject(header, subject):
    assert parse(b"Subject: " + header + b"\n\n").subject == subject


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Desk, Front <Desk@example.org>", "Desk, Front"),
        ('"Desk, Front" <desk@example.org>', "Desk, Front"),
        ("=?utf-8?Q?B=C3=BCro,_Nord?= <desk@example.org>", "Büro, Nord"),
        ("Büro, Nord\n <desk@example.org>", "Büro, Nord"),
        ("Shop: Orders; [EU] <desk@example.org>", "Shop: Orders; [EU]"),
        ('Desk 19" <desk@example.org>', 'Desk 19"'),
        ("other@example.org <desk@example.org>", "other@example.org"),
        ('"A <other@example.org>" <desk@example.org>', "A <other@example.org>"),
        ("Desk, Front <desk@example.org>, Back <back@example.org>", "Front"),
        ("desk@example.org (Front Desk)", "Front Desk"),
    ],
)
def test_the_sender_is_the_address_whatever_its_name(header, name):
    mail = parse(f"From: {header}\n\n".encode())
    assert (mail.sender.address, mail.sender.name) == ("desk@example.org", name)


def test_one_odd_recipient_does_not_cost_the_others():
    mail = parse(b"To: Desk, Front <a@example.org>, b@example.org,\nCc: team: c@example.org;, nobody:;\n\n")
    assert mail.recipients == ["a@example.org", "b@example.org", "c@example.org"]


@pytest.mark.parametrize(
    "time",
    [
        *("12:00:00 +0000", "12:00:00 -0000", "12:00:00", "12:00:00 XYZT", "07:00:00 EST", "13:00:00 +0100 (BST)"),
        *("13:00:00 CET", "14:00 CEST", "13:00:00 MET", "14:00:00 MET DST", "13:00:00 bst", "21:00:00 JST"),
        *("15:00:00 MSK", "22:00:00 AEST", "14:00:00 GMT+2", "09:00:00 GMT-0300", "17:30:00 +05:30"),
    ],
)
def test_noon_in_any_zone(time):
    assert parse(f"Date: Tue, 1 Jun 2021 {time}\n\n".encode()).date == datetime(2021, 6, 1, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "date", ["1 Jan 10000 00:00 +0000", "31 Feb 2021 00:00 +0000", f"1 Jan {'9' * 30} 0:00", "soon"]
)
def test_an_impossible_date_costs_only_the_date(date):
    mail = parse(f"Date: {date}\nSubject: Hello\n\nText".encode())
    assert (mail.date, mail.subject, mail.text) == (None, "Hello", "Text")
