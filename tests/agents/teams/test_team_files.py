import pytest

from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.teams import library
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home


@pytest.mark.parametrize(
    "name", ["newsroom", "research", "writing", "assistant", "review", "debate", "autogpt", "analyst"]
)
def test_a_built_in_team_survives_being_stored(name):
    roster = library.load(name, check_tool).roster
    assert roster.start == name and Roster.from_stored(name, roster.stored()) == roster


def test_members_come_from_the_file_then_the_users_teams_then_the_built_in_ones(tmp_path):
    teams = home.config_dir() / "teams"
    teams.mkdir(parents=True)
    (teams / "mine.toml").write_text('start = "critic"\n[agents.critic]\n[agents.searcher]\nrole = "Mine"')
    (teams / "broken.toml").write_text("[")
    text = 'start = "Desk"\n[teams.desk]\nmembers = ["newsroom", "mine"]\n[agents.Writer]\nrole = "Own"\n'
    (tmp_path / "t.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    members = library.load("t.toml", check_tool).roster.members
    assert (members["Writer"].role, members["searcher"].role) == ("Own", "Mine")
    assert members["writing"].members[0] == "Writer" and members["desk"].members == ["newsroom", "critic"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[agents.a\n", "not valid TOML"),
        ('strat = "a"', "line 1: 'strat' is not part of a team file. Did you mean start"),
        ('[agents.a]\nrole = "x"\ntool = []', "line 3: a has an unknown key, 'tool'. Did you mean tools"),
        (
            '[agents.a]\ntools = ["read_documnet"]',
            "line 2: a has an unknown tool, 'read_documnet'. Did you mean read_d",
        ),
        ('[agents.a]\ntools = "read_document"', "line 2: tools of a is wrong: give a list"),
        ('[teams.t]\nmembers = ["writter"]', "line 2: there is no agent or team called 'writter'. Did you mean writer"),
        ("[teams.t]\nmembers = []", "the team t is empty"),
        ('start = "a"\n[teams.a]\nmembers = ["b"]\n[teams.b]\nmembers = ["a"]', "line 5: a team cannot contain itself"),
        ("[agents.All]", "reserved"),
        ('[agents.a]\n[teams.A]\nmembers = ["a"]', "two members are called"),
        ("[agents.a]\n[agents.b]", "who gets the goal"),
        ("agents = 3", "as a table"),
        ('[teams.t]\nkind = "mob"\nmembers = ["writer"]', "line 2: kind cannot be 'mob'"),
        ('[agents."a b"]\nloop = "autogtp"', "line 2: loop cannot be 'autogtp'. Did you mean autogpt"),
        ('[teams.t]\nmembers = ["writer"]\nrounds = 2', 'line 3: rounds needs kind = "debate"'),
        ('[teams.t]\nkind = "debate"\nmembers = ["writer"]', "line 3: t needs at least two members"),
        ('[teams.t]\nkind = "channel"\nmembers = ["solver"]\nreviewer = "x"', "line 4: the reviewer 'x' is not"),
        ('[agents.a]\ntools = ["mcp:files"]', "line 2: a has a tool that cannot be found, 'mcp:files'. Declare"),
        ("[defaults]\nrecall_threshold = 2", "line 2: recall_threshold of defaults is wrong"),
        ('start = "a"\n[agents."a b"]\n[agents.a]\nrole = 1', "line 4: role of a is wrong"),
    ],
)
def test_a_bad_team_file_names_its_place_and_fix(tmp_path, text, told):
    (tmp_path / "t.toml").write_text(text)
    with pytest.raises(Problem) as caught:
        library.load("t.toml", check_tool)
    assert "t.toml" in str(caught.value) and told in str(caught.value)
