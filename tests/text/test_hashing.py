"""Every byte of a word counts."""

from hypothesis import given
from hypothesis import strategies as st

from athenad.text.features import extract
from athenad.text.hashing import hashes
from athenad.text.parse import parse

WORDS = st.text("abcdefghijklmnopqrstuvwxyz0123456789", min_size=1, max_size=70).map(str.encode)


@given(WORDS)
def test_any_one_byte_changes_the_hash(word):
    others = [word[:at] + b"_" + word[at + 1 :] for at in range(len(word))]
    assert len(set(hashes([word, word + b"a", *others]))) == len(word) + 2


@given(st.lists(WORDS, min_size=1))
def test_a_hash_does_not_depend_on_the_neighbours(words):
    assert hashes(words) == [hashes([word])[0] for word in words]


def test_words_and_addresses_that_differ_only_in_the_middle():
    assert len(set(hashes([b"no-reply@alpha.example.com", b"no-reply@omega.example.com"]))) == 2
    found = extract(parse("Content-Type: text/plain; charset=utf-8\n\nпереполненный перечисленный".encode()), 0)
    assert set(found.words_by_term().values()) == {"переполненный", "перечисленный"}
