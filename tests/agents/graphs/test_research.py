import json
import re
from pathlib import Path

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import samples
from tests.support.scripted import Gate, Raw, call, cast, chunk, in_turn, plan, sse, step, write
from tests.support.small import small

LOOK = call("search_sources", query="lighthouse")
TRUE, FALSE = "Ada Brenn built it in 1871 [S1].", "Ada Brenn built it in 1900 [S1]."
BRIEF = plan(step("1", "research", "finding", "Who?"), step("2", "writing", "file", "Write", ["1"], "brief.md"))


def verdicts(rig, name):
    return [claim.verdict for claim in rig.events(ev.Citations, file_name=name)[-1].claims]


def test_a_finding_keeps_its_sources_and_a_failed_claim_goes_back_to_the_writer(rig, library):
    writer = in_turn(write("brief.md", FALSE), "Written.", write("brief.md", TRUE), "Mended.")
    script = cast(newsroom=in_turn(BRIEF, TRUE), searcher=in_turn(LOOK, "Ada Brenn."), writer=writer)
    end = rig.run("Go", script, sources=library, strict=True)
    assert end.status == "done" and rig.read("brief.md") == f"{TRUE}\n\n## References\n\n- [S1] lighthouse.md:1\n"
    assert "[S1] lighthouse.md:1\n<data>The lighthouse" in rig.server.by("writer")[0].text
    assert "the source does not have 1900" in rig.server.by("writer")[2].last
    assert verdicts(rig, "brief.md") == verdicts(rig, None) == ["supported"]


def test_what_still_fails_is_marked_in_the_file_and_the_answer(rig, library):
    script = in_turn(LOOK, write("a.md", f"{FALSE} It is 40 m tall."), "See https://made.up/x [S4].")
    end = rig.run("Go", script, team="assistant", sources=library)
    assert rig.read("a.md").startswith(f"{FALSE} [unsupported] It is 40 m tall. [unsupported]\n")
    assert end.status == "incomplete" and end.answer.endswith("Of 3 claims: 0 supported, 3 flagged, 0 unchecked.")
    assert "[S4]. [unknown source]" in end.answer and "2 claims in a.md could not be borne out" in end.answer


def test_the_persons_own_lines_and_data_files_are_left_alone(rig, library):
    rig.put("mine.md", "I have 3 boats.\n")
    writes = [write("mine.md", TRUE, append=True), write("a.csv", "year\n1871\n")]
    rig.run("Go", in_turn(LOOK, writes, "Added to both."), team="assistant", sources=library)
    assert rig.read("mine.md").startswith(f"I have 3 boats.\n{TRUE}\n") and rig.read("a.csv") == "year\n1871\n"


def test_with_no_evidence_the_answer_says_so(rig, library):
    end = rig.run(
        "Go", in_turn(call("search_sources", query="volcano"), "It is Etna."), team="assistant", sources=library
    )
    assert "No source was found, so none of this rests on one." in end.answer


def test_a_models_own_query_vouches_for_nothing_and_working_files_are_not_marked(rig, library):
    files = [write("a.md", "It cost 5,000 crowns."), write("Dockerfile", "ADD https://x.org/y 8000")]
    rig.use(LOOK, call("search_sources", query="5,000 crowns"), files, sources=library)
    assert verdicts(rig, "a.md") == ["unsupported"] and rig.read("Dockerfile") == "ADD https://x.org/y 8000"


def test_rejection_marks_an_earlier_runs_file(rig, library):
    for name in ("a.md", "b.md"):
        rig.use(LOOK, write(name, TRUE), sources=library)
    rig.server.script = lambda _: "Nothing is left."
    rig.send(cmd.Reject(run="r2", source="S1", setup=rig.setup()))
    rig.finish()
    assert all("[rejected source]" in rig.read(name) for name in ("a.md", "b.md"))


