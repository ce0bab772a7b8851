"""What a run costs must not grow with the square of its turns."""

from itertools import pairwise

from teamroom.agents.claims import given
from tests.support.scripted import write


def test_a_full_window_keeps_its_start_for_many_turns_and_the_end_reads_each_file_once(rig, monkeypatch):
    reads, before_the_run = [], given.before_the_run
    monkeypatch.setattr(given, "before_the_run", lambda run, name: reads.append(name) or before_the_run(run, name))

    def script(_):
        turn = len(rig.server.asked)
        return write(f"{turn}.md", f"Page {turn}. " * 30) if turn <= 120 else "All the pages are there."

    team = rig.team('[agents.writer]\nrole = "You write."\ntools = ["write_document"]')
    assert rig.run("Go", script, team=team, context_window=8000).status == "done"
    late = [asked.messages for asked in rig.server.asked[60:]]
    assert "Earlier turns are left out" in str(late[0])
    assert sum(now[: len(before)] == before for before, now in pairwise(late)) > 0.75 * len(late)
    assert len(reads) < 10 * 120
