"""Each ordinary form of a file gives the clean one's records, or a message that names the cause."""

import csv
import io
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from records.errors import Problem, TooLarge
from records.importing.readers.traces import texts_in
from tests.records.importing.files import as_csv, as_json, as_jsonl, as_xlsx, bring, stored

HEADER = ["customer", "category", "text", "valid_from", "valid_until"]
ROWS = [
    ["K-7", "preference", 'Wants a call first, then a "quiet" knock', date(2024, 3, 25), None],
    ["K-7", "observation", "Kettle leaked; replaced", date(2024, 2, 5), None],
    ["0092", "observation", "Herr Jäger schließt das Büro früh", date(2024, 11, 17), None],
    ["K-80", "instruction", "Building works: use the yard", date(2024, 6, 1), date(2044, 6, 30)],
]


def midnight(day):
    return day and datetime(day.year, day.month, day.day, tzinfo=UTC)


EXPECTED = [(*row[:3], midnight(row[3]), midnight(row[4])) for row in ROWS]


def rows(dates="%Y-%m-%d"):
    return [[cell.strftime(dates) if isinstance(cell, date) else cell or "" for cell in row] for row in ROWS]


def objects(names=HEADER, dates="%Y-%m-%d"):
    return [{name: cell for name, cell in zip(names, row, strict=True) if cell} for row in rows(dates)]


def contents(cast):
    return [(r.customer.external_id, r.category, r.text, r.valid_from, r.valid_until) for r in stored(cast)]


def cover_sheet(workbook):
    workbook.create_sheet("About", 0).append(["Written by the service desk"])


def padded_id(workbook):
    workbook.active["A4"], workbook.active["A4"].number_format = 92, "0000"


def days_from_1904(workbook):
    workbook.epoch = datetime(1904, 1, 1)  # noqa: DTZ001


CLEAN = as_csv([HEADER, *rows()])
TITLE = [["Service desk notes"], ["Exported", "by Sam"], []]
SPELLINGS = [
    [" Customer ", "CATEGORY", "Text", "Valid From", "valid-until"],
    ["Customer ID", "Memory type", "Notes", "Start date", "Expires at"],
    ["userId", "category", "content", "validFrom (UTC)", "validTo"],
    ["ｃｕｓｔｏｍｅｒ", "category", "text", "valid_from", "valid_until"],
]
DATES = ["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d", "%Y年%m月%d日"]
DATES += ["%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00.000Z", "%Y-%m-%dT05:30+05:30", "%m/%d/%Y 12:00 AM"]
ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
SAME = {
    "clean.csv": CLEAN,
    "no extension": CLEAN,
    **{f"{each}.csv": CLEAN.encode(each) for each in ENCODINGS},
    **{f"separator {ord(each)}.csv": as_csv([HEADER, *rows()], each) for each in ";\t|"},
    **{
        f"line end {place}.csv": as_csv([HEADER, *rows()], lineterminator=end)
        for place, end in enumerate(["\r\n", "\r"])
    },
    **{f"header {place}.csv": as_csv([names, *rows()]) for place, names in enumerate(SPELLINGS)},
    **{f"dates {place}.csv": as_csv([HEADER, *rows(each)]) for place, each in enumerate(DATES)},
    "tabs.tsv": as_csv([HEADER, *rows()], "\t"),
    "quoted.csv": as_csv([HEADER, *rows()], quoting=csv.QUOTE_ALL),
    "separator line.csv": "sep=;\n" + as_csv([HEADER, *rows()], ";"),
    "title.csv": as_csv([*TITLE, HEADER, *rows()]),
    "empty rows.csv": as_csv([HEADER, [], *rows()[:2], [""] * 5, ["  "], *rows()[2:], [], []]),
    "trailing separator.csv": as_csv([[*row, ""] for row in [HEADER, *rows()]]),
    "other order.csv": as_csv([row[::-1] for row in [HEADER, *rows()]]),
    "joined.csv": as_csv([HEADER, *rows()[:2], HEADER, *rows()[2:]]),
    "padded cells.csv": as_csv([HEADER, *([f" {a} ", b.title(), c, d, e or "NULL"] for a, b, c, d, e in rows())]),
    "from a spreadsheet.csv": as_csv([*TITLE, SPELLINGS[0], [""] * 5, *rows("%d.%m.%Y")], ";").encode("cp1252"),
    "clean.xlsx": as_xlsx([HEADER, *ROWS]),
    "workbook named wrongly.csv": as_xlsx([HEADER, *ROWS]),
    "title and gaps.xlsx": as_xlsx([*TITLE, SPELLINGS[1], *ROWS[:2], [], *ROWS[2:]]),
    "dates as text.xlsx": as_xlsx([HEADER, *rows("%d/%m/%Y")]),
    "cover sheet.xlsx": as_xlsx([HEADER, *ROWS], cover_sheet),
    "padded id.xlsx": as_xlsx([HEADER, *ROWS], padded_id),
    "days from 1904.xlsx": as_xlsx([HEADER, *ROWS], days_from_1904),
    "clean.json": as_json(objects()),
    "indented and escaped.json": as_json(objects(), indent=2, ensure_ascii=True),
    "wrapped.json": as_json({"count": 4, "records": objects(), "next": None}),
    "other names.json": as_json(objects(SPELLINGS[2], "%d.%m.%Y")),
    "lines.json": as_jsonl(objects()),
    **{f"{each}.json": as_json(objects()).encode(each) for each in ENCODINGS},
    "clean.jsonl": as_jsonl(objects()),
    "gaps.jsonl": "\n" + as_jsonl(objects()).replace("\n", "\r\n\r\n"),
    "array.jsonl": as_json(objects(), indent=1),
    "other names.ndjson": as_jsonl(objects(SPELLINGS[1], "%b %d, %Y")),
    "a record with a list.jsonl": as_jsonl([objects()[0] | {"items": []}, *objects()[1:]]),
    **{f"{each}.jsonl": as_jsonl(objects()).encode(each) for each in ENCODINGS},
}


