import os

from clients import PipeClient, write_files
from ontology.service.logs import Log
from ontology.service.settings import Settings


def test_the_log_rotates_and_two_servers_share_it(tmp_path):
    logs = [Log(Settings(log_dir=str(tmp_path), log_max_bytes=500, log_backup_count=2)) for _ in range(2)]
    for number in range(100):
        logs[number % 2].info(f"line {number}")
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "fingerpost.log",
        "fingerpost.log.1",
        "fingerpost.log.2",
    ]
    assert all(path.stat().st_size <= 500 for path in tmp_path.iterdir())
    assert "line 99" in "".join(path.read_text() for path in tmp_path.iterdir())


def test_no_line_is_lost_where_an_open_log_cannot_be_renamed(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError(13, "in use, as on Windows")

    monkeypatch.setattr(os, "replace", refuse)
    log = Log(Settings(log_dir=str(tmp_path), log_max_bytes=100))
    for _ in range(20):
        log.info("forged\nline")
    assert len((tmp_path / "fingerpost.log").read_text().splitlines()) == 20


def test_arguments_are_logged_unless_that_is_off(tmp_path):
    for switch, query in (("true", "walrus"), ("false", "heron")):
        with PipeClient(env={"KNOWLEDGE_LOG_DIR": str(tmp_path), "KNOWLEDGE_LOG_ARGS": switch}) as client:
            client.search(query)
    text = (tmp_path / "fingerpost.log").read_text()
    assert ("walrus" in text, "heron" in text, text.count("discover_concepts")) == (True, False, 2)


def test_an_unwritable_log_folder_does_not_stop_the_server(tmp_path):
    with PipeClient(
        env={"KNOWLEDGE_LOG_DIR": str(write_files(tmp_path, {"file": ""}) / "file" / "logs")}
    ) as client:
        assert client.ids("voucher")
    assert client.stderr().count("no log is kept") == 1
