"""A file's encoding is found, or the choice is shown and nothing is stored."""

import pytest

from records.errors import Problem
from tests.records.importing.files import bring, stored


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Café près de la gare"),
        ("cp1252", "La señora Muñoz prefiere recibir el paquete por la mañana"),
        ("cp1250", "Pan Wałęsa prosi o paczkę po południu"),
        ("cp1251", "Просит звонить только после обеда"),
        ("cp932", "午後に電話してほしいとのことです"),
        ("gb18030", "请用快递送到家门口，不要放在驿站"),
        ("utf-8", "é"),
        ("utf-8", "Дар Хуҷанд 快递 🚚"),
    ],
)
def test_text_survives_its_encoding(cast, encoding, text):
    bring(cast, f"customer,text\nK-1,{text}\n".encode(encoding))
    assert [each.text for each in stored(cast)] == [text]


def test_a_named_encoding_beats_the_guess(cast):
    bring(cast, "customer,text\nK-1,Ağaç\n".encode("cp1254"), encoding="windows-1254")
    assert stored(cast)[0].text == "Ağaç"


@pytest.mark.parametrize("english_rows", [0, 300])
@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "Nuñez"), ("cp1252", "Señor Muñoz"), ("cp1252", "voilà"), ("cp1250", "Łódź")]
)
def test_encodings_that_tie_and_give_different_words_are_shown_and_nothing_is_stored(
    cast, encoding, text, english_rows
):
    content = ("customer,text\n" + "K-2,The parcel was left next door\n" * english_rows + f"K-1,{text}\n").encode(
        encoding
    )
    with pytest.raises(Problem, match="--encoding") as refusal:
        bring(cast, content)
    for each in ("windows-1250", "windows-1252"):
        assert f"{text.encode(encoding).decode(each)}” in {each}" in refusal.value.detail
    assert stored(cast) == []
    bring(cast, content, encoding=encoding)
    assert stored(cast)[-1].text == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1250", "Paní Nováková chce balík večer"), ("cp1251", "Звонить вечером"), ("cp1252", "Frau Müller")],
)
def test_english_rows_do_not_outvote_the_few_that_show_the_encoding(cast, encoding, text):
    english = "K-2,The parcel was left with the neighbour\n" * 300
    bring(cast, f"customer,text\n{english}K-1,{text}\n".encode(encoding))
    assert stored(cast)[-1].text == text


@pytest.mark.parametrize("text", ["Livraison à domicile", "Chloé Lefèvre", "Più tardi, è meglio", "¿Cuándo?"])
def test_a_guess_that_turns_on_the_lines_around_it_is_a_tie(cast, text):
    content = f"customer,text\r\nC-1,Prefers a courier in the evening\r\nC-2,{text}\r\n".encode("cp1252")
    with pytest.raises(Problem, match=f"{text[-8:-1]}.” in windows-1252"):
        bring(cast, content)


def test_an_encoding_that_cannot_read_the_file_is_no_rival(cast):
    bring(cast, "customer,text\r\nC-1,Prefers a courier\r\nC-2,Gift for José\r\n".encode("cp1252"))
    assert stored(cast)[-1].text == "Gift for José"


@pytest.mark.parametrize("column", ["dernière mise à jour", "Mémo,Créé à"])
def test_a_header_alone_does_not_decide_between_encodings(cast, column):
    content = f"customer,text,{column}\r\n1001,ok,2024-05-04\r\n1002,VIP,2024-05-05\r\n".encode("cp1252")
    with pytest.raises(Problem, match=f"{column}” in windows-1252.*--encoding"):
        bring(cast, content)


def test_a_header_that_the_best_guesses_read_alike_needs_no_choice(cast):
    bring(cast, "customer;text;Größe\r\nC-1;Has a dog;38\r\n".encode("cp1252"), columns={"Größe": "metadata"})
    assert stored(cast)[0].metadata == {"Größe": "38"}
