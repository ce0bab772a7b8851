"""The citation checker on true claims, and on the same with a number, a name or the source swapped.

    python -m benchmarks.citations SQUAD.json [--show]

SQUAD.json is XQuAD's English file. A true claim is either the sentence that holds an answer, or a crowd worker's
question with the answer in place of its question word, which gives a paraphrase. Even articles are for tuning, and odd
ones are kept aside.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from teamroom.workspace.citations import checking
from teamroom.workspace.journal.events import Source

ASKING = re.compile(r"(?i)\b(?:how (?:many|much|old|long)|(?:what|which) year|what|which|who|whom|when|where)\b")
NUMBER = re.compile(r"(?<![\w.,])\d+(?![\w]|[.,]\d)")
NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}")


def true_claims(context: str, qa: dict) -> dict[str, str]:
    answer, start = qa["answers"][0]["text"], qa["answers"][0]["answer_start"]
    ends = [0, *(found.end() for found in re.finditer(r"(?<=[a-z\d)]{2})[.!?] (?=[A-Z])", context)), len(context)]
    copied = context[max(end for end in ends if end <= start) : min(end for end in ends if end >= start + len(answer))]
    reworded, count = ASKING.subn(lambda _: answer, qa["question"].strip(" ?"), 1)
    return {"copied": copied.strip()} | ({"reworded": reworded + "."} if count else {})


def cases(articles: list[dict], chance: random.Random):
    paragraphs = [(article, each) for article in articles for each in article["paragraphs"]]
    names = [qa["answers"][0]["text"] for _, each in paragraphs for qa in each["qas"]]
    names = [name for name in names if NAME.fullmatch(name)]
    for article, paragraph in paragraphs:
        context, title = paragraph["context"], article["title"]
        for qa in paragraph["qas"]:
            answer = qa["answers"][0]["text"]
            for form, claim in true_claims(context, qa).items():
                yield f"true, {form}", claim, title, context
                if numbers := list(NUMBER.finditer(claim)):
                    old = chance.choice(numbers)
                    before, after = claim[: old.start()], claim[old.end() :]
                    yield "number swapped", f"{before}{int(old[0]) + chance.randint(1, 9)}{after}", title, context
                    if others := sorted(set(NUMBER.findall(context)) - set(NUMBER.findall(claim))):
                        yield (
                            "number from elsewhere in the passage",
                            before + chance.choice(others) + after,
                            title,
                            context,
                        )
                if NAME.fullmatch(answer):
                    other = chance.choice([name for name in names if name not in context])
                    yield "name swapped", claim.replace(answer, other), title, context
                elsewhere, wrong = chance.choice([each for each in paragraphs if each[0] is not article])
                yield "source swapped", claim, elsewhere["title"], wrong["context"]
                wrong = chance.choice([each for each in article["paragraphs"] if each is not paragraph])
                yield "source swapped within the article", claim, title, wrong["context"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--show", action="store_true", help="print the mistakes on the articles for tuning")
    args = parser.parse_args()
    articles = [
        each for each in json.loads(args.squad.read_text())["data"] if any(p["qas"] for p in each["paragraphs"])
    ]
    print("| Articles | Claims | Count | Flagged | Unchecked | Supported |\n|---|---|---|---|---|---|")
    for half, some in (("tuning", articles[::2]), ("kept aside", articles[1::2])):
        counts = defaultdict(Counter)
        for kind, claim, title, context in cases(some, random.Random(0)):
            found = checking.judge(claim, [Source(id="S1", title=title, location=f"{title}.md:1", text=context)])
            counts[kind][found.verdict] += 1
            counts["all true" if kind.startswith("true") else "all false"][found.verdict] += 1
            if args.show and half == "tuning" and (found.verdict == "unsupported") == kind.startswith("true"):
                print(f"  {kind}: {claim[:200]} ({found.why})")
        for kind, count in sorted(counts.items()):
            shares = [f"{count[verdict] / count.total():.1%}" for verdict in ("unsupported", "unchecked", "supported")]
            print(f"| {half} | {kind} | {count.total():,} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
