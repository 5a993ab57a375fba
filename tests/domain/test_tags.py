"""The keywords that stand for folders."""

from hypothesis import given
from hypothesis import strategies as st

from athenad.domain import tags


@given(st.text())
def test_any_folder_has_a_plain_tag(path):
    assert tags.is_ours(tags.tag_for(path))
    assert tags.tag_for(f"{path}旅") != tags.tag_for(f"{path}行")
