"""An erasure deletes the imports that name the person, and no others."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection

from records.importing.jobs import check_import, run_job, upload_file
from records.importing.readers.options import Options
from records.importing.uploads import clear_old_files
from records.models import ImportJob
from tests.erasing import describe
from tests.retention.erasure.odile import ADDRESS, erase_ticking_all, meet

FILLER = "".join(f"C-{number},{'Likes a big box of tea. ' * 900}\n" for number in range(100))


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    default = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path}}
    settings.STORAGES = settings.STORAGES | {"default": default}


def upload(cast, rows, name="notes.csv"):
    return upload_file(ContentFile(f"customer,text\n{rows}".encode(), name), actor=cast.operator)


def is_kept(job):
    job.refresh_from_db()
    assert job.has_upload == default_storage.exists(job.upload_name)
    return job.has_upload


def test_a_file_or_its_name_with_her_name_goes(cast):
    meet(cast)
    jobs = [
        *(upload(cast, f"C-2,{each}\n") for each in ("Met Odile Brandvik", "Письмо Марины Зотовой для нашего отдела")),
        *(upload(cast, "C-2,Tea\n", name) for name in ("odile_brandvik.csv", "Brandvik, Odile 2024.csv")),
    ]
    other = upload(cast, "C-2,Met Erik Brandvik and Mr Brandvik\n")
    erase_ticking_all(cast)
    assert [(is_kept(each), each.file_name) for each in jobs] == [(False, "")] * 4
    assert is_kept(other)


@pytest.mark.parametrize("word", ["BIG", "7"])
def test_an_id_that_is_an_ordinary_word_counts_in_a_cell_and_not_in_prose(cast, word):
    cast.write(word)
    theirs, other = upload(cast, f"{word},Tea\n"), upload(cast, "C-2,Wants 7 big boxes\n")
    erase_ticking_all(cast, word)
    assert (is_kept(theirs), is_kept(other)) == (False, True)


def test_another_form_of_an_id_costs_no_file_since_nobody_ticks_one(cast):
    cast.write("K-55120")
    theirs, other = upload(cast, "C-2,Met K-55120\n"), upload(cast, "K55120,Tea\n")
    erase_ticking_all(cast, "K-55120")
    assert (is_kept(theirs), is_kept(other)) == (False, True)


def test_a_large_upload_is_read_outside_the_lock_and_goes_only_if_it_names_her(cast, monkeypatch):
    meet(cast)
    other, hers = upload(cast, FILLER), upload(cast, f"{FILLER}C-2,Write to {ADDRESS}\n")
    assert other.file_size > 2_000_000
    check_import(other.id, Options(), actor=cast.operator)
    depths, outside, open_file = [], len(connection.atomic_blocks), FileSystemStorage.open

    def watched(storage, name, *args):
        if name in (other.upload_name, hers.upload_name):
            depths.append(len(connection.atomic_blocks))
        return open_file(storage, name, *args)

    monkeypatch.setattr(FileSystemStorage, "open", watched)
    assert erase_ticking_all(cast).counts["import_files"] == 1
    assert (is_kept(other), is_kept(hers)) == (True, False)
    assert depths == [outside, outside]
    run_job(other.id, lambda *_: 0)
    other.refresh_from_db()
    assert (other.state, other.rows_total) == (ImportJob.State.CHECKED, 100)


@pytest.mark.parametrize("by_sweep", [True, False])
def test_an_upload_whose_job_a_restore_removed_is_deleted(cast, outsider, by_sweep):
    meet(cast)
    lost, others = upload(cast, f"C-2,{ADDRESS}\n"), [upload(each, "C-2,Tea\n") for each in (cast, outsider)]
    ImportJob.objects.filter(id=lost.id).delete()
    assert default_storage.exists(lost.upload_name)
    clear_old_files(cast.workspace) if by_sweep else erase_ticking_all(cast)
    assert not default_storage.exists(lost.upload_name)
    assert all(map(is_kept, others))


def test_a_namesakes_own_row_does_not_name_her(cast):
    meet(cast)
    describe(cast, "C-9", name="Odile Brandvik", emails=["ob@other.example"], phones=[])
    row = "C-9,Odile Brandvik likes tea\n"
    namesakes = upload(cast, f"C-2,Tea\n{row}")
    hers = [upload(cast, each) for each in (f"{row}C-2,Met Odile Brandvik\n", f"C-9,Wrote to {ADDRESS}\n")]
    one_line = b'[{"customer": "C-9", "text": "Tea"}, {"customer": "C-2", "text": "Met Odile Brandvik"}]'
    hers.append(upload_file(ContentFile(one_line, "notes.json"), actor=cast.operator))
    erase_ticking_all(cast)
    assert [is_kept(each) for each in (namesakes, *hers)] == [True, False, False, False]
