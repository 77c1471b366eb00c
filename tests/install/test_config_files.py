import json
import os
import random
import tomllib

import pytest

from support.installing import left_alone, put, run_json, tree
from suspect_commits.folders import records_path
from suspect_commits.install import json_config

ENTRY = {"command": "suspect", "args": ["mcp"]}
GEMINI, CODEX = ".gemini/settings.json", ".codex/config.toml"
COMMENTED = """\
// my settings
{
\t"url": "http://x/*y*/", /* not "mcpServers": {} */
\t"mcpServers": {
\t\t"docs": {"command": "d,}", "args": ["\\"",],}, // keep me
\t\t// "old": {}
\t},
}
"""
TOML = """\
# my settings
model = "o9"  # the best

[mcp_servers.docs]
command = "docs"

# about the project
[projects."/x"]
trust_level = "trusted"
"""
JSON_FILES = {
    "empty": "",
    "blank": " \n",
    "only a comment": "// soon",
    "braces": "{}",
    "one line": '{"a":1,"mcpServers":{"docs":{}}}',
    "no servers yet": '{\n    "theme": "é\\u00e9" // dark\n}\n',
    "no server": '{\n  "mcpServers": {}\n}\n',
    "a comment for a server": '{\n  "mcpServers": { // none\n  }\n}\n',
    "the key twice": '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}',
    "the key deeper down": '{"projects": {"/x": {"mcpServers": {"suspect": {}}}}}',
    "comments, tabs and trailing commas": COMMENTED,
    "saved on Windows": "\ufeff" + COMMENTED.replace("\n", "\r\n"),
}
TOML_FILES = {
    "empty": "",
    "comments": TOML,
    "no last newline": 'model = "o9"',
    "an inline table": 'mcp_servers = { docs = { command = "docs" } }  # short\n',
    "dotted keys": 'mcp_servers.docs.command = "docs"\n',
    "a bare table": '[mcp_servers]\ndocs = { command = "docs" }\n',
    "saved on Windows": "\ufeff" + TOML.replace("\n", "\r\n"),
}


def text_of(path):
    return path.read_bytes().decode()


def is_subsequence(short, long):
    rest = iter(long)
    return all(char in rest for char in short)


def install(world, name):
    return run_json("install", world, "--agent", "opencode" if "opencode" in name else name[1:].partition("/")[0])


@pytest.mark.parametrize(
    ("name", "text"),
    [pytest.param(GEMINI, text, id=f"json: {kind}") for kind, text in JSON_FILES.items()]
    + [pytest.param(CODEX, text, id=f"toml: {kind}") for kind, text in TOML_FILES.items()],
)
def test_a_file_only_gains_the_entry_and_gets_its_bytes_back(world, name, text):
    config = put(world.repo / name, text, 0o640)
    assert not left_alone(install(world, name))
    after = text_of(config)
    if name == CODEX:
        assert tomllib.loads(after.removeprefix("\ufeff"))["mcp_servers"]["suspect"].items() >= ENTRY.items()
    else:
        assert json_config.parse(after)["mcpServers"]["suspect"] == ENTRY
    assert is_subsequence(text, after)
    assert after.count("\r") == (after.count("\n") if "\r" in text else 0)
    world.suspect("uninstall")
    assert (text_of(config), config.stat().st_mode & 0o777) == (text, 0o640)


def test_the_entry_takes_the_style_of_the_file(world):
    config = put(world.repo / GEMINI, COMMENTED)
    install(world, GEMINI)
    entry = '\t\t"suspect": {\n\t\t\t"command": "suspect",\n\t\t\t"args": [\n\t\t\t\t"mcp"\n\t\t\t]\n\t\t},\n'
    assert text_of(config) == COMMENTED.replace("\t},\n}", entry + "\t},\n}")


@pytest.mark.parametrize("kind", ["no servers yet", "comments, tabs and trailing commas", "saved on Windows"])
def test_later_edits_to_json_are_kept(world, kind):
    config = put(world.repo / GEMINI, JSON_FILES[kind])
    install(world, GEMINI)
    put(config, text_of(config).replace("{", '{"later": true,', 1))
    world.suspect("uninstall")
    assert text_of(config) == JSON_FILES[kind].replace("{", '{"later": true,', 1)


@pytest.mark.parametrize("kind", ["comments", "saved on Windows", "an inline table"])
def test_later_edits_to_toml_are_kept(world, kind):
    config, later = put(world.repo / CODEX, TOML_FILES[kind]), "\n# added later\n[tui]\nbell = true\n"
    install(world, CODEX)
    put(config, text_of(config) + later)
    assert not left_alone(run_json("uninstall", world))
    assert text_of(config).replace(" ", "") == (TOML_FILES[kind] + later).replace(" ", "")


def test_an_agent_rewrote_its_file_and_added_to_the_entry(world):
    install(world, CODEX), install(world, GEMINI)
    put(world.repo / GEMINI, json.dumps({"mcpServers": {"suspect": ENTRY | {"env": {}}, "new": {}}}))
    put(
        world.repo / CODEX, text_of(world.repo / CODEX) + '\n[mcp_servers.suspect.tools.a]\napproval_mode = "approve"\n'
    )
    assert {file["action"] for file in install(world, CODEX)["files"]} == {"unchanged"}
    world.suspect("uninstall")
    assert json.loads(text_of(world.repo / GEMINI)) == {"mcpServers": {"new": {}}}
    assert not (world.repo / ".codex").exists()