@pytest.mark.parametrize("name", SAME)
def test_a_form_gives_the_same_records(cast, name):
    assert bring(cast, SAME[name], name).counts == {"accepted": 4}
    assert contents(cast) == EXPECTED


@pytest.mark.parametrize(
    "header", ["Client,Remark,Kind,Told by", "Kunde,Bemerkung,Art,Quelle", "Kunde,Bemerkung,,Quelle", ",Remark,Art,Von"]
)
@pytest.mark.parametrize("lookalike", ["observation,customer", "note,user", "text,client", "fact,staff"])
def test_a_row_whose_values_are_names_of_fields_is_not_the_header(cast, header, lookalike):
    content = f"Desk notes\n{header}\nK-1,Tall,other,staff\nK-2,Has a dog,{lookalike}\nK-3,Sings,other,staff\n"
    with pytest.raises(Problem, match=r"The columns are: .*(Remark|Bemerkung)"):
        bring(cast, content)
    customer, text = header.split(",")[:2]
    bring(cast, content, columns={customer or "column 1": "customer", text: "text"})
    assert [each.text for each in stored(cast)] == ["Tall", "Has a dog", "Sings"]


@pytest.mark.parametrize("title", ["Date:,2024-03-25,User:,Sam", "Notes,2024,North,Draft", "Notes,Desk,North,Draft\n"])
def test_a_title_as_wide_as_the_table_is_not_the_header(cast, title):
    assert bring(cast, f"{title}\ncustomer,text,Branch,Agent\nK-1,Tall,North,Sam\n").counts == {"accepted": 1}


@pytest.mark.parametrize(
    "error",
    ["#NV", " #N/A ", "#BEZUG!", "#N/D", "#¿NOMBRE?", "#Н/Д", "#ЗНАЧ!", "#CALC!", "#HIÁNYZIK", "Err:502", "#####"],
)
def test_a_spreadsheets_error_in_any_language_is_no_customer(cast, error):
    table = [["customer", "text"], [error, "Whose?"], ["#1042", "#VIP"], ["#AB", "Tall"]]
    assert "spreadsheet error" in bring(cast, as_csv(table)).causes.get(2, "")
    assert "spreadsheet error" in bring(cast, as_json([{"customer": error, "text": "Whose?"}]), "a.json").causes[1]
    assert [each.customer.external_id for each in stored(cast)] == ["#1042", "#AB"]


def test_a_workbooks_error_cell_is_refused_whatever_it_says(cast):
    def mark(workbook):
        workbook.active["A2"].data_type = workbook.active["C3"].data_type = "e"

    content = as_xlsx([["customer", "text", "Branch"], ["#Unheard of", "Whose?"], ["K-1", "Tall", "#N/A"]], mark)
    assert list(bring(cast, content, "a.xlsx", columns={"Branch": "metadata"}).causes) == [2, 3]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (417, '"C-"00000', "C-00417"),
        (417, r"\C\-00000;@", "C-00417"),
        (417, '[Blue]000\\-000"/A"_)', "000-417/A"),
        (1234567, "00-000", "1234-567"),
        (417, '"K"#####', "K417"),
        (417, '"K-"General', "K-417"),
        ("417", '"K-"@', "K-417"),
        (417, '"K;"#,##0', "K;417"),
        (5550417, "[<=9999999]###-####;(###) ###-####", "555-0417"),
        (2125550417, "[<=9999999]###-####;(###) ###-####", "(212) 555-0417"),
        (1417, "#,##0", "1417"),
        (417, '0.00 "€"', "417"),
        (417, "@", "417"),
    ],
)
def test_an_id_is_read_as_its_cell_shows_it(cast, value, number_format, shown):
    def formatted(workbook):
        workbook.active["A2"].number_format = number_format

    content = as_xlsx([["customer", "text"], [value, "Tall"]], formatted)
    bring(cast, content, "a.xlsx")
    assert stored(cast)[0].customer.external_id == shown
    with suppress(Problem):  # which an erasure takes to mean that the upload names the customer
        assert shown in "".join(texts_in(io.BytesIO(content), ""))


