"""A pile of invoices, and a worker that reads them."""

import csv
import io
import re

COLUMNS = [
    "shop: Which shop is it from?",
    "date (date): What is its date?",
    "total (number): What is the total?",
]


def invoice(shop="Acme Ltd", date="24/05/2017", total="5.80", more=""):
    return f"Shop: {shop}\nDate: {date}\nTotal: {total}\nCash: 900.00\n{more}"


def make(folder, texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items() if isinstance(texts, dict) else ((f"{n}.txt", t) for n, t in enumerate(texts, 1)):
        (folder / name).write_text(text)
    return [str(folder)]


def columns_in(asked):
    return re.findall(r"(?m)^- (.+?) \(", asked.messages[0]["content"])


def worker(asked):
    """Gives each column the rest of the line that starts with its name."""
    row = {}
    for name in columns_in(asked):
        line = re.search(rf"(?im)(?:^|<data>)({re.escape(name)}: ([^\n<]*))", asked.last)
        row[name] = {"value": line and line[2], "quote": line and line[1]}
    return {"rows": [row]}


def judge(asked):
    """Supports a value if it is on the line that starts with its column's name."""
    verdicts = []
    passages = dict(re.findall(r"(?s)\[(S\d+)\] [^\n]*\n<data>(.*?)</data>", asked.last))
    for number, id, name, value in re.findall(r"Claim (\d+), on (S\d+): The (.+?) is (.*)\.\n", f"{asked.last}\n"):
        line = re.search(rf"(?im)^{re.escape(name)}: .*", passages[id])
        is_there = line and value.split()[0].casefold().replace(",", "") in line[0].casefold().replace(",", "")
        verdict = {"verdict": "supported", "quotes": [line[0]]} if is_there else {"verdict": "unsupported"}
        verdicts.append({"claim": int(number), "reason": "" if is_there else "that is another figure"} | verdict)
    return {"verdicts": verdicts}


def rows(rig, name="t.csv"):
    return list(csv.reader(io.StringIO(rig.read(name))))