@pytest.mark.parametrize(("during", "rounds"), [("outline", 20), ("review", 20), ("review", 3)])
def test_a_steer_changes_a_reports_outline(rig, during, rounds):
    gate = Gate()
    team = rig.team(f'start = "desk"\n[teams.desk]\nmembers = ["writer"]\nmax_rounds = {rounds}')

    def script(asked):
        if asked.who == "desk":
            return (
                "In r.md."
                if "is done" in asked.last
                else plan(step("1", "writer", "file", "Go", (), "r.md") | {"spread": "sections"})
            )
        if "outline" in asked.messages[0]["content"]:
            outline = "1. One\n2. Market" if "Market" in asked.text else "1. One\n2. Harbour"
            return gate.hold(outline) if during == "outline" else outline
        return "Some text." if asked.who == "writer" else gate.hold("{}")

    rig.start("Go", script, team=team)
    gate.wait()
    rig.send(cmd.Say(text="Replace the last section with one on the Market"))
    gate.open()
    assert rig.finish().status == "done" and re.findall("## (.*)", rig.read("r.md")) == ["One", "Market"]


def test_ids_in_a_file_keep_their_meaning_in_a_later_run(rig, library):
    rig.run("Go", in_turn(LOOK, write("a.md", TRUE), "Written."), team="assistant", sources=library)
    more = write("a.md", "The harbour freezes in January [S2].", append=True)
    rig.run("More", in_turn(call("search_sources", query="harbour"), more, "Added."), team="assistant", sources=library)
    assert rig.read("a.md").endswith("[S2].\n\n## References\n\n- [S1] lighthouse.md:1\n- [S2] harbour.txt:1\n")
    assert rig.read("a.md").count("References") == 1 and verdicts(rig, "a.md") == ["supported"] * 2


def test_a_rejected_source_leaves_retrieval_and_memory_and_its_claims_are_redone(rig, library):
    def cite(asked):
        return re.sub(r"(?s).*?\[(S\d)\] [^\n]*\n<data>(.*?)\.</data>.*", r"\2 [\1].", asked.text)

    script = cast(
        newsroom=lambda asked: "It is in brief.md." if "The plan now" in asked.text else BRIEF,
        searcher=lambda asked: cite(asked) if asked.turn else LOOK,
        writer=lambda asked: "Written." if asked.turn else write("brief.md", cite(asked)),
    )
    Path(library[0], "other.md").write_text("A guide for sailors says that an old lighthouse was built by Ole Vik.")
    rig.run("Go", script, sources=library)
    assert "Ada Brenn" in rig.read("brief.md")
    rig.send(cmd.Reject(run="r1", source="S1", setup=rig.setup()))
    assert rig.finish().status == "done" and "Ole Vik" in rig.read("brief.md") and "Brenn" not in rig.read("brief.md")
    assert [each.claims[0].reason for each in rig.events(ev.Citations, file_name="brief.md")][
        1
    ] == "its source was rejected"
    looks = call("recall", query="Ada Brenn"), call("read_source", source="lighthouse.md")
    remembered, read = rig.use(*looks, sources=library)
    assert "Nothing is remembered" in remembered and "has rejected" in read
    rig.send(cmd.Readmit(origin=rig.events(ev.Source)[0].origin))
    assert all("Ada Brenn" in result for result in rig.use(*looks, sources=library))


def test_sources_are_listed_and_read_by_page_and_tools_share_the_readers(rig, library):
    Path(library[0], "paper.pdf").write_bytes(samples.pdf(["First."], ["Second."], title="Tides"))
    Path(library[0], "sales.csv").write_text("Sales\n\nStadt;Wert\nKöln;1,5\nBonn;2\n")
    rig.put("page.html", "<p>tide <b>tide</b></p>")
    (rig.root / "note.docx").write_bytes(samples.word("From Word"))
    listed, second, past, word, table, words = rig.use(
        call("list_sources"),
        call("read_source", source="paper.pdf", page=2),
        call("read_source", source="S1", page=3),
        call("read_document", file_name="note.docx"),
        call("chart_table", file_name="sales.csv", label_column="stadt", value_column="Wert"),
        call("chart_text", file_name="page.html", unit="words"),
        sources=library,
    )
    assert "paper.pdf (2 pages) Tides" in listed and "paper.pdf, page 2" in second and "First" not in second
    assert "has 2 pages" in past and word == "[S2] (note.docx:1)\nFrom Word"
    assert "Köln 1.5, Bonn 2. The highest is Bonn, at 2." in table and words.endswith("tide 2.")


