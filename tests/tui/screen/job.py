"""A newsroom's job, scripted: it looks something up, writes a brief and charts it."""

from tests.support.scripted import call, cast, in_turn, plan, step, write

GOAL = "Write a brief on the lighthouse, and chart its words"
BRIEF = """# The Skarn light

The lighthouse at Skarn was built in **1871** by Ada Brenn [S1].

- The lighthouse at Skarn was built in 1902 [S1].
"""
THINKING = """## Plan

I will keep to **what the source says**:

1. who built it, and *when*
2. nothing else, as `lighthouse.md` is short

| Fact | Source |
|---|---|
| Built in 1871 | [S1] |

Writing it now"""


def script(gate):
    def writer(asked):
        if asked.turn:
            return "The brief is in brief.md."
        return gate.hold(write("brief.md", BRIEF), first=THINKING)

    search = call("search_sources", query="lighthouse")
    return cast(
        newsroom=in_turn(
            plan(
                step("1", "research", "finding", "Find who built the lighthouse"),
                step("2", "writing", "file", "Write the brief", ["1"], "brief.md"),
                step("3", "writing", "chart", "Chart its words", ["2"]),
            ),
            "The brief is in **brief.md**. Ada Brenn built the lighthouse in 1871 [S1].",
        ),
        research=in_turn(
            plan(step("1", "searcher", "finding", "Search the sources for the builder")), "Found it [S1]."
        ),
        searcher=in_turn(search, search, "The lighthouse at Skarn was built in 1871 by Ada Brenn [S1]."),
        writer=writer,
        chart_maker=in_turn(call("chart_text", file_name="brief.md", unit="words"), "Charted."),
    )
