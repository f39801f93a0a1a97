"""The whole flow over real pipes: convert a live service's spec, search, and call."""

import json
import urllib.request
from pathlib import Path

import pytest

import kennel
from clients import ROOT, PipeClient, cli, write_files

# A question, and arguments that the service should answer with.
KENNEL_CALLS = [
    ("list the vaccinated dogs", {"ids": [1, 2], "vaccinated": True, "size": "large"}),
    ("register a dog", {"name": "Rex", "chip": None, "puppies": [{"name": "Bo", "chip": "7"}]}),
    ("find a dog by its name", {"name": "Señor Rex?#%"}),
    ("renumber a dog", {"dog_id": 1, "body_dog_id": 2}),
    ("replace a dog's tricks", {"dog_id": 1, "body": ["sit", "stay"]}),
    ("record the weight", {"dog_id": 1, "body": 12.5}),
    (
        "upload a photo",
        {"dog_id": 1, "caption": "é", "photos": [{"filename": "a.txt", "content": "é\r\n"}] * 2},
    ),
    ("check out", {"dog_id": 1, "email": "ann@example.com"}),
    ("check out", {"dog_id": 1}),
    ("book a stay", {"nights": 3, "extras": ["walk & wash", "treats"]}),
    ("pay the bill", {"kind": "cash", "cents": 500}),
    ("show my preferences", {"x-branch": 4, "theme": "dark"}),
]
SLOW = {"api/slow.md": "---\ntype: API Endpoint\ntitle: Slow report\nmethod: GET\npath: /slow\n---\n"}


def execute(client, concept_id, **arguments):
    result = client.call("execute_concept", concept_id=concept_id, arguments=arguments)
    answer = json.loads(result["content"][0]["text"])
    assert bool(result.get("isError")) == (answer["status"] >= 400)
    return answer


def test_fastapi_accepts_every_operation_of_its_own_spec_found_by_search(tmp_path):
    with kennel.running() as url:
        with urllib.request.build_opener().open(url + "/openapi.json") as published:
            (tmp_path / "spec.json").write_bytes(published.read())
        report = cli("openapi", tmp_path / "spec.json", tmp_path / "api").stdout
        assert "11 operations" in report and "KNOWLEDGE_AUTH_MODE=bearer" in report
        assert cli("lint", "--strict", "--bundle", tmp_path / "api").returncode == 0
        env = {
            "KNOWLEDGE_BASE_URL": url,
            "KNOWLEDGE_AUTH_MODE": "bearer",
            "KNOWLEDGE_BEARER_TOKEN": kennel.TOKEN,
        }
        called = set()
        with PipeClient("--bundle", tmp_path / "api", env=env) as client:
            for question, arguments in KENNEL_CALLS:
                hit = client.search(question)["results"][0]
                assert hit["executable"] and set(arguments) <= {param["name"] for param in hit["params"]}
                answer = execute(client, hit["id"], **arguments)
                assert answer["status"] in (200, 201) and answer["content"] == arguments
                called.add(hit["id"])
            assert execute(client, "dogs/list-dogs", ids=[1], vaccinated=True, size="huge")["status"] == 422
        assert len(called) == 11


def test_a_slow_call_holds_up_nothing_and_can_be_cancelled(api, tmp_path):
    api.routes["/slow"] = lambda each: each.hang()
    with PipeClient("--bundle", write_files(tmp_path, SLOW), env={"KNOWLEDGE_BASE_URL": api.url}) as client:
        assert not client.tools()["execute_concept"]["annotations"].get("readOnlyHint")
        slow = client.send("tools/call", name="execute_concept", arguments={"concept_id": "api/slow"})
        assert api.reached.wait(10)
        assert client.ids("slow report") == ["api/slow"]
        assert not api.dropped.is_set()
        client.notify("notifications/cancelled", requestId=slow)
        assert api.dropped.wait(5)
    assert slow not in [message.get("id") for message in client.others]


def test_no_secret_reaches_the_log_or_stderr(api, tmp_path):
    api.routes["/slow"] = lambda each: each.reply({"rejected": each.headers["X-API-Key"]}, 401)
    env = {
        "KNOWLEDGE_BASE_URL": api.url + "?key=url-secret",
        "KNOWLEDGE_AUTH_MODE": "api_key",
        "KNOWLEDGE_API_KEY": "header-secret",
        "KNOWLEDGE_LOG_DIR": str(tmp_path / "logs"),
        "KNOWLEDGE_LOG_LEVEL": "DEBUG",
        "KNOWLEDGE_LOG_CONSOLE": "true",
    }
    with PipeClient("--bundle", write_files(tmp_path / "bundle", SLOW), env=env) as client:
        answer = execute(client, "api/slow", password="argument-secret")
    log = "".join(path.read_text("utf-8") for path in (tmp_path / "logs").iterdir())
    assert answer["status"] == 401 and "execute_concept" in log
    assert "-secret" not in log + client.stderr() + json.dumps(answer)


def test_a_plugin_that_prints_does_not_break_the_protocol(api, tmp_path):
    write_files(
        tmp_path, {"chatty.py": "def headers():\n    print('hello', flush=True)\n    return {}\n", **SLOW}
    )
    env = {
        "KNOWLEDGE_AUTH_MODE": "plugin",
        "KNOWLEDGE_AUTH_PLUGIN": "chatty:headers",
        "PYTHONPATH": str(tmp_path),
    }
    with PipeClient("--bundle", tmp_path, env={**env, "KNOWLEDGE_BASE_URL": api.url}) as client:
        assert execute(client, "api/slow")["status"] == 200


def test_a_long_result_in_any_script_stays_within_the_budget(api, tmp_path):
    api.routes["/slow"] = lambda each: each.reply([{"name": "犬"}] * 9000)
    with PipeClient("--bundle", write_files(tmp_path, SLOW), env={"KNOWLEDGE_BASE_URL": api.url}) as client:
        text = client.text("execute_concept", concept_id="api/slow")
    assert json.loads(text)["truncated"] and len(text.encode()) < 32_000


@pytest.mark.parametrize(
    ("concept_id", "cause"),
    [("api/track-parcel", "KNOWLEDGE_BASE_URL"), ("delivery/courier-sla", "not callable")],
)
def test_the_default_sample_explains_why_it_cannot_call(concept_id, cause):
    with PipeClient() as client:
        answer = execute(client, concept_id, tracking_number="PW1")
    assert answer["status"] == 400 and cause in answer["content"]


def test_the_walk_through_in_the_docs_is_what_happens():
    docs = Path(ROOT, "docs", "calling.md").read_text("utf-8")
    assert cli("openapi", Path(ROOT, "ontology", "samples", "petstore.yaml"), "petstore").stdout in docs
    shown = json.loads(docs.split("```json")[1].split("```")[0])
    with PipeClient("--bundle", "petstore") as client:
        hit = client.search("give a customer their money back")["results"][0]
    assert {key: hit[key] for key in shown} == shown
