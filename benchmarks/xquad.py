"""XQuAD's articles as files."""

import json
from pathlib import Path


def write_articles(squad: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for article in json.loads(squad.read_text(encoding="utf-8"))["data"]:
        paragraphs = [f"# {article['title'].replace('_', ' ')}", *(each["context"] for each in article["paragraphs"])]
        if not (path := folder / f"{article['title']}.md").exists():
            path.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
