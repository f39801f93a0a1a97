import os

import pytest

from clients import write_files
from ontology.errors import UsageError
from ontology.service import settings
from ontology.service.settings import Settings, load_settings


def load(dotenv="", flags=None, **environment):
    write_files(".", {".env": dotenv})
    return load_settings(flags or {}, environment)


def test_every_setting_has_a_variable():
    assert list(settings.VARIABLES) == list(Settings._fields)


def test_flags_beat_the_environment_which_beats_the_file():
    dotenv = "KNOWLEDGE_ACTOR=file\nKNOWLEDGE_TOP_K=7\nCONCEPTROUTER_RRF_K=9\nOTHER=1"
    found, warnings = load(dotenv, {"actor": "flag"}, KNOWLEDGE_ACTOR="env", CONCEPTROUTER_TOP_K="8")
    assert (found.actor, found.top_k, found.rrf_k, warnings) == ("flag", 8, 9, [])
    assert not {"OTHER", "CONCEPTROUTER_RRF_K"} & set(os.environ)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOP_K", "51"),
        ("RRF_K", "nan"),
        ("FUZZY_EXPAND", "maybe"),
        ("LOG_LEVEL", "loud"),
        ("BASE_URL", "ftp://x"),
    ],
)
def test_a_bad_value_names_its_variable(name, value):
    with pytest.raises(UsageError, match=f"^CONCEPTROUTER_{name} must be"):
        load(**{f"CONCEPTROUTER_{name}": value})


@pytest.mark.parametrize(
    "text",
    [
        "KNOWLEDGE_ACTOR=a é",
        'export KNOWLEDGE_ACTOR = "a é"  # who\r\n',
        "\ufeffknowledge_actor='a é'\r",
        'OTHER="x\nKNOWLEDGE_TOP_K=bad\n"\nKNOWLEDGE_ACTOR=a é # who',
        "KNOWLEDGE_ACTOR=a é".encode("utf-16"),
        "KNOWLEDGE_ACTOR=a é".encode("cp1252"),
    ],
)
def test_a_dotenv_is_read_however_it_was_saved(text):
    assert load(text)[0].actor == "a é"


@pytest.mark.parametrize(
    ("line", "environment"),
    [
        ("KNOWLEDGE_AUTH_PLUGIN=evil:run", {}),
        ("KNOWLEDGE_FOLLOW_LINKS=true", {}),
        ("KNOWLEDGE_LOG_DIR=../elsewhere", {}),
        ("ONTOLOGY_OVERLAYS=/elsewhere", {}),
        ("KNOWLEDGE_API=http://example.com", {"KNOWLEDGE_BUNDLE_SOURCE": "docs"}),
        ("KNOWLEDGE_BUNDLE_SOURCE=theirs", {"KNOWLEDGE_BUNDLE_SOURCE": "docs"}),
        ("KNOWLEDGE_API=http://example.com", {"KNOWLEDGE_TOKEN": "secret"}),
        ("KNOWLEDGE_BASE_URL=http://example.com", {"CONCEPTROUTER_BEARER_TOKEN": "secret"}),
    ],
)
def test_a_strangers_dotenv_cannot_do_harm(line, environment):
    found, warnings = load(line, **environment)
    assert found == load(**environment)[0]
    assert line.partition("=")[0] in warnings[0]


def test_a_named_file_is_trusted_and_must_exist():
    assert load("KNOWLEDGE_FOLLOW_LINKS=true", KNOWLEDGE_ENV_FILE=".env")[0].follow_links
    with pytest.raises(UsageError, match="KNOWLEDGE_ENV_FILE"):
        load(KNOWLEDGE_ENV_FILE="missing")


@pytest.mark.parametrize(
    ("platform", "end"), [("win32", "/local"), ("darwin", "/Library/Caches"), ("linux", "/xdg")]
)
def test_the_cache_is_where_the_platform_keeps_them(platform, end):
    found = settings._user_cache({"LOCALAPPDATA": "/local", "XDG_CACHE_HOME": "/xdg"}, platform)
    assert found.replace(os.sep, "/").endswith(end + "/fingerpost")


def test_a_strangers_dotenv_cannot_write_through_a_link_inside_its_folder(tmp_path):
    os.mkdir("cache")
    assert load("KNOWLEDGE_CACHE_DIR=cache")[0].cache_dir == os.path.abspath("cache")
    os.symlink(tmp_path, "cache/indexes")
    assert "write outside" in load("KNOWLEDGE_CACHE_DIR=cache")[1][0]


def test_a_misspelt_setting_in_the_file_is_named():
    assert "KNOWLEDGE_TOPK" in load("KNOWLEDGE_TOPK=1")[1][0]
