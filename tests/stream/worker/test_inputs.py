from stream.worker.inputs import files_under


def test_a_folder_gives_its_articles_and_not_their_notes_or_frames(tmp_path):
    (tmp_path / "a_files").mkdir()
    for name in ("a.html", "a_files/frame.html", "b.PDF", "c.txt", ".d.html", "e.png"):
        (tmp_path / name).touch()
    assert [file.name for file in files_under(tmp_path)] == ["a.html", "b.PDF", "c.txt"]
    (tmp_path / "rows.csv.gz").touch()
    assert [file.name for file in files_under(tmp_path)] == ["a.html", "b.PDF", "rows.csv.gz"]
