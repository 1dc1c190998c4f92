"""A header that sounds personal, over values that are or are not."""

import pytest

from fitreport.columns.privacy import is_private
from reading.tables import one_column


@pytest.mark.parametrize(
    ("name", "levels", "private"),
    [
        ("Street", ["Pave", "Grvl"], False),
        ("contact", ["cellular", "telephone", "unknown"], False),
        ("Street", ["1 Elm Road", "2 Oak Road"], True),
        ("Street", ["Elm", "Oak", "Ash", "Fir", "Yew"], True),
        ("contact", ["Ann Lee", "Bo Ray"], True),
        ("password", ["swordfish", "letmein"], True),
        ("surname", ["Lee", "Ray"], True),
    ],
)
def test_a_few_plain_words_are_no_contact_details(read, name, levels, private):
    assert is_private(read(one_column(levels * 6, name)).columns[0]) == private