def test_an_entry_that_the_user_changed_is_theirs(world):
    install(world, GEMINI)
    config = world.repo / GEMINI
    edited = text_of(put(config, text_of(config).replace('"mcp"', '"mcp", "--scout"')))
    for result in (install(world, GEMINI), run_json("uninstall", world)):
        assert "edited after the install" in left_alone(result)[0]["reason"]
    assert text_of(config) == edited


@pytest.mark.parametrize(
    ("name", "text", "key_path"),
    [
        ("opencode.json", '{"mcp": {"docs": {"type": "local"}}}', ["mcp"]),
        ("opencode.json", '{"mcp": {"servers": {"type": "local"}}}', ["mcp"]),
        ("opencode.jsonc", '{"mcp": {"servers": {"docs": {"type": "local"},}}} // v2', ["mcp", "servers"]),
        (".opencode/opencode.json", '{"mcp": {"servers": {}}}', ["mcp", "servers"]),
    ],
)
def test_opencode_keeps_its_file_and_its_layout(world, name, text, key_path):
    config = put(world.repo / name, text)
    install(world, name)
    found = json_config.parse(text_of(config))
    for key in key_path:
        found = found[key]
    assert found["suspect"] == {"type": "local", "command": ["suspect", "mcp"]}
    world.suspect("uninstall")
    assert text_of(config) == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (GEMINI, '{\n  // a comment\n  "a": 1\n  "b": 2\n}', "line 4"),
        (GEMINI, "{}".encode("utf-16"), "cannot be parsed"),
        (GEMINI, "[" * 100_000, "cannot be parsed"),
        (GEMINI, "[]", "does not hold an object"),
        (GEMINI, '{"mcpServers": null}', "not a table of servers"),
        (GEMINI, '{"mcpServers": {"suspect": {"command": "mri"}}}', "different `suspect` server"),
        (CODEX, "model = o9\n", "line 1"),
        (CODEX, '[mcp_servers.suspect]\nurl = "http://localhost:8787/mcp"\n', "different `suspect` server"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_take_the_entry_is_left_with_the_lines_to_add(world, name, content, cause):
    config = put(world.repo / name, content)
    before = config.read_bytes()
    [file] = left_alone(install(world, name))
    assert cause in file["reason"]
    [servers] = (tomllib if name == CODEX else json).loads(file["lines"]).values()
    assert servers["suspect"].items() >= ENTRY.items()
    assert file["lines"] in world.suspect("install", "--agent", "codex", "--agent", "gemini").out
    assert (world.repo / ".git/hooks/pre-push").exists()
    world.suspect("uninstall")
    assert config.read_bytes() == before


def test_a_symlinked_dotfile_stays_a_link_and_its_secrets_are_not_copied(world, home):
    text = b'{"token": "hunter2-hunter2"} // caf\xe9\n'
    real = put(home / "dotfiles/claude.json", text, 0o600)
    (home / ".claude.json").symlink_to("dotfiles/claude.json")
    before = tree(home)
    run_json("install", world, "--user", "--agent", "claude")
    assert (home / ".claude.json").is_symlink() and b'"suspect"' in real.read_bytes()
    with open(records_path(), "rb") as records:
        assert b"hunter2" not in records.read()
    run_json("uninstall", world, "--user")
    assert tree(home) == before


def test_a_read_only_file_a_folder_and_a_link_to_nothing(world, home):
    put(world.repo / GEMINI, "{}", 0o444)
    (world.repo / "opencode.json").mkdir()
    (world.repo / ".mcp.json").symlink_to(home / "absent")
    result = run_json("install", world, "--agent", "gemini", "--agent", "opencode", "--agent", "claude")
    assert [file["reason"] for file in left_alone(result)] == [
        "it is read-only",
        "it is not a regular file",
        "it is a link to a file that does not exist",
    ]
    assert text_of(world.repo / GEMINI) == "{}" and not (home / "absent").exists()


def test_a_full_disk_leaves_each_file_whole(world, monkeypatch):
    def no_space(descriptor):
        raise OSError(28, "No space left on device")

    put(world.repo / GEMINI, COMMENTED)
    put(world.repo / ".git/hooks/pre-push", "#!/usr/bin/perl\n", 0o755)
    before = tree(world.repo)
    monkeypatch.setattr(os, "fsync", no_space)
    assert all("No space left" in file["reason"] for file in install(world, GEMINI)["files"])
    assert tree(world.repo) == before


def test_random_json_gains_and_loses_one_member():
    chance = random.Random(6)

    def gap():
        return chance.choice(["", " ", "\n", "\r\n\t", ' /* ,"} */ ', " // {,\n"])

    def written(value):
        if not isinstance(value, dict):
            return json.dumps(value)
        members = [f"{gap()}{json.dumps(key)}{gap()}:{gap()}{written(item)}{gap()}" for key, item in value.items()]
        return "{" + ",".join(members) + (chance.choice(["", ","]) if members else "") + gap() + "}"

    for _ in range(300):
        servers = {name: chance.choice([{}, "//", [1], '\\",}']) for name in chance.sample("abc", chance.randint(0, 3))}
        text = gap() + written({"x": 1, "s": servers}) + gap()
        added = json_config.add(text, ["s", "suspect"], ENTRY)
        assert json_config.parse(added) == {"x": 1, "s": servers | {"suspect": ENTRY}}
        assert is_subsequence(text, added)
        for name in [*servers, "suspect"]:
            rest = {key: value for key, value in (servers | {"suspect": ENTRY}).items() if key != name}
            assert json_config.parse(json_config.remove(added, ["s", name])) == {"x": 1, "s": rest}
