"""Secrets and clutter reach no model unless the person names them."""

import json
import random
import shutil
import subprocess

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.sources.collection import survey
from tests.support.scripted import Gate, call, contract, in_turn, write

KEY = "-----BEGIN {0}-----\nhunter2AAAA\n-----END {0}-----\n".format("RSA PRIVATE KEY")
LEFT_OUT = {
    "prod.env": "PASSWORD=hunter2",
    "deploy/id_ed25519": "PASSWORD hunter2",
    "backup.txt": f"{'Old notes. ' * 900}\nPASSWORD\n{KEY}",
    "account.json": json.dumps({"PASSWORD": KEY}),
    "salaries.csv": "who,PASSWORD\nAda,hunter2\n",
    "deploy/local.md": "PASSWORD hunter2",
    "node_modules/left-pad/index.js": "PASSWORD hunter2",
    "py/lib/thing.py": "PASSWORD hunter2",
}
OTHERS = {
    ".gitignore": "*.csv\n!public.csv\n",
    "deploy/.gitignore": "/local.md\n",
    "py/pyvenv.cfg": "",
    "public.csv": "a,b\n1,2\n",
    "guide.md": "A PASSWORD is not a key, whose file starts with -----BEGIN PRIVATE KEY----- and goes on.",
}


def fill(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(params=["sources", "workspace"])
def flags(request, rig, tmp_path):
    """The options of a run whose sources, or whose workspace, has every kind of file."""
    root = fill(rig.root if request.param == "workspace" else tmp_path / "project", LEFT_OUT | OTHERS)
    fill(tmp_path, {"outside.txt": "PASSWORD hunter2"})
    (root / "far.txt").symlink_to(tmp_path / "outside.txt")
    (root / "near.txt").symlink_to("prod.env")
    (root / "loop.txt").symlink_to("loop.txt")
    return {"team": "assistant", "sources": [] if request.param == "workspace" else [str(root)]}


def sent(rig):
    return json.dumps([asked.body for asked in (*rig.server.asked, *rig.server.structured)])


def test_none_is_listed_or_found_and_the_person_is_told_once(rig, flags):
    code = "import pathlib; print([(str(p), p.read_text()) for p in pathlib.Path().rglob('*') if p.is_file()])"
    looks = [call("list_documents"), call("list_sources"), call("find_text", text="password")]
    looks += [call("search_sources", query="password"), call("run_python", code=code)]
    rig.use(*looks, call("read_document", file_name="nothing"), allow_tool=["run_python"], **flags)
    assert not [name for name in (*LEFT_OUT, "far.txt", "near.txt", "hunter2") if name in sent(rig)]
    assert "public.csv" in sent(rig) and "is not a key" in sent(rig)
    (told,) = [each.text for each in rig.events(ev.Notice) if "prod.env" in each.text]
    assert all(name in told for name in ("node_modules/", "salaries.csv", "backup.txt", "far.txt"))


def test_none_is_read_by_guessing_its_name(rig, flags):
    guesses = [call("read_document", file_name=name) for name in (*LEFT_OUT, "far.txt", "near.txt", "./prod.env")]
    guesses += [call("read_source", source="prod.env"), call("find_text", text="=", file_name="prod.env")]
    guesses += [call("query_table", file_name="salaries.csv", sql="SELECT * FROM data")]
    guesses += [call("move_document", file_name="prod.env", to="plain.txt")]
    rig.run("Go", in_turn(guesses, call("read_document", file_name="plain.txt"), "No."), yes=True, **flags)
    assert "hunter2" not in sent(rig) and not any(each.ok for each in rig.events(ev.ToolFinished))


@pytest.mark.parametrize("name", ["prod.env", "salaries.csv", "node_modules/left-pad/index.js"])
def test_one_that_the_goal_names_is_read_and_no_other(rig, flags, name):
    rig.run(f"Explain {name}.", in_turn(call("find_text", text="hunter2"), "Done."), **flags)
    assert rig.events(ev.ToolFinished)[0].result.startswith(f"1 line with “hunter2”:\n{name}:")


def test_one_that_the_goal_names_to_forbid_it_stays_out(rig, flags):
    gate = Gate()
    rig.server.fields["contract"] = lambda _: gate.hold(json.dumps(contract(("prod.env", "keep"))))
    looks = [call("search_sources", query="password"), call("read_document", file_name="prod.env")]
    rig.start("Sum it up, but do not open prod.env", in_turn(looks, "Done."), **flags)
    rig.next(ev.Replied)
    gate.open()
    assert rig.finish().status == "done" and "hunter2" not in sent(rig)


def test_one_that_a_steer_names_is_searched_from_then_on(rig, flags):
    gate, search = Gate(), call("search_sources", query="password")
    replies = in_turn(search, None, search, "Done.")
    rig.start("Go", lambda asked: replies(asked) or gate.hold("Hm."), **flags)
    gate.wait()
    assert "hunter2" not in sent(rig)
    rig.send(cmd.Say(text="Look in prod.env too"))
    gate.open()
    rig.finish()
    assert "hunter2" in rig.events(ev.ToolFinished)[-1].result


def test_what_an_agent_wrote_stays_in_view_until_it_holds_the_persons_secret(rig):
    rig.put(".gitignore", "out/\n")
    rig.use(write("out/brief.md", "Tides."), write("app.env", "PASSWORD="))
    assert rig.use(call("list_documents")) == ["app.env\nout/brief.md"]
    rig.put("out/brief.md", "Tides rise.")
    rig.put("app.env", "PASSWORD=hunter2")
    assert rig.use(call("list_documents")) == ["out/brief.md"]


def test_a_file_given_as_a_source_is_read(tmp_path):
    root = fill(tmp_path / "project", LEFT_OUT | OTHERS)
    files, left_out = survey([str(root), str(root / "prod.env")])
    assert set(files) == {"guide.md", "public.csv", "prod.env"} and "prod.env" not in left_out


@pytest.mark.parametrize("rule", ["work/", "/work", "work/*", "*", "work/**"])
def test_a_folder_that_the_person_chose_is_read_though_its_repository_ignores_it(tmp_path, rule):
    fill(tmp_path, {".git/HEAD": "", ".gitignore": f"{rule}\n*.log\n!\n[z-a]\n"})
    root = fill(tmp_path / "work", {"a.md": "", "deep/b.md": "", "c.log": ""})
    assert set(survey([str(root)]).files) == {"a.md", "deep/b.md"}


@pytest.mark.parametrize(("words", "named"), [("Check her credentials", []), ("Check ./credentials", ["credentials"])])
def test_a_plain_word_names_no_file(tmp_path, words, named):
    assert list(survey([str(fill(tmp_path / "project", {"credentials": "x"}))], words).files) == named


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(25))
def test_the_rules_are_read_as_git_reads_them(tmp_path, seed):
    pick, folders = random.Random(seed), ["", "a/", "b/", "a/b/", "a/b/c/"]
    rules = ["*.log", "!x.log", "/x.md", "b/", "!b/", "a/b", "**/c", "b/*.md", "y.*", "!*.md", "/a/**/x.log", "c/*"]
    rules += ["!*/", "b/**", "!a/b/**", "**/b/**/y.txt", "# x.md", ""]
    root = fill(tmp_path / "project", {at + name: "" for at in folders for name in ("x.md", "x.log", "y.txt")})
    fill(root, {f"{at}.gitignore": "\n".join(pick.sample(rules, 3)) for at in pick.sample(folders, 3)})
    for command in (["init"], ["ls-files", "--others", "--exclude-per-directory=.gitignore"]):
        done = subprocess.run(["git", *command], cwd=root, capture_output=True, text=True, check=True)
    assert set(survey([str(root)]).files) == {name for name in done.stdout.split() if ".gitignore" not in name}
