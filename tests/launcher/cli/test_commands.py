import json
from pathlib import Path

import pytest

from recall.adapters import _registry
from tests.user import ROOT, git, tree, write


def vault_here(user):
    return user.recall("status", "--json").data["vault"]


def test_config_keeps_comments_and_line_endings(user):
    path = write(Path(user.storage.config_file), "\ufeff# mine\r\n[push]\r\nmax_pages = 2 # why\r\n")
    user.recall("config", "set", "push.max_pages", "5")
    assert path.read_bytes() == b"# mine\r\n[push]\r\nmax_pages = 5 # why\r\n"
    assert user.recall("config", "get", "push.max_pages").out == "5\n"
    user.recall("config", "unset", "push.max_pages")
    assert user.recall("config", "--json").data["settings"]["push.max_pages"] == 3


def test_environment_beats_project_beats_user(user, monkeypatch):
    user.recall("config", "set", "push.enabled", "true")
    user.recall("config", "set", "push.enabled", "off", "--project")
    assert user.recall("config", "get", "push.enabled").out == "false\n"
    monkeypatch.setenv("RECALL_INJECT", "1")
    assert user.recall("config", "get", "push.enabled").out == "true\n"
    monkeypatch.delenv("RECALL_INJECT")
    monkeypatch.chdir(user.home)
    assert user.recall("config", "get", "push.enabled").out == "true\n"


@pytest.mark.parametrize(
    ("key", "value", "code"), [("push.max_pages", "-1", 2), ("push.max_pages", "x", 2), ("a", "1", 3)]
)
def test_a_wrong_setting_is_refused(user, key, value, code):
    assert "push.max_pages" in user.recall("config", "set", key, value, code=code).err
    assert not Path(user.storage.config_file).exists()


@pytest.mark.parametrize("command", [["config", "set", "log.text", "false"], ["init"], ["status"]])
def test_a_config_that_does_not_parse_is_named_and_left_untouched(user, command):
    path = write(Path(user.storage.config_file), "[push\n")
    assert str(path) in user.recall(*command, code=2).err
    assert path.read_text() == "[push\n" and "config.toml cannot be read" in user.recall("doctor", code=5).out


def test_init_binds_a_project_with_its_subfolders_and_worktrees(user, monkeypatch):
    git(user.project, "commit", "--allow-empty", "-m", "Start")
    git(user.project, "worktree", "add", str(user.home / "feature"))
    (user.project / "src").mkdir()
    made = user.recall("init", "--json").data
    assert made["created"] and git(user.project, "status", "--porcelain") == b""
    for folder, vault in ((user.project / "src", made["vault"]), (user.home / "feature", made["vault"])):
        monkeypatch.chdir(folder)
        assert vault_here(user) == vault
    assert user.recall("init", "--json").data == made | {"created": False}
    monkeypatch.setenv("RECALL_VAULT", "/named")
    assert vault_here(user) == "/named"
    monkeypatch.delenv("RECALL_VAULT")
    user.recall("init", "--unbind")
    assert vault_here(user) == str(user.vault)


def test_recall_home_holds_everything(user):
    before = tree(user.home)
    for command in (["config", "set", "log.text", "false"], ["search", "x"]):
        user.process(*command, RECALL_HOME=str(user.home / "own"))
    assert {Path(path).parts[0] for path in set(tree(user.home)) - set(before)} == {"own"}
    assert (user.home / "own").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("command", "status", "code"),
    [
        (["show", "nothing"], 3, "not_found"),
        (["search"], 2, "invalid_input"),
        (["nonsense"], 2, "invalid_input"),
        (["list", "--vault", "/nowhere"], 3, "not_found"),
        (["init", "/dev/null/vault"], 4, "storage_failed"),
    ],
)
def test_errors_are_json_on_stderr(user, command, status, code):
    done = user.recall(*command, "--json", code=status)
    error = json.loads(done.err)
    assert (done.out, error["version"], error["kind"], error["error"]["code"]) == ("", 1, "error", code)


def test_demo_shows_each_scene_and_touches_nothing(user):
    before = tree(user.home)
    push, silence, near, guard = user.recall("demo", "--json").data["scenes"]
    assert "force-push" in push["human"] and "--force-with-lease" in push["model"]
    assert (silence["model"], silence["near"], near["model"]) == ("", [], "") and near["near"]
    assert "other people's commits" in guard["model"] and tree(user.home) == before


def test_doctor_reports_each_agent(user):
    user.program("claude", f"echo {_registry.agent('claude').tested_version}")
    user.program("pi", "echo 0.0.1")
    user.prompt("hello")

    def checks(code):
        return {check["name"]: check for check in user.recall("doctor", "--json", code=code).data["checks"]}

    report = checks(0)
    assert [report[name]["status"] for name in ("claude", "claude hook", "pi", "pi hook")] == [
        "ok",
        "ok",
        "warn",
        "ok",
    ]
    assert "last fired" in report["claude hook"]["message"] and "not fired" in report["pi hook"]["message"]
    write(user.home / ".claude" / "settings.json", '{"disableAllHooks": true}')
    failure = checks(5)["claude hook"]
    assert "disableAllHooks" in failure["message"] and failure["fix"]


@pytest.mark.parametrize(
    ("line", "offered"), [("wr", "wrap"), ("wrap co", "codex"), ("show kaf", "kafka-rebalance")]
)
def test_shell_completion(user, line, offered):
    user.page()
    words = {"COMP_WORDS": f"recall {line}", "COMP_CWORD": str(len(line.split()))}
    assert user.process(_RECALL_COMPLETE="complete_bash", **words).out.split() == [offered]


def test_the_help_fits_one_screen_and_names_every_command(user):
    lines = user.recall("--help").out.splitlines()
    commands = {path.stem for path in (ROOT / "launcher" / "_cli" / "commands").glob("[a-z]*.py")}
    assert len(lines) < 24 and max(map(len, lines)) < 80 and commands <= set(" ".join(lines).split())
    assert user.recall().out.splitlines() == lines