def two_tables(workbook):
    workbook.copy_worksheet(workbook.active).title = "Last year"


def dated(*dates):
    return as_csv([["customer", "text", "valid_from"], *(["K-1", f"On {each}", each] for each in dates)])


REFUSED_WHOLE = {
    "ambiguous.csv": (dated("04/05/2024", "06/07/2024"), "Day and month cannot be told apart.*row 2.*--date-order"),
    "two orders.csv": (dated("25/05/2024", "05/25/2024"), "two orders.*row 2.*row 3"),
    "short years.csv": (dated("24/05/23"), "Day and year cannot be told apart"),
    "no text.csv": ("customer,Bemerkung\nK-1,Gate\n", "No column holds the text.*“Bemerkung”.*--column"),
    "no customer.csv": ("text,category\nGate,fact\n", "No column holds the customer"),
    "no header.csv": ("K-1,Gate\nK-2,Dog\n", "No column holds the customer"),
    "twice.csv": ("customer,text,text\nK-1,a,b\n", "Two columns are named “text”"),
    "twice alike.csv": ("customer,text,Text\nK-1,a,b\n", "both stand for text"),
    "open quote.csv": (CLEAN + 'K-9,fact,"Never closed\nK-10,fact,Next\n', "Row 6 has a quotation mark"),
    "header only.csv": ("customer,text\n", "no records"),
    "empty.csv": ("", "no records|no text"),
    "late encoding.csv": (
        b"customer,text\n" + b"K-1," + b"a" * 1_100_000 + b"\nK-2,J\xe4ger\n",
        "not utf-8.*--encoding",
    ),
    "picture.csv": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "holds no text"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "old XLS"),
    "cut.xlsx": (as_xlsx([HEADER, *ROWS])[:900], "no XLSX workbook that can be read"),
    "two tables.xlsx": (as_xlsx([HEADER, *ROWS], two_tables), "Several sheets.*Last year.*--sheet"),
    "cut.json": (as_json(objects())[:-30], "stops being JSON after record 3"),
    "deep.json": ("[" * 5000, "nested more than"),
    "number.json": ("7", "no JSON array or object"),
}


@pytest.mark.parametrize("name", REFUSED_WHOLE)
def test_a_file_that_cannot_be_read_surely_stores_nothing_and_says_why(cast, name):
    content, message = REFUSED_WHOLE[name]
    with pytest.raises(Problem, match=message):
        bring(cast, content, name)
    assert stored(cast) == []


@pytest.mark.parametrize(("order", "month"), [("dmy", 5), ("mdy", 4)])
def test_the_order_of_dates_can_be_chosen(cast, order, month):
    bring(cast, dated("04/05/2024"), date_order=order)
    assert stored(cast)[0].valid_from.month == month


def test_a_late_row_settles_the_order_of_earlier_dates(cast):
    bring(cast, dated(*(f"04/05/{year}" for year in range(1901, 2020)), "05/25/2024"))
    assert stored(cast)[0].valid_from == datetime(1901, 4, 5, tzinfo=UTC)


def test_a_time_without_an_offset_is_in_the_workspaces_zone(cast):
    cast.workspace.time_zone = "Europe/Berlin"
    bring(cast, dated("2024-07-01", "2024-01-01 09:00", "Mon Jan 08 2024 09:00:00 GMT+0200", "1704067200"))
    times = [each.valid_from.isoformat()[:16] for each in stored(cast)]
    assert times == ["2024-06-30T22:00", "2024-01-01T08:00", "2024-01-08T07:00", "2024-01-01T00:00"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",observation,Nobody's,,", "customer: is empty"),
        ("NULL,observation,Nobody's,,", "customer: is empty"),
        ("1.23457E+15,observation,Rounded,,", "a spreadsheet rounded"),
        ("K-9,gossip,Unknown kind,,", "category: “gossip”"),
        ("K-9,observation,,,", "needs `text` or `value`"),
        ("K-9,observation,#REF!,,", "spreadsheet error"),
        ("K-9,observation,Backwards,2024-05-02,2024-05-01", "valid_until: must be later"),
        ("K-9,observation,No such day,2024-02-30,", "cannot be read as a date"),
        ("K-9,observation,No year,5 March,", "cannot be read as a date"),
        ("K-9,observation,Which zone,5 March 2024 10:00 CST,", "cannot be read as a date"),
        ("K-9,observation,Serial,45376,", "spreadsheet's number for a day"),
        ("K-9,observation,One, two, three,2024-05-02,", "more cells than the header"),
        ("K-9,observation,A \x00 inside,,", "NUL"),
        ("K-9,instruction,For ever,,", "an instruction is temporary"),
    ],
)
def test_a_bad_row_is_refused_alone_with_its_number_and_cause(cast, row, cause):
    result = bring(cast, f"Notes\n\n{CLEAN}{row}\n", encoding="utf-8")
    assert list(result.causes) == [8]
    assert cause in result.causes[8]
    assert contents(cast) == EXPECTED