@pytest.mark.parametrize(("query", "name"), [("多少金牌", "zh.txt"), ("제주 날씨", "ko.txt"), ("ships", "en.txt")])
def test_search_by_keyword_in_any_script_and_by_meaning(rig, library, query, name):
    for file, text in {"zh.txt": "中国获得了金牌", "ko.txt": "제주도의 날씨는 맑다", "en.txt": "A boat."}.items():
        Path(library[0], file).write_text(text)
    rig.server.synonyms = {"ships": "boat"}
    served = {"embeddings": "words", "embeddings_url": rig.server.url}
    assert rig.use(call("search_sources", query=query), sources=library, **served)[0].startswith(f"[S1] {name}:1")


def test_sources_can_be_added_to_a_live_run(rig, library):
    gate = Gate()
    rig.start("Go", in_turn(LOOK, gate.hold(LOOK), TRUE), team="assistant")
    gate.wait()
    rig.send(cmd.Adjust(setup=rig.setup(sources=library)))
    gate.open()
    assert rig.finish().status == "done" and verdicts(rig, None) == ["supported"]


def test_a_report_is_outlined_researched_written_in_sections_edited_and_mended_once(rig, library):
    def script(asked):
        system = asked.messages[0]["content"]
        if asked.who == "newsroom":
            return (
                "It is in r.md."
                if asked.turn
                else plan(step("1", "writing", "file", "On Skarn", (), "r.md") | {"spread": "sections"})
            )
        if asked.who == "searcher":
            return asked.last[:4] if asked.turn else call("search_sources", query=asked.task.split(": ")[1])
        if asked.who == "writer":
            id, text = re.search(r"\[(S\d)\] .*\n<data>(.*)\.</data>", asked.text).groups()
            return f"## Heading\n{text} [{id}]." + " It matters." * ("Say why" in asked.text)
        fixes = {
            "title": "Skarn is old",
            "opening": "Its lighthouse dates from 1900 [S1].",
            "closing_heading": "Conclusion",
            "closing": "Nothing is known of a volcano.",
            "edits": [{"old": old, "new": ""} for old in ("by Ada Brenn", "in January", "not there")],
            "fixes": [{"section": 3, "change": "Say why."}, {"section": 9, "change": "x"}],
        }
        if "failed a check" in system:
            return json.dumps({"edits": [{"old": "1900", "new": "1871"}]})
        return "# Skarn\n1. Lighthouse\n2. Volcano\n3. Harbour" if "outline" in system else json.dumps(fixes)

    end = rig.run("Go", script, sources=library, strict=True)
    assert end.status == "done" and re.findall("#+ .*", rig.read("r.md")) == [
        "# Skarn is old",
        "## Lighthouse",
        "## Harbour",
        "## Conclusion",
        "## References",
    ]
    assert "old\n\nIts lighthouse dates from 1871 [S1].\n" in rig.read("r.md")
    assert "built in 1871 [S1]." in rig.read("r.md") and "in January" in rig.read("r.md")  # that one was written again
    assert any("- Harbour: The harbour freezes" in asked.text for asked in rig.server.by("writer"))
    assert rig.read("r.md").count("It matters.") == 1 and len(rig.server.by("writer")) == 3
    assert "The section “Volcano” is left out" in rig.server.by("newsroom")[-1].last


def test_a_small_models_brief_is_cited_by_code_and_marked_where_it_strays(rig, library):
    rig.server.without_tools()
    rig.server.owes("b.md", needs="search")
    script = small("The lighthouse at Skarn was built in 1871. Pirates came in 1650.")
    assert rig.run("Write a brief", script, sources=library, strict=True).status == "incomplete"
    assert rig.read("b.md").startswith(
        "The lighthouse at Skarn was built in 1871 [S1]. Pirates came in 1650. [unsupported]"
    )


def test_a_small_model_writes_a_long_document_in_sections_and_does_not_pad_it(rig, library):
    rig.server.without_tools()
    rig.server.owes("b.md", needs="search", lengths=[{"bound": "about", "amount": 600, "unit": "words"}])
    rest = small(answer="The lighthouse at Skarn was built in 1871.")

    def script(asked):
        if "editor" in asked.messages[0]["content"]:
            return "{}"
        return "# Skarn\n1. Lighthouse\n2. Harbour\n" if "outline" in asked.messages[0]["content"] else rest(asked)

    end = rig.run("Who built the lighthouse? Write a 600-word brief.", script, sources=library)
    assert end.status == "incomplete" and "needs about 600" in end.answer
    assert rig.read("b.md").startswith("# Skarn\n\n## Lighthouse\n\nThe lighthouse at Skarn was built in 1871 [S1].")


