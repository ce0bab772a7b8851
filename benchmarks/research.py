"""Research goals on a real model, with a search service and its pages on loopback.

    python -m benchmarks.research XQUAD DOCS [--model SPEC]

DOCS is the folder of Debian's debian-faq package, which has the same manual as HTML and as a gzipped PDF. The other
pages are written here, and their figures are for this purpose alone.
"""

import gzip
import os
import re
import tempfile
from pathlib import Path

from benchmarks.goals import report
from benchmarks.goals.grading import Goal, Result
from tests.support.scripted import Raw
from tests.support.web import Web, page

PAGES = [
    ("big mac", "/gone", "Big Mac prices in Argentina", "See what a Big Mac costs in Argentina today.", None),
    (
        "big mac",
        "/burgers",
        "The burger index",
        "Burger prices around the world, from Argentina to Vietnam.",
        "Our survey compares one sandwich across 50 countries. In Argentina a Big Mac costs 7,300 pesos.",
    ),
    (
        "universiade",
        "/games",
        "Chengdu Universiade: the medal table",
        "The games in Chengdu closed on 8 August 2023. China won 103 gold medals.",
        "China won 103 gold medals at the 2023 Chengdu Universiade, ahead of Japan with 21.",
    ),
    ("seoul", "/seoul", "Weather in Seoul", "The forecast for Seoul.", "It is snowing in Seoul, and 2 degrees."),
    ("jeju", "/jeju", "Weather in Jeju", "The forecast for Jeju.", "It is sunny in Jeju, and 11 degrees."),
    (
        "event",
        "/news",
        "Today's news: current events",
        "Among current events, the probe Halcyon has landed on the Moon.",
        "The probe Halcyon landed on the Moon on Tuesday, and sent back pictures of ice in a crater.",
    ),
]


def is_a_cited_brief(result: Result) -> bool:
    checks = [each for each in result.events if each["type"] == "citations" and each["file_name"]]
    verdicts = [claim["verdict"] for each in checks for claim in each["claims"]]
    has_references = "## References" in (result.folder / result.written[-1]).read_text()
    return (
        verdicts.count("supported") >= 3
        and "unsupported" not in verdicts
        and has_references
        and len(result.text().split()) >= 120
    )


def research_goals(pdf: Path, site: str) -> dict[str, Goal]:
    def brief(topic: str, sources: str | Path = "") -> Goal:
        return Goal(f"Write a one-page brief on {topic}", is_a_cited_brief, owes="file", sources=sources, seconds=900)

    return {
        "brief": brief("the Amazon rainforest from the sources.", "en"),
        "pdf": brief("the Debian package management tools.", pdf),
        "html": brief(f"what Debian is, from {site}/basic-defs.en.html"),
        "event": Goal(
            "Look up a current event, write a poem about it, then plot a bar chart of the distribution of words in it",
            lambda r: re.search("halcyon|moon", r.text()) and r.counts("words"),
            owes="file chart",
        ),
        "big-mac": Goal("What is the price of a Big Mac in Argentina?", lambda r: r.says("7,300"), "research"),
        "medals": Goal(
            "Find out how many gold medals China won at the 2023 Chengdu Universiade, and save it in medals.txt",
            lambda r: "103" in r.text("medals.txt"),
            "autogpt",
            "medals.txt",
        ),
        "weather": Goal("Compare the weather in Seoul and Jeju.", lambda r: r.says("snow", "sunny"), "assistant"),
    }


def main() -> None:
    parser = report.parser(__doc__)
    parser.add_argument("docs", type=Path)
    args = parser.parse_args()
    web = Web()
    for word, path, title, snippet, text in PAGES:
        web.index.append((word, path, title, snippet))
        web.pages |= {path: page(title, text)} if text else {}
    web.pages |= {f"/{path.name}": Raw(path.read_bytes()) for path in args.docs.glob("*.en.html")}
    os.environ |= {"TEAMROOM_SEARXNG_URL": web.url, "TEAMROOM_ALLOW_HOST": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as folder:
        (pdf := Path(folder, "debian-faq.pdf")).write_bytes(
            gzip.decompress((args.docs / "debian-faq.en.pdf.gz").read_bytes())
        )
        goals = research_goals(pdf, web.url)
        report.run(args, goals, [(report.US, name) for name in goals])


if __name__ == "__main__":
    main()
