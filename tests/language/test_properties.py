import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalspec.language.parser import analyse
from tests.language import writing
from tests.language.properties import PROPERTIES

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
generators = st.integers(0, 2**32).map(random.Random)
texts = {
    "sound": generators.map(writing.sound_spec),
    "broken": generators.map(writing.broken_spec),
    "any": st.text(),
}


@pytest.mark.parametrize("kind", texts)
@quick
@given(st.data())
def test_properties(kind, data):
    text = data.draw(texts[kind])
    for check in PROPERTIES:
        check(text)


@quick
@given(texts["sound"])
def test_every_style_is_accepted(text):
    assert analyse(text).diagnostics == ()