def test_a_bad_line_of_json_lines_is_refused_alone(cast):
    result = bring(cast, as_jsonl(objects()) + '{"customer": \n[1]\n{"text": "Whose?"}\n', "notes.jsonl")
    assert [(row, cause[:20]) for row, cause in result.causes.items()] == [
        (5, "The line is not JSON"),
        (6, "A record must be a J"),
        (7, "customer: the row na"),
    ]
    assert contents(cast) == EXPECTED


def test_a_sheet_can_be_chosen(cast):
    bring(cast, as_xlsx([HEADER, *ROWS], two_tables), "two.xlsx", sheet="Last year")
    assert contents(cast) == EXPECTED


def test_columns_can_be_matched_kept_and_left_out(cast):
    content = "Kunde;Bemerkung;Filiale;Intern\nK-1;Tor klemmt;Nord;geheim\n"
    bring(cast, content, columns={"kunde": "customer", "Bemerkung": "text", "Filiale": "metadata"}, purpose="delivery")
    (record,) = stored(cast)
    assert (record.customer.external_id, record.text, record.purpose) == ("K-1", "Tor klemmt", "delivery")
    assert record.metadata == {"Filiale": "Nord"}


@pytest.mark.parametrize(
    ("cell", "value"), [("3", 3), ("TRUE", True), ('"{""a"": 1}"', {"a": 1}), ("1.10", "1.10"), ("007", "007")]
)
def test_a_cells_value_is_json_only_where_nothing_is_lost(cast, cell, value):
    bring(cast, f"customer,key,value\nK-1,size,{cell}\n")
    assert repr(stored(cast)[0].value) == repr(value)


def test_a_file_past_the_limit_is_refused_unread(cast, settings):
    settings.MAX_IMPORT_BYTES = 100
    with pytest.raises(TooLarge, match="MEMORY_ADMIN_MAX_IMPORT_BYTES"):
        bring(cast, b"\x00" * 101)


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unpacked(cast, settings, monkeypatch):
    settings.MAX_IMPORT_BYTES = 1_000_000
    file = io.BytesIO(as_xlsx([HEADER, *ROWS]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 2_000_000)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("It was unpacked."))
    with pytest.raises(TooLarge, match="unpacks to"):
        bring(cast, file.getvalue(), "large.xlsx")


@pytest.mark.parametrize(
    ("name", "start"), [("a.csv", "customer,text\nK-1,"), ("a.jsonl", '{"text": "'), ("a.json", '[{"text": "')]
)
def test_an_endless_row_is_refused(cast, settings, name, start):
    settings.MAX_REQUEST_BYTES = 10_000
    with pytest.raises(TooLarge, match="for one row"):
        bring(cast, start + "a" * 500_000, name)


@settings(max_examples=80)
@given(
    name=st.sampled_from(["clean.csv", "from a spreadsheet.csv", "clean.xlsx", "wrapped.json", "clean.jsonl"]),
    cuts=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.binary(max_size=4)), min_size=1, max_size=3),
)
def test_damage_gives_a_message_and_never_a_crash(cast, name, cuts):
    data = bytearray(SAME[name].encode() if isinstance(SAME[name], str) else SAME[name])
    for where, length, inserted in cuts:
        data[int(where * len(data)) : int(where * len(data)) + length] = inserted
    with transaction.atomic(), suppress(Problem):
        result = bring(cast, bytes(data), name, dry_run=True)
        assert len(result.refusals) == result.counts["refused"]


@pytest.mark.parametrize("customer", ["K\u00a0417", "12\u202f345", "K-6\u200b", "\u202aK-7\u202c"])
def test_an_id_that_only_looks_like_another_makes_no_customer(cast, customer):
    result = bring(cast, f"customer,text\n\u00a0K-1\u00a0,Tall\n{customer},Sings\n")
    assert [each.customer.external_id for each in stored(cast)] == ["K-1"]
    assert "U+" in result.causes[3]