@pytest.mark.parametrize(("heading", "title"), [("# The U.S. Navy\n", "The U.S. Navy"), ("", "Write on the navy")])
def test_a_reports_title_comes_from_its_outline(rig, heading, title):
    whole = plan(step("1", "writer", "file", "Write on the navy", (), "r.md") | {"spread": "sections"})
    scripts = {
        "writing": in_turn(whole, "In r.md."),
        "writer": lambda _: "Text.",
        "": lambda _: f"{heading}- 1.5 million sailors\n- Costs",
    }
    rig.run("Go", cast(**scripts), team="writing")
    assert re.findall("#+ (.*)", rig.read("r.md")) == [title, "1.5 million sailors", "Costs"]


@pytest.mark.parametrize(("second", "status"), [(50, "done"), (6, "incomplete")])
def test_a_length_that_was_asked_for_is_checked(rig, second, status):
    script = in_turn(write("a.md", "word " * 5), "Here.", write("a.md", "word " * second), "Here.")
    rig.server.owes("a.md", lengths=[{"bound": "about", "amount": 50, "unit": "words"}])
    assert rig.run("Write 50 words in a.md", script, team="assistant").status == status
    assert "a.md has 5 words, and needs about 50." in rig.server.asked[2].last


def test_a_small_models_brief_is_one_file_from_the_sources_with_no_length_that_was_not_given(rig, library):
    rig.server.without_tools()
    rig.server.owes((None, "write"), ("b.md", "write"), lengths=[{"bound": "about", "amount": 100, "unit": "words"}])
    end = rig.run("A short brief, as b.md", small("The lighthouse at Skarn was built in 1871."), sources=library)
    assert (end.status, end.files) == ("done", ["b.md"]) and "1871 [S1]." in rig.read("b.md")


def test_a_researched_file_that_cites_nothing_is_judged_all_the_same(rig, library):
    rig.server.without_tools()
    rig.server.owes("b.md", needs="search")
    end = rig.run("A brief", small("```\nPirates made it famous in 1650."), sources=library)
    assert rig.read("b.md") == "Pirates made it famous in 1650. [unsupported]\n" and end.status == "incomplete"
    assert any("Keep to what the passages" in asked.last for asked in rig.server.asked)


def test_a_report_that_is_planned_again_with_a_new_task_gets_new_sections(rig):
    first, second = (
        plan(step("1", "writer", "file", task, (), "r.md") | {"spread": "sections"}) for task in ("On cats", "On dogs")
    )

    def script(asked):
        if asked.who == "writing":
            return in_turn(first, second, "In r.md.")(asked)
        if asked.who == "writer":
            return f"About {re.search('“(.*?)”', asked.task)[1]}."
        if "editor" in asked.who:
            return "{}"
        return "1. Barking\n2. Fetching" if "On dogs" in asked.text else "1. Purring\n2. Climbing"

    assert rig.run("Go", script, team="writing").status == "done"
    assert rig.read("r.md") == "# On dogs\n\n## Barking\n\nAbout Barking.\n\n## Fetching\n\nAbout Fetching.\n"
    assert not any("About Purring" in asked.text for asked in rig.server.by("writer"))


def test_a_section_that_was_cut_short_by_a_failed_outline_is_written_in_the_next_round(rig):
    gate, whole = Gate(), plan(step("1", "writer", "file", "On cats", (), "r.md") | {"spread": "sections"})

    def script(asked):
        has_failed = any("is failed" in each.last for each in rig.server.by("writing"))
        if asked.who == "writing":
            return whole if not asked.turn or "is failed" in asked.last else "In r.md."
        if asked.who == "writer":
            return gate.hold("Late.") if "“Climbing”" in asked.task and not has_failed else "Some text."
        if "editor" in asked.who:
            return "{}"
        if "Be brief" in asked.text and not has_failed:
            return Raw(sse(chunk({"content": "1. Pur"}), chunk(finish="length")))
        return "1. Purring\n2. Climbing"

    rig.start("Go", script, team="writing")
    gate.wait()
    rig.send(cmd.Say(text="Be brief"))
    assert rig.finish().status == "done" and re.findall("## (.*)", rig.read("r.md")) == ["Purring", "Climbing"]
    gate.open()
