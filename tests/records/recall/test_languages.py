import pytest

from records.recall.vectors.languages import needs_multilingual
from tests.records.recall.shortcuts import remember


@pytest.mark.parametrize(
    ("note", "is_foreign"),
    [
        ("Живёт в доме", True),
        ("Wohnt im Haus", True),
        ("住在", True),
        ("Lives with Zoë at", False),
        ("Lost parcel", False),
    ],
)
def test_the_multilingual_model_is_suggested_for_many_foreign_notes(cast, settings, note, is_foreign):
    remember(
        cast, *(f"{note} {number}" for number in range(9)), *(f"Asked about order {number}" for number in range(20))
    )
    assert not needs_multilingual(cast.workspace)
    remember(cast, f"{note} 9")
    assert needs_multilingual(cast.workspace) == is_foreign
    settings.EMBEDDINGS = "multilingual"
    assert not needs_multilingual(cast.workspace)
