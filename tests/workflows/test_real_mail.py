"""Tidy mode, the owner's word and proposals, on Dovecot with public mail. With -s, the tests print their counts."""

from collections import Counter
from statistics import fmean

import pytest

from tests.support import public
from tests.support.owner import SEEN, id_of

pytestmark = pytest.mark.on("dovecot")


@pytest.fixture(scope="module")
def lists(public_mail):
    return public.posts(public_mail("spamassassin-ham"), by_list=True)


def inbox(owner):
    return {id_of(item.raw): item for item in owner.read("INBOX")}


def test_answers_to_the_owner_wait_and_other_lists_are_filed_on_arrival(owner, athena, lists):
    old, new = lists[: len(lists) * 3 // 5], lists[len(lists) * 3 // 5 :]
    poster, _ = Counter(post.sender for post in new).most_common()[0]
    own = [post for post in lists if post.sender == poster]
    public.put(owner, [post for post in old if post not in own])
    public.put(owner, [post for post in old if post in own], "Sent")
    athena.configure(mode="tidy", cards_per_view=10, summary_at="never")
    athena.run()
    for day in public.by_day(new):
        public.put(owner, [post for post in day if post in own], "Sent")
        public.put(owner, [post for post in day if post not in own], "INBOX", flags=())
        athena.run_after(days=1)

    where = owner.mail()
    answers = [post for post in new if post not in own and any(mine.id in post.answers for mine in own)]
    only_read = {post.folder for post in old} - {post.folder for post in own}
    on_arrival = [where[post.id] == [post.folder] for post in new if post.folder in only_read]
    print(f"{len(answers)} answers; {sum(on_arrival)} of {len(on_arrival)} filed on arrival from the other lists")
    assert len(answers) >= 10 and all(where[post.id] == ["INBOX"] for post in answers)
    assert fmean(on_arrival) >= 0.85

    owner.read_all()
    athena.run()
    athena.run_after(days=1.1)
    where = owner.mail()
    assert all(where[post.id] == [post.folder] for post in answers) and inbox(owner) == {}


def test_without_bulk_headers_only_read_or_archived_mail_is_filed(owner, athena, public_mail):
    mail = public.posts(public_mail("enron") / "farmer-d")
    old, new = mail[:1400], mail[1400:1800]
    public.put(owner, old)
    athena.configure(mode="tidy", file_archived=True, cards_per_view=10)
    athena.run()
    public.put(owner, new, "INBOX", flags=())
    for athena.days_later in (0, 3):
        athena.run()
    items = inbox(owner)
    assert len(items) == len(new)

    unread, starred, read, archived = (new[start::4] for start in range(4))
    for post in starred + read:
        owner.flag(items[post.id], SEEN)
    for post in starred:
        owner.star(items[post.id])
    for post in archived:
        owner.drag(items[post.id], "Archive")
    for athena.days_later in (3, 4.1, 30):
        athena.run()
    where = owner.mail()
    assert inbox(owner).keys() == {post.id for post in unread + starred}
    for these, if_unsure in ((read, "Uncategorized"), (archived, "Archive")):
        filed = [where[post.id] == [post.folder] for post in these if where[post.id] != [if_unsure]]
        print(f"{len(filed)} of {len(these)} filed, {sum(filed)} rightly; the rest is in {if_unsure}")
        assert len(filed) >= 20 and fmean(filed) >= 0.9


def test_two_corrections_split_a_list_off_and_one_drag_keeps_a_sender(owner, athena, lists):
    fork, ilug, rpm = ([post for post in lists if post.folder == name] for name in ("fork", "ilug", "rpm-zzzlist"))
    public.put(owner, fork[:500] + ilug[:200], "Lists")
    public.put(owner, rpm[:100])
    athena.configure(mode="tidy", cards_per_view=10)
    athena.run()

    def deliver(mail):
        public.put(owner, mail, "INBOX", flags=())
        athena.run()
        where = owner.mail()
        return Counter(folder for post in mail for folder in where[post.id])

    for post in fork[500:502]:
        deliver([post])
        owner.drag(owner.find(post.id), "FoRK")
    later = deliver(fork[502:552])
    assert later.keys() <= {"FoRK", "INBOX"} and later["FoRK"] >= 45
    assert deliver(ilug[200:220]).keys() <= {"Lists", "INBOX"}
    owner.star(owner.card(action="file-older"))
    athena.run()
    assert len(owner.read("FoRK")) == 502 + later["FoRK"]

    sender, _ = Counter(post.sender for post in rpm[100:]).most_common()[0]
    first, *theirs = (post for post in rpm[100:] if post.sender == sender)
    assert deliver([first]) == {first.folder: 1}
    owner.drag(owner.find(first.id), "INBOX")
    assert deliver(theirs) == {"INBOX": len(theirs)}
    assert deliver([post for post in rpm[100:150] if post.sender != sender])[first.folder] > 25


def test_two_stars_file_the_lists_of_one_big_inbox_whose_new_mail_then_follows(owner, athena, public_mail):
    mail = public.posts(public_mail("spamassassin-ham"))
    new = [post for post in mail if public.list_or_feed(post)][-600::3]
    old = [post for post in mail if post not in new]
    public.put(owner, old, "INBOX")
    athena.configure(mode="move", cards_per_view=20)
    filed = public.propose_and_file(owner, athena, old)
    print(filed)
    assert (filed.folders <= 15, filed.share >= 0.8, filed.purity >= 0.95) == (True, True, True)
    assert {"ILUG", "Razor-users", "EXMH users", "Newsletters"} <= filed.by_folder.keys()

    public.put(owner, new, "INBOX", flags=())
    athena.run()
    where = owner.mail()
    folder_of = {public.list_or_feed(post): where[post.id] for post in old if where[post.id] != ["INBOX"]}
    followed = [where[post.id] == folder_of[key] for post in new if (key := public.list_or_feed(post)) in folder_of]
    print(f"{sum(followed)} of {len(followed)} new messages followed")
    assert fmean(followed) >= 0.9


def test_mixed_with_peoples_mail_no_list_takes_any_of_it(owner, athena, public_mail):
    mail, people = public.posts(public_mail("spamassassin-ham")), public.posts(public_mail("enron") / "beck-s")
    public.put(owner, mail + people, "INBOX")
    athena.configure(cards_per_view=20)
    filed = public.propose_and_file(owner, athena, mail, people)
    print(filed)
    assert (filed.folders <= 15, filed.share >= 0.8, filed.purity >= 0.95) == (True, True, True)
    assert (filed.people_in_lists, filed.people_in_topics > 0) == (0, True)
