"""A program is started from its own folder, and then as cron or systemd would start it."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from signoff import Invalid, Signoff

from support.cli import signoff, signoff_process

JOB = """
import sys
from signoff import Invalid, Signoff
try:
    so = Signoff({url})
except Invalid as error:
    sys.exit(str(error))

@so.tool(key="args.invoice")
def pay(invoice: str) -> None:
    print("paid")

with so.run("pay"):
    pay("I-1")
"""


class Machine:
    def __init__(self, top):
        self.top, self.job = top, top / "app" / "jobs" / "job.py"
        for name in ("app/jobs", "data", "other", "home"):
            (top / name).mkdir(parents=True)
        self.job.write_text(JOB.format(url=""))
        self.env = {k: v for k, v in os.environ.items() if k != "XDG_STATE_HOME"}
        self.env["HOME"] = str(top / "home")

    def run(self, folder, script=None, **env):
        """What the job printed: `paid`, nothing, or why it refused."""
        command = [sys.executable, script or self.job]
        done = subprocess.run(
            command, cwd=self.top / folder, env=self.env | env, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return (done.stdout + done.stderr).strip()

    def signoff(self, folder, *words, **options):
        return signoff_process(*words, cwd=self.top / folder, env=self.env, **options)

    @property
    def stores(self):
        return sorted(str(each.parent.relative_to(self.top)) for each in self.top.rglob("*.db"))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("first", ["app/jobs", "app", "data"])
def test_a_script_finds_its_store_from_another_folder_and_account(machine, first):
    assert machine.run(first) == "paid"
    assert machine.run("other") == ""
    assert machine.run("other", HOME=str(machine.top / "other")) == ""
    assert machine.stores == [first]


def test_a_relative_url_is_no_other_store_in_another_folder(machine):
    machine.job.write_text(JOB.format(url="'sqlite:///books.db'"))

    assert [machine.run("data"), machine.run("app")] == ["paid", ""]


def test_a_store_in_the_project_is_found_though_nothing_was_noted(machine):
    assert machine.run("other", SIGNOFF_URL=f"sqlite:///{machine.top}/app/signoff.db") == "paid"
    assert machine.run("other") == ""


@pytest.mark.parametrize("sign", [".git", "pyproject.toml", "jobs/__init__.py"])
def test_a_store_at_a_projects_root_is_found_from_the_programs_own_folder(machine, sign):
    (machine.top / "app" / sign).touch()

    assert machine.run("other", SIGNOFF_URL=f"sqlite:///{machine.top}/app/signoff.db") == "paid"
    assert machine.run("app/jobs") == ""


def test_outside_a_project_a_program_leaves_a_parent_folders_store_and_policy_alone(machine):
    machine.job.write_text(JOB.format(url="policy='policy.yaml'"))
    other_program = shutil.copy(machine.job, machine.top / "app")
    (machine.top / "app/policy.yaml").write_text("rules: [{tools: [wire], action: deny}]")
    (machine.top / "app/jobs/policy.yaml").write_text("default: allow")

    assert [machine.run("app", other_program), machine.run("app/jobs")] == ["paid", "paid"]
    assert machine.stores == ["app", "app/jobs"]
    assert "wire" in machine.signoff("app", "policy", "show").out


def test_a_store_elsewhere_is_found_once_it_has_been_opened(machine):
    assert machine.run("other", SIGNOFF_URL=f"sqlite:///{machine.top}/data/signoff.db") == "paid"
    assert [machine.run("data"), machine.run("other")] == ["", ""]


def test_a_store_above_the_projects_root_is_not_its_own(machine, migrated_sqlite):
    shutil.copy(migrated_sqlite, machine.top / "app")
    (machine.job.parent / "pyproject.toml").touch()

    assert machine.run("app/jobs") == "paid"
    assert machine.stores == ["app", "app/jobs"]


def test_a_new_release_behind_the_same_link_keeps_the_store(machine):
    shutil.copytree(machine.top / "app", machine.top / "next")
    link = machine.top / "current"
    link.symlink_to("app")
    assert machine.run("current", link / "jobs/job.py") == "paid"
    link.unlink()
    link.symlink_to("next")

    assert machine.run("current", link / "jobs/job.py") == ""


def test_an_installed_program_finds_its_store(machine):
    (packages := machine.top / "site-packages").mkdir()
    installed = shutil.copy(machine.job, packages)
    # For a program that lives elsewhere, a temporary folder is a place to try things out.
    elsewhere = {"TMPDIR": str(machine.top / "home")}

    assert machine.run("data", installed, XDG_STATE_HOME=str(machine.top), **elsewhere) == "paid"
    assert machine.run("other", installed, **elsewhere) == ""
    homeless = machine.run("other", installed, HOME=str(machine.job), **elsewhere)
    assert "would not find" in homeless
    assert machine.stores == ["data"]


def test_two_stores_are_refused_until_one_is_named(machine, migrated_sqlite):
    machine.run("app")
    shutil.copy(migrated_sqlite, machine.top / "other")

    refusal = machine.run("other")
    assert f"{machine.top}/app/signoff.db or the one at {machine.top}/other/signoff.db" in refusal
    assert machine.run("other", SIGNOFF_URL=f"sqlite:///{machine.top}/app/signoff.db") == ""


def test_a_store_that_is_gone_is_made_anew_only_where_it_was(machine):
    machine.run("data")
    for file in machine.top.glob("data/signoff.db*"):
        file.unlink()

    assert "is gone" in machine.run("other")
    assert machine.run("data") == "paid"


def test_a_store_that_was_moved_is_followed(machine):
    machine.run("data")
    (machine.top / "data").rename(machine.top / "moved")

    assert [machine.run("moved"), machine.run("other")] == ["", ""]


def test_a_store_in_a_temporary_folder_does_not_become_the_programs_own(machine):
    with tempfile.TemporaryDirectory() as folder:
        assert machine.run(folder) == "paid"
        assert machine.run("app") == "paid"


def test_each_test_that_moves_to_a_folder_has_a_store_of_its_own(machine, monkeypatch):
    for folder in ("data", "other"):
        monkeypatch.chdir(machine.top / folder)
        Signoff().close()

    assert machine.stores == ["data", "other"]


def test_a_policy_file_is_not_published_to_a_new_store_from_another_folder(machine):
    (policy := machine.top / "app/policy.yaml").write_text("default: deny")

    assert "new store" in machine.signoff("app", "policy", "apply", policy).err
    assert "app/signoff.db" in machine.signoff("other", "policy", "apply", policy).refusal
    assert "There is no store" in machine.signoff("other", "reviews", "list").refusal
    assert machine.stores == ["app"]


def test_the_mcp_proxy_keeps_its_store_wherever_a_client_starts_it(machine):
    (server := machine.top / "app/server.py").write_text("input()")
    for folder in ("data", "other"):
        machine.signoff(folder, "mcp", "--", sys.executable, server, input="")

    assert machine.stores == ["data"]


def test_a_token_with_no_server_is_refused_before_a_store_is_made(machine, monkeypatch):
    monkeypatch.chdir(machine.top)
    monkeypatch.setenv("SIGNOFF_TOKEN", "made-up")
    for url in ("", "sqlite:///signoff.db"):
        monkeypatch.setenv("SIGNOFF_URL", url)
        with pytest.raises(Invalid, match="names no server"):
            Signoff()
        assert "names no server" in signoff("tokens", "create", "--agent", "shop").refusal

    assert machine.stores == []


@pytest.mark.parametrize(
    "words",
    [["export", "--format", "events", "-o"], ["audit", "export", "-o"], ["store", "backup"]],
)
def test_what_a_command_writes_is_for_its_owner_alone(words, sqlite_url, tmp_path):
    done = signoff_process(*words, tmp_path / "out", url=sqlite_url, umask=0o022)

    assert done.code == 0, done.err
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_policy_is_found_from_any_folder_and_no_other_is_taken_for_it(machine):
    machine.job.write_text(JOB.format(url="policy='policy.yaml'"))
    (machine.top / "app/policy.yaml").write_text("rules: [{tools: [wire], action: deny}]")
    (machine.top / "other/policy.yaml").write_text("default: allow")

    assert (machine.run("app"), machine.run("data")) == ("paid", "")
    assert "could be" in machine.run("other")
    assert "wire" in machine.signoff("app", "policy", "show").out


def test_a_pause_and_a_command_name_a_store_that_is_in_another_folder(machine):
    machine.run("app")
    machine.job.write_text(
        "import signoff\nso = signoff.Signoff()\n"
        "try:\n with so.run('ask') as run: run.ask('Which?')\n"
        "except signoff.Paused as paused: print(paused)"
    )
    option = f"--url sqlite:///{machine.top}/app/signoff.db"

    assert (option in machine.run("other"), "--url" in machine.run("app")) == (True, False)
    assert option in machine.signoff("app/jobs", "reviews", "list").refusal
